/* Packs weights into the pieces that bkl-cpu-panels.c reads. */

#include "engine/cpu/bkl-cpu-panels.h"

typedef struct
{
  BklCpuTask task;
  const BklMicro *micro;
  BklRouteKind kind;
  const float *weights;
  float *packed;
  gint64 k, n, taps;           /* of the product */
  gint64 channels, dense_taps; /* of one filter in the dense weights */
} Pieces;

static void
pack_panel (const Pieces *p, gint64 input, gint64 output)
{
  gint64 depth = MIN (BKL_PIECE_DEPTH, p->k - input), width = MIN (BKL_PANEL, p->n - output);
  gint64 filter = p->channels * p->dense_taps;
  float *to = p->packed + bkl_cpu_panels_find_piece (p->k, p->n, p->taps, input, output);

  if (width < BKL_PANEL)
    memset (to, 0, p->taps * depth * BKL_PANEL * sizeof *to);
  if (p->kind == BKL_ROUTE_FORWARD)
    p->micro->transpose (p->weights + output * filter + input * p->taps, filter, depth * p->taps, width, p->taps, to,
                         BKL_PANEL);
  else if (p->kind == BKL_ROUTE_COLUMNS)
    for (gint64 k = 0; k < depth; k++)
      for (gint64 j = output; j < output + width; j++)
        to[k * BKL_PANEL + j - output] =
            p->weights[(input + k) * filter + j % p->channels * p->dense_taps + j / p->channels];
  else if (p->taps == 1)
    p->micro->copy_matrix (p->weights + input * filter + output, filter, 1, depth, width, to, BKL_PANEL);
  else
    for (gint64 k = 0; k < depth; k++)
      p->micro->transpose (p->weights + (input + k) * filter + output * p->taps, p->taps, p->taps, width, 1,
                           to + k * BKL_PANEL, depth * BKL_PANEL);
}

static dnnl_status_t
pieces_run (const BklCpuTask *task, const BklCpu *cpu G_GNUC_UNUSED)
{
  const Pieces *p = (const Pieces *) task;
  gint64 down = bkl_divide_up (p->k, BKL_PIECE_DEPTH), across = bkl_divide_up (p->n, BKL_PANEL);

  /* The panels follow the dense weights' order, so that the prefetcher keeps up. */
#pragma omp parallel for schedule(static)
  for (gint64 i = 0; i < down * across; i++)
    if (p->kind == BKL_ROUTE_FORWARD)
      pack_panel (p, i % down * BKL_PIECE_DEPTH, i / down * BKL_PANEL);
    else
      pack_panel (p, i / across * BKL_PIECE_DEPTH, i % across * BKL_PANEL);
  return dnnl_success;
}

BklCpuTask *
bkl_cpu_pieces_new (const BklCpu *cpu, const BklStep *step, const BklCpuRoute *route)
{
  const BklWindow *seen = &route->window;
  gboolean backward = route->kind == BKL_ROUTE_BACKWARD;
  Pieces *pieces = g_new (Pieces, 1);

  *pieces = (Pieces){
    .task = { .run = pieces_run, .threads = bkl_cpu_threads_for_elements (cpu, route->packed_length) },
    .micro = cpu->micro,
    .kind = route->kind,
    .weights = bkl_view_data (&step->in[0]),
    .packed = bkl_view_data (&step->out),
    .k = backward ? seen->out_channels : seen->in_channels,
    .n = backward ? seen->in_channels : seen->out_channels,
    .taps = bkl_window_taps (seen),
    .channels = step->window.in_channels,
    .dense_taps = bkl_window_taps (&step->window),
  };
  return &pieces->task;
}

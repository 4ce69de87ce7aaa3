/* Gather with constant indices. They are cut into runs of equal steps, each of which is a view of the input. */

#include "engine/ops/bkl-infer.h"

/* Each run is a step for the back end. */
#define MOST_RUNS 20000

typedef struct
{
  gint64 first, count, step; /* along the input's axis */
  gint64 place;              /* among the indices */
  guint round;               /* the runs of one round share no element */
} Run;

typedef struct
{
  guint axis, n_runs, n_rounds;
  Run runs[];
} Gather;

static gboolean
cut_into_runs (const BklArray *indices, gint64 length, GArray *runs, GError **error)
{
  for (gint64 i = 0; i < indices->count; i++)
    {
      gint64 index = bkl_array_get_integer (indices, i);
      Run *run = runs->len > 0 ? &g_array_index (runs, Run, runs->len - 1) : NULL;

      if (index < -length || index >= length)
        return bkl_infer_bad ("indices", error);
      index += index < 0 ? length : 0;
      if (run != NULL && run->count == 1)
        run->step = index - run->first;
      if (run != NULL && index == run->first + run->count * run->step)
        run->count++;
      else
        g_array_append_vals (runs, &(Run){ index, 1, 1, i, 0 }, 1);
    }
  return runs->len <= MOST_RUNS
         || BKL_FAIL (error, UNSUPPORTED, _ ("Its indices fall into more than %d runs of equal steps."), MOST_RUNS);
}

static void
deal_into_rounds (Gather *gather, gint64 length)
{
  g_autofree guint *next_round = g_new0 (guint, length);

  for (Run *run = gather->runs; run < gather->runs + gather->n_runs; run++)
    {
      for (gint64 i = 0; i < run->count; i++)
        run->round = MAX (run->round, next_round[run->first + i * run->step]);
      for (gint64 i = 0; i < run->count; i++)
        next_round[run->first + i * run->step] = run->round + 1;
      gather->n_rounds = MAX (gather->n_rounds, run->round + 1);
    }
}

static gboolean
gather_infer (BklNode *node, GError **error)
{
  const BklTensor *input = bkl_node_input (node, 0);
  const BklArray *indices = bkl_node_constant (node, 1);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  int channel_axis = input->channel_axis;
  BklShape shape;
  Gather *gather;
  guint axis;

  if (!bkl_infer_gather_shape (node, &axis, &shape, error)
      || !cut_into_runs (indices, input->shape.dims[axis], runs, error))
    return FALSE;
  gather = node->details = g_rc_box_alloc0 (sizeof (Gather) + runs->len * sizeof (Run));
  gather->axis = axis;
  for (; gather->n_runs < runs->len; gather->n_runs++)
    gather->runs[gather->n_runs] = g_array_index (runs, Run, gather->n_runs);
  deal_into_rounds (gather, input->shape.dims[axis]);

  if (channel_axis > (int) axis)
    channel_axis += (int) indices->shape.rank - 1;
  else if (channel_axis == (int) axis && indices->shape.rank != 1)
    channel_axis = BKL_NO_AXIS;
  bkl_infer_output (node, &shape, channel_axis)->non_negative = input->non_negative;
  return TRUE;
}

/* The output's shape with all indices on one axis. */
static BklShape
get_flat_shape (const BklNode *node)
{
  BklShape shape = *bkl_infer_input_shape (node, 0);

  shape.dims[((const Gather *) node->details)->axis] = bkl_node_constant (node, 1)->count;
  return shape;
}

static void
gather_forward (BklCall *call)
{
  const Gather *gather = call->node->details;
  const BklShape flat = get_flat_shape (call->node);
  BklView x = bkl_call_input (call, 0), layout = bkl_view_new_like (bkl_view_new (x.dims[0], &flat), x);
  g_autofree BklView *places = g_new (BklView, gather->n_runs);
  g_autofree BklView *pieces = g_new (BklView, gather->n_runs);

  for (guint i = 0; i < gather->n_runs; i++)
    {
      const Run *run = &gather->runs[i];

      places[i] = bkl_view_slice (layout, gather->axis + 1, run->place, run->count, 1);
      pieces[i] = bkl_view_slice (x, gather->axis + 1, run->first, run->count, run->step);
    }
  x = gather->n_runs == 1 ? pieces[0] : bkl_record_pieces (call->recorder, layout, places, pieces, gather->n_runs);
  bkl_call_set_output (call, 0, bkl_record_reshape (call->recorder, x, &bkl_node_output (call->node, 0)->shape));
}

static BklView
scatter_round (BklCall *call, BklView flow, guint round)
{
  const Gather *gather = call->node->details;
  BklView x = bkl_call_input (call, 0), layout = bkl_view_new_like (x, x);
  g_autofree BklView *places = g_new (BklView, gather->n_runs + 1);
  g_autofree BklView *pieces = g_new (BklView, gather->n_runs + 1);
  guint axis = gather->axis + 1, n = 1;

  places[0] = layout;
  pieces[0] = bkl_call_number (call, 0);
  for (const Run *run = gather->runs; run < gather->runs + gather->n_runs; run++)
    if (run->round == round)
      {
        pieces[n] = BKL_SUM (call->recorder, run->step == 0 ? 1U << axis : 0, COPY,
                             bkl_view_slice (flow, axis, run->place, run->count, 1));
        places[n] = bkl_view_slice (layout, axis, run->first, pieces[n].dims[axis], run->step);
        n++;
      }
  return bkl_record_pieces (call->recorder, layout, places, pieces, n);
}

static void
gather_backward (BklCall *call)
{
  const BklShape flat = get_flat_shape (call->node);
  BklView flow = bkl_record_reshape (call->recorder, bkl_call_arriving (call), &flat);
  BklView sum = scatter_round (call, flow, 0);

  for (guint round = 1; round < ((const Gather *) call->node->details)->n_rounds; round++)
    sum = BKL_MAP (call->recorder, ADD, sum, scatter_round (call, flow, round));
  bkl_call_send_back (call, 0, sum);
}

BKL_DEFINE_OPS (gather, BKL_OP ("Gather", gather_infer, gather_forward, gather_backward, gather_backward, BKL_FOLLOWS,
                                .flags = BKL_OP_MOVES, .more_inputs = 1));

#include "engine/cpu/bkl-cpu-chain.h"

#include "engine/cpu/bkl-cpu-tile.h"

/* A thread takes so many elements at a time. */
#define PORTION (16 * BKL_CHAIN_TILE)

typedef struct
{
  const float *data; /* NULL for a link */
  guint source;      /* the linked step, or else the number of its tile */
  BklLane lane;
  gboolean is_whole;
} Input;

typedef struct
{
  BklFormula formula;
  guint n_inputs;
  Input in[BKL_MAX_OPERANDS];
  float *out; /* NULL if it is transient */
} Step;

struct BklCpuChain
{
  guint n_steps;
  Step steps[];
};

typedef struct
{
  BklCpuTask task;
  const float *head;
  gint64 count;
} Pass;

BklCpuChain *
bkl_cpu_chain_new (const BklStep *steps, guint n_steps)
{
  BklCpuChain *chain = g_malloc0 (sizeof *chain + n_steps * sizeof (Step));
  gint64 count = bkl_step_count_outputs (steps);
  guint n_tiles = 0;

  chain->n_steps = n_steps;
  for (guint i = 0; i < n_steps; i++)
    {
      Step *step = &chain->steps[i];
      BklLane lanes[BKL_MAX_OPERANDS];

      step->out = steps[i].transient ? NULL : bkl_view_data (&steps[i].out);
      step->formula = steps[i].formula;
      step->n_inputs = bkl_step_is_flat (&steps[i], lanes) ? steps[i].n_inputs : 0;
      for (guint k = 0; k < step->n_inputs; k++)
        if (steps[i].links[k] > 0)
          step->in[k].source = i - steps[i].links[k];
        else
          {
            gboolean is_whole = lanes[k].length == count && lanes[k].stride == 1;

            step->in[k] = (Input){ bkl_view_data (&steps[i].in[k]), is_whole ? 0 : n_tiles++, lanes[k], is_whole };
          }
    }
  return chain;
}

void
bkl_cpu_chain_tiles_init (BklCpuChainTiles *tiles)
{
  memset (tiles->phases, 0, sizeof tiles->phases);
  memset (tiles->lengths, 0, sizeof tiles->lengths);
}

BKL_VECTORISED static void
spread (const float *restrict data, BklLane lane, gint64 phase, gint64 length, float *restrict values)
{
  gint64 index = phase / lane.repeats, repeated = phase % lane.repeats;

  for (gint64 n; length > 0; values += n, length -= n)
    if (lane.repeats == 1 && lane.length > 1)
      {
        n = MIN (length, lane.length - index);
        for (gint64 i = 0; i < n; i++)
          values[i] = data[(index + i) * lane.stride];
        index = 0;
      }
    else
      {
        n = lane.length == 1 ? length : MIN (length, lane.repeats - repeated);
        for (gint64 i = 0; i < n; i++)
          values[i] = data[index * lane.stride];
        index = index + 1 < lane.length ? index + 1 : 0;
        repeated = 0;
      }
}

static const float *
find_repeating (const Input *in, BklCpuChainTiles *tiles, gint64 start, gint64 length)
{
  const BklLane *lane = &in->lane;
  gint64 phase = lane->length == 1 ? 0 : start % (lane->repeats * lane->length);

  if (lane->repeats == 1 && lane->stride == 1 && phase + length <= lane->length)
    return in->data + phase;
  if (phase != tiles->phases[in->source] || length > tiles->lengths[in->source])
    {
      spread (in->data, *lane, phase, length, tiles->spread[in->source]);
      tiles->phases[in->source] = phase;
      tiles->lengths[in->source] = length;
    }
  return tiles->spread[in->source];
}

/* Each step passes over a few tensors for a moment, which is too short for the processor's prefetcher. */
static inline void
fetch_next_tile (const float *tile, gint64 length)
{
  for (gint64 i = 0; i < length; i += BKL_CPU_ALIGNMENT / sizeof *tile)
    __builtin_prefetch ((const void *) ((guintptr) (tile + i) + BKL_CHAIN_TILE * sizeof *tile), 0, 2);
}

static void
run_tile (const BklCpuChain *chain, BklCpuChainTiles *tiles, const float *head, gint64 start, gint64 length)
{
  const float *results[BKL_MOST_JOINED] = { head };

  for (guint i = head != NULL; i < chain->n_steps; i++)
    {
      const Step *step = &chain->steps[i];
      float *out = step->out != NULL ? step->out + start : tiles->results[i];
      const float *operands[BKL_MAX_OPERANDS];

      for (guint k = 0; k < step->n_inputs; k++)
        {
          const Input *in = &step->in[k];

          operands[k] = in->data == NULL ? results[in->source]
                        : in->is_whole   ? in->data + start
                                         : find_repeating (in, tiles, start, length);
          if (in->is_whole)
            fetch_next_tile (operands[k], length);
        }
      if (step->out != NULL)
        fetch_next_tile (out, length);
      bkl_cpu_formula_apply (step->formula, operands, length, out);
      results[i] = out;
    }
}

void
bkl_cpu_chain_run (const BklCpuChain *chain, BklCpuChainTiles *tiles, const float *head, gint64 start, gint64 length)
{
  float *stored = chain->steps[0].out;

  if (head != NULL && stored != NULL && head != stored + start)
    memcpy (stored + start, head, length * sizeof *head);
  for (gint64 done = 0; done < length; done += BKL_CHAIN_TILE)
    run_tile (chain, tiles, head != NULL ? head + done : NULL, start + done, MIN (BKL_CHAIN_TILE, length - done));
}

static dnnl_status_t
pass_run (const BklCpuTask *task, const BklCpu *cpu G_GNUC_UNUSED)
{
  const Pass *pass = (const Pass *) task;

#pragma omp parallel
  {
    BklCpuChainTiles tiles;

    bkl_cpu_chain_tiles_init (&tiles);
#pragma omp for schedule(static) nowait
    for (gint64 start = 0; start < pass->count; start += PORTION)
      bkl_cpu_chain_run (task->chain, &tiles, pass->head != NULL ? pass->head + start : NULL, start,
                         MIN (PORTION, pass->count - start));
  }
  return dnnl_success;
}

BklCpuTask *
bkl_cpu_chain_task_new (const BklCpu *cpu, const BklStep *steps, guint n_steps)
{
  Pass *pass = g_new (Pass, 1);
  gint64 count = bkl_step_count_outputs (steps);

  *pass = (Pass){
    .task = { .run = pass_run,
              .threads = bkl_cpu_threads_for_elements (cpu, count * n_steps),
              .chain = bkl_cpu_chain_new (steps, n_steps) },
    .head = bkl_step_is_flat (steps, NULL) ? NULL : bkl_view_data (&steps->out),
    .count = count,
  };
  return &pass->task;
}

/* A chain is a step, its head, and the MAPs that are joined to it. A back end runs it in one pass over memory.
 *
 * All its outputs have as many elements and no gaps, and an element's number is its place in that memory. A step takes
 * from the outputs before it only the element of its own number, through a link. No stored output overlaps anything
 * else that the chain reads or writes. A transient output has no memory if its step is flat; that of any other head
 * has, and may be left unwritten. */

#pragma once

#include "engine/backend/bkl-loop.h"

G_BEGIN_DECLS

#define BKL_MOST_JOINED 10

/* An input of a flat step. Element i lies at the offset (i / repeats % length) · stride. That covers whole tensors,
 * single numbers, and numbers for each channel or for each row. */
typedef struct
{
  gint64 repeats, length, stride;
} BklLane;

/* FALSE if the operand needs more than one stride. */
static inline gboolean
bkl_lane_init (BklLane *lane, const BklLoop *loop, guint operand)
{
  gint64 inside = 1;

  lane->repeats = lane->length = 1;
  lane->stride = 0;
  for (guint i = loop->rank; i-- > 0; inside *= loop->axes[i].length)
    {
      gint64 stride = loop->axes[i].strides[operand];

      if (stride == 0)
        continue;
      if (lane->stride == 0)
        {
          lane->repeats = inside;
          lane->stride = stride;
        }
      if (inside != lane->repeats * lane->length || stride != lane->stride * lane->length)
        return FALSE;
      lane->length *= loop->axes[i].length;
    }
  return TRUE;
}

static inline gint64
bkl_step_count_outputs (const BklStep *step)
{
  gint64 count = 1;

  for (guint i = 0; i < step->out.rank; i++)
    count *= step->out.dims[i];
  return count;
}

/* Whether the output has no gaps, and starts at its first element. */
static inline gboolean
bkl_step_can_head (const BklStep *step)
{
  BklStep copy = *step;
  BklLoop loop;

  copy.n_inputs = 0;
  copy.in[0] = step->out;
  bkl_loop_init_map (&loop, &copy);
  return step->kernel != BKL_KERNEL_PACK && step->kernel != BKL_KERNEL_PACK_TRANSPOSED
         && bkl_loop_is_dense (&loop, BKL_LOOP_OUT);
}

/* Whether it is a MAP whose output has no gaps and whose inputs are lanes. Only such a step can be joined. `lanes` may
 * be NULL. */
static inline gboolean
bkl_step_is_flat (const BklStep *step, BklLane *lanes)
{
  BklLoop loop;
  BklLane lane;

  if (step->kernel != BKL_KERNEL_MAP)
    return FALSE;
  bkl_loop_init_map (&loop, step);
  for (guint k = 0; k < step->n_inputs; k++)
    if (!bkl_lane_init (lanes != NULL ? &lanes[k] : &lane, &loop, k))
      return FALSE;
  return bkl_loop_is_dense (&loop, BKL_LOOP_OUT);
}

static inline gboolean
bkl_step_has_memory (const BklStep *step)
{
  return !step->transient || !bkl_step_is_flat (step, NULL);
}

/* How many of the steps, from the first on, make a chain. */
static inline guint
bkl_chain_length (const BklStep *steps, guint n_steps)
{
  guint length = 1;

  while (length < n_steps && steps[length].joined)
    length++;
  return length;
}

G_END_DECLS

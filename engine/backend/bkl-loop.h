/* The axes of a MAP or a SUM, sorted and merged into as few loops as its operands' strides allow. */

#pragma once

#include "engine/backend/bkl-backend.h"

G_BEGIN_DECLS

/* The place of the output among a loop's operands. */
#define BKL_LOOP_OUT BKL_MAX_OPERANDS

typedef struct
{
  gint64 length;
  gint64 strides[BKL_MAX_OPERANDS + 1]; /* 0 for an input that the formula does not have */
} BklAxis;

/* The outermost axis comes first. There is always one at least. */
typedef struct
{
  guint rank;
  BklAxis axes[BKL_VIEW_RANK];
} BklLoop;

/* A SUM runs over outer × terms × inner and adds along `terms`. `inner` has the kept axes that lie closer together in
 * the largest input than any summed one, so that the loops read it in the order of memory. */
typedef struct
{
  BklLoop outer, terms, inner;
} BklReduction;

static inline gint64
bkl_loop_count (const BklLoop *loop)
{
  gint64 count = 1;

  for (guint i = 0; i < loop->rank; i++)
    count *= loop->axes[i].length;
  return count;
}

/* Whether an operand's element number i simply lies at offset i. */
static inline gboolean
bkl_loop_is_dense (const BklLoop *loop, guint operand)
{
  gint64 stride = 1;

  for (guint i = loop->rank; i-- > 0; stride *= loop->axes[i].length)
    if (loop->axes[i].length > 1 && loop->axes[i].strides[operand] != stride)
      return FALSE;
  return TRUE;
}

/* After how many elements an operand repeats itself: 1 for a scalar, the channels for a vector of them. */
static inline gint64
bkl_loop_period (const BklLoop *loop, guint operand)
{
  gint64 period = bkl_loop_count (loop);

  for (guint i = 0; i < loop->rank && loop->axes[i].strides[operand] == 0; i++)
    period /= loop->axes[i].length;
  return period;
}

/* Adds an innermost axis, as a part of the one before where every operand allows. */
static inline void
bkl_loop_append (BklLoop *loop, const BklAxis *axis)
{
  BklAxis *last = &loop->axes[loop->rank - 1];
  gint64 outer_length = last->length;
  gboolean joins = TRUE;

  if (axis->length == 1)
    return;
  for (guint k = 0; k <= BKL_LOOP_OUT; k++)
    joins = joins && last->strides[k] == axis->strides[k] * axis->length;
  if (joins || outer_length == 1)
    {
      *last = *axis;
      last->length *= outer_length;
    }
  else
    loop->axes[loop->rank++] = *axis;
}

static inline void
bkl_loop_append_all (BklLoop *loop, const BklLoop *inner)
{
  for (guint i = 0; i < inner->rank; i++)
    bkl_loop_append (loop, &inner->axes[i]);
}

/* A loop that runs once. */
static inline void
bkl_loop_init (BklLoop *loop)
{
  memset (loop, 0, sizeof *loop);
  loop->rank = 1;
  loop->axes[0].length = 1;
}

/* Lists the axes that are longer than 1, those with the widest stride in `leader` first, and returns their number. */
static inline guint
bkl_step_sort_axes (const BklStep *step, guint leader, BklAxis *axes)
{
  guint n = 0;

  for (guint i = 0; i < step->out.rank; i++)
    {
      BklAxis axis = { step->in[0].dims[i], { 0 } };
      guint place = n;

      if (axis.length == 1)
        continue;
      for (guint k = 0; k < step->n_inputs; k++)
        axis.strides[k] = step->in[k].strides[i];
      axis.strides[BKL_LOOP_OUT] = step->out.dims[i] == 1 ? 0 : step->out.strides[i];
      for (; place > 0 && ABS (axes[place - 1].strides[leader]) < ABS (axis.strides[leader]); place--)
        axes[place] = axes[place - 1];
      axes[place] = axis;
      n++;
    }
  return n;
}

/* The loop of a MAP, in the order of its output's memory. */
static inline void
bkl_loop_init_map (BklLoop *loop, const BklStep *step)
{
  BklAxis axes[BKL_VIEW_RANK];
  guint n = bkl_step_sort_axes (step, BKL_LOOP_OUT, axes);

  bkl_loop_init (loop);
  for (guint i = 0; i < n; i++)
    bkl_loop_append (loop, &axes[i]);
}

/* The input with the most distinct elements. */
static inline guint
bkl_step_largest_input (const BklStep *step)
{
  guint largest = 0;
  gint64 most = 0;

  for (guint k = 0; k < step->n_inputs; k++)
    {
      gint64 count = 1;

      for (guint i = 0; i < step->in[k].rank; i++)
        count *= step->in[k].strides[i] == 0 ? 1 : step->in[k].dims[i];
      if (count > most)
        {
          most = count;
          largest = k;
        }
    }
  return largest;
}

static inline void
bkl_reduction_init (BklReduction *reduction, const BklStep *step)
{
  BklAxis axes[BKL_VIEW_RANK];
  guint n = bkl_step_sort_axes (step, bkl_step_largest_input (step), axes);
  guint first_inner = n;

  while (first_inner > 0 && axes[first_inner - 1].strides[BKL_LOOP_OUT] != 0)
    first_inner--;
  bkl_loop_init (&reduction->outer);
  bkl_loop_init (&reduction->terms);
  bkl_loop_init (&reduction->inner);
  for (guint i = 0; i < n; i++)
    if (axes[i].strides[BKL_LOOP_OUT] == 0)
      bkl_loop_append (&reduction->terms, &axes[i]);
    else
      bkl_loop_append (i < first_inner ? &reduction->outer : &reduction->inner, &axes[i]);
}

G_END_DECLS

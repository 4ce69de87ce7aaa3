/* A MATMUL as the libraries for matrices want it: by rows or by columns, in as few batches as its strides allow. */

#pragma once

#include "engine/backend/bkl-backend.h"

G_BEGIN_DECLS

typedef struct
{
  const float *data;
  gboolean by_columns;
  gint64 pitch; /* from one row to the next, or one column to the next; never less than their length */
  gint64 batch_strides[2];
} BklMatrix;

/* out = a · b, for batches[0] × batches[1] pairs of matrices m × k and k × n. `out` is dense. */
typedef struct
{
  gint64 batches[2], m, n, k;
  BklMatrix a, b;
  float *out;
} BklProduct;

/* FALSE if the last two of the view's four axes lie neither by rows nor by columns. */
static inline gboolean
bkl_matrix_init (BklMatrix *matrix, const BklView *view)
{
  for (guint along = 3; along >= 2; along--)
    {
      guint across = 5 - along;

      matrix->by_columns = along == 2;
      matrix->pitch = view->dims[across] == 1 ? view->dims[along] : view->strides[across];
      if ((view->dims[along] == 1 || view->strides[along] == 1) && matrix->pitch >= view->dims[along])
        {
          matrix->data = bkl_view_data (view);
          for (guint i = 0; i < 2; i++)
            matrix->batch_strides[i] = view->dims[i] == 1 ? 0 : view->strides[i];
          return TRUE;
        }
    }
  return FALSE;
}

/* Leaves only the second batch axis, if one stride serves for both. */
static inline void
bkl_product_merge_batches (BklProduct *p)
{
  if (p->batches[1] == 1)
    {
      p->a.batch_strides[1] = p->a.batch_strides[0];
      p->b.batch_strides[1] = p->b.batch_strides[0];
    }
  else if (p->a.batch_strides[0] != p->a.batch_strides[1] * p->batches[1]
           || p->b.batch_strides[0] != p->b.batch_strides[1] * p->batches[1])
    return;
  p->batches[1] *= p->batches[0];
  p->batches[0] = 1;
  p->a.batch_strides[0] = p->b.batch_strides[0] = 0;
}

/* Where a batch shares `b`, as pictures share weights, its rows make one taller `a`, and `b` is read once. */
static inline void
bkl_product_stack_rows (BklProduct *p)
{
  gint64 stride = p->a.batch_strides[1];

  if (p->batches[1] == 1 || p->b.batch_strides[1] != 0 || p->a.by_columns
      || (p->m == 1 ? stride < p->k : stride != p->m * p->a.pitch))
    return;
  p->a.pitch = stride / p->m;
  p->m *= p->batches[1];
  p->batches[1] = 1;
  bkl_product_merge_batches (p);
}

static inline void
bkl_product_init (BklProduct *p, const BklStep *step)
{
  memset (p, 0, sizeof *p);
  p->batches[0] = step->out.dims[0];
  p->batches[1] = step->out.dims[1];
  p->m = step->out.dims[2];
  p->n = step->out.dims[3];
  p->k = step->in[0].dims[3];
  p->out = bkl_view_data (&step->out);
  bkl_matrix_init (&p->a, &step->in[0]);
  bkl_matrix_init (&p->b, &step->in[1]);
  bkl_product_merge_batches (p);
  bkl_product_stack_rows (p);
}

/* Where the matrix of pair number `batch` starts. */
static inline const float *
bkl_product_matrix (const BklProduct *p, const BklMatrix *matrix, gint64 batch)
{
  return matrix->data + batch / p->batches[1] * matrix->batch_strides[0]
         + batch % p->batches[1] * matrix->batch_strides[1];
}

G_END_DECLS

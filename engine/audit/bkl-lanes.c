#include "engine/audit/bkl-lanes.h"

#include <math.h>

/* Separate sums let the compiler use vectors without changing the order of additions. */
double
bkl_lanes_dot (const float *a, const float *b, gsize length)
{
  float sums[BKL_LANES] = { 0 };
  double sum = 0;

  for (gsize i = 0; i < length; i += BKL_LANES)
#pragma GCC unroll 16
    for (gsize lane = 0; lane < BKL_LANES; lane++)
      sums[lane] += a[i + lane] * b[i + lane];
  for (gsize lane = 0; lane < BKL_LANES; lane++)
    sum += sums[lane];
  return sum;
}

void
bkl_lanes_add (float *restrict sum, const float *restrict row, float weight, gsize length)
{
  for (gsize i = 0; i < length; i += BKL_LANES)
#pragma GCC unroll 16
    for (gsize lane = 0; lane < BKL_LANES; lane++)
      sum[i + lane] += weight * row[i + lane];
}

void
bkl_lanes_normalise (float *row, gsize length)
{
  double square = bkl_lanes_dot (row, row, length);
  float factor = square > 0 ? (float) (1 / sqrt (square)) : 0;

  for (gsize i = 0; i < length; i++)
    row[i] *= factor;
}

void
bkl_lanes_multiply (const float *restrict row, const float *restrict block, gsize length, float *restrict products)
{
  float sums[BKL_LANES] = { 0 };

  for (gsize i = 0; i < length; i++)
#pragma GCC unroll 16
    for (gsize lane = 0; lane < BKL_LANES; lane++)
      sums[lane] += row[i] * block[i * BKL_LANES + lane];
  memcpy (products, sums, sizeof sums);
}

void
bkl_cholesky_invert (double *matrix, gsize n)
{
  g_autofree double *factor = g_new (double, n + 1);

  /* With the inverse of the first i rows at hand, row i of the factor is its product with that row of the matrix. */
  for (gsize i = 0; i < n; i++)
    {
      double *row = matrix + i * n, rest = row[i];

      for (gsize j = 0; j < i; j++)
        {
          factor[j] = 0;
          for (gsize k = 0; k <= j; k++)
            factor[j] += matrix[j * n + k] * row[k];
          rest -= factor[j] * factor[j];
        }
      memset (row, 0, n * sizeof *row);
      row[i] = rest > 0 ? 1 / sqrt (rest) : 0;
      for (gsize j = 0; j < i; j++)
        for (gsize k = 0; k <= j; k++)
          row[k] -= row[i] * factor[j] * matrix[j * n + k];
    }
}

static float *
get_element (const BklWhitening *whitening, gsize row, gsize column)
{
  return whitening->blocks + (row / BKL_LANES * whitening->length + column) * BKL_LANES + row % BKL_LANES;
}

BklWhitening *
bkl_whitening_new (const float *rows, gsize n, gsize length, double shrinkage)
{
  BklWhitening *whitening = g_new (BklWhitening, 1);
  g_autofree float *offset = g_new (float, length);
  g_autofree double *matrix = g_malloc0_n (length * length, sizeof (double));
  float *moments = g_malloc0_n (length * length, sizeof (float));
  double trace = 0;

  *whitening = (BklWhitening){ length, g_new0 (float, length), moments };
  for (gsize i = 0; i < n; i++)
    bkl_lanes_add (whitening->mean, rows + i * length, 1 / (float) n, length);
  for (gsize i = 0; i < n; i++)
    {
      memcpy (offset, rows + i * length, length * sizeof (float));
      bkl_lanes_add (offset, whitening->mean, -1, length);
      for (gsize k = 0; k < length; k++)
        bkl_lanes_add (moments + k * length, offset, offset[k] / (float) n, bkl_lanes_round_up (k + 1));
    }
  for (gsize i = 0; i < length; i++)
    trace += moments[i * length + i];
  for (gsize i = 0; i < length * length; i++)
    matrix[i] = moments[i] + (i % (length + 1) == 0 ? shrinkage * trace / (double) length : 0);
  bkl_cholesky_invert (matrix, length);
  for (gsize i = 0; i < length * length; i++)
    *get_element (whitening, i / length, i % length) = (float) matrix[i];
  return whitening;
}

void
bkl_whitening_free (BklWhitening *whitening)
{
  g_free (whitening->mean);
  g_free (whitening->blocks);
  g_free (whitening);
}

/* The matrix is triangular, so going from the last block to the first needs no copy of the row. */
void
bkl_whitening_apply (const BklWhitening *whitening, const float *row, float *white)
{
  memmove (white, row, whitening->length * sizeof (float));
  bkl_lanes_add (white, whitening->mean, -1, whitening->length);
  for (gsize end = whitening->length; end > 0; end -= BKL_LANES)
    {
      float products[BKL_LANES];

      bkl_lanes_multiply (white, get_element (whitening, end - BKL_LANES, 0), end, products);
      memcpy (white + end - BKL_LANES, products, sizeof products);
    }
}

void
bkl_whitening_pull_back (const BklWhitening *whitening, const float *direction, float *filter)
{
  memset (filter, 0, whitening->length * sizeof (float));
  for (gsize first = 0; first < whitening->length; first += BKL_LANES)
    for (gsize column = 0; column < first + BKL_LANES; column++)
      filter[column] += (float) bkl_lanes_dot (direction + first, get_element (whitening, first, column), BKL_LANES);
}

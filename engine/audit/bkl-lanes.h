/* The linear algebra of concepts, on the host. Every length is a multiple of BKL_LANES, and sums have a fixed order. */

#pragma once

#include <glib.h>

#define BKL_LANES 16

static inline gsize
bkl_lanes_round_up (gsize length)
{
  return (length + BKL_LANES - 1) / BKL_LANES * BKL_LANES;
}

double bkl_lanes_dot (const float *a, const float *b, gsize length);
void bkl_lanes_add (float *restrict sum, const float *restrict row, float weight, gsize length);

/* Scales it to the length 1, unless it is zero. */
void bkl_lanes_normalise (float *row, gsize length);

/* A block holds BKL_LANES vectors as its columns. This gives the row's product with each. */
void bkl_lanes_multiply (const float *restrict row, const float *restrict block, gsize length,
                         float *restrict products);

/* The map after which some rows have the mean 0 and about the same variance in every direction. */
typedef struct
{
  gsize length;
  float *mean;
  float *blocks; /* the inverse of the covariance's Cholesky factor, transposed */
} BklWhitening;

/* `shrinkage` times the mean variance is added in every direction. The rows must be finite. */
BklWhitening *bkl_whitening_new (const float *rows, gsize n, gsize length, double shrinkage);
void bkl_whitening_free (BklWhitening *whitening);

/* `white` may be the row. */
void bkl_whitening_apply (const BklWhitening *whitening, const float *row, float *white);

/* The filter whose product with a row less the mean is that of `direction` with the whitened row. */
void bkl_whitening_pull_back (const BklWhitening *whitening, const float *direction, float *filter);

/* Replaces a positive definite matrix of n × n by the inverse of its lower Cholesky factor. n may be any number. */
void bkl_cholesky_invert (double *matrix, gsize n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklWhitening, bkl_whitening_free)

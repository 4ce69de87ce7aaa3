#pragma once

#include <glib.h>

/* With mean 0 and deviation 1. */
double bkl_statistics_draw_normal (GRand *rand);

/* The indices of `values`, the largest first; equal ones keep their order. The caller frees them. */
guint *bkl_statistics_order (const double *values, guint n);

/* Pearson's. NaN if one side does not vary. */
double bkl_statistics_correlate_values (const double *a, const double *b, guint n);

/* Spearman's, where equal values share their rank. NaN if one side has only one value, or one that is not finite. */
double bkl_statistics_correlate_ranks (const double *a, const double *b, guint n);

/* The numbers below `n` in an order that looks random and is always the same. The caller frees them. */
guint *bkl_statistics_shuffle (guint n);

/* Weighted sums of some values, and of their squares. */
typedef struct
{
  double count, sum, square;
} BklMoments;

static inline void
bkl_moments_add (BklMoments *moments, const BklMoments *more, double weight)
{
  moments->count += weight * more->count;
  moments->sum += weight * more->sum;
  moments->square += weight * more->square;
}

static inline void
bkl_moments_take (BklMoments *moments, double value)
{
  bkl_moments_add (moments, &(BklMoments){ 1, value, value * value }, 1);
}

/* Both are NaN if there are no values. */
static inline double
bkl_moments_get_mean (const BklMoments *moments)
{
  return moments->sum / moments->count;
}

static inline double
bkl_moments_get_variance (const BklMoments *moments)
{
  double mean = bkl_moments_get_mean (moments), variance = moments->square / moments->count - mean * mean;

  return variance < 0 ? 0 : variance;
}

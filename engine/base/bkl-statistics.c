#include "engine/base/bkl-statistics.h"

#include <math.h>

/* Box and Muller's transform. */
double
bkl_statistics_draw_normal (GRand *rand)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (rand)));

  return radius * cos (2 * G_PI * g_rand_double (rand));
}

static int
compare_indices (gconstpointer a, gconstpointer b, gpointer values)
{
  double of_a = ((const double *) values)[*(const guint *) a], of_b = ((const double *) values)[*(const guint *) b];

  return (of_a < of_b) - (of_a > of_b);
}

guint *
bkl_statistics_order (const double *values, guint n)
{
  guint *order = g_new (guint, n);

  for (guint i = 0; i < n; i++)
    order[i] = i;
  g_qsort_with_data (order, (int) n, sizeof *order, compare_indices, (gpointer) values);
  return order;
}

/* Each value's rank, less the mean rank. */
static double *
centre_ranks (const double *values, guint n)
{
  g_autofree guint *order = bkl_statistics_order (values, n);
  double *ranks = g_new0 (double, n);

  for (guint first = 0, end = 1; first < n; first = end++)
    {
      while (end < n && values[order[end]] == values[order[first]])
        end++;
      for (guint i = first; i < end; i++)
        ranks[order[i]] = isfinite (values[order[i]]) ? ((double) first + end - n) / 2 : NAN;
    }
  return ranks;
}

double
bkl_statistics_correlate_ranks (const double *a, const double *b, guint n)
{
  g_autofree double *of_a = centre_ranks (a, n);
  g_autofree double *of_b = centre_ranks (b, n);
  double ab = 0, aa = 0, bb = 0;

  for (guint i = 0; i < n; i++)
    {
      ab += of_a[i] * of_b[i];
      aa += of_a[i] * of_a[i];
      bb += of_b[i] * of_b[i];
    }
  return aa * bb > 0 ? ab / sqrt (aa * bb) : NAN;
}

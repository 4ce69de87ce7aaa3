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
bkl_statistics_correlate_values (const double *a, const double *b, guint n)
{
  double mean_a = 0, mean_b = 0, ab = 0, aa = 0, bb = 0;

  for (guint i = 0; i < n; i++)
    {
      mean_a += a[i];
      mean_b += b[i];
    }
  mean_a /= n;
  mean_b /= n;
  for (guint i = 0; i < n; i++)
    {
      ab += (a[i] - mean_a) * (b[i] - mean_b);
      aa += (a[i] - mean_a) * (a[i] - mean_a);
      bb += (b[i] - mean_b) * (b[i] - mean_b);
    }
  return aa * bb > 0 ? ab / sqrt (aa * bb) : NAN;
}

double
bkl_statistics_correlate_ranks (const double *a, const double *b, guint n)
{
  g_autofree double *of_a = centre_ranks (a, n);
  g_autofree double *of_b = centre_ranks (b, n);

  return bkl_statistics_correlate_values (of_a, of_b, n);
}

guint *
bkl_statistics_shuffle (guint n)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (0);
  guint *order = g_new0 (guint, MAX (n, 1));

  for (guint i = 0; i < n; i++)
    {
      guint place = g_rand_int (rand) % (i + 1);

      order[i] = order[place];
      order[place] = i;
    }
  return order;
}

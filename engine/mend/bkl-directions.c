#include "engine/mend/bkl-directions.h"

#include <math.h>

#include "engine/audit/bkl-lanes.h"
#include "engine/base/bkl-statistics.h"

#define N_DIRECTIONS BKL_LANES
#define N_ROUNDS 8
#define SHRINKAGE 0.05
#define RIDGE 1e-3

/* So many of the plain places lie beyond a direction's threshold. No picture counts with more than MOST_OF_A_PICTURE
 * of its own, so that a few in which the audit has missed the concept do not raise it. */
#define BEYOND 0.001
#define MOST_OF_A_PICTURE 0.01

/* A direction is kept if the marked pictures have so many times more places beyond it than the plain ones. */
#define LEAST_RATIO 5

typedef struct
{
  gsize length;
  const BklPlaceSample *marked, *plain;
  const float *means;
  BklWhitening *whitening;
  float *filters; /* a row for each direction */
  float *block;   /* the same as columns */
} Fit;

static const float *
get_row (const Fit *fit, const BklPlaceSample *sample, gsize index)
{
  return (const float *) sample->rows->data + index * fit->length;
}

static void
fill_block (const Fit *fit)
{
  for (gsize i = 0; i < N_DIRECTIONS * fit->length; i++)
    fit->block[i % fit->length * N_DIRECTIONS + i / fit->length] = fit->filters[i];
}

/* A mark's middle, its edges and its corners each look different. So its places are clustered by their angles, in
 * whitened space, where a cluster's mean is also the direction that best tells it from the plain places. */
static void
cluster (const Fit *fit)
{
  gsize n = fit->marked->rows->len, length = fit->length;
  g_autofree float *white = g_malloc_n (n, length * sizeof (float)), *direction = g_new (float, length);
  g_autofree guint *order = bkl_statistics_shuffle (n);

  for (gsize i = 0; i < n; i++)
    bkl_whitening_apply (fit->whitening, get_row (fit, fit->marked, i), white + i * length);
  for (guint round = 0; round < N_ROUNDS; round++)
    {
      memset (fit->filters, 0, N_DIRECTIONS * length * sizeof (float));
      for (gsize i = 0; i < (round == 0 ? MIN (n, N_DIRECTIONS) : n); i++)
        {
          const float *row = white + order[i] * length;
          float products[N_DIRECTIONS];
          gsize nearest = round == 0 ? i : 0;

          bkl_lanes_multiply (row, fit->block, length, products);
          for (gsize k = 0; round > 0 && k < N_DIRECTIONS; k++)
            nearest = products[k] > products[nearest] ? k : nearest;
          bkl_lanes_add (fit->filters + nearest * length, row, 1, length);
        }
      for (gsize k = 0; k < N_DIRECTIONS; k++)
        bkl_lanes_normalise (fit->filters + k * length, length);
      fill_block (fit);
    }
  for (gsize k = 0; k < N_DIRECTIONS; k++)
    {
      memcpy (direction, fit->filters + k * length, length * sizeof (float));
      bkl_whitening_pull_back (fit->whitening, direction, fit->filters + k * length);
    }
  fill_block (fit);
}

/* A row for each direction. The caller frees it. */
static double *
score (const Fit *fit, const BklPlaceSample *sample)
{
  gsize n = sample->rows->len;
  double *scores = g_malloc_n (n, N_DIRECTIONS * sizeof (double));

  for (gsize i = 0; i < n; i++)
    {
      float products[N_DIRECTIONS];

      bkl_lanes_multiply (get_row (fit, sample, i), fit->block, fit->length, products);
      for (gsize k = 0; k < N_DIRECTIONS; k++)
        scores[k * n + i] = products[k];
    }
  return scores;
}

static double
find_threshold (const BklPlaceSample *plain, const double *scores)
{
  gsize each = plain->rows->len / plain->n_pictures, most = (gsize) ceil (MOST_OF_A_PICTURE * (double) each);
  g_autofree double *highest = g_new (double, most * plain->n_pictures);
  g_autofree guint *ranks = NULL;

  for (gsize picture = 0; picture < plain->n_pictures; picture++)
    {
      g_autofree guint *order = bkl_statistics_order (scores + picture * each, each);

      for (gsize i = 0; i < most; i++)
        highest[picture * most + i] = scores[picture * each + order[i]];
    }
  ranks = bkl_statistics_order (highest, most * plain->n_pictures);
  return highest[ranks[(gsize) (BEYOND * plain->rows->len)]];
}

/* What a row adds to the mean over a picture. */
static double
get_weight (const BklPlaceSample *sample)
{
  return sample->n_places / sample->rows->len / sample->n_pictures;
}

/* Turns scores into what they have beyond the threshold, and returns how many places of a picture have some. */
static double
take_excess (const BklPlaceSample *sample, double *scores, double threshold)
{
  guint count = 0;

  for (gsize i = 0; i < sample->rows->len; i++)
    count += (scores[i] = fmax (scores[i] - threshold, 0)) > 0;
  return count * get_weight (sample);
}

static double
multiply (const BklPlaceSample *sample, const double *excess, gsize a, gsize b)
{
  gsize n = sample->rows->len;
  double sum = 0;

  for (gsize i = 0; i < n; i++)
    sum += excess[a * n + i] * excess[b * n + i];
  return sum * get_weight (sample);
}

/* The patterns, by least squares: the correction should bring the marked places back to the plain mean there, and leave
 * the plain ones alone. `kept` has the numbers of the directions. */
static void
regress (const Fit *fit, const double *of_marked, const double *of_plain, const gsize *kept, BklCorrection *correction)
{
  gsize n = correction->n_directions, length = fit->length, n_rows = fit->marked->rows->len;
  g_autofree float *moments = g_malloc0_n (n, length * sizeof (float));
  double matrix[N_DIRECTIONS * N_DIRECTIONS] = { 0 };

  for (gsize a = 0; a < n; a++)
    {
      for (gsize b = 0; b < n; b++)
        matrix[a * n + b] =
            (multiply (fit->marked, of_marked, kept[a], kept[b]) + multiply (fit->plain, of_plain, kept[a], kept[b]))
            * (a == b ? 1 + RIDGE : 1);
      for (gsize i = 0; i < n_rows; i++)
        {
          float weight = (float) (of_marked[kept[a] * n_rows + i] * get_weight (fit->marked));

          bkl_lanes_add (moments + a * length, get_row (fit, fit->marked, i), weight, length);
          bkl_lanes_add (moments + a * length, fit->means + g_array_index (fit->marked->places, guint, i) * length,
                         -weight, length);
        }
    }
  bkl_cholesky_invert (matrix, n);
  for (gsize a = 0; a < n; a++)
    for (gsize b = 0; b < n; b++)
      {
        double inverse = 0;

        for (gsize k = 0; k < n; k++)
          inverse += matrix[k * n + a] * matrix[k * n + b];
        for (gsize c = 0; c < correction->n_channels; c++)
          correction->patterns[a * correction->n_channels + c] += (float) (inverse * moments[b * length + c]);
      }
}

void
bkl_directions_fit (BklCorrection *correction, guint n_channels, const BklPlaceSample *marked,
                    const BklPlaceSample *plain, const float *means)
{
  gsize length = bkl_lanes_round_up (n_channels), kept[N_DIRECTIONS] = { 0 };
  g_autoptr (BklWhitening) whitening =
      bkl_whitening_new ((const float *) plain->rows->data, plain->rows->len, length, SHRINKAGE);
  g_autofree float *filters = g_new0 (float, N_DIRECTIONS *length), *block = g_new0 (float, N_DIRECTIONS *length);
  g_autofree double *of_marked = NULL, *of_plain = NULL;
  const Fit fit = { length, marked, plain, means, whitening, filters, block };

  *correction = (BklCorrection){ 0, n_channels, g_new0 (float, N_DIRECTIONS *length),
                                 g_new0 (float, N_DIRECTIONS *length), g_new0 (float, N_DIRECTIONS) };
  if (marked->rows->len == 0)
    return;
  cluster (&fit);
  of_marked = score (&fit, marked);
  of_plain = score (&fit, plain);
  for (gsize k = 0; k < N_DIRECTIONS; k++)
    {
      double threshold = find_threshold (plain, of_plain + k * plain->rows->len);
      double in_plain = take_excess (plain, of_plain + k * plain->rows->len, threshold);
      gsize next = correction->n_directions;

      if (take_excess (marked, of_marked + k * marked->rows->len, threshold)
          <= LEAST_RATIO * fmax (in_plain, BEYOND * plain->n_places / plain->n_pictures))
        continue;
      memcpy (correction->filters + next * n_channels, filters + k * length, n_channels * sizeof (float));
      correction->biases[next] = (float) -threshold;
      kept[correction->n_directions++] = k;
    }
  regress (&fit, of_marked, of_plain, kept, correction);
}

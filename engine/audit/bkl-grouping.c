#include "engine/audit/bkl-grouping.h"

#include <math.h>

#include "engine/audit/bkl-ward.h"
#include "engine/base/bkl-statistics.h"

#define LENGTH ((gsize) 2 * BKL_SKETCH_LENGTH)
#define LANES 16
#define MOST_SAMPLED 2048
#define MOST_TRIES 8

/* Cutting one normal cloud in half gives 2.65. */
#define LEAST_SEPARATION 3.0

/* Keeps a group of copies from standing infinitely far apart. */
#define GREATEST_SEPARATION 100.0

G_STATIC_ASSERT (sizeof (BklSketch) == LENGTH * sizeof (float));

/* Where a point is in a split. One that an earlier group has taken counts for neither side. */
enum
{
  REST,
  GROUP,
  TAKEN,
};

/* Some of the explanations, as rows of `points`. */
typedef struct
{
  const float *points;
  guint *rows;
  guint n;
} Cloud;

/* A cloud in two parts, seen along the line between their middles. */
typedef struct
{
  float line[LENGTH];
  double counts[2], means[2], deviations[2];
} Split;

/* A count sketch: each value is added to one place, with a sign that looks random. Both are fixed for its index. */
static void
sketch_part (float *sketch, const float *values, gsize n)
{
  double square = 0;

  for (gsize i = 0; i < n; i++)
    square += (double) values[i] * values[i];
  for (gsize i = 0; square > 0 && i < n; i++)
    {
      guint64 hash = (i + 1) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);

      hash = (hash ^ hash >> 32) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
      sketch[i % BKL_SKETCH_LENGTH] += (float) (values[i] / (hash >> 63 ? -sqrt (square) : sqrt (square)));
    }
}

void
bkl_sketch_init (BklSketch *sketch, const float *heatmap, gsize n_cells, const float *channels, gsize n_channels)
{
  *sketch = (BklSketch){ 0 };
  sketch_part (sketch->heatmap, heatmap, n_cells);
  sketch_part (sketch->channels, channels, n_channels);
}

/* Centres both parts, and gives each the variance 1, so that they have the same say. */
static void
balance (float *points, guint n)
{
  double means[LENGTH] = { 0 }, variances[2] = { 0 };

  for (gsize i = 0; i < n * LENGTH; i++)
    means[i % LENGTH] += points[i];
  for (gsize i = 0; i < n * LENGTH; i++)
    {
      points[i] -= (float) (means[i % LENGTH] / n);
      variances[i / BKL_SKETCH_LENGTH % 2] += (double) points[i] * points[i] / n;
    }
  for (guint part = 0; part < 2; part++)
    variances[part] = variances[part] > 1e-12 ? 1 / sqrt (variances[part]) : 0;
  for (gsize i = 0; i < n * LENGTH; i++)
    points[i] *= (float) variances[i / BKL_SKETCH_LENGTH % 2];
}

/* Separate sums let the compiler use vectors without changing the order of additions. */
static double
dot (const float *a, const float *b)
{
  float sums[LANES] = { 0 };
  double sum = 0;

  for (gsize i = 0; i < LENGTH; i += LANES)
#pragma GCC unroll 16
    for (gsize lane = 0; lane < LANES; lane++)
      sums[lane] += a[i + lane] * b[i + lane];
  for (gsize lane = 0; lane < LANES; lane++)
    sum += sums[lane];
  return sum;
}

static void
add (float *restrict sum, const float *restrict point, float weight)
{
  for (gsize i = 0; i < LENGTH; i++)
    sum[i] += weight * point[i];
}

static const float *
get_point (const Cloud *cloud, guint index)
{
  return cloud->points + cloud->rows[index] * LENGTH;
}

/* In many dimensions any few points lie apart from the others, along a line that they have a say in. So each point is
 * placed on the line that is drawn without it. FALSE if a part is too small. */
static gboolean
split_cloud (const Cloud *cloud, const guint8 *sides, Split *split)
{
  float middles[2][LENGTH] = { 0 };
  double squares[2] = { 0 };

  *split = (Split){ 0 };
  for (guint i = 0; i < cloud->n; i++)
    if (sides[i] != TAKEN)
      split->counts[sides[i]]++;
  if (MIN (split->counts[REST], split->counts[GROUP]) < BKL_SMALLEST_GROUP)
    return FALSE;
  for (guint i = 0; i < cloud->n; i++)
    if (sides[i] != TAKEN)
      add (middles[sides[i]], get_point (cloud, i), (float) (1 / split->counts[sides[i]]));
  add (split->line, middles[GROUP], 1);
  add (split->line, middles[REST], -1);

  for (guint i = 0; i < cloud->n; i++)
    if (sides[i] != TAKEN)
      {
        const float *point = get_point (cloud, i);
        guint side = sides[i];
        double pull = (dot (point, point) - dot (point, middles[side])) / (split->counts[side] - 1);
        double place = dot (point, split->line) + (side == GROUP ? -pull : pull);

        split->means[side] += place / split->counts[side];
        squares[side] += place * place / split->counts[side];
      }
  for (guint part = 0; part < 2; part++)
    split->deviations[part] = sqrt (MAX (squares[part] - split->means[part] * split->means[part], 0));
  return TRUE;
}

/* d′, the distance of the means in deviations, less two of its standard errors: a few points are often close by chance.
 */
static double
get_separation (const Split *split)
{
  double gap = split->means[GROUP] - split->means[REST];
  double deviation = MAX (hypot (split->deviations[0], split->deviations[1]) / G_SQRT2, gap / GREATEST_SEPARATION);

  return gap > 0 ? gap / deviation * (1 - 2 / sqrt (2 * MIN (split->counts[0], split->counts[1]))) : 0;
}

/* Puts the cloud in the order of its clusters. */
static GArray *
cluster (Cloud *cloud)
{
  g_autofree float *distances = g_new (float, (gsize) cloud->n * cloud->n);
  g_autofree double *squares = g_new (double, cloud->n);
  g_autofree guint *order = g_new (guint, cloud->n);
  GArray *clusters;

  for (gsize a = 0; a < cloud->n; a++)
    {
      squares[a] = dot (get_point (cloud, a), get_point (cloud, a));
      for (gsize b = 0; b <= a; b++)
        distances[a * cloud->n + b] = distances[b * cloud->n + a] =
            (float) MAX (squares[a] + squares[b] - 2 * dot (get_point (cloud, a), get_point (cloud, b)), 0);
    }
  clusters = bkl_ward_cluster (distances, cloud->n, order);
  for (guint i = 0; i < cloud->n; i++)
    order[i] = cloud->rows[order[i]];
  memcpy (cloud->rows, order, cloud->n * sizeof *order);
  return clusters;
}

/* FALSE too if the cluster is the greater part of the class, or much of it is taken. */
static gboolean
split_at_cluster (const BklGrouping *grouping, const Cloud *sample, const BklCluster *candidate, Split *split)
{
  g_autofree guint8 *sides = g_malloc0 (sample->n);
  guint n_free = 0;

  memset (sides + candidate->first, GROUP, candidate->size);
  for (guint i = 0; i < sample->n; i++)
    {
      if (grouping->groups[sample->rows[i]] != 0)
        sides[i] = TAKEN;
      n_free += sides[i] == GROUP;
    }
  return 2 * candidate->size <= sample->n && 4 * n_free >= 3 * candidate->size && split_cloud (sample, sides, split);
}

/* The group takes every free point that lies fewer deviations from it than from the rest, sampled or not. */
static gboolean
found_group (BklGrouping *grouping, const Cloud *all, const Split *seed)
{
  g_autofree guint8 *sides = g_malloc (all->n);
  double spread = seed->deviations[REST] + seed->deviations[GROUP];
  double share = spread > 0 ? CLAMP (seed->deviations[REST] / spread, 0.25, 0.75) : 0.5;
  double threshold = seed->means[REST] + share * (seed->means[GROUP] - seed->means[REST]);
  Split split;

  for (guint i = 0; i < all->n; i++)
    sides[i] = grouping->groups[i] != 0 ? TAKEN : dot (get_point (all, i), seed->line) > threshold ? GROUP : REST;
  if (!split_cloud (all, sides, &split) || get_separation (&split) < LEAST_SEPARATION)
    return FALSE;
  grouping->separations[++grouping->n_groups] = get_separation (&split);
  for (guint i = 0; i < all->n; i++)
    if (sides[i] == GROUP)
      grouping->groups[i] = grouping->n_groups;
  return TRUE;
}

/* Makes a group of the cluster that stands furthest apart from what is left of the class. FALSE if none does. */
static gboolean
find_group (BklGrouping *grouping, const Cloud *all, const Cloud *sample, const GArray *candidates)
{
  g_autofree double *scores = g_new0 (double, candidates->len);
  g_autofree guint *order = NULL;
  Split split;

  for (guint i = 0; i < candidates->len; i++)
    if (split_at_cluster (grouping, sample, &g_array_index (candidates, BklCluster, i), &split))
      scores[i] = get_separation (&split);
  order = bkl_statistics_order (scores, candidates->len);
  for (guint i = 0; i < MIN (candidates->len, MOST_TRIES) && scores[order[i]] > 0; i++)
    if (split_at_cluster (grouping, sample, &g_array_index (candidates, BklCluster, order[i]), &split)
        && found_group (grouping, all, &split))
      return TRUE;
  return FALSE;
}

static void
measure_distances (BklGrouping *grouping, const Cloud *all)
{
  float sums[BKL_MOST_GROUPS + 1][LENGTH] = { 0 };
  guint counts[BKL_MOST_GROUPS + 1] = { 0 };

  for (guint i = 0; i < all->n; i++)
    {
      add (sums[grouping->groups[i]], get_point (all, i), 1);
      counts[grouping->groups[i]]++;
    }
  for (guint i = 0; i < all->n; i++)
    {
      float offset[LENGTH];

      memcpy (offset, get_point (all, i), sizeof offset);
      add (offset, sums[grouping->groups[i]], -1 / (float) counts[grouping->groups[i]]);
      grouping->distances[i] = (float) sqrt (dot (offset, offset));
    }
}

/* The sample is drawn at random, since every k-th of a list of files may well be of one kind. */
void
bkl_grouping_init (BklGrouping *grouping, BklSketch *sketches, guint n)
{
  g_autofree guint *rows = g_new (guint, n), *drawn = g_new0 (guint, n);
  g_autoptr (GRand) rand = g_rand_new_with_seed (0);
  g_autoptr (GArray) candidates = NULL;
  const Cloud all = { (const float *) sketches, rows, n };
  Cloud sample = { all.points, drawn, MIN (n, MOST_SAMPLED) };

  *grouping = (BklGrouping){ .groups = g_new0 (guint, n), .distances = g_new (float, n) };
  for (guint i = 0; i < n; i++)
    {
      guint place = g_rand_int (rand) % (i + 1);

      drawn[i] = drawn[place];
      drawn[place] = rows[i] = i;
    }
  balance ((float *) sketches, n);
  candidates = cluster (&sample);
  while (grouping->n_groups < BKL_MOST_GROUPS && find_group (grouping, &all, &sample, candidates))
    continue;
  measure_distances (grouping, &all);
}

void
bkl_grouping_clear (BklGrouping *grouping)
{
  g_clear_pointer (&grouping->groups, g_free);
  g_clear_pointer (&grouping->distances, g_free);
}

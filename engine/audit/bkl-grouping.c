#include "engine/audit/bkl-grouping.h"

#include <math.h>

#include "engine/audit/bkl-lanes.h"
#include "engine/audit/bkl-ward.h"
#include "engine/base/bkl-statistics.h"

#define LENGTH ((gsize) 2 * BKL_SKETCH_LENGTH)
#define MOST_SAMPLED 2048
#define MOST_TRIES 8
#define BLOCK 16 /* points that stay in the nearest cache */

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

/* Some of the explanations, with all their dot products and their clusters. */
typedef struct
{
  guint n;
  guint *rows; /* their numbers among all */
  float *products;
  guint *order;
  GArray *clusters;
} Sample;

/* A point's dot products with itself, and with the sums of the two sides. */
typedef struct
{
  guint8 side;
  double square, sums[2];
} Point;

/* Points in two parts, seen along the line between their middles. */
typedef struct
{
  double counts[2], means[2], deviations[2];
} Split;

float
bkl_sketch_get_sign (gsize index)
{
  guint64 hash = (index + 1) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);

  return (hash ^ hash >> 32) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) >> 63 ? -1 : 1;
}

static void
sketch_part (float *sketch, const float *values, gsize n)
{
  double square = 0;

  for (gsize i = 0; i < n; i++)
    square += (double) values[i] * values[i];
  for (gsize i = 0; square > 0 && i < n; i++)
    sketch[i % BKL_SKETCH_LENGTH] += (float) (values[i] / (bkl_sketch_get_sign (i) * sqrt (square)));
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

static double
dot (const float *a, const float *b)
{
  return bkl_lanes_dot (a, b, LENGTH);
}

static void
add (float *sum, const float *point, float weight)
{
  bkl_lanes_add (sum, point, weight, LENGTH);
}

/* In many dimensions any few points lie apart from the others, along a line that they have a say in. So each point is
 * placed on the line that is drawn without it. FALSE if a part is too small. */
static gboolean
measure_split (const Point *points, guint n, Split *split)
{
  double squares[2] = { 0 };
  const double *counts = split->counts;

  *split = (Split){ 0 };
  for (guint i = 0; i < n; i++)
    if (points[i].side != TAKEN)
      split->counts[points[i].side]++;
  if (MIN (counts[REST], counts[GROUP]) < BKL_SMALLEST_GROUP)
    return FALSE;
  for (const Point *point = points; point < points + n; point++)
    if (point->side != TAKEN)
      {
        guint own = point->side, other = 1 - own;
        double lead = (point->sums[own] - point->square) / (counts[own] - 1) - point->sums[other] / counts[other];
        double place = own == GROUP ? lead : -lead;

        split->means[own] += place / counts[own];
        squares[own] += place * place / counts[own];
      }
  for (guint part = 0; part < 2; part++)
    split->deviations[part] = sqrt (MAX (squares[part] - split->means[part] * split->means[part], 0));
  return TRUE;
}

double
bkl_grouping_separate (double gap, double deviation, double other_deviation, double smaller_count)
{
  double mean_deviation = MAX (hypot (deviation, other_deviation) / G_SQRT2, gap / GREATEST_SEPARATION);

  return gap > 0 ? gap / mean_deviation * (1 - 2 / sqrt (2 * smaller_count)) : 0;
}

static double
get_separation (const Split *split)
{
  return bkl_grouping_separate (split->means[GROUP] - split->means[REST], split->deviations[0], split->deviations[1],
                                MIN (split->counts[0], split->counts[1]));
}

/* It is drawn at random, since every k-th of a list of files may well be of one kind. */
static void
sample_init (Sample *sample, const float *all, guint n_all)
{
  gsize n = MIN (n_all, MOST_SAMPLED);
  g_autofree float *distances = g_malloc_n (n * n, sizeof (float));
  float *products = g_malloc_n (n * n, sizeof (float));
  guint *rows = bkl_statistics_shuffle (n_all);

  for (gsize first = 0; first < n; first += BLOCK)
    for (gsize a = first; a < n; a++)
      for (gsize b = first; b < MIN (first + BLOCK, a + 1); b++)
        products[a * n + b] = products[b * n + a] = (float) dot (all + rows[a] * LENGTH, all + rows[b] * LENGTH);
  for (gsize a = 0; a < n; a++)
    for (gsize b = 0; b < n; b++)
      distances[a * n + b] = MAX (products[a * n + a] + products[b * n + b] - 2 * products[a * n + b], 0);
  *sample = (Sample){ n, rows, products, g_new (guint, n), NULL };
  sample->clusters = bkl_ward_cluster (distances, n, sample->order);
}

static void
sample_clear (Sample *sample)
{
  g_free (sample->rows);
  g_free (sample->products);
  g_free (sample->order);
  g_array_unref (sample->clusters);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sample, sample_clear)

/* Moves a sampled point, and its dot products, from one side to another. */
static void
move (const Sample *sample, Point *points, guint index, guint8 side)
{
  const float *products = sample->products + (gsize) index * sample->n;
  guint8 old_side = points[index].side;

  points[index].side = side;
  for (guint i = 0; i < sample->n; i++)
    {
      if (old_side != TAKEN)
        points[i].sums[old_side] -= products[i];
      points[i].sums[side] += products[i];
    }
}

/* `points` start as `ungrouped`. FALSE too if the cluster is the greater part of the class, or much of it is taken. */
static gboolean
split_at_cluster (const Sample *sample, const Point *ungrouped, guint cluster, Point *points, Split *split)
{
  const BklCluster *candidate = &g_array_index (sample->clusters, BklCluster, cluster);
  const guint *members = sample->order + candidate->first;
  guint n_free = 0;

  for (guint i = 0; i < candidate->size; i++)
    n_free += ungrouped[members[i]].side == REST;
  if (n_free < BKL_SMALLEST_GROUP || 2 * candidate->size > sample->n || 4 * n_free < 3 * candidate->size)
    return FALSE;
  memcpy (points, ungrouped, sample->n * sizeof *points);
  for (guint i = 0; i < candidate->size; i++)
    if (points[members[i]].side == REST)
      move (sample, points, members[i], GROUP);
  return measure_split (points, sample->n, split);
}

/* The group takes every free point that lies fewer deviations from the seed's group than from its rest. */
static gboolean
found_group (BklGrouping *grouping, const float *all, guint n, const Sample *sample, const Point *sampled,
             const Split *seed)
{
  g_autofree Point *points = g_new0 (Point, n);
  double spread = seed->deviations[REST] + seed->deviations[GROUP];
  double share = spread > 0 ? CLAMP (seed->deviations[REST] / spread, 0.25, 0.75) : 0.5;
  double threshold = seed->means[REST] + share * (seed->means[GROUP] - seed->means[REST]);
  float line[LENGTH] = { 0 }, sums[TAKEN + 1][LENGTH] = { 0 };
  Split split;

  for (guint i = 0; i < sample->n; i++)
    if (sampled[i].side != TAKEN)
      add (line, all + sample->rows[i] * LENGTH,
           (float) ((sampled[i].side == GROUP ? 1 : -1) / seed->counts[sampled[i].side]));
  for (guint i = 0; i < n; i++)
    {
      points[i].side = grouping->groups[i] != 0 ? TAKEN : dot (all + i * LENGTH, line) > threshold ? GROUP : REST;
      add (sums[points[i].side], all + i * LENGTH, 1);
    }
  for (guint i = 0; i < n; i++)
    {
      const float *point = all + i * LENGTH;

      points[i] = (Point){ points[i].side, dot (point, point), { dot (point, sums[REST]), dot (point, sums[GROUP]) } };
    }
  if (!measure_split (points, n, &split) || get_separation (&split) < LEAST_SEPARATION)
    return FALSE;
  grouping->separations[++grouping->n_groups] = get_separation (&split);
  for (guint i = 0; i < n; i++)
    if (points[i].side == GROUP)
      grouping->groups[i] = grouping->n_groups;
  return TRUE;
}

/* Makes a group of the cluster that stands furthest apart from what is left of the class. FALSE if none does. */
static gboolean
find_group (BklGrouping *grouping, const float *all, guint n, const Sample *sample)
{
  g_autofree Point *ungrouped = g_new0 (Point, sample->n), *points = g_new0 (Point, sample->n);
  g_autofree double *scores = g_new0 (double, sample->n);
  g_autofree guint *order = NULL;
  Split split;

  for (gsize i = 0; i < sample->n; i++)
    ungrouped[i] = (Point){ .side = TAKEN, .square = sample->products[i * sample->n + i] };
  for (guint i = 0; i < sample->n; i++)
    if (grouping->groups[sample->rows[i]] == 0)
      move (sample, ungrouped, i, REST);
  for (guint i = 0; i < sample->clusters->len; i++)
    if (split_at_cluster (sample, ungrouped, i, points, &split))
      scores[i] = get_separation (&split);
  order = bkl_statistics_order (scores, sample->n);
  for (guint i = 0; i < MIN (sample->n, MOST_TRIES) && scores[order[i]] > 0; i++)
    if (split_at_cluster (sample, ungrouped, order[i], points, &split)
        && found_group (grouping, all, n, sample, points, &split))
      return TRUE;
  return FALSE;
}

static void
measure_distances (BklGrouping *grouping, const float *all, guint n)
{
  float sums[BKL_MOST_GROUPS + 1][LENGTH] = { 0 };
  guint counts[BKL_MOST_GROUPS + 1] = { 0 };

  for (guint i = 0; i < n; i++)
    {
      add (sums[grouping->groups[i]], all + i * LENGTH, 1);
      counts[grouping->groups[i]]++;
    }
  for (guint i = 0; i < n; i++)
    {
      float offset[LENGTH];

      memcpy (offset, all + i * LENGTH, sizeof offset);
      add (offset, sums[grouping->groups[i]], -1 / (float) counts[grouping->groups[i]]);
      grouping->distances[i] = (float) sqrt (dot (offset, offset));
    }
}

void
bkl_grouping_init (BklGrouping *grouping, BklSketch *sketches, guint n)
{
  float *all = (float *) sketches;
  g_auto (Sample) sample = { 0 };

  *grouping = (BklGrouping){ .groups = g_new0 (guint, n), .distances = g_new (float, n) };
  balance (all, n);
  sample_init (&sample, all, n);
  while (grouping->n_groups < BKL_MOST_GROUPS && find_group (grouping, all, n, &sample))
    continue;
  measure_distances (grouping, all, n);
}

void
bkl_grouping_clear (BklGrouping *grouping)
{
  g_clear_pointer (&grouping->groups, g_free);
  g_clear_pointer (&grouping->distances, g_free);
}

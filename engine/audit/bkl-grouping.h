/* Finds, among the explanations of one class, the groups that stand apart. docs/audits.md gives the method. */

#pragma once

#include <glib.h>

#define BKL_SKETCH_LENGTH 256
#define BKL_SMALLEST_GROUP 5
#define BKL_MOST_GROUPS 5

/* An explanation, in a few numbers that keep its distance from others. */
typedef struct
{
  float heatmap[BKL_SKETCH_LENGTH], channels[BKL_SKETCH_LENGTH];
} BklSketch;

typedef struct
{
  guint n_groups;
  double separations[BKL_MOST_GROUPS + 1];
  guint *groups;    /* for each explanation its group, from 1; or 0 for the rest */
  float *distances; /* for each, how far it lies from the middle of its group */
} BklGrouping;

/* A count sketch adds each value to one place, with this sign, which looks random. */
float bkl_sketch_get_sign (gsize index);

/* d′, the gap between two means in deviations, less two of its standard errors: a few points are often close by chance.
 */
double bkl_grouping_separate (double gap, double deviation, double other_deviation, double smaller_count);

/* The scale of neither part counts. */
void bkl_sketch_init (BklSketch *sketch, const float *heatmap, gsize n_cells, const float *channels, gsize n_channels);

/* It changes the sketches, of which there is at least one. The same ones in the same order give the same result. */
void bkl_grouping_init (BklGrouping *grouping, BklSketch *sketches, guint n);
void bkl_grouping_clear (BklGrouping *grouping);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklGrouping, bkl_grouping_clear)

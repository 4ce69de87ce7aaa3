/* Ward's hierarchical clustering. It takes time and memory in the square of the number of points. */

#pragma once

#include <glib.h>

/* The points of a cluster are `size` neighbours in the order. */
typedef struct
{
  guint first, size;
} BklCluster;

/* `distances` holds the squared distances of `n` > 0 points, row by row, and is used up. Fills in `order`, and returns
 * the n − 1 clusters that merging forms. */
GArray *bkl_ward_cluster (float *distances, guint n, guint *order);

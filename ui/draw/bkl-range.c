#include "ui/draw/bkl-range.h"

#include <math.h>

/* Puts `value` in the place of the smallest in a min-heap. */
static void
replace_smallest (float *heap, gsize size, float value)
{
  gsize hole = 0;

  for (gsize child = 1; child < size; child = 2 * hole + 1)
    {
      if (child + 1 < size && heap[child + 1] < heap[child])
        child++;
      if (heap[child] >= value)
        break;
      heap[hole] = heap[child];
      hole = child;
    }
  heap[hole] = value;
}

/* The largest magnitude that is left once the `n_clipped` largest are set aside. */
static double
find_limit (const float *values, gsize count, gsize n_clipped)
{
  g_autofree float *largest = g_new0 (float, n_clipped + 1);

  for (gsize i = 0; i < count; i++)
    if (fabsf (values[i]) > largest[0])
      replace_smallest (largest, n_clipped + 1, fabsf (values[i]));
  return largest[0];
}

BklRange
bkl_range_measure (const BklMap *map, double clip)
{
  gsize count = (gsize) map->width * map->height;
  gsize n_non_zero = 0;
  BklRange range = { .state = BKL_RANGE_DRAWABLE };

  for (gsize i = 0; i < count; i++)
    {
      if (!isfinite (map->values[i]))
        return (BklRange){ .state = BKL_RANGE_NOT_FINITE };
      n_non_zero += map->values[i] != 0;
      range.peak = MAX (range.peak, fabsf (map->values[i]));
    }
  if (n_non_zero == 0)
    return (BklRange){ .state = map->is_missing ? BKL_RANGE_MISSING : BKL_RANGE_ALL_ZERO };

  range.limit =
      map->is_vector ? range.peak : find_limit (map->values, count, (gsize) ((double) n_non_zero * clip / 100));
  return range;
}

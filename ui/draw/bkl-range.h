/* Which values the two ends of a colour map stand for. Zero is always the middle. */

#pragma once

#include "engine/passes/bkl-account.h"

typedef enum
{
  BKL_RANGE_DRAWABLE,
  BKL_RANGE_ALL_ZERO,
  BKL_RANGE_MISSING,
  BKL_RANGE_NOT_FINITE,
} BklRangeState;

typedef struct
{
  BklRangeState state;
  double limit; /* the ends are −limit and +limit */
  double peak;  /* the largest magnitude; above `limit` if values are clipped */
} BklRange;

/* `clip` is the percentage of the non-zero values that may lie beyond the ends. A vector is never clipped: its few tall
 * bars are what there is to see. */
BklRange bkl_range_measure (const BklMap *map, double clip);

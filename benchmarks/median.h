#pragma once

#include "engine/base/bkl-statistics.h"

static inline double
get_milliseconds (void)
{
  return (double) g_get_monotonic_time () / 1000;
}

static inline double
find_median (const double *values, guint n)
{
  g_autofree guint *order = bkl_statistics_order (values, n);

  return values[order[n / 2]];
}

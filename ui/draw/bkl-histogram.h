/* How a tensor's values are spread around zero, and what a table does to them. */

#pragma once

#include "engine/base/bkl-array.h"
#include "ui/draw/bkl-paint.h"

#define BKL_N_BINS 48

/* The bins run from −peak to +peak. Zeros are counted apart, since after a ReLU they would dwarf all else. */
typedef struct
{
  double peak;
  guint bins[BKL_N_BINS];
  gint64 n_values, n_zeros, n_not_finite;
} BklHistogram;

BklHistogram bkl_histogram_count (const BklArray *values);

/* Heights are logarithmic, so that the few large values show. */
void bkl_histogram_paint (const BklHistogram *histogram, cairo_t *cr, const BklRect *area, const BklPalette *palette);

/* An 8-bit activation's table as a curve of steps. */
void bkl_table_paint (const BklArray *table, cairo_t *cr, const BklRect *area, const BklPalette *palette);

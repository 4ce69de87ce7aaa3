#include "ui/draw/bkl-histogram.h"

#include <math.h>

#include "ui/draw/bkl-wording.h"

#define LABEL_HEIGHT 16.0

BklHistogram
bkl_histogram_count (const BklArray *values)
{
  BklHistogram histogram = { .n_values = values->count };

  for (gint64 i = 0; i < values->count; i++)
    if (isfinite (values->floats[i]))
      histogram.peak = MAX (histogram.peak, fabsf (values->floats[i]));
  for (gint64 i = 0; i < values->count; i++)
    {
      float value = values->floats[i];
      int half = BKL_N_BINS / 2, step;

      histogram.n_zeros += value == 0;
      histogram.n_not_finite += !isfinite (value);
      if (value == 0 || !isfinite (value))
        continue;
      step = MIN ((int) (fabsf (value) / histogram.peak * half), half - 1);
      histogram.bins[value > 0 ? half + step : half - 1 - step]++;
    }
  return histogram;
}

void
bkl_histogram_paint (const BklHistogram *histogram, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  g_autofree char *low = bkl_word_signed (-histogram->peak);
  g_autofree char *high = bkl_word_signed (histogram->peak);
  const char *labels[] = { [BKL_TEXT_START] = low, [BKL_TEXT_CENTRE] = "0", [BKL_TEXT_END] = high };
  double floor_y = area->y + area->height - LABEL_HEIGHT, pitch = area->width / BKL_N_BINS;
  guint most = 1;

  for (guint i = 0; i < BKL_N_BINS; i++)
    most = MAX (most, histogram->bins[i]);
  for (guint i = 0; i < BKL_N_BINS; i++)
    {
      double height = (floor_y - area->y) * log1p (histogram->bins[i]) / log1p (most);

      bkl_paint_fill (cr, &(BklRect){ area->x + i * pitch, floor_y - height, pitch - 1, height },
                      bkl_colour_map_lookup (palette->colours, i < BKL_N_BINS / 2 ? -0.6 : 0.6));
    }
  bkl_paint_fill (cr, &(BklRect){ area->x, floor_y, area->width, 1 }, palette->border);
  for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
    bkl_paint_text (cr, labels[i], &(BklRect){ area->x, floor_y + 1, area->width, LABEL_HEIGHT },
                    &(BklTextStyle){ .size = 11, .colour = palette->dim_text, .align = i });
}

void
bkl_table_paint (const BklArray *table, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  BklTextStyle style = { .size = 11, .colour = palette->dim_text };
  double lowest = 0, highest = 0, scale, pitch = area->width / (double) table->count;
  double floor_y = area->y + area->height - LABEL_HEIGHT;
  g_autofree char *low = NULL;
  g_autofree char *high = NULL;

  for (gint64 i = 0; i < table->count; i++)
    {
      lowest = MIN (lowest, table->floats[i]);
      highest = MAX (highest, table->floats[i]);
    }
  scale = highest > lowest ? (floor_y - area->y - 1) / (highest - lowest) : 0;
  bkl_paint_fill (cr, &(BklRect){ area->x, floor_y + lowest * scale, area->width, 1 }, palette->border);
  for (gint64 i = 0; i < table->count; i++)
    {
      cairo_line_to (cr, area->x + (double) i * pitch, floor_y - (table->floats[i] - lowest) * scale);
      cairo_rel_line_to (cr, pitch, 0);
    }
  bkl_paint_set_colour (cr, palette->accent);
  cairo_set_line_width (cr, 1.5);
  cairo_stroke (cr);

  high = bkl_word_number (highest);
  low = bkl_word_number (lowest);
  bkl_paint_text (cr, high, &(BklRect){ area->x, area->y, area->width, LABEL_HEIGHT }, &style);
  bkl_paint_text (cr, low, &(BklRect){ area->x, floor_y + 1, area->width, LABEL_HEIGHT }, &style);
}

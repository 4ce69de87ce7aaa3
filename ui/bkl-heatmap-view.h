/* One large map with its caption and legend. */

#pragma once

#include <adwaita.h>

#include "engine/bkl-explanation.h"

#define BKL_TYPE_HEATMAP_VIEW (bkl_heatmap_view_get_type ())
G_DECLARE_FINAL_TYPE (BklHeatmapView, bkl_heatmap_view, BKL, HEATMAP_VIEW, GtkDrawingArea)

typedef enum
{
  BKL_SHOW_HEATMAP,
  BKL_SHOW_OVERLAY,
  BKL_SHOW_PICTURE, /* the input alone */
} BklShow;

/* `explanation` has entries, or is NULL. */
void bkl_heatmap_view_show (BklHeatmapView *self, BklExplanation *explanation, guint layer, BklShow show);

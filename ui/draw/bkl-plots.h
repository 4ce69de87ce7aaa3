/* The plots of a score, and of where two models part. Each fills its area, and paints no background. */

#pragma once

#include "engine/study/bkl-parting.h"
#include "engine/study/bkl-score.h"
#include "ui/draw/bkl-paint.h"

/* The logit as patches are removed, with a key below. A random ranking's curves are dashed. */
void bkl_plot_score (cairo_t *cr, const BklRect *area, const BklScore *score, const BklPalette *palette);

/* A bar for the distance at each pair of layers. The first and the steepest stand out. */
void bkl_plot_parting (cairo_t *cr, const BklRect *area, const BklParting *parting, const BklPalette *palette);

/* The pair whose bar is `x` from the left of an area that is `width` wide, or NULL. */
const BklLayerPair *bkl_plot_pick_pair (const BklParting *parting, double width, double x);

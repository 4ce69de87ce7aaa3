#pragma once

#include "ui/draw/bkl-graph-layout.h"

#define BKL_NO_CARD (-1)

/* Paints the edges and cards that lie within the context's clip, and no background. The card `chosen` and its edges
 * stand out. */
void bkl_graph_paint (cairo_t *cr, const BklGraphLayout *layout, BklCards *cards, int chosen);

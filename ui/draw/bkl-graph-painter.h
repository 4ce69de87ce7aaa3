#pragma once

#include "ui/draw/bkl-cards.h"
#include "ui/draw/bkl-scene.h"

/* Paints the frames, edges and cards that lie within the context's clip, and no background. `flows` may be NULL, and
 * `chosen` is a part or BKL_NO_PART. The smaller it is drawn, the less detail it has. */
void bkl_graph_paint (cairo_t *cr, const BklScene *scene, BklCards *cards, const BklEdgeFlow *flows, guint chosen);

/* The whole graph as plain boxes, stretched over `area`. */
void bkl_graph_paint_overview (cairo_t *cr, const BklGraphLayout *layout, const BklRect *area, BklColour colour);

/* The graph's canvas, to pan and zoom. The signal chosen (guint) asks for another layer to be chosen. */

#pragma once

#include <adwaita.h>

#include "ui/draw/bkl-graph-layout.h"

#define BKL_TYPE_GRAPH_VIEW (bkl_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (BklGraphView, bkl_graph_view, BKL, GRAPH_VIEW, GtkDrawingArea)

/* `explanation` is about `model`, or NULL. A newly chosen card is brought into view. */
void bkl_graph_view_show (BklGraphView *self, BklModel *model, BklExplanation *explanation, guint chosen);

void bkl_graph_view_step (BklGraphView *self, BklTowards towards);
void bkl_graph_view_zoom (BklGraphView *self, double factor);

/* Both hold while the view is resized, until the user zooms. The second is how a model is first shown. */
void bkl_graph_view_fit_all (BklGraphView *self);
void bkl_graph_view_fit_to_read (BklGraphView *self);

/* For a scrollbar. */
GtkAdjustment *bkl_graph_view_get_hadjustment (BklGraphView *self);

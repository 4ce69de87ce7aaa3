#include "ui/draw/bkl-graph-painter.h"

#define EDGE_WIDTH 2.0

/* More than any line reaches past the box of its card or edge. */
#define OVERHANG 4.0

static void
bend (cairo_t *cr, double left, double from_y, double to_y)
{
  double middle = left + BKL_GRAPH_GUTTER / 2;

  cairo_curve_to (cr, middle, from_y, middle, to_y, left + BKL_GRAPH_GUTTER, to_y);
}

static void
paint_edge (cairo_t *cr, const BklGraphLayout *layout, const BklGraphEdge *edge)
{
  const BklGraphCard *from = &layout->cards[edge->from], *to = &layout->cards[edge->to];
  double start_x = from->area.x + from->area.width, start_y = from->area.y + from->area.height / 2;
  double last_gutter = to->area.x - BKL_GRAPH_GUTTER;

  cairo_move_to (cr, start_x, start_y);
  if (to->column > from->column + 1)
    {
      bend (cr, start_x, start_y, edge->lane_y);
      cairo_line_to (cr, last_gutter, edge->lane_y);
    }
  bend (cr, last_gutter, edge->lane_y, to->area.y + to->area.height / 2);
  cairo_stroke (cr);
}

/* Paints either the edges of the chosen card or all the others. */
static void
paint_edges (cairo_t *cr, const BklGraphLayout *layout, const BklRect *view, int chosen, gboolean of_chosen)
{
  for (guint i = 0; i < layout->n_edges; i++)
    {
      const BklGraphEdge *edge = &layout->edges[i];
      BklRect area;

      if (((int) edge->from == chosen || (int) edge->to == chosen) != of_chosen)
        continue;
      area = bkl_graph_layout_get_edge_area (layout, edge);
      if (bkl_rect_overlaps (&area, view))
        paint_edge (cr, layout, edge);
    }
}

void
bkl_graph_paint (cairo_t *cr, const BklGraphLayout *layout, BklCards *cards, int chosen)
{
  const BklPalette *palette = bkl_cards_get_palette (cards);
  BklRect clip = bkl_paint_get_view (cr);
  BklRect view = { clip.x - OVERHANG, clip.y - OVERHANG, clip.width + 2 * OVERHANG, clip.height + 2 * OVERHANG };
  double zoom = 1, unused = 0;

  cairo_user_to_device_distance (cr, &zoom, &unused);
  cairo_set_line_width (cr, MAX (EDGE_WIDTH, 0.7 / zoom));
  bkl_paint_set_colour (cr, palette->edge);
  paint_edges (cr, layout, &view, chosen, FALSE);
  bkl_paint_set_colour (cr, palette->accent);
  paint_edges (cr, layout, &view, chosen, TRUE);

  for (guint i = 0; i < layout->n_cards; i++)
    if (bkl_rect_overlaps (&layout->cards[i].area, &view))
      bkl_cards_paint (cards, cr, i, layout->cards[i].area.x, layout->cards[i].area.y, (int) i == chosen);
}

#include "ui/draw/bkl-graph-painter.h"

#include <math.h>

#define PLAIN_EDGE_WIDTH 2.0
#define LEAST_ZOOM_WITH_EDGES 0.06
#define LABEL_HEIGHT 13.0
#define MOST_FULLY_LABELLED 4 /* of more edges into a card, only the larger are */
#define LEAST_LABELLED_SHARE 0.05

/* More than any line or label reaches past the box of its card or edge. */
#define OVERHANG 24.0

typedef struct
{
  cairo_t *cr;
  const BklScene *scene;
  const BklGraphLayout *layout;
  const BklPalette *palette;
  const BklEdgeFlow *flows;
  BklRect clip, view;
  double zoom;
} Painter;

static double
get_middle (const BklGraphCard *card)
{
  return card->area.y + card->area.height / 2;
}

/* A title stays in view while its frame is. From afar, only the outermost frames have one, above them. */
static void
paint_frame_title (const Painter *painter, const BklGraphFrame *frame, const BklPart *block)
{
  gboolean is_near = painter->zoom >= BKL_LEAST_ZOOM_WITH_DETAIL;
  double left = MAX (frame->area.x, painter->clip.x) + 8, scale = is_near ? 1 : 1 / painter->zoom;
  BklRect line = { left, frame->area.y + (is_near ? 2 : -20 * scale), frame->area.x + frame->area.width - left - 8,
                   20 * scale };
  BklTextStyle style = { .size = 12, .colour = painter->palette->text, .bold = TRUE };

  if ((!is_near && frame->depth > 0) || line.width < 40 * scale)
    return;
  cairo_save (painter->cr);
  cairo_translate (painter->cr, line.x, line.y);
  cairo_scale (painter->cr, scale, scale);
  bkl_paint_arrow (painter->cr, 4, 10, TRUE, style.colour);
  bkl_paint_text (painter->cr, block->label, &(BklRect){ 13, 0, MIN (line.width / scale - 13, 1000), 20 }, &style);
  cairo_restore (painter->cr);
}

static void
paint_frame (const Painter *painter, guint index, guint chosen)
{
  const BklGraphFrame *frame = &painter->layout->frames[index];
  const BklPalette *palette = painter->palette;
  guint part = painter->scene->frame_parts[index];

  /* Cairo's coordinates end at a few million, which a whole frame can exceed. */
  double left = MAX (frame->area.x, painter->view.x);
  double right = MIN (frame->area.x + frame->area.width, painter->view.x + painter->view.width);

  if (!bkl_rect_overlaps (&frame->area, &painter->view) || (right - left) * painter->zoom < 4)
    return;
  bkl_paint_trace_rounded (painter->cr, &(BklRect){ left, frame->area.y, right - left, frame->area.height }, 10);
  bkl_paint_set_colour (painter->cr, palette->frames[frame->depth % 2]);
  cairo_fill_preserve (painter->cr);
  bkl_paint_set_colour (painter->cr, part == chosen ? palette->accent : palette->border);
  cairo_set_line_width (painter->cr, (part == chosen ? 2 : 0.8) / MIN (painter->zoom, 1));
  cairo_stroke (painter->cr);
  paint_frame_title (painter, frame, &painter->scene->outline->parts[part]);
}

static void
bend (cairo_t *cr, double left, double right, double from_y, double to_y)
{
  cairo_move_to (cr, left, from_y);
  if (from_y == to_y)
    cairo_line_to (cr, right, to_y);
  else
    cairo_curve_to (cr, (left + right) / 2, from_y, (left + right) / 2, to_y, right, to_y);
}

/* By the square root, since one layer may hold a hundred times the relevance of another. */
static void
stroke_edge (const Painter *painter, const BklEdgeFlow *flow, double size)
{
  const BklPalette *palette = painter->palette;
  gboolean is_plain = flow == NULL || !(size > 0 && isfinite (size));
  double width = flow == NULL ? PLAIN_EDGE_WIDTH : BKL_WIDEST_EDGE * (is_plain ? 0 : sqrt (size));

  bkl_paint_set_colour (painter->cr, is_plain ? palette->edge
                                              : bkl_colour_map_lookup (palette->colours, copysign (0.48, flow->net)));
  cairo_set_line_width (painter->cr, MAX (width, 1 / MAX (painter->zoom, 0.3)));
  cairo_stroke (painter->cr);
}

static void
paint_edge (const Painter *painter, guint index, const BklRect *area)
{
  const BklGraphLayout *layout = painter->layout;
  const BklGraphEdge *edge = &layout->edges[index];
  const BklGraphCard *from = &layout->cards[edge->from], *to = &layout->cards[edge->to];
  const BklEdgeFlow *flow = painter->flows != NULL ? &painter->flows[index] : NULL;
  double turn = bkl_graph_layout_get_turn (layout, edge);

  if (to->column > from->column + 1)
    {
      if (edge->before < 0)
        bend (painter->cr, area->x, layout->column_x[from->column + 1], get_middle (from), edge->lane_y);
      else
        cairo_move_to (painter->cr, MAX (area->x, MIN (painter->view.x, turn)), edge->lane_y);
      cairo_line_to (painter->cr, turn, edge->lane_y);
      stroke_edge (painter, flow, flow != NULL ? flow->lane_size : 0);
    }
  bend (painter->cr, turn, to->area.x, edge->lane_y, get_middle (to));
  stroke_edge (painter, flow, flow != NULL ? flow->size : 0);
}

/* A share stands above its edge: before the last bend if it comes from afar, and else in the gutter. */
static void
paint_shares (const Painter *painter, const BklGraphCard *card)
{
  for (guint e = card->first_edge; e < card->first_edge + card->n_edges; e++)
    {
      const BklGraphEdge *edge = &painter->layout->edges[e];
      const BklEdgeFlow *flow = &painter->flows[e];
      gboolean is_long = painter->layout->cards[edge->from].column + 1 < card->column;
      double turn = bkl_graph_layout_get_turn (painter->layout, edge);
      double above = is_long ? LABEL_HEIGHT / 2 : LABEL_HEIGHT + BKL_WIDEST_EDGE / 2 + 1;
      BklRect line = { turn - (is_long ? BKL_GRAPH_GUTTER : 0), edge->lane_y - above, BKL_GRAPH_GUTTER, LABEL_HEIGHT };
      char text[16];

      if (flow->share < (card->n_edges > MOST_FULLY_LABELLED ? LEAST_LABELLED_SHARE : 0))
        continue;
      if (is_long)
        {
          bkl_paint_trace_rounded (painter->cr, &line, LABEL_HEIGHT / 2);
          bkl_paint_set_colour (painter->cr, painter->palette->card);
          cairo_fill (painter->cr);
        }
      g_snprintf (text, sizeof text, "%.0f%%", 100 * flow->share);
      bkl_paint_text (painter->cr, text, &line,
                      &(BklTextStyle){ .size = 11, .colour = painter->palette->text, .align = BKL_TEXT_CENTRE });
    }
}

void
bkl_graph_paint_overview (cairo_t *cr, const BklGraphLayout *layout, const BklRect *area, BklColour colour)
{
  double across = area->width / layout->width, down = area->height / layout->height;
  BklRect view = bkl_paint_get_view (cr), last = { 0 };
  double least = 1, unused = 0;

  cairo_device_to_user_distance (cr, &least, &unused);
  bkl_paint_set_colour (cr, colour);
  for (const BklGraphCard *card = layout->cards; card < layout->cards + layout->n_cards; card++)
    {
      BklRect box = { area->x + card->area.x * across, area->y + card->area.y * down,
                      MAX (card->area.width * across, least), MAX (card->area.height * down, least) };

      /* Many cards may fall on one pixel. */
      if (!bkl_rect_overlaps (&box, &view) || (box.y == last.y && box.x < last.x + last.width))
        continue;
      cairo_rectangle (cr, box.x, box.y, box.width, box.height);
      last = box;
    }
  cairo_fill (cr);
}

static void
paint_from_afar (const Painter *painter, guint chosen)
{
  const BklGraphLayout *layout = painter->layout;
  double reach = 3 / painter->zoom;
  BklRect area;

  bkl_graph_paint_overview (painter->cr, layout, &(BklRect){ 0, 0, layout->width, layout->height },
                            painter->palette->edge);
  if (chosen == BKL_NO_PART)
    return;
  area = layout->cards[painter->scene->card_of_part[chosen]].area;
  bkl_paint_fill (painter->cr, &(BklRect){ area.x, area.y - reach, MAX (area.width, reach), area.height + 2 * reach },
                  painter->palette->accent);
}

/* An edge in view ends in a card that is in view, or at most the longest edge beyond. */
static void
paint_edges (const Painter *painter, guint first_card)
{
  const BklGraphLayout *layout = painter->layout;
  double end = painter->view.x + painter->view.width + layout->longest_edge;

  for (guint i = first_card < layout->n_cards ? layout->cards[layout->by_column[first_card]].first_edge
                                              : layout->n_edges;
       i < layout->n_edges && layout->cards[layout->edges[i].to].area.x < end; i++)
    {
      BklRect area = bkl_graph_layout_get_edge_area (layout, &layout->edges[i]);

      if (bkl_rect_overlaps (&area, &painter->view))
        paint_edge (painter, i, &area);
    }
}

void
bkl_graph_paint (cairo_t *cr, const BklScene *scene, BklCards *cards, const BklEdgeFlow *flows, guint chosen)
{
  const BklGraphLayout *layout = scene->layout;
  BklRect clip = bkl_paint_get_view (cr);
  guint first = bkl_graph_layout_count_before (layout, clip.x - OVERHANG);
  guint end = bkl_graph_layout_count_before (layout, clip.x + clip.width + 2 * BKL_GRAPH_COLUMN_PITCH);
  const Painter painter = {
    .cr = cr,
    .scene = scene,
    .layout = layout,
    .palette = bkl_cards_get_palette (cards),
    .flows = flows,
    .clip = clip,
    .view = { clip.x - OVERHANG, clip.y - OVERHANG, clip.width + 2 * OVERHANG, clip.height + 2 * OVERHANG },
    .zoom = bkl_paint_get_zoom (cr),
  };

  if (chosen != BKL_NO_PART)
    chosen = bkl_folding_find_visible (scene->outline, scene->folding, chosen);
  for (guint i = 0; i < layout->n_frames; i++)
    paint_frame (&painter, i, chosen);
  if (painter.zoom < LEAST_ZOOM_WITH_EDGES)
    {
      paint_from_afar (&painter, chosen);
      return;
    }

  paint_edges (&painter, first);
  for (guint place = first; place < end; place++)
    {
      guint i = layout->by_column[place];
      const BklRect *area = &layout->cards[i].area;

      if (scene->card_notes[i] != NULL)
        bkl_note_paint (scene->card_notes[i], cr, area, painter.palette);
      else if (bkl_rect_overlaps (area, &painter.view))
        bkl_cards_paint (cards, cr, scene->card_parts[i], area->x, area->y,
                         scene->card_parts[i] == chosen ? BKL_CARD_CHOSEN : 0);
      if (flows != NULL && painter.zoom >= BKL_LEAST_ZOOM_WITH_DETAIL && area->x > clip.x
          && area->x < clip.x + clip.width + BKL_GRAPH_COLUMN_PITCH)
        paint_shares (&painter, &layout->cards[i]);
    }
}

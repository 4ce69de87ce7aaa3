/* Finds things in a layout. */

#include <math.h>

#include "ui/draw/bkl-graph-layout.h"

int
bkl_graph_layout_pick (const BklGraphLayout *layout, double x, double y)
{
  for (guint i = 0; i < layout->n_cards; i++)
    if (bkl_rect_overlaps (&layout->cards[i].area, &(BklRect){ x, y, 0, 0 }))
      return (int) i;
  return -1;
}

int
bkl_graph_layout_pick_header (const BklGraphLayout *layout, double x, double y)
{
  for (guint i = 0; i < layout->n_frames; i++)
    {
      const BklRect *area = &layout->frames[i].area;

      if (bkl_rect_overlaps (&(BklRect){ area->x, area->y, area->width, BKL_FRAME_HEADER }, &(BklRect){ x, y, 0, 0 }))
        return (int) i;
    }
  return -1;
}

guint
bkl_graph_layout_count_before (const BklGraphLayout *layout, double x)
{
  guint low = 0, high = layout->n_cards;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (layout->cards[layout->by_column[middle]].area.x + BKL_CARD_WIDTH < x)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
keep_nearer (const BklGraphLayout *layout, guint origin, guint candidate, guint *nearest)
{
  const BklRect *from = &layout->cards[origin].area;
  const BklRect *old = &layout->cards[*nearest].area, *new = &layout->cards[candidate].area;
  double gain = fabs (old->x - from->x) - fabs (new->x - from->x);

  if (*nearest == origin || gain > 0 || (gain == 0 && fabs (new->y - from->y) < fabs (old->y - from->y)))
    *nearest = candidate;
}

guint
bkl_graph_layout_step (const BklGraphLayout *layout, guint card, BklTowards towards)
{
  const BklGraphCard *here = &layout->cards[card];
  guint nearest = card;

  for (guint i = 0; i < layout->n_edges; i++)
    if (towards == BKL_TOWARDS_INPUT && layout->edges[i].to == card)
      keep_nearer (layout, card, layout->edges[i].from, &nearest);
    else if (towards == BKL_TOWARDS_OUTPUT && layout->edges[i].from == card)
      keep_nearer (layout, card, layout->edges[i].to, &nearest);

  for (guint i = 0; i < layout->n_cards; i++)
    if (layout->cards[i].column == here->column
        && ((towards == BKL_TOWARDS_TOP && layout->cards[i].row < here->row)
            || (towards == BKL_TOWARDS_BOTTOM && layout->cards[i].row > here->row)))
      keep_nearer (layout, card, i, &nearest);
  return nearest;
}

double
bkl_graph_layout_get_turn (const BklGraphLayout *layout, const BklGraphEdge *edge)
{
  return layout->column_x[layout->cards[edge->to].column - 1] + BKL_CARD_WIDTH;
}

BklRect
bkl_graph_layout_get_edge_area (const BklGraphLayout *layout, const BklGraphEdge *edge)
{
  const BklRect *from = &layout->cards[edge->from].area, *to = &layout->cards[edge->to].area;
  double left =
      edge->before >= 0 ? bkl_graph_layout_get_turn (layout, &layout->edges[edge->before]) : from->x + from->width;
  double start = edge->before >= 0 ? edge->lane_y : from->y + from->height / 2, end = to->y + to->height / 2;
  double top = fmin (edge->lane_y, fmin (start, end)), bottom = fmax (edge->lane_y, fmax (start, end));

  return (BklRect){ left, top, to->x - left, bottom - top };
}

/* Of the gutter before this column. */
static double
get_cut (const BklGraphLayout *layout, guint column)
{
  if (column == 0 || column >= layout->n_columns)
    return column == 0 ? -BKL_GRAPH_GUTTER / 2 : layout->width + BKL_GRAPH_GUTTER / 2;
  return (layout->column_x[column - 1] + BKL_CARD_WIDTH + layout->column_x[column]) / 2;
}

static void
include_in_band (const BklRect *band, const BklRect *area, double *top, double *bottom)
{
  if (area->x < band->x + band->width && band->x < area->x + area->width)
    {
      *top = MIN (*top, area->y);
      *bottom = MAX (*bottom, area->y + area->height);
    }
}

BklRect
bkl_graph_layout_get_band (const BklGraphLayout *layout, guint first_column, guint n_columns)
{
  BklRect band = { .x = get_cut (layout, first_column),
                   .width = get_cut (layout, first_column + n_columns) - get_cut (layout, first_column) };
  double top = layout->height, bottom = 0;

  for (guint i = 0; i < layout->n_cards; i++)
    include_in_band (&band, &layout->cards[i].area, &top, &bottom);
  for (guint i = 0; i < layout->n_edges; i++)
    {
      BklRect area = bkl_graph_layout_get_edge_area (layout, &layout->edges[i]);

      include_in_band (&band, &area, &top, &bottom);
    }
  for (guint i = 0; i < layout->n_frames; i++)
    include_in_band (&band, &layout->frames[i].area, &top, &bottom);
  band.y = top;
  band.height = MAX (bottom - top, 0);
  return band;
}

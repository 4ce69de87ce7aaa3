#include "ui/draw/bkl-graph-layout.h"

#include <math.h>

#define ROW_GAP 16.0
#define LANE_PITCH 7.0
#define LANE_CLEARANCE 16.0
#define NO_LANE G_MAXUINT

typedef struct
{
  guint node;
  guint column;
  guint remaining;                 /* the length of the longest path on from it */
  guint first_reader, last_reader; /* columns; both 0 if nothing reads it */
  guint lane;
} Place;

/* Each node goes one column past the last of its inputs. */
static void
choose_columns (const BklGraphNode *nodes, guint n_nodes, Place *places)
{
  for (guint i = 0; i < n_nodes; i++)
    {
      places[i] = (Place){ .node = i, .lane = NO_LANE };
      for (guint k = 0; k < nodes[i].n_inputs; k++)
        places[i].column = MAX (places[i].column, places[nodes[i].inputs[k]].column + 1);
    }
  for (guint i = n_nodes; i-- > 0;)
    for (guint k = 0; k < nodes[i].n_inputs; k++)
      {
        Place *input = &places[nodes[i].inputs[k]];

        input->remaining = MAX (input->remaining, places[i].remaining + 1);
        input->last_reader = MAX (input->last_reader, places[i].column);
        if (input->first_reader == 0 || places[i].column < input->first_reader)
          input->first_reader = places[i].column;
      }
}

/* Within a column the longest branch chooses first, so that the trunk of the network is one straight line. */
static int
compare_turns (gconstpointer a, gconstpointer b)
{
  const Place *left = *(const Place *const *) a, *right = *(const Place *const *) b;

  if (left->column != right->column)
    return left->column < right->column ? -1 : 1;
  if (left->remaining != right->remaining)
    return left->remaining > right->remaining ? -1 : 1;
  return left->node < right->node ? -1 : 1;
}

/* Rows and lanes are both tracks, and `free_from` holds the first free column of each. Takes `wanted` if it is free,
 * and else the first that is. */
static guint
take_track (GArray *free_from, guint wanted, guint first_column, guint end_column)
{
  guint track = wanted;

  if (wanted >= free_from->len || g_array_index (free_from, guint, wanted) > first_column)
    for (track = 0; track < free_from->len && g_array_index (free_from, guint, track) > first_column;)
      track++;
  if (track == free_from->len)
    g_array_set_size (free_from, track + 1);
  g_array_index (free_from, guint, track) = end_column;
  return track;
}

/* Returns the number of lanes. */
static guint
choose_rows_and_lanes (const BklGraphNode *nodes, guint n_nodes, Place *places, BklGraphCard *cards)
{
  g_autoptr (GPtrArray) turns = g_ptr_array_sized_new (n_nodes);
  g_autoptr (GArray) rows = g_array_new (FALSE, TRUE, sizeof (guint));
  g_autoptr (GArray) lanes = g_array_new (FALSE, TRUE, sizeof (guint));

  for (guint i = 0; i < n_nodes; i++)
    g_ptr_array_add (turns, &places[i]);
  g_ptr_array_sort (turns, compare_turns);

  for (guint turn = 0; turn < n_nodes; turn++)
    {
      Place *place = g_ptr_array_index (turns, turn);
      const BklGraphNode *node = &nodes[place->node];
      guint next = place->column + 1, wanted_row = G_MAXUINT;

      /* The end of a short branch has no successor to give its row to, so its edges can go straight on. */
      gboolean keeps_row = place->first_reader > next;

      for (guint k = 0; k < node->n_inputs; k++)
        wanted_row = MIN (wanted_row, cards[node->inputs[k]].row);
      cards[place->node].column = place->column;
      cards[place->node].row = take_track (rows, wanted_row, place->column, keeps_row ? place->last_reader : next);
      if (!keeps_row && place->last_reader > next)
        place->lane = take_track (lanes, 0, next, place->last_reader);
    }
  return lanes->len;
}

static double
get_middle (const BklGraphCard *card)
{
  return card->area.y + card->area.height / 2;
}

static void
add_edges (BklGraphLayout *layout, const BklGraphNode *nodes, const Place *places, double top)
{
  for (guint i = 0; i < layout->n_cards; i++)
    layout->n_edges += nodes[i].n_inputs;
  layout->edges = g_new (BklGraphEdge, layout->n_edges);

  for (guint to = 0, n = 0; to < layout->n_cards; to++)
    for (guint k = 0; k < nodes[to].n_inputs; k++)
      {
        const Place *from = &places[nodes[to].inputs[k]];
        gboolean in_lane = from->lane != NO_LANE && places[to].column > from->column + 1;

        layout->edges[n++] = (BklGraphEdge){ from->node, to,
                                             in_lane ? top - LANE_CLEARANCE - from->lane * LANE_PITCH
                                                     : get_middle (&layout->cards[from->node]) };
      }
}

BklGraphLayout *
bkl_graph_layout_new (const BklGraphNode *nodes, guint n_nodes)
{
  BklGraphLayout *layout = g_new0 (BklGraphLayout, 1);
  g_autofree Place *places = g_new0 (Place, n_nodes);
  guint n_lanes;
  double top;

  layout->n_cards = n_nodes;
  layout->cards = g_new0 (BklGraphCard, n_nodes);
  choose_columns (nodes, n_nodes, places);
  n_lanes = choose_rows_and_lanes (nodes, n_nodes, places, layout->cards);
  top = n_lanes > 0 ? LANE_CLEARANCE + (n_lanes - 1) * LANE_PITCH : 0;

  for (guint i = 0; i < n_nodes; i++)
    {
      BklGraphCard *card = &layout->cards[i];

      card->area = (BklRect){ card->column * BKL_GRAPH_COLUMN_PITCH, top + card->row * (BKL_CARD_HEIGHT + ROW_GAP),
                              BKL_CARD_WIDTH, BKL_CARD_HEIGHT };
      layout->n_columns = MAX (layout->n_columns, card->column + 1);
      layout->width = MAX (layout->width, card->area.x + BKL_CARD_WIDTH);
      layout->height = MAX (layout->height, card->area.y + BKL_CARD_HEIGHT);
    }
  add_edges (layout, nodes, places, top);
  return layout;
}

BklGraphLayout *
bkl_graph_layout_new_for_model (const BklModel *model)
{
  g_autofree BklGraphNode *nodes = g_new0 (BklGraphNode, model->n_layers);

  for (guint i = 0; i < model->n_layers; i++)
    nodes[i] = (BklGraphNode){ model->layers[i].n_inputs, model->layers[i].inputs };
  return bkl_graph_layout_new (nodes, model->n_layers);
}

void
bkl_graph_layout_free (BklGraphLayout *layout)
{
  g_free (layout->cards);
  g_free (layout->edges);
  g_free (layout);
}

int
bkl_graph_layout_pick (const BklGraphLayout *layout, double x, double y)
{
  for (guint i = 0; i < layout->n_cards; i++)
    if (bkl_rect_overlaps (&layout->cards[i].area, &(BklRect){ x, y, 0, 0 }))
      return (int) i;
  return -1;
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

BklRect
bkl_graph_layout_get_edge_area (const BklGraphLayout *layout, const BklGraphEdge *edge)
{
  const BklGraphCard *from = &layout->cards[edge->from], *to = &layout->cards[edge->to];
  double left = from->area.x + from->area.width;
  double top = fmin (edge->lane_y, fmin (get_middle (from), get_middle (to)));
  double bottom = fmax (edge->lane_y, fmax (get_middle (from), get_middle (to)));

  return (BklRect){ left, top, to->area.x - left, bottom - top };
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
  BklRect band = { .x = first_column * BKL_GRAPH_COLUMN_PITCH - BKL_GRAPH_GUTTER / 2,
                   .width = n_columns * BKL_GRAPH_COLUMN_PITCH };
  double top = layout->height, bottom = 0;

  for (guint i = 0; i < layout->n_cards; i++)
    include_in_band (&band, &layout->cards[i].area, &top, &bottom);
  for (guint i = 0; i < layout->n_edges; i++)
    {
      BklRect area = bkl_graph_layout_get_edge_area (layout, &layout->edges[i]);

      include_in_band (&band, &area, &top, &bottom);
    }
  band.y = top;
  band.height = MAX (bottom - top, 0);
  return band;
}

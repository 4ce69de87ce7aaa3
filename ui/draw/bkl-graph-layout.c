#include "ui/draw/bkl-graph-layout.h"

#include <math.h>

#define ROW_PITCH (BKL_CARD_HEIGHT + 16)
#define LANE_PITCH (BKL_WIDEST_EDGE + 2)
#define LEAST_LANE_PITCH 5.0
#define BUNDLE_HEIGHT 160.0
#define LANE_CLEARANCE 18.0
#define FRAME_PADDING 10.0
#define NO_LANE G_MAXUINT

typedef struct
{
  guint node;
  guint column;
  guint remaining;                 /* the length of the longest path on from it */
  guint first_reader, last_reader; /* columns; both 0 if nothing reads it */
  guint lane;
  int last_edge; /* of those along its lane so far */
} Place;

/* Each node goes one column past the last of its inputs, and past all that lies beyond a frame's side. */
static guint
choose_columns (const BklGraphNode *nodes, guint n_nodes, Place *places)
{
  guint n_columns = 0, first_free = 0;

  for (guint i = 0; i < n_nodes; i++)
    {
      if (nodes[i].opens > 0 || (i > 0 && nodes[i - 1].closes > 0))
        first_free = n_columns;
      places[i] = (Place){ .node = i, .column = first_free, .lane = NO_LANE, .last_edge = -1 };
      for (guint k = 0; k < nodes[i].n_inputs; k++)
        places[i].column = MAX (places[i].column, places[nodes[i].inputs[k]].column + 1);
      n_columns = MAX (n_columns, places[i].column + 1);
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
  return n_columns;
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

/* Rows and lanes are both tracks, and `free_from` holds the first free column of each. */
static gboolean
is_free (const GArray *free_from, guint track, guint column)
{
  return track >= free_from->len || g_array_index (free_from, guint, track) <= column;
}

/* Takes the first that is free from `track` on. */
static guint
take_track (GArray *free_from, guint track, guint first_column, guint end_column)
{
  while (!is_free (free_from, track, first_column))
    track++;
  if (track >= free_from->len)
    g_array_set_size (free_from, track + 1);
  g_array_index (free_from, guint, track) = end_column;
  return track;
}

/* The end of a short branch has no successor to give its row to, so its edges can go straight on. */
static gboolean
keeps_row (const Place *place)
{
  return place->first_reader > place->column + 1;
}

/* `lowest_rows` gets the last row that is used in each column. */
static void
choose_rows (const BklGraphNode *nodes, const GPtrArray *turns, BklGraphCard *cards, guint *lowest_rows)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, TRUE, sizeof (guint));

  for (guint turn = 0; turn < turns->len; turn++)
    {
      const Place *place = turns->pdata[turn];
      const BklGraphNode *node = &nodes[place->node];
      guint end = keeps_row (place) ? place->last_reader : place->column + 1;
      guint row = node->n_inputs > 0 ? G_MAXUINT : 0;

      for (guint k = 0; k < node->n_inputs; k++)
        row = MIN (row, cards[node->inputs[k]].row);
      row = take_track (rows, is_free (rows, row, place->column) ? row : 0, place->column, end);
      cards[place->node] = (BklGraphCard){ .column = place->column, .row = row };
      for (guint column = place->column; column < end; column++)
        lowest_rows[column] = MAX (lowest_rows[column], row);
    }
}

/* Where many lanes meet in one node, each carries little, and they can lie closer. */
static double
choose_lane_pitch (const BklGraphNode *nodes, guint n_nodes)
{
  guint most = 1;

  for (guint i = 0; i < n_nodes; i++)
    most = MAX (most, nodes[i].n_inputs);
  return CLAMP (floor (BUNDLE_HEIGHT / most), LEAST_LANE_PITCH, LANE_PITCH);
}

/* Lanes are counted from below the first row, and each runs below all rows that it passes. */
static void
choose_lanes (const GPtrArray *turns, const guint *lowest_rows, double pitch)
{
  g_autoptr (GArray) lanes = g_array_new (FALSE, TRUE, sizeof (guint));

  for (guint turn = 0; turn < turns->len; turn++)
    {
      Place *place = turns->pdata[turn];
      guint next = place->column + 1, lowest = 0;

      if (keeps_row (place) || place->last_reader <= next)
        continue;
      for (guint column = next; column < place->last_reader; column++)
        lowest = MAX (lowest, lowest_rows[column]);
      place->lane = take_track (lanes, (guint) ceil (lowest * ROW_PITCH / pitch), next, place->last_reader);
    }
}

/* Returns the number of frames that lie within each other at most. */
static guint
list_frames (BklGraphLayout *layout, const BklGraphNode *nodes)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (BklGraphFrame));
  guint deepest = 0;

  for (guint i = 0; i < layout->n_cards; i++)
    {
      for (guint k = 0; k < nodes[i].opens; k++)
        {
          g_array_append_val (open, frames->len);
          g_array_append_vals (frames, &(BklGraphFrame){ .first_card = i, .depth = open->len - 1 }, 1);
        }
      deepest = MAX (deepest, open->len);
      for (guint k = 0; k < nodes[i].closes; k++)
        {
          g_array_index (frames, BklGraphFrame, g_array_index (open, guint, open->len - 1)).last_card = i;
          g_array_set_size (open, open->len - 1);
        }
    }
  layout->n_frames = frames->len;
  layout->frames = (BklGraphFrame *) g_array_free (frames, FALSE);
  return deepest;
}

/* A gutter grows by the sides of the frames in it. */
static void
place_cards (BklGraphLayout *layout, const BklGraphNode *nodes, double top)
{
  g_autofree guint *n_sides = g_new0 (guint, layout->n_columns + 1);
  double x = 0;

  for (guint i = 0, n_columns = 0; i < layout->n_cards; i++)
    {
      n_columns = MAX (n_columns, layout->cards[i].column + 1);
      n_sides[layout->cards[i].column] += nodes[i].opens;
      n_sides[n_columns] += nodes[i].closes;
    }
  layout->column_x = g_new0 (double, layout->n_columns + 1);
  for (guint column = 0; column <= layout->n_columns; column++)
    {
      layout->column_x[column] = x + n_sides[column] * FRAME_PADDING;
      x = layout->column_x[column] + BKL_GRAPH_COLUMN_PITCH;
    }
  layout->width = layout->column_x[layout->n_columns] - BKL_GRAPH_GUTTER;

  for (BklGraphCard *card = layout->cards; card < layout->cards + layout->n_cards; card++)
    {
      card->area =
          (BklRect){ layout->column_x[card->column], top + card->row * ROW_PITCH, BKL_CARD_WIDTH, BKL_CARD_HEIGHT };
      layout->height = MAX (layout->height, card->area.y + BKL_CARD_HEIGHT);
    }
}

static void
add_edges (BklGraphLayout *layout, const BklGraphNode *nodes, const GPtrArray *turns, Place *places, double top)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (BklGraphEdge));

  for (guint turn = 0; turn < turns->len; turn++)
    {
      const Place *to = turns->pdata[turn];

      layout->cards[to->node].first_edge = edges->len;
      layout->cards[to->node].n_edges = nodes[to->node].n_inputs;
      for (guint k = 0; k < nodes[to->node].n_inputs; k++)
        {
          Place *from = &places[nodes[to->node].inputs[k]];
          BklGraphEdge edge = { from->node, to->node, layout->cards[from->node].area.y + BKL_CARD_HEIGHT / 2, -1 };

          if (to->column > from->column + 1)
            {
              if (from->lane != NO_LANE)
                edge.lane_y = top + BKL_CARD_HEIGHT + LANE_CLEARANCE + from->lane * layout->lane_pitch;
              edge.before = from->last_edge;
              from->last_edge = (int) edges->len;
            }
          layout->height = MAX (layout->height, edge.lane_y + LANE_PITCH / 2);
          g_array_append_val (edges, edge);
        }
    }
  layout->n_edges = edges->len;
  layout->edges = (BklGraphEdge *) g_array_free (edges, FALSE);
}

static void
enclose (BklRect *box, const BklRect *area)
{
  double right = MAX (box->x + box->width, area->x + area->width);
  double bottom = MAX (box->y + box->height, area->y + area->height);

  box->x = MIN (box->x, area->x);
  box->y = MIN (box->y, area->y);
  box->width = right - box->x;
  box->height = bottom - box->y;
}

/* A frame holds its cards, their lanes, and the frames in it, which come after it and so are placed first. Only the
 * lanes of cards from far before pass by. */
static void
place_frames (BklGraphLayout *layout)
{
  for (guint f = layout->n_frames; f-- > 0;)
    {
      BklGraphFrame *frame = &layout->frames[f];
      BklRect box = layout->cards[frame->first_card].area;

      for (guint i = frame->first_card; i <= frame->last_card; i++)
        {
          const BklGraphCard *card = &layout->cards[i];

          enclose (&box, &card->area);
          for (guint e = card->first_edge; e < card->first_edge + card->n_edges; e++)
            if (layout->edges[e].from + 1 >= frame->first_card)
              enclose (&box, &(BklRect){ box.x, layout->edges[e].lane_y, 0, LANE_PITCH / 2 });
        }
      for (guint k = f + 1; k < layout->n_frames && layout->frames[k].depth > frame->depth; k++)
        enclose (&box, &layout->frames[k].area);
      frame->area = (BklRect){ box.x - FRAME_PADDING, box.y - BKL_FRAME_HEADER, box.width + 2 * FRAME_PADDING,
                               box.height + BKL_FRAME_HEADER + FRAME_PADDING };
      layout->height = MAX (layout->height, frame->area.y + frame->area.height);
    }
}

BklGraphLayout *
bkl_graph_layout_new (const BklGraphNode *nodes, guint n_nodes)
{
  BklGraphLayout *layout = g_new0 (BklGraphLayout, 1);
  g_autofree Place *places = g_new0 (Place, n_nodes);
  g_autofree guint *lowest_rows = g_new0 (guint, n_nodes);
  g_autoptr (GPtrArray) turns = g_ptr_array_sized_new (n_nodes);
  double top;

  layout->n_cards = n_nodes;
  layout->cards = g_new0 (BklGraphCard, n_nodes);
  layout->n_columns = choose_columns (nodes, n_nodes, places);
  for (guint i = 0; i < n_nodes; i++)
    g_ptr_array_add (turns, &places[i]);
  g_ptr_array_sort (turns, compare_turns);
  choose_rows (nodes, turns, layout->cards, lowest_rows);
  layout->lane_pitch = choose_lane_pitch (nodes, n_nodes);
  choose_lanes (turns, lowest_rows, layout->lane_pitch);

  top = list_frames (layout, nodes) * BKL_FRAME_HEADER;
  place_cards (layout, nodes, top);
  add_edges (layout, nodes, turns, places, top);
  place_frames (layout);

  layout->by_column = g_new (guint, n_nodes);
  for (guint i = 0; i < n_nodes; i++)
    layout->by_column[i] = ((const Place *) turns->pdata[i])->node;
  for (guint i = 0; i < layout->n_edges; i++)
    layout->longest_edge =
        fmax (layout->longest_edge, bkl_graph_layout_get_edge_area (layout, &layout->edges[i]).width);
  return layout;
}

void
bkl_graph_layout_free (BklGraphLayout *layout)
{
  g_free (layout->cards);
  g_free (layout->edges);
  g_free (layout->frames);
  g_free (layout->by_column);
  g_free (layout->column_x);
  g_free (layout);
}

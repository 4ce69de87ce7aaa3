/* Lays a graph out from left to right. Cards stand in columns and rows. An edge bends only in the gutters between
 * columns, and crosses a column only along a row that is kept free for it or along a lane below the cards. All edges
 * from one card share that row or lane, which keeps a DenseNet narrow. A frame has its columns to itself. */

#pragma once

#include "ui/draw/bkl-paint.h"

#define BKL_CARD_WIDTH 128.0
#define BKL_CARD_HEIGHT 176.0
#define BKL_GRAPH_GUTTER 36.0
#define BKL_GRAPH_COLUMN_PITCH (BKL_CARD_WIDTH + BKL_GRAPH_GUTTER) /* where no frame begins or ends */
#define BKL_FRAME_HEADER 24.0
#define BKL_WIDEST_EDGE 11.0
#define BKL_NO_CARD (-1)

typedef struct
{
  guint n_inputs;
  const guint *inputs; /* the nodes that it reads; all come before it */
  guint opens, closes; /* how many frames begin and end with it */
} BklGraphNode;

typedef struct
{
  guint column, row;
  BklRect area;
  guint first_edge, n_edges; /* those that end in it */
} BklGraphCard;

/* It leaves the middle of one card's right side, crosses any columns between at `lane_y`, and ends in the middle of the
 * other's left side. */
typedef struct
{
  guint from, to;
  double lane_y;
  int before; /* the edge that shares its lane and leaves it last before this one does, or -1 */
} BklGraphEdge;

typedef struct
{
  guint first_card, last_card, depth;
  BklRect area;
} BklGraphFrame;

/* Its top left corner is (0, 0). */
typedef struct
{
  guint n_cards, n_edges, n_frames, n_columns;
  BklGraphCard *cards;
  BklGraphEdge *edges;   /* in the order of the columns in which they end */
  BklGraphFrame *frames; /* in the order in which they begin */
  guint *by_column;      /* the cards, from left to right */
  double *column_x;
  double longest_edge; /* the width of the widest edge's area */
  double lane_pitch, width, height;
} BklGraphLayout;

typedef enum
{
  BKL_TOWARDS_INPUT,
  BKL_TOWARDS_OUTPUT,
  BKL_TOWARDS_TOP,
  BKL_TOWARDS_BOTTOM,
} BklTowards;

BklGraphLayout *bkl_graph_layout_new (const BklGraphNode *nodes, guint n_nodes);
void bkl_graph_layout_free (BklGraphLayout *layout);

/* The card, or the frame whose header is, at this point; else -1. */
int bkl_graph_layout_pick (const BklGraphLayout *layout, double x, double y);
int bkl_graph_layout_pick_header (const BklGraphLayout *layout, double x, double y);

/* How many cards lie wholly left of `x`: those that come first in `by_column`. */
guint bkl_graph_layout_count_before (const BklGraphLayout *layout, double x);

/* The nearest card that an edge leads to, or that lies above or below in the column; `card` if there is none. */
guint bkl_graph_layout_step (const BklGraphLayout *layout, guint card, BklTowards towards);

/* The right side of the column before that of the edge's end, where its last bend begins. */
double bkl_graph_layout_get_turn (const BklGraphLayout *layout, const BklGraphEdge *edge);

/* The box that holds the part of an edge's line that the edge `before` does not draw. */
BklRect bkl_graph_layout_get_edge_area (const BklGraphLayout *layout, const BklGraphEdge *edge);

/* The box around these columns, up to the middle of the gutter on each side, and as high as all in it needs. */
BklRect bkl_graph_layout_get_band (const BklGraphLayout *layout, guint first_column, guint n_columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklGraphLayout, bkl_graph_layout_free)

/* Lays a graph out from left to right. Cards stand in columns and rows. An edge bends only in the gutters between
 * columns, and crosses a column only along a row that is kept free for it or along a lane above all cards. All edges
 * from one card share that row or lane, which keeps a DenseNet narrow. */

#pragma once

#include "ui/draw/bkl-cards.h"

#define BKL_GRAPH_GUTTER 32.0
#define BKL_GRAPH_COLUMN_PITCH (BKL_CARD_WIDTH + BKL_GRAPH_GUTTER)

/* The nodes that one reads; all come before it. A node need not be a single layer. */
typedef struct
{
  guint n_inputs;
  const guint *inputs;
} BklGraphNode;

typedef struct
{
  guint column, row;
  BklRect area;
} BklGraphCard;

/* It leaves the middle of one card's right side, crosses any columns between at `lane_y`, and ends in the middle of the
 * other's left side. */
typedef struct
{
  guint from, to;
  double lane_y;
} BklGraphEdge;

/* Its top left corner is (0, 0). */
typedef struct
{
  guint n_cards, n_edges, n_columns;
  BklGraphCard *cards;
  BklGraphEdge *edges;
  double width, height;
} BklGraphLayout;

typedef enum
{
  BKL_TOWARDS_INPUT,
  BKL_TOWARDS_OUTPUT,
  BKL_TOWARDS_TOP,
  BKL_TOWARDS_BOTTOM,
} BklTowards;

BklGraphLayout *bkl_graph_layout_new (const BklGraphNode *nodes, guint n_nodes);

/* Card i is layer i. */
BklGraphLayout *bkl_graph_layout_new_for_model (const BklModel *model);

void bkl_graph_layout_free (BklGraphLayout *layout);

/* The card at this point, or -1. */
int bkl_graph_layout_pick (const BklGraphLayout *layout, double x, double y);

/* The nearest card that an edge leads to, or that lies above or below in the column; `card` if there is none. */
guint bkl_graph_layout_step (const BklGraphLayout *layout, guint card, BklTowards towards);

/* The box that holds an edge's line. */
BklRect bkl_graph_layout_get_edge_area (const BklGraphLayout *layout, const BklGraphEdge *edge);

/* The box around these columns, with half a gutter on each side, and as high as their cards and edges need. */
BklRect bkl_graph_layout_get_band (const BklGraphLayout *layout, guint first_column, guint n_columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklGraphLayout, bkl_graph_layout_free)

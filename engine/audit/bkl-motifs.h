/* A picture's motifs: its places, in a few sets that each look alike to the network. Concepts are found among those of
 * all pictures, with neither the model nor the pictures at hand. */

#pragma once

#include "engine/explain/bkl-explanation.h"

#define BKL_MOST_MOTIFS 48
#define BKL_MOTIF_MOST_LENGTH 192
#define BKL_MOTIF_GRID_SIDE 16
#define BKL_MOTIF_MOST_CELLS (BKL_MOTIF_GRID_SIDE * BKL_MOTIF_GRID_SIDE)

/* All are 0 in an audit without concepts. */
typedef struct
{
  guint width, height; /* of the grid of cells */
  guint count, length;
} BklMotifShape;

typedef struct
{
  guint8 cells[BKL_MOTIF_MOST_CELLS];      /* the motif of each */
  float cell_pushes[BKL_MOTIF_MOST_CELLS]; /* see bkl-probe.h */
  guint areas[BKL_MOST_MOTIFS];            /* in cells; a plain picture leaves some empty */
  float pushes[BKL_MOST_MOTIFS];
  float vectors[BKL_MOST_MOTIFS * BKL_MOTIF_MOST_LENGTH]; /* a row of the shape's length for each */
  int rival;                                              /* the class that the pushes are held against, or −1 */
} BklMotifs;

typedef struct BklMotifCutter BklMotifCutter;

/* NULL if the model has no taps. */
BklMotifCutter *bkl_motif_cutter_new (const BklModel *model);
void bkl_motif_cutter_free (BklMotifCutter *cutter);

BklMotifShape bkl_motif_cutter_get_shape (const BklMotifCutter *cutter);
const char *bkl_motif_cutter_get_layer (const BklMotifCutter *cutter);

/* The motifs of an explanation with a probe, packed as docs/audits.md says. NULL if its numbers are not finite. */
GBytes *bkl_motif_cutter_cut (const BklMotifCutter *cutter, const BklExplanation *explanation);

gboolean bkl_motif_shape_is_sound (const BklMotifShape *shape);

/* FALSE unless the bytes hold motifs of that shape. */
gboolean bkl_motifs_unpack (BklMotifs *motifs, const BklMotifShape *shape, const void *bytes, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklMotifCutter, bkl_motif_cutter_free)

/* A correction takes directions out of each place x of a tensor, as far as it goes beyond a threshold in them:
 *
 *     x − Σₖ max (filterₖ · x + biasₖ, 0) patternₖ */

#pragma once

#include "engine/graph/bkl-graph.h"

/* The metadata's key for a note on a correction. Those on later ones have ".2", ".3" and so on after it. */
#define BKL_CORRECTION_KEY "backlit.mended"

typedef struct
{
  guint n_directions, n_channels;
  float *filters, *patterns; /* a row of channels for each direction */
  float *biases;
} BklCorrection;

void bkl_correction_clear (BklCorrection *correction);

/* `file` is the graph of an ONNX file, and `tensor` is of its folded one. The errors do not name the file. */
gboolean bkl_onnx_check_correctable (const BklGraph *file, const BklTensor *tensor, GError **error);
gboolean bkl_onnx_write_corrected (const BklGraph *file, const BklTensor *tensor, const BklCorrection *correction,
                                   const char *note, const char *path, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklCorrection, bkl_correction_clear)

/* The attributes that convolutions and pools share. */

#pragma once

#include "engine/ops/bkl-op.h"

typedef struct
{
  BklWindow window;
  gint64 pad_after[2];
} BklSliding;

/* Reads strides, dilations and pads for a window of `size` (one number for each axis after the channels) over the
 * node's first input, and sets the output's shape, with `channels` channels. */
gboolean bkl_sliding_infer (BklNode *node, const gint64 *size, gint64 channels, BklSliding *sliding, GError **error);

/* The same for a ConvTranspose, whose window slides over its output. */
gboolean bkl_sliding_infer_transposed (BklNode *node, const gint64 *size, gint64 channels, BklWindow *window,
                                       GError **error);

/* That the first input has one or two axes after batch and channels. */
gboolean bkl_sliding_check_input (const BklNode *node, GError **error);

/* Reads an attribute of `n` numbers from `least` up, each of which is `least` if it is absent. */
gboolean bkl_sliding_read (const BklNode *node, const char *name, guint n, gint64 least, gint64 *values,
                           GError **error);

/* Reads a model by way of the bridge. In all of these, `bridge` may be NULL for the cache alone, and `checksum` gets
 * that of the model's own files, unless it holds one already. The caller frees it. */

#pragma once

#include "engine/bridge/bkl-bridge.h"
#include "engine/graph/bkl-graph.h"

/* The path of a PyTorch checkpoint's weights, as safetensors. The caller frees it. */
char *bkl_bridge_unpack (const char *path, const BklBridge *bridge, char **checksum, GError **error);

/* The graph of the converted file, which is the first of its `files`. */
BklGraph *bkl_bridge_read (const BklConversion *conversion, const BklBridge *bridge, char **checksum, GError **error);

/* The network to convert a .safetensors as, which the caller frees: the one `named`, or for NULL the one that it fits.
 * Of several, the error is BKL_ERROR_AMBIGUOUS. `cause` is a sentence on why the zoo does not build it. */
char *bkl_bridge_find_architecture (const char *weights, const char *named, const char *cause, GError **error);

/* What a conversion has left in doubt. Any other graph has nothing. */
void bkl_bridge_add_notices (const BklGraph *file, gboolean is_size_given, GPtrArray *notices);

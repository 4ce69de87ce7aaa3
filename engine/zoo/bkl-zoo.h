/* Models that are built from their weights: a folder as transformers or timm saves it, or a .safetensors alone. */

#pragma once

#include "engine/graph/bkl-graph.h"

#define BKL_HUB_CONFIG "config.json"
#define BKL_HUB_PREPROCESSOR "preprocessor_config.json"
#define BKL_HUB_PICKLE "pytorch_model.bin"

/* The key in a graph's metadata for the name that lone weights were built as, and one that is there if that is a guess.
 */
#define BKL_ZOO_ARCHITECTURE "backlit.architecture"
#define BKL_ZOO_GUESS "backlit.guess"

typedef struct
{
  const char *architecture; /* of lone weights, or NULL for the one that they show */
  guint height, width;      /* that pictures will have, or 0 */
  GPtrArray *notices;       /* is added to */
} BklZooRequest;

/* Whether `path` is a .safetensors that is opened by itself, and not as part of a folder. */
gboolean bkl_zoo_is_weights (const char *path);

/* The graph that an export to ONNX would give. With BKL_ERROR_AMBIGUOUS, another architecture may do. */
BklGraph *bkl_zoo_read_weights (const char *path, const BklZooRequest *request, GError **error);

/* The published networks that the file's weights fit, whether they are built or not. The caller frees the names. */
GStrv bkl_zoo_list_architectures (const char *path);

/* The folder that `path` is, or whose config or weights it is; else NULL. The caller frees it. */
char *bkl_zoo_find (const char *path);

/* Whether the config is timm's, and so holds the preprocessing too. */
gboolean bkl_zoo_is_timm (const char *folder);

/* Whether the config names an architecture that can be built. The weights need not be there yet. */
gboolean bkl_zoo_check (const char *folder, GError **error);

/* As bkl_zoo_read_weights(). */
BklGraph *bkl_zoo_read (const char *folder, const BklZooRequest *request, GError **error);

/* It is FALSE. */
gboolean bkl_zoo_fail_without_weights (GError **error);

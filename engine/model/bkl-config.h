/* The settings in the files that transformers and timm save beside a model. */

#pragma once

#include "engine/graph/bkl-graph.h"
#include "engine/model/bkl-settings.h"

/* Offers what preprocessor_config.json and config.json say, in that order, if they are there and are this model's.
 * `path` is its file or folder, and `file`, which a folder does without, still has its weights. */
gboolean bkl_config_offer (BklSettings *settings, const char *path, const BklGraph *file, GPtrArray *notices,
                           GError **error);

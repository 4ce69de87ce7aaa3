/* From a picture file to the model's size and to values from 0 (black) to 1 (white). */

#pragma once

#include "engine/formats/bkl-settings.h"

/* Returns height × width × `channels` values, grey or in the order RGB, which the caller frees. `channels` is 1 or 3.
 * What the user should know of this picture is added to `warnings`. */
float *bkl_preprocess_picture (const char *path, guint channels, const BklSettings *settings, GPtrArray *warnings,
                               GError **error);

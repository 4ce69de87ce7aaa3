/* Opens any model, also one that PyTorch has to convert first. */

#pragma once

#include "engine/model/bkl-model.h"

/* As bkl_model_open(). A conversion may take minutes; it is checked on the CPU, and then cached. `waiting` may be NULL.
 */
BklModel *bkl_conversion_open (const char *name, const BklSettings *overrides, const BklWaiting *waiting,
                               GError **error);

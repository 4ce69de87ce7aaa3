/* Which blocks of an outline are unfolded. A folding is immutable: it is a byte for each part. */

#pragma once

#include "ui/draw/bkl-outline.h"

/* How a model is first shown: a small one whole, and of a large one only the blocks that hold most of it unfolded. */
GBytes *bkl_folding_new_first (const BklOutline *outline);

/* `names` are those of the unfolded blocks, or NULL for all. */
GBytes *bkl_folding_new_from_names (const BklOutline *outline, const char *const *names);
GStrv bkl_folding_list_names (const BklOutline *outline, GBytes *folding);

GBytes *bkl_folding_new_toggled (GBytes *folding, guint block);

/* With all blocks around `part` unfolded. */
GBytes *bkl_folding_new_revealing (const BklOutline *outline, GBytes *folding, guint part);

gboolean bkl_folding_is_unfolded (GBytes *folding, guint part);

/* The outermost folded block around `part`, or else `part`. */
guint bkl_folding_find_visible (const BklOutline *outline, GBytes *folding, guint part);

/* Other ways to look at the same memory. Nothing here moves data. Axis 0 of a view counts pictures, so a file's axis k
 * is the view's axis k + 1. */

#pragma once

#include "engine/backend/bkl-step.h"

/* A dense view of no buffer yet. */
BklView bkl_view_new (gint64 pictures, const BklShape *shape);

/* A view of no buffer yet, with the dims of `view` and no gaps, whose axes lie in the order of `model`'s. */
BklView bkl_view_new_like (BklView view, BklView model);

/* All axes but that for pictures. */
BklShape bkl_view_shape (BklView view);

gint64 bkl_view_count (BklView view);

/* How many elements it has when repeats are left out. */
gint64 bkl_view_count_distinct (BklView view);

gboolean bkl_view_is_dense (BklView view);

/* Axis i of the result is axis order[i] of `view`. */
BklView bkl_view_permute (BklView view, const guint *order);

BklView bkl_view_move_axis (BklView view, guint from, guint to);

/* Swaps the last two axes. */
BklView bkl_view_transpose (BklView view);

BklView bkl_view_slice (BklView view, guint axis, gint64 start, gint64 count, gint64 step);

/* Adds axes of length 1 after that for pictures, or takes them away. */
BklView bkl_view_to_rank (BklView view, guint rank);

/* Repeats the axes of length 1 to the dims of `like`. */
BklView bkl_view_broadcast (BklView view, BklView like);

/* The same, to a shape, with the pictures that it has. */
BklView bkl_view_expand (BklView view, const BklShape *shape);

/* Gives `result` the strides with which its dims hold the elements of `view` in C order. FALSE if there are none. */
gboolean bkl_view_try_reshape (BklView view, BklView *result);

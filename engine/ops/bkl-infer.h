/* Small checks that operators share when they infer shapes. */

#pragma once

#include "engine/ops/bkl-op.h"

/* That the first `n` inputs are there; and that the first output is too. */
gboolean bkl_infer_has_all_inputs (const BklNode *node, guint n, GError **error);
gboolean bkl_infer_has_inputs (const BklNode *node, guint n, GError **error);

const BklShape *bkl_infer_input_shape (const BklNode *node, guint index);

/* Sets the first output's shape and channels, and returns it. */
BklTensor *bkl_infer_output (BklNode *node, const BklShape *shape, int channel_axis);

/* The output is as the first input is: in shape and channels, and if `keeps_sign` in being non-negative. */
BklTensor *bkl_infer_like_input (BklNode *node, gboolean keeps_sign);

/* The output has the shape that all inputs broadcast to. */
gboolean bkl_infer_broadcast (BklNode *node, GError **error);

/* The shape of the products of the matrices in the last two axes. FALSE if they do not fit. */
gboolean bkl_infer_product_shape (const BklShape *a, const BklShape *b, BklShape *shape);

/* A Gather's axis, and its output's shape. */
gboolean bkl_infer_gather_shape (const BklNode *node, guint *axis, BklShape *shape, GError **error);

/* Of a BatchNormalization. Before opset 14, it says so by having more outputs. */
gboolean bkl_infer_is_training (const BklNode *node);

gboolean bkl_infer_is_non_negative (const BklTensor *tensor);

/* Resolves an axis that may count from the back. */
gboolean bkl_infer_axis (gint64 given, guint rank, guint *axis, GError **error);

/* The same for a list, into a set with the bit 1 << axis for each. */
gboolean bkl_infer_axes (const BklArray *given, guint rank, guint *axes, GError **error);

gboolean bkl_infer_rank_fits (gint64 rank, GError **error);

/* Fail, saying that two shapes do not fit, or that an attribute or input of that name is wrong. */
gboolean bkl_infer_misfit (const BklShape *a, const BklShape *b, GError **error);
gboolean bkl_infer_bad (const char *argument, GError **error);

/* Fails, saying that this value of an attribute is not supported. */
gboolean bkl_infer_unsupported (const char *attribute, const char *value, GError **error);

/* Gives the node a copy of what the operator has worked out, as node->details. */
void bkl_infer_keep (BklNode *node, gconstpointer details, gsize size);
#define BKL_INFER_KEEP(node, what) bkl_infer_keep (node, &(what), sizeof (what))

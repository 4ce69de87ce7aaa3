/* The norms: y = (x − mean) / √(variance + ε) · node->weight + node->bias. Either of those two may be NULL. */

#pragma once

#include "engine/ops/bkl-op.h"

typedef struct
{
  BklShape grouped; /* the input's shape, with the channels split in two if they form groups */
  guint axes;       /* the set of those of `grouped` that the statistics run over */
  gboolean centres; /* else the mean counts as 0 */
  double epsilon;
} BklNorm;

/* The norm of `input` with its channels, axis 1, in `groups` groups. */
gboolean bkl_norm_of_groups (const BklShape *input, gint64 groups, double epsilon, BklNorm *norm, GError **error);

/* Makes `node` this norm of its first input, with no weight and no bias. */
void bkl_norm_set_up (BklNode *node, const BklNorm *norm);

/* The weight or bias of a norm for `numbers`, one for each channel or group of them. NULL if all are `neutral`. */
BklArray *bkl_norm_for_channels (const BklShape *input, const BklArray *numbers, float neutral);

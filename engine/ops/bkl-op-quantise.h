/* Quantisers. A quantised tensor is held as the real numbers that its integers stand for, so a QuantizeLinear rounds,
 * and the DequantizeLinear that belongs to it has nothing left to do. */

#pragma once

#include "engine/ops/bkl-op.h"

/* A QuantizeLinear's node->arrays, which are broadcast to its input. The bounds count steps from the zero point. */
enum
{
  BKL_QUANTISER_SCALE,
  BKL_QUANTISER_ZERO,
  BKL_QUANTISER_LOW,
  BKL_QUANTISER_HIGH,
};

/* Reads the scale and the zero point of a QuantizeLinear or DequantizeLinear, shaped to be broadcast to its input. */
gboolean bkl_quantiser_read (const BklNode *node, BklArray **scale, BklArray **zero, GError **error);

/* That integers of this type are supported as quantised weights or activations. */
gboolean bkl_quantiser_check_type (gint64 type, GError **error);

/* Whether `quantiser`, which may be NULL, is a QuantizeLinear with one scale for its whole tensor. */
gboolean bkl_quantiser_is_per_tensor (const BklNode *quantiser);

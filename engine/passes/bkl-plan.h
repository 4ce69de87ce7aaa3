/* What the passes are to compute. */

#pragma once

#include "engine/base/bkl-array.h"
#include "engine/graph/bkl-rule.h"
#include "engine/passes/bkl-method.h"

typedef struct BklTensor BklTensor;

/* x · scale + shift. Both arrays have the tensor's shape, or one number for each of its channels. */
typedef struct
{
  const BklTensor *tensor;
  BklArray *scale, *shift;
} BklChange;

/* Where a probe looks; see bkl-probe.h. Without one, both tensors are NULL. */
typedef struct
{
  const BklTensor *seen, *pushed;
  gboolean has_rivals; /* a class counts only against the others, as under a softmax */
} BklTaps;

typedef struct
{
  BklMethod method;
  const BklLayerRules *rules; /* for each layer, under LRP */
  gboolean ignore_bias;
  const BklTensor *wanted;     /* whose relevance, gradient or, with no method, value is read; see BklPasses for NULL */
  gboolean every_layer;        /* whether each layer's entry is read too */
  const BklTensor *by_channel; /* whose relevance is read too, summed for each channel; or NULL */
  BklTaps taps;

  /* BklChange; both may be NULL. An edit changes a layer's values. A filter scales what flows back through them, and
   * drops what flows past them. */
  GArray *edits, *filters;
  guint randomised; /* how many of the last linear layers get random weights */

  /* For each channel of the input, the bounds that zbox takes if it has none. */
  const float *black, *white;
} BklPlan;

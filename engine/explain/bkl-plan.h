/* What the passes are to compute. */

#pragma once

#include <glib.h>

#include "engine/graph/bkl-rule.h"

typedef struct BklTensor BklTensor;

typedef enum
{
  BKL_METHOD_NONE, /* the prediction alone */
  BKL_METHOD_LRP,
  BKL_METHOD_GRADIENT,
} BklMethod;

typedef struct
{
  BklMethod method;
  const BklRule *rules; /* for each layer, under LRP */
  gboolean ignore_bias;
  const BklTensor *wanted;     /* whose relevance, gradient or, with no method, value is read */
  gboolean every_layer;        /* whether each layer's entry is read too */
  const BklTensor *by_channel; /* whose relevance is read too, summed for each channel; or NULL */

  /* For each channel of the input, the bounds that zbox takes if it has none. */
  const float *black, *white;
} BklPlan;

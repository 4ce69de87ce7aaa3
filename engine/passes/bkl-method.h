/* LRP, and the methods that give a second opinion. */

#pragma once

#include <glib.h>

typedef enum
{
  BKL_METHOD_NONE, /* the prediction alone */
  BKL_METHOD_LRP,
  BKL_METHOD_GRADIENT,
  BKL_METHOD_INPUT_X_GRADIENT,
  BKL_METHOD_GUIDED_BACKPROP,
  BKL_METHOD_DECONVNET,
  BKL_METHOD_INTEGRATED_GRADIENTS,
  BKL_METHOD_SMOOTHGRAD,
  BKL_METHOD_GRAD_CAM,
  BKL_METHOD_OCCLUSION,
  BKL_N_METHODS
} BklMethod;

/* Of the methods that take many passes. Each method's own follow each other. */
typedef enum
{
  BKL_PARAMETER_PASSES,
  BKL_PARAMETER_NOISE, /* SmoothGrad's deviation, as a share of the input's range */
  BKL_PARAMETER_SEED,
  BKL_PARAMETER_SIDE, /* of the square that occlusion covers, in pixels; with 0, it and the stride suit the input */
  BKL_PARAMETER_STRIDE,
  BKL_N_PARAMETERS
} BklMethodParameter;

typedef struct
{
  double of[BKL_N_PARAMETERS];
} BklSampling;

#define BKL_DEFAULT_SAMPLING ((BklSampling){ { [BKL_PARAMETER_PASSES] = 32, [BKL_PARAMETER_NOISE] = 0.15 } })
#define BKL_MOST_PASSES 10000

/* All but the name are marked for translation: pass them through _(). */
typedef struct
{
  const char *name;
  const char *title;
  const char *summary;
  const char *quantity; /* what its maps hold */
  const char *usage;    /* a sentence on its parameters, or NULL if it has none */
  BklMethodParameter first_parameter;
  guint n_parameters;
} BklMethodInfo;

const BklMethodInfo *bkl_method_get_info (BklMethod method);

gboolean bkl_method_uses (BklMethod method, BklMethodParameter parameter);

/* Whether it runs the network on many variants of the input. */
static inline gboolean
bkl_method_samples (BklMethod method)
{
  return bkl_method_get_info (method)->n_parameters > 0;
}

/* Whether its sign says which way a value should move, and not whether it speaks for the target. */
static inline gboolean
bkl_method_is_slope (BklMethod method)
{
  return method == BKL_METHOD_GRADIENT || method == BKL_METHOD_SMOOTHGRAD;
}

/* Reads "gradient", "occlusion:16,8" or "smoothgrad:32,0.15,0". Fails with BKL_ERROR_USAGE. */
gboolean bkl_method_parse (const char *text, BklMethod *method, BklSampling *sampling, GError **error);

/* What bkl_method_parse() reads. The caller frees it. */
char *bkl_method_to_string (BklMethod method, const BklSampling *sampling);

/* With the side and the stride that are left open chosen for an input of this size. */
BklSampling bkl_sampling_suit (const BklSampling *sampling, guint width, guint height);

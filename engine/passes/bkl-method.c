#include "engine/passes/bkl-method.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-numbers.h"

static const BklMethodInfo methods[BKL_N_METHODS] = {
  [BKL_METHOD_NONE] = { "none", N_ ("Activations"), N_ ("The forward pass alone."), N_ ("Activation") },
  [BKL_METHOD_LRP] = { "lrp", N_ ("LRP"), N_ ("Passes the logit back by rules, and accounts for it."),
                       N_ ("Relevance") },
  [BKL_METHOD_GRADIENT] = { "gradient", N_ ("Gradient"), N_ ("What would change the logit most. Noisy."),
                            N_ ("Gradient") },
  [BKL_METHOD_INPUT_X_GRADIENT] = { "input-x-gradient", N_ ("Input × gradient"),
                                    N_ ("Each value’s effect, if the model were linear. Noisy."), N_ ("Attribution") },
  [BKL_METHOD_GUIDED_BACKPROP] = { "guided-backprop", N_ ("Guided backprop"),
                                   N_ ("Sharp edges, but much alike for all classes."), N_ ("Signal") },
  [BKL_METHOD_DECONVNET] = { "deconvnet", N_ ("Deconvnet"), N_ ("The patterns that the filters respond to."),
                             N_ ("Signal") },
  [BKL_METHOD_INTEGRATED_GRADIENTS] = { "integrated-gradients", N_ ("Integrated gradients"),
                                        N_ ("Adds up gradients on the way from a zero input. Takes many passes."),
                                        N_ ("Attribution"),
                                        N_ ("It takes up to 10000 steps, as in integrated-gradients:32."),
                                        BKL_PARAMETER_PASSES, 1 },
  [BKL_METHOD_SMOOTHGRAD] = { "smoothgrad", N_ ("SmoothGrad"),
                              N_ ("The mean gradient of noisy copies. Takes many passes."), N_ ("Gradient"),
                              N_ ("It takes up to 10000 passes, the noise and a seed, as in smoothgrad:32,0.15,0."),
                              BKL_PARAMETER_PASSES, 3 },
  [BKL_METHOD_GRAD_CAM] = { "grad-cam", N_ ("Grad-CAM"),
                            N_ ("Coarse regions that speak for the class, at a late layer."), N_ ("Attribution") },
  [BKL_METHOD_OCCLUSION] = { "occlusion", N_ ("Occlusion"),
                             N_ ("What the logit loses when a square is covered. Takes many passes, and gives no maps "
                                 "of layers."),
                             N_ ("Attribution"),
                             N_ ("It takes a square’s side and a stride up to that, in pixels, as in occlusion:32,16."),
                             BKL_PARAMETER_SIDE, 2 },
};

/* 32 of 224 pixels. */
#define SQUARES_ALONG_A_SIDE 7

const BklMethodInfo *
bkl_method_get_info (BklMethod method)
{
  return &methods[method];
}

gboolean
bkl_method_uses (BklMethod method, BklMethodParameter parameter)
{
  return parameter >= methods[method].first_parameter
         && parameter < methods[method].first_parameter + methods[method].n_parameters;
}

static gboolean
fail_unknown (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = BKL_METHOD_LRP; i < BKL_N_METHODS; i++)
    g_string_append_printf (known, "%s%s", known->len > 0 ? ", " : "", methods[i].name);
  return BKL_FAIL (error, USAGE, _ ("There is no method “%s”. Choose one of: %s."), name, known->str);
}

static gboolean
is_whole (double number, double lowest, double highest)
{
  return number == floor (number) && number >= lowest && number <= highest;
}

static gboolean
is_valid (const double *of)
{
  return is_whole (of[BKL_PARAMETER_PASSES], 1, BKL_MOST_PASSES) && of[BKL_PARAMETER_NOISE] >= 0
         && is_whole (of[BKL_PARAMETER_SEED], 0, G_MAXUINT32) && is_whole (of[BKL_PARAMETER_SIDE], 0, G_MAXUINT16)
         && is_whole (of[BKL_PARAMETER_STRIDE], 0, of[BKL_PARAMETER_SIDE]);
}

gboolean
bkl_method_parse (const char *text, BklMethod *method, BklSampling *sampling, GError **error)
{
  const char *colon = strchr (text, ':');
  g_autofree char *name = g_strstrip (colon != NULL ? g_strndup (text, colon - text) : g_strdup (text));
  BklSampling given = BKL_DEFAULT_SAMPLING;
  const BklMethodInfo *found = &methods[BKL_METHOD_LRP];

  while (found < methods + BKL_N_METHODS && g_ascii_strcasecmp (found->name, name) != 0)
    found++;
  if (found == methods + BKL_N_METHODS)
    return fail_unknown (name, error);
  if (colon != NULL
      && (bkl_numbers_parse (colon + 1, given.of + found->first_parameter, found->n_parameters) < 1
          || !is_valid (given.of)))
    /* Translators: a method as the user wrote it, then a sentence on its parameters. */
    return BKL_FAIL (error, USAGE, _ ("The method “%s” cannot be used. %s"), text,
                     found->usage != NULL ? _ (found->usage) : _ ("It takes no parameters."));
  *method = found - methods;
  *sampling = given;
  return TRUE;
}

char *
bkl_method_to_string (BklMethod method, const BklSampling *sampling)
{
  const BklMethodInfo *info = &methods[method];
  GString *text = g_string_new (info->name);

  for (BklMethodParameter p = info->first_parameter; bkl_method_uses (method, p); p++)
    {
      g_autofree char *number = p == BKL_PARAMETER_NOISE ? bkl_numbers_to_string (&sampling->of[p], 1)
                                                         : g_strdup_printf ("%u", (guint) sampling->of[p]);

      if (p >= BKL_PARAMETER_SIDE && sampling->of[p] == 0)
        break;
      g_string_append_printf (text, "%c%s", p == info->first_parameter ? ':' : ',', number);
    }
  return g_string_free (text, FALSE);
}

BklSampling
bkl_sampling_suit (const BklSampling *sampling, guint width, guint height)
{
  BklSampling suited = *sampling;

  if (suited.of[BKL_PARAMETER_SIDE] == 0)
    suited.of[BKL_PARAMETER_SIDE] = ceil (sqrt ((double) width * height) / SQUARES_ALONG_A_SIDE);
  if (suited.of[BKL_PARAMETER_STRIDE] == 0)
    suited.of[BKL_PARAMETER_STRIDE] = ceil (suited.of[BKL_PARAMETER_SIDE] / 2);
  return suited;
}

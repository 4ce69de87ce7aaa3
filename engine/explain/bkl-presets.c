#include "engine/explain/bkl-presets.h"

#include "engine/base/bkl-error.h"

#define BASE "conv=epsilon", "dense=epsilon", "attention=attnlrp", "product=auto"
#define TRANSFORMER BASE, "conv=gamma:0.25", "dense=gamma:0.05", "projection=epsilon", "last=epsilon"

static const BklPreset presets[] = {
  { "epsilon-plus-flat",
    N_ ("Epsilon-plus-flat"),
    N_ ("Calm regions of what speaks for the class, however bright or dark the pixels are."),
    { BASE, "conv=zplus", "first=flat" } },
  { "epsilon-plus",
    N_ ("Epsilon-plus"),
    N_ ("What speaks for the class, with pixel detail. A sound first look at a convolutional network."),
    { BASE, "conv=zplus" } },
  { "epsilon-gamma-box",
    N_ ("Epsilon-gamma-box"),
    N_ ("Sharp outlines, for and against, with γ to tune. Best on plain stacks such as VGG."),
    { BASE, "conv=gamma", "first=zbox" } },
  { "epsilon-alpha2-beta1-flat",
    N_ ("Alpha2-beta1-flat"),
    N_ ("Regions, with what speaks against the class too. Can grow noisy in deep networks."),
    { BASE, "conv=alphabeta", "first=flat" } },
  { "epsilon-alpha2-beta1",
    N_ ("Alpha2-beta1"),
    N_ ("What speaks for and against the class, with pixel detail."),
    { BASE, "conv=alphabeta" } },
  { "excitation-backprop",
    N_ ("Excitation backprop"),
    N_ ("Positive contributions in every layer. Smooth, but much alike for all classes."),
    { BASE, "conv=zplus", "dense=zplus" } },
  { "cp-lrp",
    N_ ("CP-LRP"),
    N_ ("Follows the values through attention, and conserves relevance. A sound first look at a transformer."),
    { TRANSFORMER, "attention=value" } },
  { "attnlrp",
    N_ ("AttnLRP"),
    N_ ("For transformers; also shows what steers the attention, with more noise."),
    { TRANSFORMER } },
  { "epsilon",
    N_ ("Epsilon"),
    N_ ("Every contribution as it is. Exact and noisy; a baseline for shallow networks."),
    { BASE } },
};

const BklPreset *
bkl_presets_list (guint *n_presets)
{
  *n_presets = G_N_ELEMENTS (presets);
  return presets;
}

const BklPreset *
bkl_presets_find (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (presets); i++)
    {
      if (g_ascii_strcasecmp (presets[i].name, name) == 0)
        return &presets[i];
      g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", presets[i].name);
    }
  g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE, _ ("There is no preset “%s”. Choose one of: %s."), name, known->str);
  return NULL;
}

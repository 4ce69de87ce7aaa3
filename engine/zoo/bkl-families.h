/* The table of architectures. A family is one class of timm or one model type of transformers, and has a file. */

#pragma once

#include "engine/zoo/bkl-assembly.h"

typedef struct
{
  const char *name;  /* transformers' model_type, or "timm-" and a word */
  const char *title; /* for people */
  BklBuild build;
  const char *sign; /* a pattern for the end of a weight's name that no family before it in the table has */

  /* Patterns for the arguments of timm's class: those that show in the weights, and those that `build` reads. They
   * are NULL for transformers. */
  const char *shown, *read;
} BklFamily;

extern const BklFamily bkl_family_convnext, bkl_family_convnext_v2, bkl_family_dinov2, bkl_family_dinov2_with_registers,
    bkl_family_resnet, bkl_family_swin, bkl_family_vit, bkl_family_timm_convnext, bkl_family_timm_efficientnet,
    bkl_family_timm_mobilenetv3, bkl_family_timm_resnet, bkl_family_timm_vit;

/* NULL if there is none of that name. */
const BklFamily *bkl_families_find (const char *name);

/* The family whose sign one of `names` has, or NULL. Unless `before` is NULL, it gets what stands before the sign,
 * which the caller frees. */
const BklFamily *bkl_families_recognise (GList *names, char **before);

#include "engine/zoo/bkl-families.h"

static const BklFamily *const families[] = {
  &bkl_family_timm_resnet,
  &bkl_family_timm_vit,
  &bkl_family_timm_convnext,
  &bkl_family_timm_mobilenetv3,
  &bkl_family_timm_efficientnet,
  &bkl_family_resnet,
  &bkl_family_swin,
  &bkl_family_convnext_v2,
  &bkl_family_convnext,
  &bkl_family_dinov2_with_registers,
  &bkl_family_dinov2,
  &bkl_family_vit,
};

const BklFamily *
bkl_families_find (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    if (g_strcmp0 (families[i]->name, name) == 0)
      return families[i];
  return NULL;
}

const BklFamily *
bkl_families_recognise (GList *names, char **before)
{
  for (guint i = 0; i < G_N_ELEMENTS (families); i++)
    {
      g_autofree char *pattern = g_strdup_printf ("(?<![^.])%s$", families[i]->sign);
      g_autoptr (GRegex) sign = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);

      for (GList *name = names; name != NULL; name = name->next)
        if (g_regex_match (sign, name->data, 0, NULL))
          {
            if (before != NULL)
              *before = g_regex_replace_literal (sign, name->data, -1, 0, "", 0, NULL);
            return families[i];
          }
    }
  return NULL;
}

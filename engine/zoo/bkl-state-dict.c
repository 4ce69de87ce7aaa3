#include "engine/zoo/bkl-state-dict.h"

#include "engine/base/bkl-error.h"

#define WRAPPERS "(?<![^.])(module|_orig_mod)\\."

/* Counters, what is worked out again, what only training reads, and a loss's or an average's own buffers. */
#define IDLE                                                                                                           \
  "(^|\\.)(num_batches_tracked|relative_position_index|mask_token|n_averaged)$"                                        \
  "|^(\\w+_)?(criterion|loss)(_\\w+)?\\.(pos_)?weight$"

/* `name` is one of the list of names, and so is freed. */
static gboolean
shorten (BklSafetensors *weights, const char *name, const char *shorter, GError **error)
{
  return g_str_equal (name, shorter) || bkl_safetensors_rename (weights, name, shorter)
         || BKL_FAIL (error, MODEL, _ ("It has both “%s” and “%s”. Save the weights of one network alone."), name,
                      shorter);
}

static gboolean
cut_wrappers (BklSafetensors *weights, GError **error)
{
  g_autoptr (GRegex) wrappers = g_regex_new (WRAPPERS, G_REGEX_RAW, 0, NULL);
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *cut = g_regex_replace_literal (wrappers, name->data, -1, 0, "", 0, NULL);

      if (!shorten (weights, name->data, cut, error))
        return FALSE;
    }
  return TRUE;
}

static void
drop_idle (BklSafetensors *weights)
{
  g_autoptr (GRegex) idle = g_regex_new (IDLE, G_REGEX_RAW, 0, NULL);
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);

  for (GList *name = names; name != NULL; name = name->next)
    if (g_regex_match (idle, name->data, 0, NULL))
      bkl_safetensors_rename (weights, name->data, NULL);
}

/* The first and the last of sorted names share what all do. */
static gboolean
cut_common_modules (BklSafetensors *weights, GError **error)
{
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);
  const char *first = names != NULL ? names->data : "", *last = names != NULL ? g_list_last (names)->data : "";
  gsize length = 0;

  for (gsize i = 0; first[i] != '\0' && first[i] == last[i]; i++)
    length = first[i] == '.' ? i + 1 : length;
  for (GList *name = names; name != NULL; name = name->next)
    if (!shorten (weights, name->data, (const char *) name->data + length, error))
      return FALSE;
  return TRUE;
}

gboolean
bkl_state_dict_unwrap (BklSafetensors *weights, GError **error)
{
  if (!cut_wrappers (weights, error))
    return FALSE;
  drop_idle (weights);
  return cut_common_modules (weights, error);
}

#include "engine/model/bkl-settings.h"

#include "engine/base/bkl-error.h"
#include "engine/formats/bkl-labels.h"

void
bkl_settings_clear (BklSettings *settings)
{
  g_free (settings->logits);
  g_free (settings->architecture);
  bkl_array_file_unref (settings->prototypes);
  g_strfreev (settings->labels);
  g_strfreev (settings->label_ids);
  *settings = (BklSettings){ 0 };
}

void
bkl_settings_copy (const BklSettings *settings, BklSettings *copy)
{
  *copy = *settings;
  copy->logits = g_strdup (settings->logits);
  copy->architecture = g_strdup (settings->architecture);
  bkl_array_file_ref (copy->prototypes);
  copy->labels = g_strdupv (settings->labels);
  copy->label_ids = g_strdupv (settings->label_ids);
}

void
bkl_settings_keep_from (BklSettings *settings, BklSource least)
{
  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    if (settings->sources[setting] < least)
      settings->sources[setting] = BKL_SOURCE_NONE;
  if (settings->sources[BKL_SETTING_LOGITS] == BKL_SOURCE_NONE)
    g_clear_pointer (&settings->logits, g_free);
  if (settings->sources[BKL_SETTING_PROTOTYPES] == BKL_SOURCE_NONE)
    g_clear_pointer (&settings->prototypes, bkl_array_file_unref);
  if (settings->sources[BKL_SETTING_ARCHITECTURE] == BKL_SOURCE_NONE)
    g_clear_pointer (&settings->architecture, g_free);
  if (settings->sources[BKL_SETTING_LABELS] == BKL_SOURCE_NONE)
    {
      g_clear_pointer (&settings->labels, g_strfreev);
      g_clear_pointer (&settings->label_ids, g_strfreev);
    }
}

gboolean
bkl_settings_preprocess_equal (const BklSettings *a, const BklSettings *b)
{
  for (guint c = 0; c < 3; c++)
    if (a->mean[c] != b->mean[c] || a->std[c] != b->std[c] || a->fill[c] != b->fill[c])
      return FALSE;
  return a->height == b->height && a->width == b->width && a->fit == b->fit && a->floors_margin == b->floors_margin
         && a->grey == b->grey && a->shorter == b->shorter && a->longest == b->longest && a->multiple == b->multiple
         && a->drops_alpha == b->drops_alpha && a->ignores_exif == b->ignores_exif
         && (!bkl_fit_has_fraction (a->fit) || a->crop == b->crop) && a->filter == b->filter
         && !a->antialias == !b->antialias && a->levels == b->levels
         && (a->levels != BKL_LEVELS_GIVEN || (a->black == b->black && a->white == b->white)) && !a->bgr == !b->bgr;
}

void
bkl_settings_offer_all (BklSettings *settings, BklSource source, const char *const *pairs)
{
  for (; pairs != NULL && pairs[0] != NULL; pairs += 2)
    bkl_settings_offer (settings, source, pairs[0], pairs[1], NULL);
}

void
bkl_settings_offer_labels (BklSettings *settings, BklSource source, GStrv labels, GStrv ids)
{
  if (settings->sources[BKL_SETTING_LABELS] >= source)
    {
      g_strfreev (labels);
      g_strfreev (ids);
      return;
    }
  g_strfreev (settings->labels);
  g_strfreev (settings->label_ids);
  settings->labels = labels;
  settings->label_ids = ids;
  settings->sources[BKL_SETTING_LABELS] = source;
}

gboolean
bkl_settings_offer_json_labels (BklSettings *settings, BklSource source, JsonNode *node, const char *origin,
                                GError **error)
{
  GStrv labels, ids = NULL;

  if (settings->sources[BKL_SETTING_LABELS] >= source)
    return TRUE;
  labels = bkl_labels_from_json (node, origin, &ids, error);
  if (labels != NULL)
    bkl_settings_offer_labels (settings, source, labels, ids);
  return labels != NULL;
}

guint
bkl_settings_count_classes (const BklSettings *settings, const BklModelFacts *facts)
{
  if (settings->task == BKL_TASK_EMBED || settings->task == BKL_TASK_NONE)
    return settings->prototypes != NULL ? settings->prototypes->array->shape.dims[0] : 1;
  if (settings->task == BKL_TASK_DETECT)
    return facts->n_logits - (facts->may_find_nothing && settings->head == BKL_HEAD_SOFTMAX);
  return facts->n_logits == 1 && settings->head != BKL_HEAD_NONE ? 2 : facts->n_logits;
}

static const struct
{
  const char *name, *description;
} sources[] = {
  [BKL_SOURCE_NONE] = { "none", N_ ("not set") },
  [BKL_SOURCE_GUESS] = { "guess", N_ ("a guess") },
  [BKL_SOURCE_TRIAL] = { "trial", N_ ("found by trying photographs") },
  [BKL_SOURCE_FOLDERS] = { "folders", N_ ("a guess from the folders’ names") },
  [BKL_SOURCE_GRAPH] = { "graph", N_ ("from the model’s graph") },
  [BKL_SOURCE_CONFIG] = { "config", N_ ("from the config beside the model") },
  [BKL_SOURCE_METADATA] = { "metadata", N_ ("from the model’s metadata") },
  [BKL_SOURCE_SIDECAR] = { "sidecar", N_ ("from the .backlit.json beside the model") },
  [BKL_SOURCE_USER] = { "user", N_ ("your choice") },
};

const char *
bkl_source_get_name (BklSource source)
{
  return sources[source].name;
}

const char *
bkl_source_get_description (BklSource source)
{
  return _ (sources[source].description);
}

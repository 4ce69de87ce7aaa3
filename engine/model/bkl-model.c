#include "engine/model/bkl-model.h"

#include "engine/base/bkl-checksum.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-paths.h"
#include "engine/bridge/bkl-bridge-read.h"
#include "engine/formats/bkl-foreign.h"
#include "engine/formats/onnx/bkl-onnx.h"
#include "engine/hub/bkl-hub.h"
#include "engine/model/bkl-class-index.h"
#include "engine/model/bkl-config.h"
#include "engine/model/bkl-declared.h"
#include "engine/model/bkl-input-axes.h"
#include "engine/model/bkl-settings-file.h"
#include "engine/model/bkl-task.h"
#include "engine/outputs/bkl-detector.h"
#include "engine/zoo/bkl-zoo.h"

/* How many nodes a message names for one problem. */
#define MOST_NAMED 3

/* A config's size is the model's own, which Python finds by itself. One from the graph is an earlier conversion's. */
static BklGraph *
convert (BklModel *model, const BklSettings *known, BklConversion conversion, const BklBridge *bridge, GError **error)
{
  if (known->sources[BKL_SETTING_SIZE] == BKL_SOURCE_GRAPH || bkl_settings_is_own (known, BKL_SETTING_SIZE))
    {
      conversion.height = known->height;
      conversion.width = known->width;
    }
  conversion.source = model->path;
  conversion.name = model->name;
  return bkl_bridge_read (&conversion, bridge, &model->checksum, error);
}

/* `weights` is a lone .safetensors, or NULL for a folder or torchvision's name. What the zoo does not build is
 * converted.
 */
static BklGraph *
build_or_convert (BklModel *model, const char *weights, const BklSettings *known, const BklZooRequest *request,
                  const BklBridge *bridge, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *architecture = NULL;
  BklGraph *graph;

  if (g_str_has_prefix (model->path, BKL_TORCHVISION_PREFIX))
    return convert (model, known, (BklConversion){ .cause = _ ("It is one of torchvision’s.") }, bridge, error);
  graph =
      weights != NULL ? bkl_zoo_read_weights (weights, request, &cause) : bkl_zoo_read (model->path, request, &cause);
  if (!g_error_matches (cause, BKL_ERROR, BKL_ERROR_ARCHITECTURE))
    {
      if (graph == NULL)
        g_propagate_error (error, g_steal_pointer (&cause));
      return graph;
    }
  if (weights != NULL
      && (architecture = bkl_bridge_find_architecture (weights, request->architecture, cause->message, error)) == NULL)
    return NULL;
  return convert (model, known, (BklConversion){ .cause = cause->message, .architecture = architecture }, bridge,
                  error);
}

/* What is built may depend on the size and the architecture, so their files are looked at beforehand. */
static BklGraph *
build_from_weights (BklModel *model, const char *weights, const BklBridge *bridge, GError **error)
{
  g_auto (BklSettings) known = { 0 };
  BklZooRequest request = { .notices = model->notices };
  BklGraph *graph;

  bkl_settings_copy (&model->settings, &known);
  if (!bkl_settings_file_offer (&known, model->path, NULL, error))
    return NULL;
  if (g_file_test (model->path, G_FILE_TEST_IS_DIR))
    bkl_config_offer (&known, model->path, NULL, model->notices, NULL);
  if (known.sources[BKL_SETTING_SIZE] != BKL_SOURCE_NONE)
    request = (BklZooRequest){ NULL, known.height, known.width, model->notices };
  if (weights == NULL)
    return build_or_convert (model, NULL, &known, &request, bridge, error);

  request.architecture = bkl_settings_is_own (&known, BKL_SETTING_ARCHITECTURE) ? known.architecture : NULL;
  graph = build_or_convert (model, weights, &known, &request, bridge, error);
  if (graph != NULL && request.architecture == NULL)
    {
      model->settings.sources[BKL_SETTING_ARCHITECTURE] = BKL_SOURCE_NONE;
      bkl_settings_offer (&model->settings,
                          g_hash_table_contains (graph->metadata, BKL_ZOO_GUESS) ? BKL_SOURCE_GUESS : BKL_SOURCE_GRAPH,
                          "architecture", g_hash_table_lookup (graph->metadata, BKL_ZOO_ARCHITECTURE), NULL);
    }
  return graph;
}

/* An ONNX file is one whatever its name, so it is tried before a checkpoint. */
static BklGraph *
read_graph (BklModel *model, const BklBridge *bridge, GError **error)
{
  BklGraph *graph;

  if (bkl_zoo_is_weights (model->path))
    return build_from_weights (model, model->path, bridge, error);
  if (g_file_test (model->path, G_FILE_TEST_IS_DIR) || g_str_has_prefix (model->path, BKL_TORCHVISION_PREFIX))
    graph = build_from_weights (model, NULL, bridge, error);
  else
    graph = bkl_bridge_check (model->path, bridge, error) ? bkl_onnx_read (model->path, error) : NULL;
  if (graph == NULL && bkl_foreign_is_checkpoint (model->path))
    {
      g_autofree char *weights = NULL;

      g_clear_error (error);
      weights = bkl_bridge_unpack (model->path, bridge, &model->checksum, error);
      return weights != NULL ? build_from_weights (model, weights, bridge, error) : NULL;
    }
  if (graph == NULL)
    bkl_foreign_advise (model->path, error);
  else if (model->settings.architecture != NULL)
    bkl_notices_add (model->notices, BKL_NOTICE_MODEL,
                     _ ("The architecture “%s” is not used, since the model’s files give their own."),
                     model->settings.architecture);
  return graph;
}

static gboolean
complete (BklModel *model, GError **error)
{
  model->is_unsettled =
      !bkl_settings_have_normalisation (&model->settings) && (model->facts.channels == 1 || model->facts.channels == 3);
  if (!bkl_settings_complete (&model->settings, &model->facts, model->notices, error))
    return FALSE;
  model->n_classes = bkl_settings_count_classes (&model->settings, &model->facts);
  model->classes = bkl_class_index_new (&model->settings);
  return TRUE;
}

static gboolean
build (BklModel *model, const BklBridge *bridge, GError **error)
{
  g_autoptr (BklGraph) unclaimed = read_graph (model, bridge, error);
  BklGraph *file = unclaimed;
  BklNetwork *network;

  if (file == NULL
      || !bkl_settings_file_offer (&model->settings, model->path, g_hash_table_lookup (file->metadata, "backlit"),
                                   error))
    return FALSE;
  bkl_declared_offer_metadata (&model->settings, file, model->notices);
  bkl_bridge_add_notices (file, bkl_settings_is_own (&model->settings, BKL_SETTING_SIZE), model->notices);
  /* A conversion has its configs beside it. */
  if (!bkl_config_offer (&model->settings,
                         g_hash_table_contains (file->metadata, BKL_BRIDGE_CONVERTED) ? file->files->pdata[0]
                                                                                      : model->path,
                         file, model->notices, error))
    return FALSE;
  network = model->network = bkl_network_new (g_steal_pointer (&unclaimed), error);
  if (network == NULL || !bkl_input_axes_close (network, &model->settings, &model->facts, error)
      || !bkl_task_fit (model, error))
    return FALSE;

  if (model->checksum == NULL)
    model->checksum = bkl_checksum_files ((const char *const *) file->files->pdata, file->files->len, error);
  if (model->checksum == NULL)
    return FALSE;

  model->facts.input_scale = bkl_declared_offer_range (&model->settings, network);
  if (model->detector != NULL && !model->detector->is_foreign)
    bkl_settings_offer_all (&model->settings, BKL_SOURCE_GRAPH, model->detector->family->settings);
  model->layers = bkl_layers_new (network);
  model->n_layers = bkl_network_count_layers (network);
  for (guint i = 0; i < model->n_layers; i++)
    model->n_parameters += model->layers[i].n_parameters;
  return complete (model, error);
}

/* Sets the name, the path and the title. */
static gboolean
locate (BklModel *model, const char *name, GError **error)
{
  if (g_str_equal (name, "sample"))
    {
      model->name = g_strdup (name);
      model->path = bkl_paths_find_data ("sample/model.onnx", error);
      model->title = g_strdup (_ ("Sample"));
    }
  else if (bkl_hub_is_name (name))
    {
      if ((model->name = bkl_hub_tidy_name (name, error)) == NULL)
        return FALSE;
      if ((model->path = bkl_hub_find_cached (name)) == NULL)
        model->path = bkl_hub_fetch (name, NULL, NULL, NULL, error);
      model->title = g_strdup (model->name + strlen (BKL_HUB_PREFIX));
    }
  else
    {
      if ((model->path = bkl_zoo_find (name)) == NULL)
        model->path = g_strdup (name);
      model->name = g_strdup (model->path);
      model->title = g_filename_display_basename (model->path);
    }
  return model->path != NULL;
}

BklModel *
bkl_model_open (const char *name, const BklSettings *overrides, GError **error)
{
  return bkl_model_open_over (name, overrides, NULL, error);
}

BklModel *
bkl_model_open_over (const char *name, const BklSettings *overrides, const BklBridge *bridge, GError **error)
{
  g_autoptr (BklModel) model = g_atomic_rc_box_new0 (BklModel);

  model->notices = bkl_notices_new ();
  if (overrides != NULL)
    bkl_settings_copy (overrides, &model->settings);
  if (!locate (model, name, error))
    return NULL;
  if (build (model, bridge, error))
    return g_steal_pointer (&model);
  /* Translators: a file name; a sentence with the cause follows. */
  g_prefix_error (error, _ ("The model “%s” cannot be opened. "), model->title);
  return NULL;
}

BklModel *
bkl_model_vary (BklModel *model, const BklSettings *settings, GError **error)
{
  g_autoptr (BklModel) varied = g_atomic_rc_box_dup (sizeof *model, model);
  BklSettings *own = &varied->settings;
  gboolean has_other_logits =
      g_strcmp0 (settings->logits, model->settings.logits) != 0 || settings->task != model->settings.task;

  varied->base = bkl_model_ref (model->base != NULL ? model->base : model);
  varied->classes = NULL;
  varied->notices = bkl_notices_new ();
  for (guint i = 0; i < model->notices->len; i++)
    if (((const BklNotice *) model->notices->pdata[i])->kind == BKL_NOTICE_MODEL)
      bkl_notices_add (varied->notices, BKL_NOTICE_MODEL, "%s", ((const BklNotice *) model->notices->pdata[i])->text);
  bkl_settings_copy (settings, own);
  for (BklSetting setting = BKL_SETTING_HEAD; has_other_logits && setting <= BKL_SETTING_IOU; setting++)
    own->sources[setting] = bkl_settings_is_own (own, setting) ? own->sources[setting] : BKL_SOURCE_NONE;
  if (own->height != model->facts.height || own->width != model->facts.width || has_other_logits
      || g_strcmp0 (own->architecture, model->settings.architecture) != 0)
    return bkl_model_open (model->name, own, error);
  return complete (varied, error) ? g_steal_pointer (&varied) : NULL;
}

BklModel *
bkl_model_correct (BklModel *model, const BklSettings *settings, GError **error)
{
  g_auto (BklSettings) sure = { 0 };

  bkl_settings_copy (settings, &sure);
  bkl_settings_keep_from (&sure, BKL_SOURCE_TRIAL);
  return bkl_model_vary (model, &sure, error);
}

BklModel *
bkl_model_take_folder_labels (BklModel *model, const char *const *names)
{
  BklSettings settings = model->settings;

  if (names == NULL || settings.labels != NULL || settings.task != BKL_TASK_CLASSIFY
      || g_strv_length ((GStrv) names) != model->n_classes)
    return NULL;
  for (guint i = 0; names[i] != NULL; i++)
    if (bkl_model_find_class (model, names[i], NULL) >= 0)
      return NULL;
  settings.labels = (GStrv) names;
  settings.sources[BKL_SETTING_LABELS] = BKL_SOURCE_FOLDERS;
  if (model->is_unsettled)
    settings.sources[BKL_SETTING_MEAN] = settings.sources[BKL_SETTING_STD] = BKL_SOURCE_NONE;
  return bkl_model_vary (model, &settings, NULL);
}

gboolean
bkl_model_has_classes (const BklModel *model)
{
  return model->settings.task != BKL_TASK_NONE
         && (model->settings.task != BKL_TASK_EMBED || model->settings.prototypes != NULL);
}

gboolean
bkl_model_follows_pictures (const BklModel *model)
{
  return model->facts.has_open_size && model->settings.fit == BKL_FIT_SIDES
         && model->settings.sources[BKL_SETTING_SIZE] < BKL_SOURCE_METADATA;
}

static BklModel *
resize (BklModel *model, guint width, guint height, BklSource source, GError **error)
{
  BklSettings settings = model->settings;

  if (width == settings.width && height == settings.height && source == settings.sources[BKL_SETTING_SIZE])
    return bkl_model_ref (model);
  settings.width = width;
  settings.height = height;
  settings.sources[BKL_SETTING_SIZE] = source;
  if (model->is_unsettled)
    settings.sources[BKL_SETTING_MEAN] = settings.sources[BKL_SETTING_STD] = BKL_SOURCE_NONE;
  return bkl_model_vary (model, &settings, error);
}

BklModel *
bkl_model_suit (BklModel *model, guint width, guint height, GError **error)
{
  if (!bkl_model_follows_pictures (model))
    return bkl_model_ref (model);
  if (width == 0 || height == 0)
    width = height = 1;
  bkl_preprocess_suit_size (&model->settings, &width, &height);
  return resize (model, width, height, MIN (model->settings.sources[BKL_SETTING_FIT], BKL_SOURCE_CONFIG), error);
}

/* An array is taken as it is, so it settles a size that is open. */
BklModel *
bkl_model_suit_file (BklModel *model, const char *path, GError **error)
{
  guint width = 0, height = 0;

  if (path != NULL && bkl_input_is_array (path))
    {
      gboolean is_open =
          bkl_model_follows_pictures (model)
          || (model->facts.has_open_size && model->settings.sources[BKL_SETTING_SIZE] == BKL_SOURCE_GUESS);

      return is_open && bkl_input_measure_array (path, &model->facts, &width, &height)
                 ? resize (model, width, height, BKL_SOURCE_GRAPH, error)
                 : bkl_model_ref (model);
    }
  if (path != NULL && bkl_model_follows_pictures (model)
      && !bkl_preprocess_measure (path, &model->settings, &width, &height, error))
    return NULL;
  return bkl_model_suit (model, width, height, error);
}

GStrv
bkl_model_list_outputs (const char *name)
{
  g_autoptr (BklGraph) file = bkl_onnx_read (name, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; file != NULL && i < file->outputs->len; i++)
    g_strv_builder_add (names, ((const BklTensor *) file->outputs->pdata[i])->name);
  return g_strv_builder_end (names);
}

GStrv
bkl_model_list_choices (const char *name, const GError *failure, BklSetting *asked)
{
  gboolean is_ambiguous = g_error_matches (failure, BKL_ERROR, BKL_ERROR_AMBIGUOUS);
  g_autofree char *checksum = NULL;
  g_autofree char *unpacked =
      is_ambiguous && bkl_foreign_is_checkpoint (name) ? bkl_bridge_unpack (name, NULL, &checksum, NULL) : NULL;

  *asked = is_ambiguous ? BKL_SETTING_ARCHITECTURE : BKL_SETTING_LOGITS;
  if (is_ambiguous)
    return bkl_zoo_list_architectures (unpacked != NULL ? unpacked : name);
  return g_error_matches (failure, BKL_ERROR, BKL_ERROR_LOGITS) ? bkl_model_list_outputs (name) : NULL;
}

gboolean
bkl_model_remember (const BklModel *model, const BklSettings *settings, GError **error)
{
  return !bkl_model_name_is_path (model->name) || bkl_settings_file_save (settings, model->path, error);
}

gboolean
bkl_model_name_is_path (const char *name)
{
  return !g_str_equal (name, "sample") && !bkl_hub_is_name (name) && !g_str_has_prefix (name, BKL_TORCHVISION_PREFIX);
}

BklModel *
bkl_model_ref (BklModel *model)
{
  return g_atomic_rc_box_acquire (model);
}

static void
clear_model (gpointer data)
{
  BklModel *model = data;

  bkl_settings_clear (&model->settings);
  g_ptr_array_unref (model->notices);
  g_clear_pointer (&model->classes, bkl_class_index_free);
  if (model->base != NULL)
    {
      bkl_model_unref (model->base);
      return;
    }
  bkl_layers_free (model->layers, model->n_layers);
  g_clear_pointer (&model->detector, bkl_detector_free);
  g_clear_pointer (&model->network, bkl_network_free);
  g_free (model->title);
  g_free (model->path);
  g_free (model->name);
  g_free (model->checksum);
}

void
bkl_model_unref (BklModel *model)
{
  g_atomic_rc_box_release_full (model, clear_model);
}

static gboolean
have_one_problem (const BklLayer *a, const BklLayer *b)
{
  return g_strcmp0 (a->problem, b->problem) == 0 && g_str_equal (a->type, b->type);
}

/* Appends a line for the problem of layer `first`, and marks all layers that have it too. */
static void
describe_problem (const BklModel *model, guint first, gboolean *is_listed, GString *text)
{
  guint count = 0;

  g_string_append_printf (text, "\n%s (", model->layers[first].type);
  for (guint i = first; i < model->n_layers; i++)
    if (have_one_problem (&model->layers[i], &model->layers[first]))
      {
        is_listed[i] = TRUE;
        if (count++ < MOST_NAMED)
          g_string_append_printf (text, "%s“%s”", count > 1 ? ", " : "", model->layers[i].name);
      }
  if (count > MOST_NAMED)
    g_string_append_printf (text, ngettext (" and %u more", " and %u more", count - MOST_NAMED), count - MOST_NAMED);
  g_string_append_printf (text, "): %s", model->layers[first].problem);
}

gboolean
bkl_model_check (const BklModel *model, GError **error)
{
  g_autofree gboolean *is_listed = g_new0 (gboolean, model->n_layers);
  g_autoptr (GString) problems = g_string_new (NULL);

  for (guint i = 0; i < model->n_layers; i++)
    if (model->layers[i].problem != NULL && !is_listed[i])
      describe_problem (model, i, is_listed, problems);
  /* Translators: a file name, then a line for each kind of node. */
  return problems->len == 0
         || BKL_FAIL (error, UNSUPPORTED,
                      _ ("The model “%s” has nodes that Backlit cannot explain:%s\nIf they come after its logits, name "
                         "those with --logits. Otherwise export it again, without optimising it for a runtime, and "
                         "with other layers in their place."),
                      model->title, problems->str);
}

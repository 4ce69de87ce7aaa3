#include "engine/mend/bkl-mend.h"

#include <glib/gstdio.h>

#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"
#include "engine/bridge/bkl-bridge.h"
#include "engine/mend/bkl-mend-passes.h"
#include "engine/model/bkl-settings-file.h"
#include "engine/passes/bkl-probe.h"
#include "engine/zoo/bkl-zoo.h"

#define NOTE_VERSION 1

/* It ends the note, and so the file. */
#define MARK "Mended by Backlit "

BklQuestion *
bkl_mend_restore (const BklAudit *audit, BklModel *open, GError **error)
{
  BklFault fault = { 0 };
  BklQuestion *question = bkl_session_restore (audit->header->session, open, &fault, error);

  if (fault.kind != BKL_FAULT_NONE)
    g_prefix_error (error, "%s ", _ ("Mending needs the model that was audited. Open it, or name it with --model."));
  return question;
}

gboolean
bkl_mend_is_foreign (const char *path)
{
  return bkl_user_file_is_foreign (path, (const char *[]){ MARK, NULL });
}

static const BklTensor *
find_tensor (const BklMendRequest *request, GError **error)
{
  const BklModel *model = request->question->model;
  const BklTensor *tensor = request->layer != NULL ? bkl_network_find_tensor (model->network, request->layer, error)
                                                   : bkl_probe_find_taps (model).seen;

  if (tensor == NULL && request->layer == NULL)
    g_set_error_literal (
        error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
        _ ("No layer with rows, columns and channels lies on all of its paths. Name one with --layer."));
  else if (tensor != NULL && (tensor->producer == NULL || !bkl_probe_can_see (tensor)))
    g_set_error (error, BKL_ERROR, BKL_ERROR_QUESTION, _ ("“%s” is no inner layer with rows, columns and channels."),
                 request->layer);
  else
    return tensor;
  return NULL;
}

/* The bridge does not take transformers' weights without their folder. */
static gboolean
fail_without_file (const BklModel *model, GError **error)
{
  const char *cause =
      _ ("It is built from its weights, and has no ONNX file to change. Export it to ONNX, and audit that.");
  gboolean is_folder = g_file_test (model->path, G_FILE_TEST_IS_DIR);
  const char *architecture =
      is_folder ? NULL : g_hash_table_lookup (model->network->file->metadata, BKL_ZOO_ARCHITECTURE);
  const BklConversion conversion = { model->path, model->name, .architecture = architecture,
                                     .height = model->settings.height, .width = model->settings.width };
  g_autofree char *result = NULL, *commands = NULL;

  if (!is_folder && (architecture == NULL || g_str_has_prefix (architecture, "transformers/")))
    return BKL_FAIL (error, UNSUPPORTED, "%s", cause);
  commands = bkl_bridge_word_commands (&conversion, &result, error);
  /* Translators: two sentences with the cause, a file name, and two commands. */
  return commands != NULL
         && BKL_FAIL (error, UNSUPPORTED, _ ("%s These commands write %s:\n%s"), cause, result, commands);
}

static gboolean
check_model (const BklMendRequest *request, GError **error)
{
  const BklModel *model = request->question->model;
  const BklTensor *tensor;

  if (model->settings.task == BKL_TASK_DETECT || model->settings.task == BKL_TASK_SEGMENT)
    return BKL_FAIL (error, UNSUPPORTED, _ ("Detectors and segmenters have no concepts to take out."));
  if (model->network->file->is_built)
    return fail_without_file (model, error);
  return (tensor = find_tensor (request, error)) != NULL
         && bkl_onnx_check_correctable (model->network->file, tensor, error);
}

static gboolean
check_path (const char *path, const BklGraph *file, GError **error)
{
  g_autoptr (BklDraft) draft = NULL;
  GStatBuf target, own;
  gboolean exists = g_stat (path, &target) == 0;

  for (guint i = 0; exists && i < file->files->len; i++)
    if (g_stat (file->files->pdata[i], &own) == 0 && own.st_dev == target.st_dev && own.st_ino == target.st_ino)
      return bkl_file_fail_writing (path, _ ("It belongs to the original, which is never changed"), error);
  if (g_str_equal (path, "-") || (exists && !S_ISREG (target.st_mode)))
    return bkl_file_fail_writing (path, _ ("A mended model needs a plain file"), error);
  return (draft = bkl_draft_new (path, error)) != NULL;
}

static char *
dup_folder (const BklAudit *audit)
{
  char *folder = g_filename_from_uri (audit->header->folder, NULL, NULL);

  return folder != NULL ? folder : g_strdup ("");
}

gboolean
bkl_mend_check (const BklMendRequest *request, GError **error)
{
  const BklModel *model = request->question->model;
  g_autofree char *folder = dup_folder (request->audit);
  g_auto (BklMendSets) sets = { 0 };

  if (!check_model (request, error))
    {
      /* Translators: a file name; a sentence with the cause follows. */
      g_prefix_error (error, _ ("The model “%s” cannot be mended. "), model->title);
      return FALSE;
    }
  return (request->path == NULL || check_path (request->path, model->network->file, error))
         && bkl_mend_sets_init (&sets, request->audit, request->group, folder, error);
}

static char *
write_note (const BklMendRequest *request, const BklMending *mending)
{
  g_autoptr (JsonObject) note = json_object_new ();

  json_object_set_int_member (note, "version", NOTE_VERSION);
  json_object_set_string_member (note, "method",
                                 "x - relu(x * filters + biases) * patterns, at each place of the layer");
  json_object_set_string_member (note, "original", request->question->model->checksum);
  json_object_set_string_member (note, "layer", mending->layer);
  json_object_set_int_member (note, "directions", mending->n_directions);
  json_object_set_int_member (note, "group", mending->rank);
  json_object_set_int_member (note, "class", request->group->class_index);
  json_object_set_int_member (note, "group_pictures", mending->n_marked);
  json_object_set_int_member (note, "other_pictures", mending->n_plain);
  json_object_set_string_member (note, "by", MARK BKL_VERSION);
  return bkl_json_object_to_text (note);
}

/* The question of the audit, put to the file at `path` under the original's settings. */
static BklQuestion *
ask_mended (const BklQuestion *original, const char *path, GError **error)
{
  BklSettings settings = original->model->settings;
  g_autoptr (BklModel) model = NULL;
  BklQuestion *question;

  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    settings.sources[setting] = settings.sources[setting] != BKL_SOURCE_NONE ? BKL_SOURCE_USER : BKL_SOURCE_NONE;
  if ((model = bkl_model_open (path, &settings, error)) == NULL)
    return NULL;
  question = bkl_question_copy (original);
  bkl_question_set_model (question, model);
  return question;
}

/* The original's configs and settings file do not go with the new name, and that of a model which had it must go. */
static gboolean
keep_settings (const BklModel *original, const char *path, GError **error)
{
  BklSettings settings = original->settings;
  g_autofree char *earlier = g_strconcat (path, ".backlit.json", NULL);
  gboolean has_any = g_file_test (earlier, G_FILE_TEST_EXISTS);

  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    {
      settings.sources[setting] =
          settings.sources[setting] == BKL_SOURCE_CONFIG ? BKL_SOURCE_USER : settings.sources[setting];
      has_any |= bkl_settings_is_own (&settings, setting);
    }
  return !has_any || bkl_settings_file_save (&settings, path, error);
}

/* Opens the corrected model through a file that is gone at once, so that a kill leaves nothing. */
static BklQuestion *
try_out (const BklQuestion *original, const BklTensor *tensor, const BklCorrection *correction, const char *path,
         GError **error)
{
  g_autofree char *name = g_uuid_string_random (), *folder = g_path_get_dirname (path),
                  *trial = g_build_filename (folder, name, NULL);
  BklQuestion *question =
      bkl_onnx_write_corrected (original->model->network->file, tensor, correction, "", trial, error)
          ? ask_mended (original, trial, error)
          : NULL;

  g_unlink (trial);
  return question;
}

static gboolean
run (const BklMendRequest *request, const BklMendPasses *passes, BklMending *mending, GError **error)
{
  const BklTensor *tensor = find_tensor (request, NULL);
  g_autoptr (BklQuestion) before = bkl_question_copy (request->question), after = NULL;
  g_auto (BklCorrection) correction = { 0 };
  g_autofree char *note = NULL;

  before->every_layer = FALSE;
  mending->layer = g_strdup (tensor->name);
  if (!bkl_mend_passes_fit (passes, before, tensor, &correction, error))
    return FALSE;
  if ((mending->n_directions = correction.n_directions) == 0)
    return BKL_FAIL (error, QUESTION,
                     _ ("In the layer “%s”, nothing sets the pictures of group %u apart from the others. Choose "
                        "another group or layer."),
                     tensor->name, mending->rank);
  note = write_note (request, mending);
  return (after = try_out (before, tensor, &correction, request->path, error)) != NULL
         && bkl_mend_passes_judge (passes, before, after, mending, error)
         && bkl_onnx_write_corrected (before->model->network->file, tensor, &correction, note, request->path, error)
         && keep_settings (before->model, request->path, error);
}

BklMending *
bkl_mend (const BklMendRequest *request, BklExplainer *explainer, BklProgress *progress, GError **error)
{
  g_autofree char *folder = dup_folder (request->audit);
  g_autoptr (BklMending) mending = bkl_mending_new ();
  g_auto (BklMendSets) sets = { 0 };
  const BklMendPasses passes = { request->audit, request->group, &sets, folder, explainer, progress };

  if (!bkl_mend_check (request, error) || !bkl_mend_sets_init (&sets, request->audit, request->group, folder, error))
    return NULL;
  progress->total = bkl_mend_passes_count (&sets);
  mending->title = g_strdup (request->question->model->title);
  mending->path = g_strdup (request->path);
  mending->rank = request->group->rank;
  mending->n_marked = sets.marked->len;
  mending->n_plain = sets.plain->len;
  mending->rest_accuracy = sets.rest_accuracy;
  return run (request, &passes, mending, error) ? g_steal_pointer (&mending) : NULL;
}

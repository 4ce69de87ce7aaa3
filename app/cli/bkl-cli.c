#include "app/cli/bkl-cli.h"

#include "app/cli/bkl-cli-download.h"
#include "app/cli/bkl-cli-normalise.h"
#include "engine/audit/bkl-audit-request.h"
#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-user-file.h"
#include "engine/explain/bkl-auto-device.h"
#include "engine/formats/bkl-npy.h"
#include "ui/draw/bkl-export.h"

void
bkl_cli_clear (BklCli *cli)
{
  g_clear_pointer (&cli->explainer, bkl_explainer_free);
  g_clear_pointer (&cli->device, bkl_device_close);
  g_clear_pointer (&cli->question, bkl_question_free);
  g_clear_pointer (&cli->model, bkl_model_unref);
  g_clear_pointer (&cli->report, bkl_cli_report_free);
  g_clear_pointer (&cli->operands, g_strfreev);
  g_clear_pointer (&cli->rows, g_strfreev);
  bkl_pins_clear (&cli->pins);
  bkl_cli_options_clear (&cli->options);
}

gboolean
bkl_cli_check_unguarded (char *const *paths, GError **error)
{
  while (*paths != NULL && bkl_user_file_check_unguarded (*paths, error))
    paths++;
  return *paths == NULL;
}

gboolean
bkl_cli_check_replaceable (const BklCli *cli, const char *path, gboolean is_foreign, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  return !is_foreign || cli->options.overwrites
         || BKL_FAIL (
             error, OUTPUT,
             _ ("“%s” is there already, and Backlit did not write it. Choose another name, or add --overwrite."),
             shown);
}

gboolean
bkl_cli_guard_output (const BklCli *cli, const char *path, gboolean is_foreign, GError **error)
{
  if (g_str_equal (path, "-"))
    {
      cli->report->stream = stderr;
      return TRUE;
    }
  bkl_user_file_guard (path);
  return bkl_cli_check_unguarded (cli->operands, error) && bkl_cli_check_replaceable (cli, path, is_foreign, error);
}

static gboolean
guard_outputs (const BklCli *cli, GError **error)
{
  const char *npy = cli->options.npy, *png = cli->options.png;
  g_autofree char *whole_npy = npy != NULL ? g_canonicalize_filename (npy, NULL) : NULL;
  g_autofree char *whole_png = png != NULL ? g_canonicalize_filename (png, NULL) : NULL;

  if (npy != NULL && g_strcmp0 (whole_npy, whole_png) == 0 && !g_str_equal (npy, "/dev/null"))
    return BKL_FAIL (error, USAGE, _ ("-o and --npy name the same file. Give each its own."));
  return (npy == NULL
          || bkl_cli_guard_output (cli, npy, bkl_user_file_is_foreign (npy, (const char *[]){ BKL_NPY_MARK, NULL }),
                                   error))
         && (png == NULL
             || (bkl_cli_guard_output (cli, png, bkl_export_is_foreign (png), error)
                 && bkl_export_check_name (png, error)));
}

gboolean
bkl_cli_run (BklCli *cli, const BklVerb *verb, char **given, GError **error)
{
  g_auto (GStrv) arguments = g_strdupv (given);
  g_auto (GStrv) expected = g_strsplit (verb->operands, " ", -1);
  g_autofree char *name = g_strconcat ("backlit-cli ", verb->name, NULL);

  cli->report = bkl_cli_report_new ();
  g_set_prgname (name);
  if (!bkl_cli_options_parse (&cli->options, verb->option_groups, verb->operands, _ (verb->summary), &arguments, error))
    return FALSE;
  /* GLib leaves in the "--" that stands before an operand with a dash. */
  cli->operands = g_new0 (char *, g_strv_length (arguments));
  for (guint i = 1, n = 0; arguments[i] != NULL; i++)
    if (!g_str_equal (arguments[i], "--"))
      cli->operands[n++] = g_strdup (arguments[i]);
  if (g_str_has_suffix (verb->operands, "…") ? g_strv_length (cli->operands) < g_strv_length (expected)
                                             : g_strv_length (cli->operands) != g_strv_length (expected))
    return BKL_FAIL (error, USAGE, _ ("Usage: %s [OPTION…] %s"), name, verb->operands);
  return guard_outputs (cli, error) && verb->run (cli, error);
}

/* A folder has pictures of all proportions. */
static gboolean
suit (BklModel **model, const char *input, GError **error)
{
  g_autoptr (BklModel) opened = *model;

  *model =
      bkl_model_suit_file (opened, input != NULL && !g_file_test (input, G_FILE_TEST_IS_DIR) ? input : NULL, error);
  return *model != NULL;
}

gboolean
bkl_cli_open_model (BklCli *cli, GError **error)
{
  const BklCliOptions *options = &cli->options;

  cli->model = bkl_cli_obtain_model (cli->operands[0], &options->settings, error);
  if (cli->model == NULL)
    return FALSE;
  if (!suit (&cli->model, cli->is_for_all_sizes ? NULL : cli->operands[1], error))
    return FALSE;
  if (options->out != NULL)
    {
      g_autoptr (BklModel) opened = cli->model;

      cli->model = bkl_audit_follow_settings (opened, options->out);
    }
  if (!bkl_cli_normalise (cli, &cli->model, cli->operands + 1, error))
    return FALSE;
  json_object_set_string_member (cli->report->json, "model", cli->model->title);

  cli->question = bkl_question_new (cli->model, cli->operands[1]);
  bkl_notices_extend (cli->report->notices, cli->model->notices);
  return bkl_cli_question_apply (cli->question, options, error);
}

gboolean
bkl_cli_find_device (BklCli *cli, GError **error)
{
  g_autofree char *why_not_gpu = NULL;

  if (cli->device != NULL)
    return TRUE;

  cli->device = bkl_auto_device_open (cli->options.device != NULL ? cli->options.device : "auto", cli->options.threads,
                                      &why_not_gpu, error);
  if (cli->device == NULL)
    return FALSE;
  json_object_set_string_member (cli->report->json, "device", bkl_device_get_name (cli->device));
  if (why_not_gpu == NULL)
    bkl_cli_report_say (cli->report, _ ("Device: %s"), bkl_device_get_description (cli->device));
  else
    {
      json_object_set_string_member (cli->report->json, "why_not_gpu", why_not_gpu);
      bkl_cli_report_say (cli->report, _ ("Device: %s. %s"), bkl_device_get_description (cli->device), why_not_gpu);
    }
  return TRUE;
}

gboolean
bkl_cli_open_device (BklCli *cli, BklRunMode mode, GError **error)
{
  if (bkl_cli_find_device (cli, error))
    cli->explainer = bkl_explainer_new (cli->device, mode);
  return cli->explainer != NULL;
}

gboolean
bkl_cli_open (BklCli *cli, BklRunMode mode, GError **error)
{
  return bkl_cli_open_model (cli, error) && bkl_model_check (cli->model, error)
         && bkl_cli_open_device (cli, mode, error);
}

/* The array takes its name only after the drawing has been written. */
gboolean
bkl_cli_write_files (const BklCli *cli, const BklArray *array, BklCliDrawFunc draw, gconstpointer data, GError **error)
{
  const char *path = cli->options.npy;
  g_autoptr (GBytes) bytes = path != NULL ? bkl_npy_encode (array) : NULL;
  g_autoptr (BklDraft) draft = path != NULL ? bkl_draft_new (path, error) : NULL;

  return (path == NULL
          || (draft != NULL
              && bkl_draft_write (draft, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error)))
         && (draw == NULL || cli->options.png == NULL || draw (cli, data, error))
         && (path == NULL || bkl_draft_commit (draft, error));
}

gboolean
bkl_cli_write_npy (const BklCli *cli, const BklArray *array, GError **error)
{
  return bkl_cli_write_files (cli, array, NULL, NULL, error);
}

void
bkl_cli_report_settings (BklCli *cli)
{
  const BklSettings *settings = &cli->model->settings;
  JsonObject *all = bkl_json_add_object (cli->report->json, "settings");

  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    {
      g_autofree char *value = bkl_settings_to_string (settings, setting);
      JsonObject *object;

      if (*value == '\0')
        continue;
      object = bkl_json_add_object (all, bkl_setting_get_name (setting));

      json_object_set_string_member (object, "value", value);
      json_object_set_string_member (object, "source", bkl_source_get_name (settings->sources[setting]));
      bkl_cli_report_say (cli->report, "  %-12s %-22s %s", bkl_setting_get_name (setting), value,
                          bkl_source_get_description (settings->sources[setting]));
    }
}

#include "app/lib/bkl-lib-work.h"

#include "app/cli/bkl-cli-download.h"
#include "app/cli/bkl-cli-normalise.h"
#include "engine/base/bkl-user-file.h"
#include "engine/explain/bkl-conversion.h"
#include "engine/hub/bkl-hub.h"
#include "engine/session/bkl-session-json.h"

/* A module's path stands for the last of its layers. */
static gboolean
is_named_by_title (const BklModel *model, const BklLayer *layer)
{
  const BklTensor *tensor = bkl_network_find_tensor (model->network, layer->title, NULL);

  return tensor != NULL && &model->layers[bkl_tensor_get_layer (tensor)] == layer;
}

/* Those on its guesses, or all others. While its normalisation is unsettled, the first are not yet true. */
static void
add_notices (BklCli *cli, const BklModel *model, gboolean of_guesses)
{
  for (guint i = 0; i < model->notices->len; i++)
    {
      const BklNotice *notice = model->notices->pdata[i];

      if ((notice->kind == BKL_NOTICE_GUESS) == of_guesses)
        bkl_notices_add (cli->report->notices, notice->kind, "%s", notice->text);
    }
}

static void
report_model (BklCli *cli)
{
  const BklModel *model = cli->model;
  JsonObject *json = cli->report->json, *input = bkl_json_add_object (json, "input");
  g_autofree char *task = bkl_settings_to_string (&model->settings, BKL_SETTING_TASK);
  JsonArray *layers = bkl_json_add_array (json, "layers");

  bkl_json_set_text (json, "model", model->title);
  bkl_json_set_text (json, "task", task);
  bkl_json_set_texts (json, "labels", model->settings.labels != NULL ? model->settings.labels : (char *[]){ NULL });
  json_object_set_int_member (input, "channels", model->facts.channels);
  json_object_set_int_member (input, "height", model->settings.height);
  json_object_set_int_member (input, "width", model->settings.width);
  json_object_set_boolean_member (input, "channels_last", model->facts.channels_last);
  for (const BklLayer *layer = model->layers; layer < model->layers + model->n_layers; layer++)
    json_array_add_string_element (layers, is_named_by_title (model, layer) ? layer->title : layer->name);
  bkl_cli_report_settings (cli);
  add_notices (cli, model, FALSE);
  if (!model->is_unsettled)
    add_notices (cli, model, TRUE);
}

static void
show_download (const char *file, guint64 done, guint64 total, gpointer job)
{
  g_autofree char *text = bkl_cli_word_download (file, done, total);

  bkl_lib_job_show_progress (text, total > 0 ? (double) done / (double) total : -1, job);
}

gboolean
bkl_lib_open (BklLibState *state, BacklitJob *job, GError **error)
{
  BklCli *cli = &state->cli;
  g_autoptr (BklModel) model = NULL;
  g_autofree char *folder = NULL;

  if (state->opened != NULL)
    return BKL_FAIL (error, USAGE, _ ("The model is open already. Make a new one for another."));
  if (bkl_hub_is_name (job->operand)
      && (folder = bkl_hub_fetch (job->operand, show_download, job, job->cancellable, error)) == NULL)
    return FALSE;
  model = bkl_conversion_open (job->operand, &cli->options.settings,
                               &(BklWaiting){ job->cancellable, bkl_lib_job_show_progress, job }, error);
  if (model == NULL || !bkl_model_check (model, error) || !bkl_cli_open_device (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  state->opened = bkl_model_ref (model);
  cli->model = g_steal_pointer (&model);
  report_model (cli);
  return TRUE;
}

/* The last model is kept while it suits, since another would be read and recorded afresh. */
static gboolean
suit_input (BklLibState *state, const char *input, GError **error)
{
  BklCli *cli = &state->cli;
  gboolean is_same = cli->question != NULL && g_str_equal (cli->question->input, input), has_changed;
  g_autoptr (BklModel) model = NULL;

  if (state->opened == NULL)
    return BKL_FAIL (error, USAGE, _ ("The model is not open."));
  model = bkl_model_suit_file (is_same || bkl_model_follows_pictures (cli->model) ? cli->model : state->opened, input,
                               error);
  if (model == NULL)
    return FALSE;
  if (model->is_unsettled && !bkl_input_is_array (input))
    {
      if (!bkl_cli_normalise (cli, &model, (char *[]){ (char *) input, NULL }, error))
        return FALSE;
      bkl_notices_add (cli->report->notices, BKL_NOTICE_SETTING, "%s", g_strchomp (cli->report->lines->str));
      add_notices (cli, model, TRUE);
      bkl_model_unref (state->opened);
      state->opened = bkl_model_ref (model);
    }
  has_changed = model != cli->model;
  bkl_model_unref (cli->model);
  cli->model = g_steal_pointer (&model);
  if (has_changed)
    bkl_cli_report_settings (cli);
  g_clear_pointer (&cli->question, bkl_question_free);
  cli->question = bkl_question_new (cli->model, input);
  return bkl_cli_question_apply (cli->question, &cli->options, error);
}

static gboolean
ask (BklLibState *state, BacklitJob *job, gboolean has_map, gboolean every_layer, GError **error)
{
  BklCli *cli = &state->cli;

  if (!suit_input (state, job->operand, error))
    return FALSE;
  cli->question->method = has_map ? cli->question->method : BKL_METHOD_NONE;
  cli->question->every_layer = every_layer;
  if ((job->explanation = bkl_explainer_ask (cli->explainer, cli->question, job->cancellable, error)) == NULL)
    return FALSE;
  bkl_cli_report_prediction (cli, job->explanation);
  if (has_map)
    bkl_cli_question_report (cli->report, cli->report->json, job->explanation);
  if (every_layer && cli->question->method == BKL_METHOD_LRP)
    bkl_cli_report_account (cli, job->explanation);
  return TRUE;
}

gboolean
bkl_lib_predict (BklLibState *state, BacklitJob *job, GError **error)
{
  return ask (state, job, FALSE, FALSE, error);
}

gboolean
bkl_lib_explain (BklLibState *state, BacklitJob *job, GError **error)
{
  return ask (state, job, TRUE, FALSE, error);
}

gboolean
bkl_lib_account (BklLibState *state, BacklitJob *job, GError **error)
{
  return ask (state, job, TRUE, TRUE, error);
}

static gboolean
save_session (const BklCli *cli, const BklExplanation *explanation, const char *path, GError **error)
{
  g_autoptr (BklSession) session = bkl_session_new_for (explanation);

  bkl_export_options_write_json (&cli->options.drawing, session->view);
  return bkl_session_save (session, path, error);
}

/* Cards need a map of every layer, which is computed only now. */
static gboolean
draw (const BklCli *cli, const BacklitJob *job, const BklExplanation *explanation, GError **error)
{
  const BklExportOptions *options = &cli->options.drawing;
  g_autoptr (BklExplanation) whole = NULL, for_cards = NULL;

  if (options->view >= BKL_EXPORT_LAYERS)
    {
      g_autoptr (BklQuestion) question = bkl_question_copy (explanation->question), of_cards = NULL;

      question->every_layer = TRUE;
      of_cards = bkl_card_content_new_question (options->cards, question);
      if ((explanation = whole = bkl_explainer_ask (cli->explainer, question, job->cancellable, error)) == NULL
          || (of_cards != NULL
              && (for_cards = bkl_explainer_ask (cli->explainer, of_cards, job->cancellable, error)) == NULL))
        return FALSE;
    }
  return bkl_export_drawing (explanation, for_cards, options, bkl_export_find_format (job->operand), job->operand,
                             error);
}

gboolean
bkl_lib_save (BklLibState *state, BacklitJob *job, GError **error)
{
  const char *path = job->operand;
  gboolean is_session = bkl_user_file_has_suffix (path, BKL_SESSION_SUFFIX);
  gboolean is_foreign = is_session ? bkl_user_file_is_foreign (path, (const char *[]){ "backlit-session", NULL })
                                   : bkl_export_is_foreign (path);

  if (state->opened == NULL || backlit_job_wait (job->earlier, 0) != BACKLIT_DONE || job->earlier->explanation == NULL)
    return BKL_FAIL (error, USAGE, _ ("Nothing has been explained that could be saved."));
  return bkl_cli_check_replaceable (&state->cli, path, is_foreign, error)
         && (is_session ? save_session (&state->cli, job->earlier->explanation, path, error)
                        : draw (&state->cli, job, job->earlier->explanation, error));
}

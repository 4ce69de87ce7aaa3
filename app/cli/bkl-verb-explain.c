#include "app/cli/bkl-cli-batch.h"
#include "app/cli/bkl-cli-figure.h"
#include "engine/base/bkl-memory.h"

static void
report_entry (const BklLayer *layer, const BklEntry *entry, JsonObject *object)
{
  json_object_set_string_member (object, "name", layer->name);
  bkl_json_set_number (object, "positive", entry->positive);
  bkl_json_set_number (object, "negative", entry->negative);
  bkl_json_set_number (object, "leaves", entry->leaves);
  bkl_json_set_number (object, "absorbed", entry->absorbed);
  bkl_json_set_number (object, "softmax", entry->apart);
  bkl_json_set_number (object, "unexplained", entry->unexplained);
}

void
bkl_cli_report_account (BklCli *cli, const BklExplanation *explanation)
{
  const BklAccount *account = &explanation->account;
  gboolean is_filtered = explanation->question->through->len > 0;
  double start = account->start - (is_filtered ? account->dropped : 0);
  const char *verdict = account->balances ? _ ("The account balances.") : _ ("The account does not balance.");
  JsonObject *object = bkl_json_add_object (cli->report->json, "account");

  bkl_json_set_number (object, "start", account->start);
  bkl_json_set_number (object, "input", account->input);
  bkl_json_set_number (object, "absorbed", account->absorbed);
  bkl_json_set_number (object, "softmax", account->apart);
  bkl_json_set_number (object, "unexplained", account->unexplained);
  bkl_json_set_number (object, "dropped", is_filtered ? account->dropped : 0);
  bkl_json_set_number (object, "worst", account->worst);
  json_object_set_boolean_member (object, "balances", account->balances);
  for (guint i = 0; i < cli->model->n_layers; i++)
    report_entry (&cli->model->layers[i], &explanation->entries[i], bkl_json_append_object (object, "layers"));
  if (is_filtered)
    bkl_cli_report_say (cli->report, _ ("Of the start, %.4g was on other paths and is left out."), account->dropped);
  if (account->apart != 0)
    bkl_cli_report_say (cli->report,
                        _ ("Start %.4g = input %.4g + absorbed %.4g + lost in Softmax %.4g + unexplained %.1e. %s"),
                        start, account->input, account->absorbed, account->apart, account->unexplained, verdict);
  else
    bkl_cli_report_say (cli->report, _ ("Start %.4g = input %.4g + absorbed %.4g + unexplained %.1e. %s"), start,
                        account->input, account->absorbed, account->unexplained, verdict);
}

static void
report (BklCli *cli, const BklExplanation *explanation)
{
  bkl_cli_report_prediction (cli, explanation);
  bkl_cli_question_report (cli->report, cli->report->json, explanation);
  if (cli->question->method == BKL_METHOD_LRP)
    bkl_cli_report_account (cli, explanation);
}

static gboolean
draw_figure (const BklCli *cli, GError **error)
{
  g_autoptr (BklFigure) figure = bkl_cli_figure_make (cli, error);

  return figure != NULL && bkl_cli_figure_draw (cli, figure, error);
}

static gboolean
draw (const BklCli *cli, gconstpointer explanation, GError **error)
{
  const BklExportOptions *options = &cli->options.drawing;
  g_autoptr (BklQuestion) question =
      options->view >= BKL_EXPORT_LAYERS ? bkl_card_content_new_question (options->cards, cli->question) : NULL;
  g_autoptr (BklExplanation) for_cards =
      question != NULL ? bkl_explainer_ask (cli->explainer, question, NULL, error) : NULL;

  if (cli->pins.n_pins > 0)
    return draw_figure (cli, error);
  return (question == NULL || for_cards != NULL)
         && bkl_export_drawing (explanation, for_cards, options, bkl_export_find_format (cli->options.png),
                                cli->options.png, error);
}

gboolean
bkl_cli_explain (BklCli *cli, GError **error)
{
  gboolean runs_often = bkl_method_samples (cli->question->method) || cli->pins.n_pins > 0;
  g_autoptr (BklExplanation) explanation = NULL;

  if (!bkl_model_check (cli->model, error)
      || !bkl_cli_open_device (cli, runs_often ? BKL_RUN_OFTEN : BKL_RUN_ONCE, error))
    return FALSE;
  explanation = bkl_explainer_ask (cli->explainer, cli->question, NULL, error);
  if (explanation == NULL)
    return FALSE;

  report (cli, explanation);
  return bkl_cli_write_files (cli, explanation->values, draw, explanation, error);
}

static BklArray *
dup_array (const BklExplanation *explanation)
{
  return bkl_array_ref (explanation->values);
}

static gboolean
explain (BklCli *cli, GError **error)
{
  static const BklCliBatch batch = { BKL_METHOD_LRP, "explanations.csv", report, dup_array };

  if (bkl_cli_batch_is_asked (cli))
    return bkl_cli_batch_run (cli, &batch, error);
  if (!bkl_method_samples (cli->options.method))
    bkl_memory_forgo_huge_pages ();
  return bkl_cli_open_model (cli, error) && bkl_cli_explain (cli, error);
}

const BklVerb bkl_verb_explain = { "explain", "MODEL INPUT…", N_ ("Explain a prediction, and draw its heatmap"),
                                   BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET
                                       | BKL_OPTIONS_METHOD | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER | BKL_OPTIONS_NPY
                                       | BKL_OPTIONS_DRAWING | BKL_OPTIONS_BATCH,
                                   explain };

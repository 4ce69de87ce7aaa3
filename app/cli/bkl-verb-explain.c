#include "app/cli/bkl-cli.h"

static void
report_question (BklCli *cli, const BklExplanation *explanation)
{
  const BklQuestion *question = explanation->question;
  JsonObject *json = cli->report->json;
  g_autofree char *target = bkl_model_dup_label (cli->model, explanation->target);
  g_autoptr (GString) how = g_string_new (bkl_cli_method_name (question->method));

  bkl_cli_report_class (cli, bkl_json_add_object (json, "target"), explanation, explanation->target);
  json_object_set_string_member (json, "method", how->str);
  json_object_set_string_member (json, "layer", cli->model->layers[explanation->layer].name);
  if (question->method == BKL_METHOD_LRP)
    {
      JsonArray *rules = json_array_new ();

      g_string_printf (how, "--preset %s%s", question->preset, question->ignore_bias ? " --ignore-bias" : "");
      for (guint i = 0; i < question->rules->len; i++)
        {
          g_autofree char *quoted = g_shell_quote (question->rules->pdata[i]);

          g_string_append_printf (how, " --rule %s", quoted);
          json_array_add_string_element (rules, question->rules->pdata[i]);
        }
      json_object_set_string_member (json, "preset", question->preset);
      json_object_set_array_member (json, "rules", rules);
      json_object_set_boolean_member (json, "ignore_bias", question->ignore_bias);
    }
  if (question->against != BKL_NO_CLASS)
    {
      g_autofree char *rival = bkl_model_dup_label (cli->model, question->against);

      bkl_cli_report_class (cli, bkl_json_add_object (json, "against"), explanation, question->against);
      bkl_cli_report_say (cli->report, _ ("Explained “%s” against “%s” with %s"), target, rival, how->str);
    }
  else
    bkl_cli_report_say (cli->report, _ ("Explained “%s” with %s"), target, how->str);
}

static void
report_entry (const BklLayer *layer, const BklEntry *entry, JsonObject *object)
{
  json_object_set_string_member (object, "name", layer->name);
  bkl_json_set_number (object, "positive", entry->positive);
  bkl_json_set_number (object, "negative", entry->negative);
  bkl_json_set_number (object, "leaves", entry->leaves);
  bkl_json_set_number (object, "absorbed", entry->absorbed);
  bkl_json_set_number (object, "unexplained", entry->unexplained);
}

static void
report_account (BklCli *cli, const BklExplanation *explanation)
{
  const BklAccount *account = &explanation->account;
  JsonObject *object = bkl_json_add_object (cli->report->json, "account");

  bkl_json_set_number (object, "start", account->start);
  bkl_json_set_number (object, "input", account->input);
  bkl_json_set_number (object, "absorbed", account->absorbed);
  bkl_json_set_number (object, "unexplained", account->unexplained);
  bkl_json_set_number (object, "worst", account->worst);
  json_object_set_boolean_member (object, "balances", account->balances);
  for (guint i = 0; i < cli->model->n_layers; i++)
    report_entry (&cli->model->layers[i], &explanation->entries[i], bkl_json_append_object (object, "layers"));
  bkl_cli_report_say (cli->report, _ ("Start %.4g = input %.4g + absorbed %.4g + unexplained %.1e. %s"), account->start,
                      account->input, account->absorbed, account->unexplained,
                      account->balances ? _ ("The account balances.") : _ ("The account does not balance."));
}

static gboolean
draw (const BklCli *cli, gconstpointer explanation, GError **error)
{
  return bkl_export_png (explanation, &cli->options.drawing, cli->options.png, error);
}

static gboolean
explain (BklCli *cli, GError **error)
{
  g_autoptr (BklExplanation) explanation = NULL;

  if (!bkl_cli_open (cli, BKL_RUN_ONCE, error))
    return FALSE;
  explanation = bkl_explainer_ask (cli->explainer, cli->question, NULL, error);
  if (explanation == NULL)
    return FALSE;
  bkl_cli_report_prediction (cli, explanation);
  report_question (cli, explanation);
  if (cli->question->method == BKL_METHOD_LRP)
    report_account (cli, explanation);
  return bkl_cli_write_files (cli, explanation->values, draw, explanation, error);
}

const BklVerb bkl_verb_explain = { "explain", "MODEL INPUT", N_ ("Explain a prediction, and draw its heatmap"),
                                   BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET
                                       | BKL_OPTIONS_LAYER | BKL_OPTIONS_NPY | BKL_OPTIONS_DRAWING,
                                   explain };

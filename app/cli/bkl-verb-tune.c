#include "app/cli/bkl-cli-study.h"
#include "engine/study/bkl-tuning.h"

static void
report_gain (BklCli *cli, const char *name, const char *title, const BklGain *gain)
{
  JsonObject *object = bkl_json_add_object (cli->report->json, name);

  json_object_set_int_member (object, "pictures", gain->n_pictures);
  bkl_json_set_number (object, "before", gain->before);
  bkl_json_set_number (object, "after", gain->after);
  if (gain->n_pictures > 0)
    bkl_cli_report_say (cli->report, "%8u  %9.4g  %9.4g  %+9.4g  %s", gain->n_pictures, gain->before, gain->after,
                        gain->after - gain->before, title);
}

static void
report (BklCli *cli, const BklTuning *tuning)
{
  g_autofree char *options = bkl_cli_question_dup_how (tuning->best);

  json_object_set_int_member (cli->report->json, "tried", tuning->n_tried);
  json_object_set_string_member (cli->report->json, "preset", tuning->best->preset);
  bkl_cli_set_clauses (cli->report->json, "rules", tuning->best->rules);
  json_object_set_boolean_member (cli->report->json, "ignore_bias", tuning->best->ignore_bias);
  json_object_set_string_member (cli->report->json, "options", options);
  bkl_cli_report_say (cli->report, "%8s  %9s  %9s  %9s", _ ("pictures"), _ ("before"), _ ("after"), _ ("gain"));
  report_gain (cli, "searched", _ ("used by the search"), &tuning->searched);
  report_gain (cli, "held_out", _ ("not used by it"), &tuning->held_out);
  bkl_cli_report_say (cli->report, _ ("The best of %u choices of rules:"), tuning->n_tried);
  bkl_cli_report_say (cli->report, "%s", options);
  bkl_notices_extend (cli->report->notices, tuning->notices);
}

static gboolean
tune (BklCli *cli, GError **error)
{
  g_auto (GStrv) pictures = bkl_cli_inputs_list (cli->operands + 1, NULL, cli->report->notices, error);
  g_auto (BklCliStudy) study = { 0 };
  g_autoptr (BklTuning) tuning = NULL;

  if (pictures == NULL || !bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  tuning = bkl_tuning_search (cli->explainer, cli->question, (const char *const *) pictures,
                              bkl_cli_study_get_scoring (cli), bkl_cli_study_begin (&study, _ ("Trying rules")), error);
  if (tuning != NULL)
    report (cli, tuning);
  return tuning != NULL;
}

const BklVerb bkl_verb_tune = { "tune", "MODEL INPUT…", N_ ("Search for the rules that score best"),
                                BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET
                                    | BKL_OPTIONS_EDITS | BKL_OPTIONS_SCORING,
                                tune };

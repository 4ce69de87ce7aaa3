#include "app/cli/bkl-cli-progress.h"
#include "app/cli/bkl-cli.h"
#include "engine/audit/bkl-audit-run.h"

static void
show_progress (const BklAuditOutcome *so_far, gpointer progress)
{
  g_autofree char *text = bkl_audit_outcome_describe (so_far);

  bkl_cli_progress_show (progress, bkl_audit_outcome_get_fraction (so_far), text);
}

static BklAuditRequest *
make_request (const BklCli *cli)
{
  const BklCliOptions *options = &cli->options;
  BklAuditRequest *request = bkl_audit_request_new (cli->question, cli->operands[1], options->out);

  request->layer = g_strdup (options->layer);
  request->classes = g_strdup (options->classes);
  request->masks = g_strdup (options->masks);
  request->explains_prediction = options->explains_prediction;
  request->skips_concepts = options->no_concepts;
  request->shard = MAX (options->shard, 1);
  request->n_shards = MAX (options->n_shards, 1);
  request->batch = options->batch;
  if (options->preset == NULL)
    bkl_audit_request_follow_store (request);
  return request;
}

static void
report_outcome (BklCliReport *report, const BklAuditOutcome *outcome)
{
  double milliseconds = 1000 * outcome->seconds / outcome->n_explained;

  json_object_set_string_member (report->json, "store", outcome->store);
  json_object_set_int_member (report->json, "pictures", outcome->n_pictures);
  json_object_set_int_member (report->json, "kept", outcome->n_kept);
  json_object_set_int_member (report->json, "explained", outcome->n_explained);
  json_object_set_int_member (report->json, "batch", outcome->batch);
  bkl_json_set_number (report->json, "picture_ms", milliseconds);
  if (outcome->columns != NULL)
    {
      bkl_json_set_text (report->json, "class_columns", outcome->columns);
      /* Translators: the headings or numbers of one column or of several. */
      bkl_cli_report_say (report, _ ("Column of the true classes: %s"), outcome->columns);
    }
  bkl_json_add_array (report->json, "skipped");
  for (guint i = 0; i < outcome->skipped->len; i += 2)
    {
      JsonObject *object = bkl_json_append_object (report->json, "skipped");
      const char *name = outcome->skipped->pdata[i], *problem = outcome->skipped->pdata[i + 1];

      json_object_set_string_member (object, "file", name);
      json_object_set_string_member (object, "problem", problem);
      bkl_cli_report_say (report, _ ("Skipped “%s”: %s"), name, problem);
    }
  bkl_cli_report_say (report, _ ("Pictures: %u. Explained now: %u, before: %u. Skipped: %u."), outcome->n_pictures,
                      outcome->n_explained, outcome->n_kept, outcome->n_skipped);
  if (outcome->n_explained > 0)
    bkl_cli_report_say (report, _ ("A picture took %.2f ms, in batches of %u."), milliseconds, outcome->batch);
  bkl_cli_report_say (report, _ ("The results are in “%s”. “backlit-cli report” groups them."), outcome->store);
  bkl_notices_extend (report->notices, outcome->notices);
}

static gboolean
audit (BklCli *cli, GError **error)
{
  g_auto (BklCliProgress) progress = { 0 };
  g_autoptr (BklAuditRequest) request = NULL;
  g_autoptr (BklAuditOutcome) outcome = NULL;

  if (cli->options.out == NULL)
    return BKL_FAIL (error, USAGE, _ ("Say with --out DIR where to keep the results."));
  if (!bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  request = make_request (cli);
  outcome = bkl_audit_run (request, cli->explainer, show_progress, &progress, NULL, error);
  if (outcome != NULL)
    report_outcome (cli->report, outcome);
  return outcome != NULL;
}

const BklVerb bkl_verb_audit = { "audit", "MODEL FOLDER", N_ ("Explain every picture of a data set"),
                                 BKL_OPTIONS_OUT | BKL_OPTIONS_AUDIT | BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL
                                     | BKL_OPTIONS_RULES | BKL_OPTIONS_LAYER,
                                 audit };

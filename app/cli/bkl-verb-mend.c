#include "app/cli/bkl-cli-progress.h"
#include "app/cli/bkl-cli.h"
#include "engine/audit/bkl-audit-open.h"
#include "engine/mend/bkl-mend.h"
#include "ui/print/bkl-mending-sheet.h"

#define TITLE_WIDTH 50
#define NUMBER_WIDTH 8

static int
count_blanks (const char *text, int width)
{
  return MAX (width - (int) g_utf8_strlen (text, -1), 0);
}

static void
show_progress (double fraction, gpointer bar)
{
  bkl_cli_progress_show (bar, fraction, _ ("Mending"));
}

static void
report_mending (BklCliReport *report, const BklMending *mending, const char *sheet)
{
  g_autofree char *verdict = bkl_mending_word_verdict (mending), *method = bkl_mending_word_method (mending);
  g_autofree char *shown = g_filename_display_name (mending->path), *shown_sheet = g_filename_display_name (sheet);
  g_autofree char *device = g_strchomp (g_strdup (report->lines->str));
  g_autoptr (GPtrArray) cells = bkl_mending_tabulate (mending);

  g_string_truncate (report->lines, 0);
  bkl_cli_report_say (report, "%s", verdict);
  for (char **row = (char **) cells->pdata; row < (char **) cells->pdata + cells->len; row += 3)
    bkl_cli_report_say (report, "  %s%*s %*s%s %*s%s", row[0], count_blanks (row[0], TITLE_WIDTH), "",
                        count_blanks (row[1], NUMBER_WIDTH), "", row[1], count_blanks (row[2], NUMBER_WIDTH), "",
                        row[2]);
  bkl_cli_report_say (report, "%s", method);
  bkl_cli_report_say (report, "%s", device);
  bkl_cli_report_say (report, _ ("Wrote the model into “%s”, and its maps before and after into “%s”."), shown,
                      shown_sheet);
  bkl_mending_describe (mending, report->json);
  bkl_json_set_text (report->json, "report", sheet);
}

static gboolean
open_question (BklCli *cli, const BklAudit *audit, GError **error)
{
  if (cli->options.group > audit->groups->len)
    return BKL_FAIL (error, QUESTION,
                     ngettext ("There is no group %u: the audit has %u group.",
                               "There is no group %u: the audit has %u groups.", audit->groups->len),
                     cli->options.group, audit->groups->len);
  if (cli->options.moved_model != NULL)
    bkl_reference_relocate (bkl_session_get_file (audit->header->session, BKL_ROLE_MODEL, 0), cli->options.moved_model);
  cli->question = bkl_mend_restore (audit, NULL, error);
  return cli->question != NULL;
}

static gboolean
mend (BklCli *cli, GError **error)
{
  const BklCliOptions *options = &cli->options;
  g_auto (BklCliProgress) bar = { 0 };
  g_autoptr (BklAudit) audit = NULL;
  g_autoptr (BklMending) mending = NULL;
  g_autofree char *sheet = NULL;
  BklMendRequest request;

  if (options->group == 0 || options->mended == NULL)
    return BKL_FAIL (error, USAGE,
                     _ ("Say with --group RANK what to take out, and with -o FILE where to write the model."));
  if ((audit = bkl_audit_open ((const char *const *) cli->operands, NULL, error)) == NULL
      || !open_question (cli, audit, error))
    return FALSE;
  request = (BklMendRequest){ audit, audit->groups->pdata[options->group - 1], cli->question, options->layer,
                              options->mended };
  sheet = bkl_mending_name_sheet (options->mended);
  if (!bkl_mend_check (&request, error)
      || !bkl_cli_guard_output (cli, options->mended, bkl_mend_is_foreign (options->mended), error)
      || !bkl_cli_guard_output (cli, sheet, bkl_export_is_foreign (sheet), error)
      || !bkl_cli_open_device (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  mending = bkl_mend (&request, cli->explainer, &(BklProgress){ .report = show_progress, .data = &bar }, error);
  if (mending == NULL || !bkl_mending_write_sheet (mending, sheet, error))
    return FALSE;
  report_mending (cli->report, mending, sheet);
  bkl_notices_extend (cli->report->notices, audit->notices);
  return TRUE;
}

const BklVerb bkl_verb_mend = { "mend", "DIR…", N_ ("Take a group’s concept out of an audited model"),
                                BKL_OPTIONS_MEND | BKL_OPTIONS_DEVICE, mend };

#include <math.h>

#include "app/cli/bkl-cli.h"
#include "engine/audit/bkl-audit-export.h"
#include "engine/audit/bkl-audit-open.h"
#include "engine/audit/bkl-concept-words.h"
#include "ui/draw/bkl-audit-report.h"

#define N_LEADING 10
#define N_CLASSES 3

static void
report_groups (BklCliReport *report, const BklAudit *audit)
{
  bkl_json_add_array (report->json, "groups");
  if (audit->groups->len > 0)
    bkl_cli_report_say (report, "%5s  %10s  %15s  %s", _ ("group"), _ ("separation"), _ ("pictures"), _ ("label"));
  for (guint i = 0; i < MIN (audit->groups->len, N_LEADING); i++)
    {
      const BklAuditGroup *group = audit->groups->pdata[i];
      g_autofree char *label = bkl_audit_word_group (audit, group);
      g_autofree char *separation =
          isnan (group->separation) ? g_strdup ("-") : g_strdup_printf ("%.1f", group->separation);

      bkl_audit_describe_group (audit, group, bkl_json_append_object (report->json, "groups"));
      bkl_cli_report_say (report, "%5u  %10s  %6u / %6u  %s", group->rank, separation, group->entries->len,
                          group->class_size, label);
    }
}

static void
report_shortcuts (BklCliReport *report, const BklAudit *audit)
{
  g_autofree char *verdict = bkl_audit_word_shortcuts (audit);

  bkl_cli_report_say (report, "%s", verdict);
  for (guint i = 0; i < MIN (bkl_audit_count_shortcuts (audit), N_LEADING); i++)
    {
      g_autofree char *effects =
          bkl_concept_word_effects (audit, ((const BklAuditGroup *) audit->groups->pdata[i])->by_concept, N_CLASSES);

      bkl_cli_report_say (report, "%5u  %s", i + 1, effects);
    }
}

static gboolean
report (BklCli *cli, GError **error)
{
  g_autoptr (BklAudit) audit = bkl_audit_open ((const char *const *) cli->operands, NULL, error);
  g_autofree char *folder = NULL;
  g_autofree char *summary = NULL;

  if (audit == NULL)
    return FALSE;
  if (cli->options.out != NULL || g_file_test (cli->operands[0], G_FILE_TEST_IS_DIR))
    folder = g_strdup (cli->options.out != NULL ? cli->options.out : cli->operands[0]);
  else
    folder = g_path_get_dirname (cli->operands[0]);
  if (!bkl_audit_write_report (audit, folder, NULL, error))
    return FALSE;
  summary = bkl_audit_summarise (audit);
  bkl_audit_describe (audit, cli->report->json);
  bkl_cli_report_say (cli->report, "%s", summary);
  report_shortcuts (cli->report, audit);
  report_groups (cli->report, audit);
  bkl_cli_report_say (cli->report, _ ("Wrote report.html, report.csv and report.json into “%s”."), folder);
  bkl_notices_extend (cli->report->notices, audit->notices);
  return TRUE;
}

const BklVerb bkl_verb_report = { "report", "DIR…", N_ ("Join audits, and find the groups that stand apart"),
                                  BKL_OPTIONS_OUT, report };

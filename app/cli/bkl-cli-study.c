#include "app/cli/bkl-cli-study.h"

#include <math.h>

static void
show_progress (double fraction, gpointer data)
{
  BklCliStudy *study = data;

  bkl_cli_progress_show (&study->bar, fraction, study->text);
}

BklProgress *
bkl_cli_study_begin (BklCliStudy *study, const char *text)
{
  *study = (BklCliStudy){ .progress = { .report = show_progress, .data = study }, .text = text };
  return &study->progress;
}

void
bkl_cli_study_clear (BklCliStudy *study)
{
  bkl_cli_progress_clear (&study->bar);
}

BklScoring
bkl_cli_study_get_scoring (BklCli *cli)
{
  BklScoring scoring = cli->options.scoring;

  json_object_set_int_member (cli->report->json, "patch", scoring.patch);
  json_object_set_int_member (cli->report->json, "steps", scoring.steps);
  return scoring;
}

GStrv
bkl_cli_study_list_pictures (const BklCli *cli, GError **error G_GNUC_UNUSED)
{
  return g_strdupv (cli->operands + 1);
}

char *
bkl_cli_study_word_correlation (double correlation)
{
  return isfinite (correlation) ? g_strdup_printf ("%.2f", correlation) : g_strdup ("-");
}

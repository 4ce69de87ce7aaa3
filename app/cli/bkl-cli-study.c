#include "app/cli/bkl-cli-study.h"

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

gboolean
bkl_cli_study_check_view (const BklCli *cli, GError **error)
{
  return cli->options.drawing.view < BKL_EXPORT_LAYERS
         || BKL_FAIL (error, USAGE, _ ("Only explain draws the view %s."),
                      bkl_export_view_names[cli->options.drawing.view]);
}

BklScoring
bkl_cli_study_get_scoring (BklCli *cli)
{
  BklScoring scoring = cli->options.scoring;

  json_object_set_int_member (cli->report->json, "patch", scoring.patch);
  json_object_set_int_member (cli->report->json, "steps", scoring.steps);
  return scoring;
}

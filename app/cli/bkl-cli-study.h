/* What the verbs that ask many questions in a row share. */

#pragma once

#include "app/cli/bkl-cli-inputs.h"
#include "app/cli/bkl-cli-progress.h"
#include "app/cli/bkl-cli.h"
#include "engine/study/bkl-score.h"
#include "ui/draw/bkl-study-export.h"
#include "ui/draw/bkl-study-wording.h"

/* Its progress shows on the standard error. */
typedef struct
{
  BklProgress progress;
  BklCliProgress bar;
  const char *text;
} BklCliStudy;

/* `text` must outlive the study. */
BklProgress *bkl_cli_study_begin (BklCliStudy *study, const char *text);
void bkl_cli_study_clear (BklCliStudy *study);

/* A study draws no graph and no sheet of layers. */
gboolean bkl_cli_study_check_view (const BklCli *cli, GError **error);

/* What --patch and --steps ask for, which goes into the report too. */
BklScoring bkl_cli_study_get_scoring (BklCli *cli);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklCliStudy, bkl_cli_study_clear)

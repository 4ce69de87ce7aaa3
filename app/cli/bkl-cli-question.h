/* From options to a question, and from its answer to the report. */

#pragma once

#include "app/cli/bkl-cli.h"

/* Changes what the options name, and leaves the rest. Their rules, places and edits follow the question's own. */
gboolean bkl_cli_question_apply (BklQuestion *question, const BklCliOptions *options, GError **error);

/* The options that choose the question's method and rules, quoted for a shell. The caller frees them. */
char *bkl_cli_question_dup_how (const BklQuestion *question);

/* Says what was explained and how, and puts the same into `json`. */
void bkl_cli_question_report (BklCli *cli, JsonObject *json, const BklExplanation *explanation);

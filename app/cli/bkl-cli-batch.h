/* One question about many pictures. Each gets the answer that it would get alone, and a bad one is skipped. */

#pragma once

#include "app/cli/bkl-cli.h"

/* What a verb does with one picture. */
typedef struct
{
  BklMethod method;  /* BKL_METHOD_NONE for a prediction; else the options choose */
  const char *table; /* its file's name */

  void (*report) (BklCli *cli, const BklExplanation *explanation);
  BklArray *(*dup_array) (const BklExplanation *explanation);
} BklCliBatch;

/* Whether the command has several pictures, a folder, or --out. */
gboolean bkl_cli_batch_is_asked (const BklCli *cli);

gboolean bkl_cli_batch_run (BklCli *cli, const BklCliBatch *batch, GError **error);

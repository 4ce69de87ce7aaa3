/* The answers to many pictures as a table. A picture has a row for what is explained or, in a prediction, one for its
 * class, or for each of its objects, regions or values. */

#pragma once

#include "app/cli/bkl-cli-report.h"
#include "engine/explain/bkl-explanation.h"

/* How each table starts. A spreadsheet takes a file for UTF-8 only if it has a byte-order mark. */
#define BKL_CLI_TABLE_MARK "\357\273\277input,class,label,"

typedef struct
{
  const char *input, *map;           /* `map` may be NULL */
  const BklExplanation *explanation; /* NULL if there is a problem */
  const char *problem;
} BklCliResult;

void bkl_cli_table_append_headings (GString *csv, const BklQuestion *question);
void bkl_cli_table_append (GString *csv, const BklQuestion *question, const BklCliResult *result);

/* The same rows, for people. */
void bkl_cli_table_say (BklCliReport *report, const BklCliResult *result);

/* A verb reports twice over, as lines and as JSON. One of the two is printed, and only once the verb has succeeded. */

#pragma once

#include <stdio.h>

#include "engine/base/bkl-json.h"
#include "engine/base/bkl-notice.h"
#include "engine/base/bkl-shape.h"

typedef struct
{
  GString *lines;
  GPtrArray *notices; /* they go to the standard error, and into the JSON as warnings */
  JsonObject *json;
  FILE *stream; /* the standard output, unless a result goes there */
} BklCliReport;

BklCliReport *bkl_cli_report_new (void);
void bkl_cli_report_free (BklCliReport *report);

void bkl_cli_report_say (BklCliReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Puts the notices into the JSON, once it is complete. Printing does so by itself. */
JsonArray *bkl_cli_report_list_warnings (const BklCliReport *report);

/* FALSE if the standard output cannot be written. */
gboolean bkl_cli_report_print (const BklCliReport *report, gboolean as_json, GError **error);

/* Prints to the standard error. Here and in lines, control characters from users' files cannot steer the terminal. */
void bkl_cli_print_error (const char *message);

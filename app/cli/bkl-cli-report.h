/* A verb reports twice over, as lines and as JSON. One of the two is printed, and only once the verb has succeeded. */

#pragma once

#include <json-glib/json-glib.h>

#include "engine/base/bkl-shape.h"

typedef struct
{
  GString *lines, *warnings;
  JsonObject *json;
} BklCliReport;

BklCliReport *bkl_cli_report_new (void);
void bkl_cli_report_free (BklCliReport *report);

void bkl_cli_report_say (BklCliReport *report, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* They go to the standard error, and into the JSON. */
void bkl_cli_report_warn (BklCliReport *report, const GPtrArray *warnings);

/* FALSE if the standard output cannot be written. */
gboolean bkl_cli_report_print (const BklCliReport *report, gboolean as_json, GError **error);

/* Prints to the standard error. Here and in lines, control characters from users' files cannot steer the terminal. */
void bkl_cli_print_error (const char *message);

/* A new object as the member `name`, or at the end of the array of that name. The parent owns it. */
JsonObject *bkl_json_add_object (JsonObject *parent, const char *name);
JsonObject *bkl_json_append_object (JsonObject *parent, const char *name);

/* JSON has only finite numbers. Others become null. */
void bkl_json_set_number (JsonObject *object, const char *name, double number);
void bkl_json_append_number (JsonArray *array, double number);

void bkl_json_set_texts (JsonObject *object, const char *name, const GPtrArray *texts);
void bkl_json_set_shape (JsonObject *object, const char *name, const BklShape *shape);

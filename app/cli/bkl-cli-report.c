#include "app/cli/bkl-cli-report.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "engine/base/bkl-error.h"

BklCliReport *
bkl_cli_report_new (void)
{
  BklCliReport *report = g_new0 (BklCliReport, 1);

  report->lines = g_string_new (NULL);
  report->warnings = g_string_new (NULL);
  report->json = json_object_new ();
  json_object_set_array_member (report->json, "warnings", json_array_new ());
  return report;
}

void
bkl_cli_report_free (BklCliReport *report)
{
  g_string_free (report->lines, TRUE);
  g_string_free (report->warnings, TRUE);
  json_object_unref (report->json);
  g_free (report);
}

static void
append_line (GString *text, const char *line, gboolean keep_breaks)
{
  g_autofree char *valid = g_utf8_make_valid (line, -1);

  for (const char *next = valid; *next != '\0'; next = g_utf8_next_char (next))
    {
      gunichar character = g_utf8_get_char (next);

      g_string_append_unichar (text, g_unichar_iscntrl (character) && !(keep_breaks && character == '\n') ? 0xFFFD
                                                                                                          : character);
    }
  g_string_append_c (text, '\n');
}

void
bkl_cli_report_say (BklCliReport *report, const char *format, ...)
{
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  append_line (report->lines, g_strchomp (line), FALSE);
}

void
bkl_cli_report_warn (BklCliReport *report, const GPtrArray *warnings)
{
  for (guint i = 0; i < warnings->len; i++)
    {
      g_autofree char *line = g_strdup_printf (_ ("Warning: %s"), (const char *) warnings->pdata[i]);

      /* The sides of a comparison often share one. */
      if (strstr (report->warnings->str, line) != NULL)
        continue;
      append_line (report->warnings, line, FALSE);
      json_array_add_string_element (json_object_get_array_member (report->json, "warnings"), warnings->pdata[i]);
    }
}

gboolean
bkl_cli_report_print (const BklCliReport *report, gboolean as_json, GError **error)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), report->json);
  g_autofree char *json = as_json ? json_to_string (root, TRUE) : NULL;

  if (printf (as_json ? "%s\n" : "%s", as_json ? json : report->lines->str) < 0 || fflush (stdout) != 0)
    return BKL_FAIL (error, OUTPUT, _ ("The report cannot be written. %s"), g_strerror (errno));
  (void) fputs (report->warnings->str, stderr);
  return TRUE;
}

void
bkl_cli_print_error (const char *message)
{
  g_autoptr (GString) text = g_string_new ("backlit-cli: ");

  append_line (text, message, TRUE);
  (void) fputs (text->str, stderr);
}

JsonObject *
bkl_json_add_object (JsonObject *parent, const char *name)
{
  JsonObject *object = json_object_new ();

  json_object_set_object_member (parent, name, object);
  return object;
}

JsonObject *
bkl_json_append_object (JsonObject *parent, const char *name)
{
  JsonObject *object = json_object_new ();

  if (!json_object_has_member (parent, name))
    json_object_set_array_member (parent, name, json_array_new ());
  json_array_add_object_element (json_object_get_array_member (parent, name), object);
  return object;
}

void
bkl_json_set_number (JsonObject *object, const char *name, double number)
{
  if (isfinite (number))
    json_object_set_double_member (object, name, number);
  else
    json_object_set_null_member (object, name);
}

void
bkl_json_append_number (JsonArray *array, double number)
{
  if (isfinite (number))
    json_array_add_double_element (array, number);
  else
    json_array_add_null_element (array);
}

void
bkl_json_set_texts (JsonObject *object, const char *name, const GPtrArray *texts)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < texts->len; i++)
    {
      g_autofree char *valid = g_utf8_make_valid (texts->pdata[i], -1);

      json_array_add_string_element (array, valid);
    }
  json_object_set_array_member (object, name, array);
}

void
bkl_json_set_shape (JsonObject *object, const char *name, const BklShape *shape)
{
  JsonArray *dims = json_array_new ();

  for (guint i = 0; i < shape->rank; i++)
    json_array_add_int_element (dims, shape->dims[i]);
  json_object_set_array_member (object, name, dims);
}

#include "app/cli/bkl-cli-report.h"

#include <errno.h>
#include <stdio.h>

#include "engine/base/bkl-error.h"

BklCliReport *
bkl_cli_report_new (void)
{
  BklCliReport *report = g_new0 (BklCliReport, 1);

  report->lines = g_string_new (NULL);
  report->notices = bkl_notices_new ();
  report->json = json_object_new ();
  report->stream = stdout;
  bkl_json_add_array (report->json, "warnings");
  return report;
}

void
bkl_cli_report_free (BklCliReport *report)
{
  g_string_free (report->lines, TRUE);
  g_ptr_array_unref (report->notices);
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

JsonArray *
bkl_cli_report_list_warnings (const BklCliReport *report)
{
  JsonArray *texts = json_object_get_array_member (report->json, "warnings");

  for (guint i = 0; i < report->notices->len; i++)
    {
      g_autofree char *text = g_utf8_make_valid (((const BklNotice *) report->notices->pdata[i])->text, -1);

      json_array_add_string_element (texts, text);
    }
  return texts;
}

gboolean
bkl_cli_report_print (const BklCliReport *report, gboolean as_json, GError **error)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), report->json);
  JsonArray *texts = bkl_cli_report_list_warnings (report);
  g_autoptr (GString) warnings = g_string_new (NULL);
  g_autofree char *json = NULL;

  for (guint i = 0; i < json_array_get_length (texts); i++)
    {
      g_autofree char *line = g_strdup_printf (_ ("Warning: %s"), json_array_get_string_element (texts, i));

      append_line (warnings, line, FALSE);
    }
  json = as_json ? json_to_string (root, TRUE) : NULL;

  if (fprintf (report->stream, as_json ? "%s\n" : "%s", as_json ? json : report->lines->str) < 0
      || fflush (report->stream) != 0)
    return BKL_FAIL (error, OUTPUT, _ ("The report cannot be written. %s"), g_strerror (errno));
  (void) fputs (warnings->str, stderr);
  return TRUE;
}

void
bkl_cli_print_error (const char *message)
{
  g_autoptr (GString) text = g_string_new ("backlit-cli: ");

  append_line (text, message, TRUE);
  (void) fputs (text->str, stderr);
}

#include "ui/draw/bkl-audit-report.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "engine/audit/bkl-audit-export.h"
#include "engine/base/bkl-error.h"
#include "ui/draw/bkl-audit-page.h"

static gboolean
fail_writing (const char *path, int cause, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  return BKL_FAIL (error, OUTPUT, _ ("“%s” cannot be written. %s."), shown, g_strerror (cause));
}

static gboolean
write_draft (const char *draft, const char *path, const char *text, GError **error)
{
  FILE *file;
  gboolean is_written;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return fail_writing (path, EISDIR, error);
  file = g_fopen (draft, "wbx");
  is_written = file != NULL && fputs (text, file) >= 0;
  return (file != NULL && fclose (file) == 0 && is_written) || fail_writing (path, errno, error);
}

gboolean
bkl_audit_write_report (const BklAudit *audit, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *csv = bkl_audit_to_csv (audit), *json = bkl_audit_to_json (audit);
  g_autofree char *html = bkl_audit_to_html (audit, cancellable, error);
  struct
  {
    const char *name, *text;
    char *path, *draft;
  } files[] = { { .name = "report.csv", csv }, { .name = "report.json", json }, { .name = "report.html", html } };
  gboolean is_done = html != NULL && (g_mkdir_with_parents (folder, 0777) == 0 || fail_writing (folder, errno, error));

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      files[i].path = g_build_filename (folder, files[i].name, NULL);
      files[i].draft = g_strdup_printf ("%s.%08x", files[i].path, g_random_int ());
      is_done = is_done && write_draft (files[i].draft, files[i].path, files[i].text, error);
    }
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      is_done =
          is_done && (g_rename (files[i].draft, files[i].path) == 0 || fail_writing (files[i].path, errno, error));
      if (!is_done)
        g_unlink (files[i].draft);
      g_free (files[i].path);
      g_free (files[i].draft);
    }
  return is_done;
}

#include "engine/base/bkl-user-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <unistd.h>

#include "engine/base/bkl-error.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_TEXT_MIB 16
#define MARKED_BYTES 256

static GHashTable *guarded; /* their identities */

char *
bkl_user_file_identify (const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 ? g_strdup_printf ("%ju %ju", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino)
                                     : NULL;
}

void
bkl_user_file_guard (const char *path)
{
  char *identity = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? bkl_user_file_identify (path) : NULL;

  if (guarded == NULL)
    guarded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (identity != NULL)
    g_hash_table_add (guarded, identity);
}

gboolean
bkl_user_file_check_unguarded (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *identity = guarded != NULL ? bkl_user_file_identify (path) : NULL;

  return identity == NULL || !g_hash_table_contains (guarded, identity)
         || BKL_FAIL (error, OUTPUT, _ ("“%s” is an input, and would be replaced. Give the output another name."),
                      name);
}

gboolean
bkl_user_file_has_suffix (const char *path, const char *lower_case_suffix)
{
  g_autofree char *lower_case = g_ascii_strdown (path, -1);

  return g_str_has_suffix (lower_case, lower_case_suffix);
}

static gboolean
check_file (const char *path, const char *name, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0 || g_access (path, R_OK) != 0)
    /* Translators: a file name, then the system's reason. */
    return BKL_FAIL (error, INPUT, _ ("“%s” cannot be opened: %s. Check its name and permissions."), name,
                     g_strerror (errno));
  if (!S_ISREG (status.st_mode))
    return BKL_FAIL (error, INPUT, _ ("“%s” is a folder, a pipe or a device. Choose a file."), name);
  if (status.st_size == 0)
    return BKL_FAIL (error, INPUT, _ ("“%s” is empty. Save or download it again."), name);
  return bkl_user_file_check_unguarded (path, error);
}

int
bkl_user_file_open (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  int descriptor = -1;

  if (check_file (path, name, error) && (descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0)) < 0)
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("“%s” cannot be opened: %s. Check its name and permissions."),
                 name, g_strerror (errno));
  return descriptor;
}

GBytes *
bkl_user_file_read (const char *path, guint most_mib, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GError) cause = NULL;
  GStatBuf status;
  char *bytes;
  gsize size;

  if (!check_file (path, name, error))
    return NULL;
  if (g_stat (path, &status) == 0 && status.st_size > (gint64) most_mib << 20)
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT,
                 _ ("“%s” has more than %u MiB, too much for a file of its kind. Check that it is the right one."),
                 name, most_mib);
  else if (g_file_get_contents (path, &bytes, &size, &cause))
    return g_bytes_new_take (bytes, size);
  else
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("“%s” cannot be read. Copy it to a local disk. (%s)"), name,
                 cause->message);
  return NULL;
}

GBytes *
bkl_user_file_map (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GMappedFile) file = NULL;

  if (!check_file (path, name, error))
    return NULL;
  file = g_mapped_file_new (path, FALSE, &cause);
  if (file == NULL)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("“%s” cannot be read. Copy it to a local disk. (%s)"), name,
                   cause->message);
      return NULL;
    }
  return g_mapped_file_get_bytes (file);
}

/* Excel writes its "Unicode text" as UTF-16 with a mark, and its plain CSV as Windows-1252. */
char *
bkl_user_file_read_text (const char *path, GError **error)
{
  return bkl_user_file_read_long_text (path, MAX_TEXT_MIB, error);
}

char *
bkl_user_file_read_long_text (const char *path, guint most_mib, GError **error)
{
  g_autofree char *name = g_filename_display_name (path), *text = NULL;
  g_autoptr (GBytes) file = bkl_user_file_read (path, most_mib, error);
  gsize size = 0, length = 0;
  const char *bytes = file != NULL ? g_bytes_get_data (file, &size) : NULL;

  if (bytes == NULL)
    return NULL;
  text = g_convert (bytes, (gssize) size, "UTF-8",
                    g_utf8_validate_len (bytes, size, NULL)                                        ? "UTF-8"
                    : g_str_has_prefix (bytes, "\xFF\xFE") || g_str_has_prefix (bytes, "\xFE\xFF") ? "UTF-16"
                                                                                                   : "WINDOWS-1252",
                    NULL, &length, NULL);
  if (text != NULL && strlen (text) == length)
    return g_strdup (text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0));
  g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("“%s” is not UTF-8 text. Save it again with the encoding UTF-8."),
               name);
  return NULL;
}

gboolean
bkl_user_file_is_foreign (const char *path, const char *const *marks)
{
  char ends[2 * MARKED_BYTES] = { 0 };
  GStatBuf status;
  int descriptor;
  gboolean is_read;

  if (g_stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size == 0)
    return FALSE;
  if ((descriptor = g_open (path, O_RDONLY | O_CLOEXEC, 0)) < 0)
    return TRUE;
  is_read = read (descriptor, ends, MARKED_BYTES) > 0
            && pread (descriptor, ends + MARKED_BYTES, MARKED_BYTES, MAX (status.st_size - MARKED_BYTES, 0)) > 0;
  close (descriptor);
  for (; is_read && *marks != NULL; marks++)
    for (gsize i = 0; i + strlen (*marks) <= sizeof ends; i++)
      if (memcmp (ends + i, *marks, strlen (*marks)) == 0)
        return FALSE;
  return TRUE;
}

#define _GNU_SOURCE /* dladdr1() */

#include "engine/base/bkl-paths.h"

#include <dlfcn.h>
#include <link.h>

#include "engine/base/bkl-error.h"

/* The file that holds this code: the library, or else the program, for which the loader has no name. */
static char *
find_own_file (void)
{
  static const char mark = 0;
  struct link_map *map = NULL;
  Dl_info info;

  if (dladdr1 (&mark, &info, (void **) &map, RTLD_DL_LINKMAP) != 0 && *map->l_name != '\0')
    return realpath (map->l_name, NULL);
  return g_file_read_link ("/proc/self/exe", NULL);
}

/* Looks in `folders` under that file's folder and under the two above it. */
static char *
find (const char *const *folders, const char *name)
{
  g_autofree char *place = find_own_file ();

  for (guint level = 0; place != NULL && level < 3; level++)
    {
      char *parent = g_path_get_dirname (place);

      g_free (place);
      place = parent;
      for (guint i = 0; folders[i] != NULL; i++)
        {
          g_autofree char *path = g_build_filename (place, folders[i], name, NULL);

          if (g_file_test (path, G_FILE_TEST_EXISTS))
            return g_steal_pointer (&path);
        }
    }
  return NULL;
}

char *
bkl_paths_find_data (const char *name, GError **error)
{
  static const char *const folders[] = { "share/backlit", "data", NULL };
  char *path = find (folders, name);

  if (path == NULL)
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT,
                 _ ("Backlit’s own file “%s” is missing. Build or install it again."), name);
  return path;
}

char *
bkl_paths_find_module (const char *backend)
{
  static const char *const folders[] = { "lib/backlit", "engine/gpu", "tests/cuda-on-host", NULL };
  g_autofree char *name = g_strdup_printf ("libbacklit-%s.so", backend);

  return find (folders, name);
}

/* The folder near the program that has a catalogue in one of the user's languages, or NULL. */
static char *
find_locale_folder (void)
{
  static const char *const folders[] = { "share/locale", "po", NULL };

  for (const char *const *language = g_get_language_names (); *language != NULL; language++)
    {
      g_autofree char *name = g_build_filename (*language, "LC_MESSAGES", GETTEXT_PACKAGE ".mo", NULL);
      g_autofree char *path = find (folders, name);

      if (path != NULL)
        return g_strndup (path, strlen (path) - strlen (name));
    }
  return NULL;
}

void
bkl_paths_bind_translations (void)
{
  g_autofree char *folder = find_locale_folder ();

  bindtextdomain (GETTEXT_PACKAGE, folder != NULL ? folder : BKL_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}

#include "engine/hub/bkl-hub-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "engine/base/bkl-error.h"
#include "engine/formats/bkl-safetensors.h"
#include "engine/zoo/bkl-zoo.h"

#define ABSENT ".no_exist"
#define LOCK_POLL_MICROSECONDS 50000

struct BklHubWriter
{
  char *folder, *scratch;
  int lock;
};

char *
bkl_hub_cache_get_variable (const char *variable, const char *older)
{
  const char *value = g_getenv (variable);

  if (value == NULL || *value == '\0')
    return older != NULL ? bkl_hub_cache_get_variable (older, NULL) : NULL;
  return g_str_has_prefix (value, "~/") ? g_build_filename (g_get_home_dir (), value + 2, NULL) : g_strdup (value);
}

gboolean
bkl_hub_is_switched_on (const char *variable, const char *older)
{
  g_autofree char *value = bkl_hub_cache_get_variable (variable, older);

  return value != NULL && g_regex_match_simple ("^(1|on|yes|true)$", value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

char *
bkl_hub_cache_get_home_path (const char *name)
{
  g_autofree char *home = bkl_hub_cache_get_variable ("HF_HOME", NULL);

  return home != NULL ? g_build_filename (home, name, NULL)
                      : g_build_filename (g_get_user_cache_dir (), "huggingface", name, NULL);
}

static char *
get_repository_folder (const char *repository, gboolean is_own)
{
  g_autoptr (GString) name = g_string_new (repository);
  g_autofree char *root = is_own ? g_build_filename (g_get_user_cache_dir (), "backlit", "hub", NULL)
                                 : bkl_hub_cache_get_variable ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE");

  if (root == NULL)
    root = bkl_hub_cache_get_home_path ("hub");
  g_string_replace (name, "/", "--", 1);
  g_string_prepend (name, "models--");
  return g_build_filename (root, name->str, NULL);
}

static gboolean
has_file (const char *folder, const char *kind, const char *commit, const char *file)
{
  g_autofree char *path = g_build_filename (folder, kind, commit, file, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

/* Python fetches only the files that it is asked for, so a commit's folder may lack any of them. */
static char *
find_commit (const char *folder, const char *commit, gboolean lenient)
{
  g_autofree char *snapshot = g_build_filename (folder, "snapshots", commit, NULL);
  g_auto (GStrv) weights = NULL;

  if (!has_file (folder, "snapshots", commit, BKL_HUB_CONFIG))
    return NULL;
  if (has_file (folder, ABSENT, commit, BKL_SAFETENSORS_FILE) && has_file (folder, "snapshots", commit, BKL_HUB_PICKLE))
    weights = g_new0 (char *, 1);
  else if ((weights = bkl_safetensors_list_files (snapshot, NULL)) == NULL)
    return NULL;
  for (char **file = weights; *file != NULL; file++)
    if (!has_file (folder, "snapshots", commit, *file))
      return NULL;
  if (lenient || has_file (folder, "snapshots", commit, BKL_HUB_PREPROCESSOR)
      || has_file (folder, ABSENT, commit, BKL_HUB_PREPROCESSOR) || bkl_zoo_is_timm (snapshot))
    return g_steal_pointer (&snapshot);
  return NULL;
}

static char *
read_commit (const char *folder, const char *revision)
{
  g_autofree char *path = g_build_filename (folder, "refs", revision, NULL);
  g_autofree char *commit = NULL;

  if (bkl_hub_is_commit (revision))
    return g_strdup (revision);
  return g_file_get_contents (path, &commit, NULL, NULL) && bkl_hub_is_commit (g_strstrip (commit))
             ? g_steal_pointer (&commit)
             : NULL;
}

static gint64
get_time_noted (const char *folder, const char *revision)
{
  g_autofree char *path = g_build_filename (folder, "refs", revision, NULL);
  GStatBuf status;

  return g_stat (path, &status) == 0 ? status.st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status.st_mtim.tv_nsec
                                     : 0;
}

/* Where the caches name different commits for a branch, the one that heard from the hub last is right. */
char *
bkl_hub_cache_find (const BklHubName *name, gboolean lenient)
{
  const char *revision = name->revision != NULL ? name->revision : "main";
  g_autofree char *users = get_repository_folder (name->repository, FALSE);
  g_autofree char *own = get_repository_folder (name->repository, TRUE);
  gboolean own_is_newer = get_time_noted (own, revision) >= get_time_noted (users, revision);
  char *found = NULL;

  for (guint i = 0; i < 2 && found == NULL; i++)
    {
      g_autofree char *commit = read_commit ((i == 0) == own_is_newer ? own : users, revision);

      if (commit != NULL)
        found = find_commit (users, commit, FALSE);
      if (commit != NULL && found == NULL)
        found = find_commit (own, commit, lenient);
      if (commit != NULL && found == NULL && lenient)
        found = find_commit (users, commit, TRUE);
    }
  return found;
}

char *
bkl_hub_cache_find_users_file (const char *repository, const char *commit, const char *file)
{
  g_autofree char *folder = get_repository_folder (repository, FALSE);

  return has_file (folder, "snapshots", commit, file) ? g_build_filename (folder, "snapshots", commit, file, NULL)
                                                      : NULL;
}

gboolean
bkl_hub_writer_fail (const BklHubWriter *writer, const char *cause, GError **error)
{
  g_autofree char *name = g_filename_display_name (writer->folder);

  /* Translators: a folder, then the system's reason. */
  return BKL_FAIL (error, OUTPUT, _ ("The cache “%s” cannot be written. Make room, or set XDG_CACHE_HOME. (%s)"), name,
                   cause);
}

static gboolean
take_lock (BklHubWriter *writer, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_build_filename (writer->folder, "lock", NULL);
  int lock = g_mkdir_with_parents (writer->folder, 0777) == 0 ? g_open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;

  while (lock < 0 || flock (lock, LOCK_EX | LOCK_NB) != 0)
    {
      gboolean is_busy = lock >= 0 && errno == EWOULDBLOCK;

      if (!is_busy)
        bkl_hub_writer_fail (writer, g_strerror (errno), error);
      if (!is_busy || g_cancellable_set_error_if_cancelled (cancellable, error))
        {
          if (lock >= 0)
            close (lock);
          return FALSE;
        }
      g_usleep (LOCK_POLL_MICROSECONDS);
    }
  writer->lock = lock;
  g_unlink (writer->scratch);
  return TRUE;
}

BklHubWriter *
bkl_hub_writer_open (const char *repository, GCancellable *cancellable, GError **error)
{
  g_autoptr (BklHubWriter) writer = g_new0 (BklHubWriter, 1);

  writer->folder = get_repository_folder (repository, TRUE);
  writer->scratch = g_build_filename (writer->folder, "incomplete", NULL);
  writer->lock = -1;
  return take_lock (writer, cancellable, error) ? g_steal_pointer (&writer) : NULL;
}

void
bkl_hub_writer_close (BklHubWriter *writer)
{
  if (writer->lock >= 0)
    {
      g_unlink (writer->scratch);
      close (writer->lock);
    }
  g_free (writer->scratch);
  g_free (writer->folder);
  g_free (writer);
}

char *
bkl_hub_writer_get_folder (const BklHubWriter *writer, const char *commit)
{
  return g_build_filename (writer->folder, "snapshots", commit, NULL);
}

const char *
bkl_hub_writer_get_scratch (const BklHubWriter *writer)
{
  return writer->scratch;
}

static gboolean
move_scratch (BklHubWriter *writer, const char *kind, const char *name, const char *file, GError **error)
{
  g_autofree char *path = g_build_filename (writer->folder, kind, name, file, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  return (g_mkdir_with_parents (parent, 0777) == 0 && g_rename (writer->scratch, path) == 0)
         || bkl_hub_writer_fail (writer, g_strerror (errno), error);
}

gboolean
bkl_hub_writer_keep (BklHubWriter *writer, const char *commit, const char *file, GError **error)
{
  return move_scratch (writer, "snapshots", commit, file, error);
}

static gboolean
write_scratch (BklHubWriter *writer, const char *text, GError **error)
{
  g_autoptr (GError) cause = NULL;

  return g_file_set_contents_full (writer->scratch, text, -1, G_FILE_SET_CONTENTS_DURABLE, 0666, &cause)
         || bkl_hub_writer_fail (writer, cause->message, error);
}

gboolean
bkl_hub_writer_note_absent (BklHubWriter *writer, const char *commit, const char *file, GError **error)
{
  return write_scratch (writer, "", error) && move_scratch (writer, ABSENT, commit, file, error);
}

gboolean
bkl_hub_writer_note_revision (BklHubWriter *writer, const char *commit, const char *revision, GError **error)
{
  return bkl_hub_is_commit (revision)
         || (write_scratch (writer, commit, error) && move_scratch (writer, "refs", revision, NULL, error));
}

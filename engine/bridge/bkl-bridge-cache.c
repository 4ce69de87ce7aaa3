/* A source has a folder in the cache, named after its checksum. In it lie its weights, and a folder for each size at
 * which it was converted. That of the model's own size is "own", and has a link under the size. */

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-error.h"
#include "engine/bridge/bkl-bridge.h"

#define LOCK_INTERVAL (G_USEC_PER_SEC / 10)
#define CHECKING_FRACTION 0.9
#define WEIGHTS "weights.safetensors"
#define NETWORK "model.onnx"

typedef int Lock;

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Lock, close, -1)

/* Waits while another has the folder. */
static Lock
lock_folder (const char *folder, GCancellable *cancellable, GError **error)
{
  Lock lock = g_open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);

  if (lock < 0)
    bkl_file_fail_writing (folder, g_strerror (errno), error);
  for (; lock >= 0 && flock (lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; g_usleep (LOCK_INTERVAL))
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      {
        close (lock);
        return -1;
      }
  return lock;
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) folder = g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *inner = g_build_filename (path, name, NULL);

      remove_tree (inner);
    }
  (void) g_remove (path);
}

gboolean
bkl_bridge_check (const char *path, const BklBridge *bridge, GError **error)
{
  g_autofree char *probe = g_strconcat (path, BKL_BRIDGE_PROBE, NULL), *folder = g_path_get_dirname (path);
  g_auto (Lock) lock = -1;

  if (bridge == NULL || !g_file_test (probe, G_FILE_TEST_IS_DIR))
    return TRUE;
  bkl_waiting_report (&bridge->waiting, _ ("Checking the result against the original"), CHECKING_FRACTION);
  return (lock = lock_folder (folder, bridge->waiting.cancellable, error)) >= 0
         && (!g_file_test (probe, G_FILE_TEST_IS_DIR) || bridge->check (path, bridge->waiting.cancellable, error));
}

/* `name` gets its place in `entry` only once it is whole and checked. */
static gboolean
make (const BklConversion *conversion, const char *entry, const char *name, const BklBridge *bridge, GError **error)
{
  g_autofree char *drafts = g_build_filename (entry, "draft", NULL), *draft = g_build_filename (drafts, name, NULL);
  g_autofree char *network = g_build_filename (draft, NETWORK, NULL), *place = g_build_filename (entry, name, NULL);
  g_autofree char *size = NULL;
  gboolean is_made;

  remove_tree (drafts);
  remove_tree (place);
  is_made = (g_mkdir (drafts, 0700) == 0 || bkl_file_fail_writing (drafts, g_strerror (errno), error))
            && bkl_bridge_run_python (conversion, draft, &bridge->waiting, &size, error)
            && bkl_bridge_check (network, bridge, error)
            && (g_rename (draft, place) == 0 || bkl_file_fail_writing (place, g_strerror (errno), error));
  remove_tree (drafts);
  if (is_made && size != NULL && conversion->height == 0)
    {
      g_autofree char *link = g_build_filename (entry, size, NULL);

      /* It fails where that size has been converted by itself. */
      (void) !symlink (name, link);
    }
  return is_made;
}

char *
bkl_bridge_obtain (const BklConversion *conversion, const char *checksum, const BklBridge *bridge, GError **error)
{
  g_autofree char *facts = g_strjoin ("\n", BKL_VERSION, checksum, conversion->architecture, NULL);
  g_autofree char *key = g_compute_checksum_for_string (G_CHECKSUM_SHA1, facts, -1);
  g_autofree char *entry = g_build_filename (g_get_user_cache_dir (), "backlit", "converted", key, NULL);
  g_autofree char *size = g_strdup_printf ("%ux%u", conversion->height, conversion->width);
  const char *name = conversion->wants_weights ? WEIGHTS : conversion->height > 0 ? size : "own";
  g_autofree char *path = g_build_filename (entry, name, conversion->wants_weights ? NULL : NETWORK, NULL);
  g_auto (Lock) lock = -1;

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&path);
  if (bridge == NULL)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
                   /* Translators: a sentence with the cause. */
                   _ ("%s It has not been converted with these settings. Open it afresh with them."),
                   conversion->cause);
      return NULL;
    }
  if (!bkl_bridge_check_python (conversion, bridge->waiting.cancellable, error)
      || (g_mkdir_with_parents (entry, 0700) != 0 && !bkl_file_fail_writing (entry, g_strerror (errno), error))
      || (lock = lock_folder (entry, bridge->waiting.cancellable, error)) < 0)
    return NULL;
  /* Another process may have made it while this one waited. */
  return g_file_test (path, G_FILE_TEST_EXISTS) || make (conversion, entry, name, bridge, error)
             ? g_steal_pointer (&path)
             : NULL;
}

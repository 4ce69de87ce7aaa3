#include "app/cli/bkl-cli-download.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "app/cli/bkl-cli-progress.h"
#include "engine/explain/bkl-conversion.h"
#include "engine/hub/bkl-hub.h"

typedef struct
{
  BklCliProgress progress;
  GAsyncResult *result;
} Download;

char *
bkl_cli_word_download (const char *file, guint64 done, guint64 total)
{
  g_autofree char *size = g_format_size (MAX (done, total));
  g_autofree char *name = g_strescape (file, NULL);

  /* Translators: a file's name and its size. */
  return g_strdup_printf (_ ("Downloading %s (%s)"), name, size);
}

static void
on_progress (const char *file, guint64 done, guint64 total, gpointer data)
{
  Download *download = data;
  g_autofree char *text = bkl_cli_word_download (file, done, total);

  bkl_cli_progress_show (&download->progress, total > 0 ? (double) done / (double) total : 0, text);
}

static void
on_fetched (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
  ((Download *) data)->result = g_object_ref (result);
}

static gboolean
on_signal (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static gboolean
download_model (const char *name, GError **error)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  guint signals[] = { g_unix_signal_add (SIGINT, on_signal, cancellable),
                      g_unix_signal_add (SIGTERM, on_signal, cancellable) };
  g_autofree char *folder = NULL;
  Download download = { 0 };

  bkl_hub_fetch_async (name, cancellable, on_progress, on_fetched, &download);
  while (download.result == NULL)
    g_main_context_iteration (NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_source_remove (signals[i]);
  bkl_cli_progress_clear (&download.progress);
  folder = bkl_hub_fetch_finish (download.result, error);
  g_object_unref (download.result);
  return folder != NULL;
}

static void
on_stage (const char *text, double fraction, gpointer progress)
{
  bkl_cli_progress_show_now (progress, fraction, text);
}

BklModel *
bkl_cli_obtain_model (const char *name, const BklSettings *settings, GError **error)
{
  g_auto (BklCliProgress) progress = { 0 };

  return !bkl_hub_is_name (name) || download_model (name, error)
             ? bkl_conversion_open (name, settings, &(BklWaiting){ NULL, on_stage, &progress }, error)
             : NULL;
}

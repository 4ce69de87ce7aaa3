#include "engine/hub/bkl-hub.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "engine/base/bkl-error.h"
#include "engine/bridge/bkl-bridge.h"
#include "engine/formats/bkl-safetensors.h"
#include "engine/hub/bkl-hub-cache.h"
#include "engine/hub/bkl-hub-client.h"
#include "engine/zoo/bkl-zoo.h"

#define CHUNK_BYTES (1 << 18)

typedef struct
{
  const BklHubName *name;
  BklHubClient *client;
  BklHubWriter *writer;
  char *commit, *folder; /* once the hub has named the commit */
  BklHubProgress progress;
  gpointer progress_data;
  GCancellable *cancellable;
} Download;

static const char *
get_revision (const Download *download)
{
  return download->name->revision != NULL ? download->name->revision : "main";
}

/* Git hashes a header with the size, and then the contents. */
static char *
compute_git_checksum (const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA1);
  gsize size = file != NULL ? g_mapped_file_get_length (file) : 0;
  g_autofree char *header = g_strdup_printf ("blob %zu", size);

  g_checksum_update (checksum, (const guchar *) header, strlen (header) + 1);
  if (size > 0)
    g_checksum_update (checksum, (const guchar *) g_mapped_file_get_contents (file), size);
  return g_strdup (g_checksum_get_string (checksum));
}

/* A connection that breaks off is taken up again where it did. */
static gboolean
copy_stream (Download *download, const char *name, BklHubFile *file, FILE *out, GChecksum *checksum, GError **error)
{
  g_autofree guchar *chunk = g_malloc (CHUNK_BYTES);
  guint64 done = 0, place = 0;

  for (guint n_failures = 0;;)
    {
      gssize n = g_input_stream_read (file->stream, chunk, CHUNK_BYTES, download->cancellable, NULL);
      gsize known = MIN (done - place, (gsize) MAX (n, 0)), fresh = MAX (n, 0) - known;

      if (g_cancellable_set_error_if_cancelled (download->cancellable, error))
        return FALSE;
      if (n <= 0 && done >= file->size && (n == 0 || file->size > 0))
        break;
      if (n <= 0 && !bkl_hub_wait_to_retry (n_failures++, -1, download->cancellable))
        return BKL_FAIL (error, MODEL, _ ("The connection broke off in “%s”. Try again."), name);
      if (n <= 0
          && !bkl_hub_client_resume (download->client, download->name->repository, name, done, file,
                                     download->cancellable, error))
        return FALSE;
      if (fwrite (chunk + known, 1, fresh, out) != fresh)
        return bkl_hub_writer_fail (download->writer, g_strerror (errno), error);
      g_checksum_update (checksum, chunk + known, (gssize) fresh);
      place = n > 0 ? place + n : file->start;
      done += fresh;
      n_failures = fresh > 0 ? 0 : n_failures;
      if (download->progress != NULL)
        download->progress (name, done, file->size, download->progress_data);
    }
  return (fflush (out) == 0 && fsync (fileno (out)) == 0)
         || bkl_hub_writer_fail (download->writer, g_strerror (errno), error);
}

static gboolean
save (Download *download, const char *name, BklHubFile *file, GError **error)
{
  const char *scratch = bkl_hub_writer_get_scratch (download->writer);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *found = NULL;
  FILE *out = g_fopen (scratch, "wbe");
  gboolean is_copied;

  if (out == NULL)
    return bkl_hub_writer_fail (download->writer, g_strerror (errno), error);
  is_copied = copy_stream (download, name, file, out, checksum, error);
  if (fclose (out) != 0 && is_copied)
    return bkl_hub_writer_fail (download->writer, g_strerror (errno), error);
  if (!is_copied)
    return FALSE;
  found = strlen (file->checksum) == 64 ? g_strdup (g_checksum_get_string (checksum)) : compute_git_checksum (scratch);
  if (!g_str_equal (found, file->checksum))
    return BKL_FAIL (error, MODEL, _ ("“%s” arrived with another checksum than the hub gave for it. Try again."), name);
  return bkl_hub_writer_keep (download->writer, download->commit, name, error);
}

static gboolean
has_file (const Download *download, const char *name)
{
  g_autofree char *path = g_build_filename (download->folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

static gboolean
link_users_file (Download *download, const char *name)
{
  g_autofree char *path = bkl_hub_cache_find_users_file (download->name->repository, download->commit, name);
  g_autofree char *target = path != NULL ? g_canonicalize_filename (path, NULL) : NULL;
  const char *scratch = bkl_hub_writer_get_scratch (download->writer);

  g_unlink (scratch);
  if (target == NULL || symlink (target, scratch) != 0)
    return FALSE;
  if (bkl_hub_writer_keep (download->writer, download->commit, name, NULL))
    return TRUE;
  g_unlink (scratch);
  return FALSE;
}

/* It is no failure if the commit has no such file. */
static gboolean
fetch_file (Download *download, const char *name, GError **error)
{
  g_auto (BklHubFile) file = { 0 };

  if (has_file (download, name) || link_users_file (download, name))
    return TRUE;
  if (!bkl_hub_client_open (download->client, download->name->repository, download->commit, name, &file,
                            download->cancellable, error))
    return FALSE;
  if (file.stream == NULL)
    return bkl_hub_writer_note_absent (download->writer, download->commit, name, error);
  return save (download, name, &file, error);
}

/* The answer for the config fixes the commit, in case the branch moves on meanwhile. */
static gboolean
fetch_config (Download *download, GError **error)
{
  g_auto (BklHubFile) file = { 0 };

  if (!bkl_hub_client_open (download->client, download->name->repository, get_revision (download), BKL_HUB_CONFIG,
                            &file, download->cancellable, error))
    return FALSE;
  if (file.stream == NULL)
    return BKL_FAIL (error, MODEL,
                     _ ("The hub has no config.json for it. Check its name, and that it is a model of transformers or "
                        "timm."));
  download->commit = g_strdup (file.commit);
  download->folder = bkl_hub_writer_get_folder (download->writer, file.commit);
  return save (download, BKL_HUB_CONFIG, &file, error);
}

/* Weights that only PyTorch can use are fetched only if there is one. Takes `cause`. */
static gboolean
can_convert (const Download *download, GError *cause, GError **error)
{
  const BklHubName *name = download->name;
  g_autoptr (GError) owned = cause;
  g_autofree char *text =
      g_strconcat (BKL_HUB_PREFIX, name->repository, name->revision != NULL ? "@" : NULL, name->revision, NULL);

  if (g_error_matches (cause, BKL_ERROR, BKL_ERROR_ARCHITECTURE))
    return bkl_bridge_check_python (&(BklConversion){ download->folder, text, .cause = cause->message },
                                    download->cancellable, error);
  g_propagate_error (error, g_steal_pointer (&owned));
  return FALSE;
}

static gboolean
fetch_pickle (Download *download, GError **error)
{
  GError *cause = NULL;

  bkl_zoo_fail_without_weights (&cause);
  return can_convert (download, cause, error) && fetch_file (download, BKL_HUB_PICKLE, error)
         && (has_file (download, BKL_HUB_PICKLE)
             || BKL_FAIL (error, MODEL, _ ("It has no model.safetensors, and no pytorch_model.bin.")));
}

static gboolean
fetch_weights (Download *download, GError **error)
{
  g_auto (GStrv) files = NULL;

  if (!fetch_file (download, BKL_SAFETENSORS_FILE, error)
      || (!has_file (download, BKL_SAFETENSORS_FILE) && !fetch_file (download, BKL_SAFETENSORS_INDEX, error)))
    return FALSE;
  if (!has_file (download, BKL_SAFETENSORS_FILE) && !has_file (download, BKL_SAFETENSORS_INDEX))
    return fetch_pickle (download, error);
  files = bkl_safetensors_list_files (download->folder, error);
  for (char **file = files; file != NULL && *file != NULL; file++)
    {
      if (!fetch_file (download, *file, error))
        return FALSE;
      if (!has_file (download, *file))
        return BKL_FAIL (error, MODEL, _ ("The hub lacks its file “%s”. Tell the model’s owner."), *file);
    }
  return files != NULL;
}

static gboolean
is_offline (void)
{
  return bkl_hub_is_switched_on ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE");
}

/* Only a branch or tag that the user has named is looked up again. */
static char *
find_settled (const BklHubName *name)
{
  return name->revision == NULL || bkl_hub_is_commit (name->revision) ? bkl_hub_cache_find (name, FALSE) : NULL;
}

static char *
download_model (Download *download, GError **error)
{
  GError *cause = NULL;
  char *folder;

  download->client = bkl_hub_client_new (error);
  if (download->client != NULL)
    download->writer = bkl_hub_writer_open (download->name->repository, download->cancellable, error);
  if (download->writer == NULL)
    return NULL;
  /* Another process may have fetched it while this one waited. */
  folder = find_settled (download->name);
  if (folder == NULL && fetch_config (download, error)
      && (bkl_zoo_check (download->folder, &cause) || can_convert (download, cause, error))
      && (bkl_zoo_is_timm (download->folder) || fetch_file (download, BKL_HUB_PREPROCESSOR, error))
      && fetch_weights (download, error)
      && bkl_hub_writer_note_revision (download->writer, download->commit, get_revision (download), error))
    folder = g_strdup (download->folder);
  return folder;
}

char *
bkl_hub_find_cached (const char *text)
{
  g_auto (BklHubName) name = { 0 };

  return bkl_hub_name_parse (&name, text, NULL) ? bkl_hub_cache_find (&name, FALSE) : NULL;
}

char *
bkl_hub_fetch (const char *text, BklHubProgress progress, gpointer progress_data, GCancellable *cancellable,
               GError **error)
{
  g_auto (BklHubName) name = { 0 };
  Download download = { &name, .progress = progress, .progress_data = progress_data, .cancellable = cancellable };
  char *folder;

  if (!bkl_hub_name_parse (&name, text, error))
    return NULL;
  folder = is_offline () ? bkl_hub_cache_find (&name, TRUE) : find_settled (&name);
  if (folder == NULL && is_offline ())
    g_set_error_literal (
        error, BKL_ERROR, BKL_ERROR_MODEL,
        _ ("No cache holds it, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set. Unset that for the first use."));
  else if (folder == NULL)
    folder = download_model (&download, error);
  if (folder == NULL && error != NULL && g_error_matches (*error, BKL_ERROR, BKL_ERROR_ARCHITECTURE))
    g_prefix_error (error, _ ("The model “%s” cannot be opened. "), name.repository);
  else if (folder == NULL)
    /* Translators: a model's name on the hub; a sentence with the cause follows. */
    g_prefix_error (error, _ ("The model “%s” cannot be downloaded. "), name.repository);

  g_clear_pointer (&download.writer, bkl_hub_writer_close);
  g_clear_pointer (&download.client, bkl_hub_client_free);
  g_free (download.commit);
  g_free (download.folder);
  return folder;
}

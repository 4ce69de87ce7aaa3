#include "engine/audit/bkl-audit-run.h"

#include <errno.h>
#include <math.h>

#include "engine/audit/bkl-audit-batch.h"
#include "engine/audit/bkl-audit-loader.h"
#include "engine/audit/bkl-audit-store.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-json.h"

/* A commit waits for the disk, so results gather for a while. A kill loses no more than this. */
#define COMMIT_MICROSECONDS (2 * G_USEC_PER_SEC)
#define MOST_UNCOMMITTED 512

typedef struct
{
  const BklAuditRequest *request;
  BklAuditOutcome *outcome;
  GPtrArray *files;   /* of all shards */
  GHashTable *wanted; /* this shard's that are still to do, by name */
  GPtrArray *pending; /* the same, in order */
  BklAuditLoader *loader;
  BklExplainer *explainer;
  BklQuestion *question;
  BklMotifCutter *cutter; /* NULL without concepts */
  BklModel *labelled;     /* the model with the sub-folders' names as its labels, or NULL */
  BklAuditHeader *header;
  BklAuditStore *store;
  GPtrArray *finished; /* records that are not yet in the store */
  guint n_warned;
  char *first_warning;
} Run;

static void
run_clear (Run *run)
{
  g_clear_pointer (&run->loader, bkl_audit_loader_free);
  g_clear_pointer (&run->question, bkl_question_free);
  g_clear_pointer (&run->cutter, bkl_motif_cutter_free);
  g_clear_pointer (&run->labelled, bkl_model_unref);
  bkl_audit_header_free (run->header);
  g_clear_pointer (&run->store, bkl_audit_store_close);
  g_ptr_array_unref (run->finished);
  g_ptr_array_unref (run->pending);
  g_hash_table_unref (run->wanted);
  g_clear_pointer (&run->files, g_ptr_array_unref);
  g_free (run->first_warning);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

/* An audit that was begun without concepts goes on so, since its pictures would all have to be explained again. */
static void
plan_concepts (Run *run)
{
  g_autoptr (BklAuditStore) begun = bkl_audit_store_open_first (run->request->out);

  run->cutter = run->request->skips_concepts ? NULL : bkl_motif_cutter_new (run->question->model);
  if (run->cutter != NULL && begun != NULL && begun->header->concept_layer == NULL)
    {
      g_clear_pointer (&run->cutter, bkl_motif_cutter_free);
      bkl_notices_add (run->outcome->notices, BKL_NOTICE_SETTING,
                       _ ("This audit was begun without concepts, and goes on so. One into a new folder has them."));
    }
  if (run->cutter == NULL)
    return;
  run->question->with_probe = TRUE;
  run->header->concept_layer = g_strdup (bkl_motif_cutter_get_layer (run->cutter));
  run->header->motifs = bkl_motif_cutter_get_shape (run->cutter);
}

/* The batch does not depend on the number of pictures, so that all shards round alike. */
static gboolean
plan (Run *run, GError **error)
{
  guint suggested;

  run->question = bkl_audit_batch_plan (run->request, run->header, error);
  if (run->question == NULL)
    return FALSE;
  plan_concepts (run);
  suggested = bkl_explainer_suggest_pictures (run->explainer, run->question, error);
  run->outcome->batch = run->request->batch > 0 ? run->request->batch : suggested;
  return suggested > 0;
}

static gboolean
take_truth (Run *run, GError **error)
{
  const BklAuditRequest *request = run->request;
  g_auto (GStrv) names = request->classes == NULL ? bkl_dataset_list_class_folders (run->files) : NULL;

  run->labelled = bkl_model_take_folder_labels (request->question->model, (const char *const *) names);
  if (run->labelled != NULL)
    bkl_settings_warn_of_labels (&run->labelled->settings, run->outcome->notices);
  return bkl_dataset_take_truth (run->files, run->labelled != NULL ? run->labelled : request->question->model,
                                 request->folder, request->classes, &run->outcome->columns, run->outcome->notices,
                                 error);
}

static gboolean
list_files (Run *run, GError **error)
{
  const BklAuditRequest *request = run->request;
  const BklModel *model = request->question->model;
  GPtrArray *notices = run->outcome->notices;

  run->files = bkl_dataset_list (request->folder, (const char *[]){ request->out, request->masks }, 2, notices, error);
  if (run->files == NULL || !take_truth (run, error))
    return FALSE;
  for (guint i = 0; i < run->files->len; i++)
    {
      BklDataFile *file = run->files->pdata[i];

      if (model->is_unsettled && !bkl_input_is_array (file->name))
        return BKL_FAIL (error, INPUT, _ ("The model does not say how pictures are normalised. Choose that first."));
      if (bkl_dataset_get_shard (file->name, request->n_shards) == request->shard)
        g_hash_table_insert (run->wanted, file->name, file);
    }
  run->outcome->n_pictures = g_hash_table_size (run->wanted);
  run->loader = bkl_audit_loader_new (request, run->files, notices, error);
  return run->loader != NULL;
}

/* A data set may move, or gain and lose pictures. One that has done both is taken for another. */
static gboolean
check_neighbours (const Run *run, GError **error)
{
  g_autoptr (GPtrArray) paths = bkl_audit_store_list (run->request->out);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (BklAuditStore) store = bkl_audit_store_open (paths->pdata[i], FALSE, error);

      if (store == NULL
          || (store->header != NULL && !bkl_audit_header_check (store->header, store->title, run->header, error)))
        return FALSE;
      if (store->header != NULL && !g_str_equal (store->header->folder, run->header->folder)
          && !g_str_equal (store->header->list, run->header->list))
        return BKL_FAIL (error, INPUT,
                         _ ("“%s” is of an audit of other pictures. Give each audit a folder of its own."),
                         store->title);
      if (store->header != NULL && !bkl_audit_header_has_like_motifs (store->header, run->header))
        return BKL_FAIL (
            error, INPUT,
            _ ("“%s” was begun with other concepts. Leave out --no-concepts, or give this audit a folder of its own."),
            store->title);
    }
  return TRUE;
}

/* Without a table, a picture's class follows from its name. So another one means that the table was left out.
 * Annotations that are found by themselves may change. */
static BklAuditFate
keep_picture (const char *name, const char *truth, const char *version, const char *checksum, gpointer data,
              GError **error)
{
  Run *run = data;
  const BklDataFile *file = g_hash_table_lookup (run->wanted, name);
  g_autofree char *truth_now = file != NULL ? bkl_data_file_format_truth (file) : NULL;

  if (file == NULL)
    return BKL_FATE_GONE;
  if (truth != NULL && g_strcmp0 (truth, truth_now) != 0 && run->request->classes == NULL && file->objects == NULL)
    {
      g_set_error (
          error, BKL_ERROR, BKL_ERROR_INPUT,
          _ ("“%s” was begun with other true classes than the sub-folders give. Give its table again, with --classes."),
          run->store->title);
      return BKL_FATE_FAILED;
    }
  if (g_strcmp0 (truth, truth_now) != 0 || !bkl_audit_loader_is_unchanged (run->loader, file, version, checksum))
    return BKL_FATE_REDONE;
  g_hash_table_remove (run->wanted, name);
  return BKL_FATE_KEPT;
}

static GStrv
list_remarks (const GPtrArray *notices)
{
  g_autoptr (GStrvBuilder) remarks = g_strv_builder_new ();

  for (guint i = 0; i < notices->len; i++)
    if (((const BklNotice *) notices->pdata[i])->kind == BKL_NOTICE_DATA_SET)
      g_strv_builder_add (remarks, ((const BklNotice *) notices->pdata[i])->text);
  return g_strv_builder_end (remarks);
}

static void
describe (Run *run)
{
  const BklAuditRequest *request = run->request;
  g_autofree char *folder = g_canonicalize_filename (request->folder, NULL);
  BklAuditHeader *header = run->header;

  header->session = bkl_session_new (request->question);
  header->session->keeps_labels = TRUE;
  if (run->labelled != NULL)
    bkl_settings_offer_labels (&header->session->settings, BKL_SOURCE_FOLDERS,
                               g_strdupv (run->labelled->settings.labels), NULL);
  header->explain = g_strdup (request->explains_prediction ? "predicted" : "true");
  header->has_masks = request->masks != NULL;
  header->has_guessed_classes = bkl_notices_find (run->outcome->notices, BKL_NOTICE_CLASS) != NULL;
  header->remarks = list_remarks (run->outcome->notices);
  header->n_shards = request->n_shards;
  header->title = g_strdup (request->question->model->title);
  header->folder = g_filename_to_uri (folder, NULL, NULL);
  header->list = bkl_dataset_dup_checksum (run->files);
  header->shard = request->shard;
  header->n_pictures = run->files->len;
  header->n_own_pictures = run->outcome->n_pictures;
  header->n_classes = request->question->model->n_classes;
}

static gboolean
open_store (Run *run, GError **error)
{
  const BklAuditRequest *request = run->request;
  g_autofree char *path = bkl_audit_store_get_path (request->out, request->shard, request->n_shards);
  g_autofree char *shown = g_filename_display_name (request->out);

  if (g_mkdir_with_parents (request->out, 0777) != 0)
    return BKL_FAIL (error, OUTPUT, _ ("The folder “%s” cannot be made: %s."), shown, g_strerror (errno));
  describe (run);
  if (!check_neighbours (run, error) || (run->store = bkl_audit_store_open (path, TRUE, error)) == NULL
      || !bkl_audit_store_begin (run->store, run->header, keep_picture, run, error))
    return FALSE;
  for (guint i = 0; i < run->files->len; i++)
    if (g_hash_table_contains (run->wanted, ((const BklDataFile *) run->files->pdata[i])->name))
      g_ptr_array_add (run->pending, run->files->pdata[i]);
  run->outcome->n_kept = run->outcome->n_pictures - run->pending->len;
  run->outcome->store = g_strdup (run->store->title);
  return TRUE;
}

/* Takes the record. */
static void
finish (Run *run, BklAuditRecord *record)
{
  g_clear_pointer (&record->input, bkl_input_unref);
  g_clear_pointer (&record->mask, g_free);
  g_ptr_array_add (run->finished, record);
  if (record->problem != NULL)
    {
      run->outcome->n_skipped++;
      g_ptr_array_add (run->outcome->skipped, g_filename_display_name (record->file->name));
      g_ptr_array_add (run->outcome->skipped, g_strdup (record->problem));
      return;
    }
  run->outcome->n_explained++;
  if (record->warning != NULL && run->n_warned++ == 0)
    run->first_warning = g_strdup (record->warning);
}

static gboolean
explain_batch (Run *run, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) records = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_record_free);
  g_autofree BklAuditRecord **explained = NULL;
  BklAuditRecord *record;
  gsize n_explained;

  while (records->len < run->outcome->batch && run->finished->len < MOST_UNCOMMITTED
         && (record = bkl_audit_loader_next (run->loader)) != NULL)
    if (record->problem != NULL)
      finish (run, record);
    else
      g_ptr_array_add (records, record);
  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || (records->len > 0
          && !bkl_audit_batch_explain (run->explainer, run->question, run->header, run->cutter, run->outcome->batch,
                                       records, cancellable, error)))
    return FALSE;
  explained = (BklAuditRecord **) g_ptr_array_steal (records, &n_explained);
  for (gsize i = 0; i < n_explained; i++)
    finish (run, explained[i]);
  return TRUE;
}

static gboolean
explain_all (Run *run, BklAuditProgress progress, gpointer data, GCancellable *cancellable, GError **error)
{
  BklAuditOutcome *outcome = run->outcome;
  gint64 started = g_get_monotonic_time (), committed = started;

  bkl_audit_loader_start (run->loader, run->pending, outcome->batch);
  for (gboolean is_over = run->pending->len == 0; !is_over;)
    {
      if (!explain_batch (run, cancellable, error))
        {
          bkl_audit_store_add (run->store, run->finished, NULL);
          return FALSE;
        }
      is_over = outcome->n_explained + outcome->n_skipped == run->pending->len;
      if (is_over || run->finished->len >= MOST_UNCOMMITTED
          || g_get_monotonic_time () - committed > COMMIT_MICROSECONDS)
        {
          if (!bkl_audit_store_add (run->store, run->finished, error))
            return FALSE;
          g_ptr_array_set_size (run->finished, 0);
          committed = g_get_monotonic_time ();
        }
      outcome->seconds = (double) (g_get_monotonic_time () - started) / G_USEC_PER_SEC;
      if (progress != NULL)
        progress (outcome, data);
    }
  return TRUE;
}

BklAuditOutcome *
bkl_audit_run (const BklAuditRequest *request, BklExplainer *explainer, BklAuditProgress progress, gpointer data,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (BklAuditOutcome) outcome = g_new0 (BklAuditOutcome, 1);
  g_auto (Run) run = { .request = request,
                       .outcome = outcome,
                       .explainer = explainer,
                       .header = g_new0 (BklAuditHeader, 1),
                       .wanted = g_hash_table_new (g_str_hash, g_str_equal),
                       .pending = g_ptr_array_new (),
                       .finished = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_record_free) };

  outcome->skipped = g_ptr_array_new_with_free_func (g_free);
  outcome->notices = bkl_notices_new ();
  if (!plan (&run, error) || !list_files (&run, error) || !open_store (&run, error)
      || !explain_all (&run, progress, data, cancellable, error))
    return NULL;
  if (run.files->len == outcome->n_skipped)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("None of the pictures can be explained. %s"),
                   (const char *) outcome->skipped->pdata[1]);
      return NULL;
    }
  if (run.n_warned > 0)
    bkl_audit_sum_up_warnings (outcome->notices, run.n_warned, run.first_warning);
  return g_steal_pointer (&outcome);
}

void
bkl_audit_outcome_free (BklAuditOutcome *outcome)
{
  g_ptr_array_unref (outcome->skipped);
  g_ptr_array_unref (outcome->notices);
  g_free (outcome->store);
  g_free (outcome->columns);
  g_free (outcome);
}

double
bkl_audit_outcome_get_fraction (const BklAuditOutcome *outcome)
{
  return (double) (outcome->n_kept + outcome->n_explained + outcome->n_skipped) / MAX (outcome->n_pictures, 1);
}

char *
bkl_audit_outcome_describe (const BklAuditOutcome *outcome)
{
  guint n_new = outcome->n_explained + outcome->n_skipped, n_done = outcome->n_kept + n_new;
  guint left = (guint) ceil (outcome->seconds / MAX (n_new, 1) * (outcome->n_pictures - n_done));

  /* Translators: two counts, then hours, minutes and seconds. */
  return g_strdup_printf (_ ("%u of %u pictures, %u:%02u:%02u left"), n_done, outcome->n_pictures, left / 3600,
                          left / 60 % 60, left % 60);
}

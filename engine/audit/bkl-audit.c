#include "engine/audit/bkl-audit.h"

#include <math.h>

#include "engine/audit/bkl-concept.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-numbers.h"

BklAudit *
bkl_audit_ref (BklAudit *audit)
{
  return g_atomic_rc_box_acquire (audit);
}

static void
clear_audit (gpointer data)
{
  BklAudit *audit = data;
  GPtrArray *lists[] = { audit->groups,   audit->rests,   audit->classes, audit->concepts, audit->entries,
                         audit->pictures, audit->skipped, audit->notices, audit->stores };

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_ptr_array_unref (lists[i]);
  g_clear_pointer (&audit->whitening, bkl_whitening_free);
  g_array_unref (audit->missing_shards);
  g_array_unref (audit->unfinished_shards);
}

void
bkl_audit_unref (BklAudit *audit)
{
  g_atomic_rc_box_release_full (audit, clear_audit);
}

static void
summarise_entries (const BklAudit *audit, GString *text)
{
  guint counts[BKL_N_OUTCOMES] = { 0 }, n_errors = 0;
  double sum = 0;

  for (guint i = 0; i < audit->entries->len; i++)
    {
      const BklAuditEntry *entry = audit->entries->pdata[i];

      counts[entry->outcome]++;
      n_errors += !isnan (entry->error);
      sum += !isnan (entry->error) ? fabs (entry->error) : 0;
    }
  if (n_errors > 0)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Mean absolute error: %.4g."), sum / n_errors);
  if (counts[BKL_OUTCOME_UNKNOWN] < audit->entries->len)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Objects found: %u. False: %u. Missed: %u."),
                            counts[BKL_OUTCOME_FOUND], counts[BKL_OUTCOME_FALSE], counts[BKL_OUTCOME_MISSED]);
  else if (bkl_audit_get_task (audit) == BKL_TASK_DETECT)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Objects: %u."), audit->entries->len);
}

char *
bkl_audit_summarise (const BklAudit *audit)
{
  GString *text = g_string_new (NULL);
  guint n_known = 0, n_right = 0;

  for (guint i = 0; i < audit->pictures->len; i++)
    {
      n_known += ((const BklAuditPicture *) audit->pictures->pdata[i])->is_right >= 0;
      n_right += ((const BklAuditPicture *) audit->pictures->pdata[i])->is_right > 0;
    }
  g_string_printf (text, _ ("Pictures explained: %u. Skipped: %u."), audit->pictures->len, audit->skipped->len);
  summarise_entries (audit, text);
  if (n_known > 0 && bkl_audit_get_task (audit) != BKL_TASK_DETECT)
    g_string_append_printf (g_string_append_c (text, ' '), _ ("Classed right: %u of %u, or %.1f%%."), n_right, n_known,
                            100.0 * n_right / n_known);
  return g_string_free (text, FALSE);
}

char *
bkl_audit_dup_label (const BklAudit *audit, guint class_index)
{
  GStrv labels = audit->header->session->settings.labels;

  return labels != NULL && class_index < audit->header->n_classes ? g_strdup (labels[class_index])
                                                                  : g_strdup_printf ("%u", class_index);
}

char *
bkl_audit_dup_truth (const BklAudit *audit, const BklAuditPicture *picture)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; picture->file.truth != NULL && i < picture->file.truth->len; i++)
    {
      g_autofree char *label = bkl_audit_dup_label (audit, g_array_index (picture->file.truth, guint, i));

      g_string_append_printf (text, "%s%s", i > 0 ? " | " : "", label);
    }
  for (guint i = 0; picture->file.values != NULL && i < picture->file.values->len; i++)
    {
      const double *value = &g_array_index (picture->file.values, double, i);
      g_autofree char *number = bkl_numbers_to_string (value, !isnan (*value));

      g_string_append_printf (text, "%s%s", i > 0 ? " | " : "", number);
    }
  return g_string_free (text, FALSE);
}

char *
bkl_audit_word_group (const BklAudit *audit, const BklAuditGroup *group)
{
  g_autofree char *label = bkl_audit_dup_label (audit, group->class_index);

  if (group->by_concept != NULL
      && 2 * g_array_index (group->by_concept->classes, BklConceptClass, 0).size <= group->entries->len)
    return g_strdup_printf (group->by_concept->is_shortcut ? _ ("Shortcut in %u classes") : _ ("Concept in %u classes"),
                            group->by_concept->classes->len);
  if (group->by_concept != NULL)
    /* Translators: the label of the class in which it is commonest. */
    return g_strdup_printf (group->by_concept->is_shortcut ? _ ("Shortcut in %s") : _ ("Concept in %s"), label);
  if (group->outcome == BKL_OUTCOME_UNKNOWN)
    return g_steal_pointer (&label);
  /* Translators: a label. */
  return g_strdup_printf (group->outcome == BKL_OUTCOME_FALSE ? _ ("False: %s") : _ ("Missed: %s"), label);
}

char *
bkl_audit_word_size (const BklAudit *audit, const BklAuditGroup *group)
{
  gboolean has_objects = bkl_audit_get_task (audit) == BKL_TASK_DETECT;

  if (group->rank == 0 && group != group->rest)
    return g_strdup_printf (has_objects ? ngettext ("%u object", "%u objects", group->class_size)
                                        : ngettext ("%u picture", "%u pictures", group->class_size),
                            group->class_size);
  if (isnan (group->separation))
    return g_strdup_printf (has_objects ? _ ("%u of %u objects") : _ ("%u of %u pictures"), group->entries->len,
                            group->class_size);
  return g_strdup_printf (has_objects ? _ ("%u of %u objects, with a separation of %.1f")
                                      : _ ("%u of %u pictures, with a separation of %.1f"),
                          group->entries->len, group->class_size, group->separation);
}

const char *
bkl_audit_word_mask (const BklAudit *audit)
{
  return bkl_audit_get_task (audit) == BKL_TASK_DETECT && !audit->header->has_masks ? _ ("Relevance inside the box")
                                                                                    : _ ("Relevance inside the mask");
}

char *
bkl_audit_word_verdict (const BklAudit *audit, const BklAuditEntry *entry)
{
  gboolean is_area = bkl_audit_get_task (audit) == BKL_TASK_SEGMENT;
  guint class_index = entry->is_object || is_area ? entry->class_index : entry->picture->prediction;
  double score = is_area ? entry->probability : entry->confidence;
  g_autofree char *label = audit->header->session->settings.labels != NULL ? bkl_audit_dup_label (audit, class_index)
                                                                           : g_strdup_printf ("#%u", class_index);
  g_autofree char *confidence = isnan (score) ? NULL : g_strdup_printf (" · %.0f%%", 100 * score);
  g_autofree char *value = bkl_word_number (entry->logit), *truth = bkl_word_number (entry->logit - entry->error);

  if (bkl_audit_get_task (audit) == BKL_TASK_REGRESS)
    /* Translators: the model's value, and the true one. */
    return isnan (entry->error) ? g_steal_pointer (&value) : g_strdup_printf (_ ("%s, truly %s"), value, truth);
  if (entry->outcome == BKL_OUTCOME_MISSED)
    /* Translators: a label, and a percentage that may be missing. */
    return g_strdup_printf (_ ("✗ missed %s%s"), label, confidence != NULL ? confidence : "");
  return g_strconcat (entry->is_right == 0 ? "✗ " : "", label, confidence, NULL);
}

const char *
bkl_outcome_get_name (BklOutcome outcome)
{
  static const char *const names[BKL_N_OUTCOMES] = { "", "found", "false", "missed" };

  return names[outcome];
}

BklAim
bkl_audit_entry_get_aim (const BklAuditEntry *entry)
{
  BklAim aim = BKL_AIM_AT (entry->class_index);

  if (entry->is_object)
    aim.where = entry->candidate >= 0 ? (BklWhere){ .kind = BKL_WHERE_CANDIDATE, .index = entry->candidate }
                                      : (BklWhere){ .kind = BKL_WHERE_BOX, .bounds = entry->box };
  return aim;
}

int
bkl_audit_entry_compare_classes (gconstpointer a, gconstpointer b)
{
  guint first = (*(BklAuditEntry *const *) a)->class_index, second = (*(BklAuditEntry *const *) b)->class_index;

  return (first > second) - (first < second);
}

static sqlite3_stmt *
fetch_row (const BklAuditStore *store, const char *sql, gint64 id, GError **error)
{
  g_autoptr (sqlite3_stmt) row = bkl_audit_store_prepare (store, sql, error);
  int status;

  if (row == NULL)
    return NULL;
  sqlite3_bind_int64 (row, 1, id);
  status = sqlite3_step (row);
  if (status == SQLITE_ROW)
    return g_steal_pointer (&row);
  if (status == SQLITE_DONE)
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("“%s” has changed since it was opened. Open it again."),
                 store->title);
  else
    bkl_audit_store_fail (store, error);
  return NULL;
}

static gboolean
unpack_column (sqlite3_stmt *row, int column, float *values, gsize n)
{
  const void *bytes = sqlite3_column_blob (row, column);

  return values == NULL || bkl_audit_unpack (bytes, sqlite3_column_bytes (row, column), values, n);
}

gboolean
bkl_audit_read_entry (const BklAudit *audit, const BklAuditEntry *entry, float *heatmap, float *channels,
                      GError **error)
{
  const BklAuditStore *store = entry->picture->store;
  g_autoptr (sqlite3_stmt) row =
      fetch_row (store, "SELECT heatmap, channels FROM explanations WHERE id = ?", entry->id, error);

  return row != NULL
         && ((unpack_column (row, 0, heatmap, (gsize) audit->header->map_width * audit->header->map_height)
              && unpack_column (row, 1, channels, audit->header->n_channels))
             || bkl_audit_store_fail_damaged (store, error));
}

gboolean
bkl_audit_read_motifs (const BklAudit *audit, const BklAuditEntry *entry, BklMotifs *motifs, GError **error)
{
  const BklAuditStore *store = entry->picture->store;
  g_autoptr (sqlite3_stmt) row = fetch_row (store, "SELECT motifs FROM motifs WHERE explanation = ?", entry->id, error);
  const void *bytes = row != NULL ? sqlite3_column_blob (row, 0) : NULL;

  return row != NULL
         && (bkl_motifs_unpack (motifs, &audit->header->motifs, bytes, sqlite3_column_bytes (row, 0))
             || bkl_audit_store_fail_damaged (store, error));
}

GBytes *
bkl_audit_read_thumbnail (const BklAuditEntry *entry, GError **error)
{
  const BklAuditPicture *picture = entry->picture;
  g_autoptr (sqlite3_stmt) row =
      entry->is_object
          ? fetch_row (picture->store, "SELECT thumbnail FROM objects WHERE explanation = ?", entry->id, error)
          : fetch_row (picture->store, "SELECT thumbnail FROM pictures WHERE id = ?", picture->id, error);
  const void *bytes = row != NULL ? sqlite3_column_blob (row, 0) : NULL;

  return row != NULL ? g_bytes_new (bytes, sqlite3_column_bytes (row, 0)) : NULL;
}

#include "engine/audit/bkl-audit-filter.h"

#include <math.h>

#include "engine/base/bkl-statistics.h"
#include "engine/explain/bkl-question.h"

static gboolean
passes (const BklAuditEntry *entry, const BklAuditFilter *filter)
{
  return (filter->class_index == BKL_NO_CLASS || entry->class_index == (guint) filter->class_index)
         && (filter->confusion == NULL || bkl_confusion_find_cell (filter->confusion, entry) == (int) filter->cell)
         && (filter->verdict == BKL_AUDIT_ALL || entry->is_right == (filter->verdict == BKL_AUDIT_RIGHT))
         && !(entry->confidence < filter->least_confidence || entry->confidence > filter->most_confidence);
}

/* The largest comes first. */
static double
get_key (const BklAuditEntry *entry, BklAuditOrder order)
{
  switch (order)
    {
    case BKL_AUDIT_BY_GROUP:
      return entry->group->rank > 0 ? 1 / (2 + entry->distance) - entry->group->rank : NAN;
    case BKL_AUDIT_BY_CLASS:
      return -(double) entry->class_index;
    case BKL_AUDIT_BY_ERROR:
      return entry->is_right == 0 ? fmax (entry->confidence, 0) : fabs (entry->error);
    case BKL_AUDIT_MOST_CONFIDENT:
      return entry->confidence;
    case BKL_AUDIT_LEAST_CONFIDENT:
      return -entry->confidence;
    case BKL_AUDIT_MOST_BORDER:
      return entry->border_share;
    case BKL_AUDIT_LEAST_MASK:
      return -entry->mask_share;
    default:
      return 0;
    }
}

GPtrArray *
bkl_audit_filter (const BklAudit *audit, const BklAuditFilter *filter)
{
  g_autoptr (GPtrArray) passed = g_ptr_array_new ();
  g_autofree double *keys = g_new (double, audit->entries->len + 1);
  g_autofree guint *order = NULL;
  g_autoptr (GHashTable) places = g_hash_table_new (NULL, NULL); /* in the group, from 1 */
  GPtrArray *sorted = g_ptr_array_new ();

  for (guint i = 0; filter->group != NULL && i < filter->group->entries->len; i++)
    g_hash_table_insert (places, filter->group->entries->pdata[i], GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < audit->entries->len; i++)
    {
      BklAuditEntry *entry = audit->entries->pdata[i];
      double place = GPOINTER_TO_UINT (g_hash_table_lookup (places, entry));

      if ((filter->group != NULL && place == 0) || !passes (entry, filter))
        continue;
      keys[passed->len] = place > 0 && filter->order == BKL_AUDIT_BY_GROUP
                              ? -place
                              : fmax (get_key (entry, filter->order), -G_MAXDOUBLE);
      g_ptr_array_add (passed, entry);
    }
  order = bkl_statistics_order (keys, passed->len);
  for (guint i = 0; i < passed->len; i++)
    g_ptr_array_add (sorted, passed->pdata[order[i]]);
  return sorted;
}

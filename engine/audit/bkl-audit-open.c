#include "engine/audit/bkl-audit-open.h"

#include "engine/audit/bkl-audit-groups.h"
#include "engine/audit/bkl-audit-join.h"
#include "engine/audit/bkl-concept.h"
#include "engine/audit/bkl-concepts.h"

static void
free_picture (gpointer data)
{
  BklAuditPicture *picture = data;

  bkl_data_file_clear (&picture->file);
  g_free (picture->problem);
  g_free (picture->warning);
  g_free (picture);
}

BklAudit *
bkl_audit_open (const char *const *places, GCancellable *cancellable, GError **error)
{
  g_autoptr (BklAudit) audit = g_atomic_rc_box_new0 (BklAudit);

  audit->stores = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_store_close);
  audit->missing_shards = g_array_new (FALSE, FALSE, sizeof (guint));
  audit->unfinished_shards = g_array_new (FALSE, FALSE, sizeof (guint));
  audit->notices = bkl_notices_new ();
  audit->pictures = g_ptr_array_new_with_free_func (free_picture);
  audit->skipped = g_ptr_array_new_with_free_func (free_picture);
  audit->entries = g_ptr_array_new_with_free_func (g_free);
  audit->groups = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_group_free);
  audit->rests = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_group_free);
  audit->classes = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_audit_group_free);
  audit->concepts = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_concept_free);
  if (!bkl_audit_join (audit, places, error) || !bkl_audit_find_concepts (audit, cancellable, error)
      || !bkl_audit_find_groups (audit, cancellable, error))
    return NULL;
  return g_steal_pointer (&audit);
}

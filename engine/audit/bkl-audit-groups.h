#pragma once

#include "engine/audit/bkl-audit.h"

/* Fills in the groups of a joined audit. It holds the numbers of one class at a time. */
gboolean bkl_audit_find_groups (BklAudit *audit, GCancellable *cancellable, GError **error);

void bkl_audit_group_free (BklAuditGroup *group);

#pragma once

#include "engine/audit/bkl-audit.h"

/* Fills in the concepts of a joined audit, or says in its `search` why there are none. docs/audits.md gives the method.
 * It holds the motifs of a few hundred pictures at a time. */
gboolean bkl_audit_find_concepts (BklAudit *audit, GCancellable *cancellable, GError **error);

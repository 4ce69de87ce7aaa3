/* Explains many pictures in one pass, and boils each explanation down to its record. */

#pragma once

#include "engine/audit/bkl-audit-header.h"
#include "engine/audit/bkl-audit-record.h"
#include "engine/audit/bkl-audit-request.h"

/* Returns the question that is put to all pictures, and gives the header its layer and the sizes of a record. */
BklQuestion *bkl_audit_batch_plan (const BklAuditRequest *request, BklAuditHeader *header, GError **error);

/* Fills in up to `pictures` records that have inputs. One whose numbers are not finite gets a problem. `cutter` is NULL
 * without concepts. */
gboolean bkl_audit_batch_explain (BklExplainer *explainer, const BklQuestion *question, const BklAuditHeader *header,
                                  const BklMotifCutter *cutter, guint pictures, const GPtrArray *records,
                                  GCancellable *cancellable, GError **error);

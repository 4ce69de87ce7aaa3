/* An audit's groups, classes and confusion matrix, and a grid of its pictures that they filter.
 *
 * Signals:
 *   chosen (const BklAuditEntry *)   the user wants to look at this one */

#pragma once

#include <adwaita.h>

#include "engine/audit/bkl-audit.h"

#define BKL_TYPE_AUDIT_BROWSER (bkl_audit_browser_get_type ())
G_DECLARE_FINAL_TYPE (BklAuditBrowser, bkl_audit_browser, BKL, AUDIT_BROWSER, AdwBin)

void bkl_audit_browser_set_audit (BklAuditBrowser *self, BklAudit *audit);

/* NULL before the first. */
BklAudit *bkl_audit_browser_get_audit (BklAuditBrowser *self);

/* The chosen one, or NULL. */
const BklAuditGroup *bkl_audit_browser_get_group (BklAuditBrowser *self);

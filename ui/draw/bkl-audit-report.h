#pragma once

#include "engine/audit/bkl-audit.h"

/* Writes report.csv, report.json and report.html. If one cannot be written, the folder keeps those that it had. */
gboolean bkl_audit_write_report (const BklAudit *audit, const char *folder, GCancellable *cancellable, GError **error);

#pragma once

#include "engine/audit/bkl-audit.h"

/* An audit as one HTML page that needs no other file and has no script. The caller frees it. */
char *bkl_audit_to_html (const BklAudit *audit, GCancellable *cancellable, GError **error);

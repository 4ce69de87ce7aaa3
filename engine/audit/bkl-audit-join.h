#pragma once

#include "engine/audit/bkl-audit.h"

/* Opens the stores, checks that they are of one audit, and fills in all but the groups. */
gboolean bkl_audit_join (BklAudit *audit, const char *const *places, GError **error);

/* Says what the chosen group is, with a concept's clearest crops. Its button activates audit.mend. */

#pragma once

#include <adwaita.h>

#include "engine/audit/bkl-audit.h"

#define BKL_TYPE_GROUP_BAR (bkl_group_bar_get_type ())
G_DECLARE_FINAL_TYPE (BklGroupBar, bkl_group_bar, BKL, GROUP_BAR, AdwBin)

/* Without a group, it says whether the audit has found shortcuts. */
void bkl_group_bar_show (BklGroupBar *self, BklAudit *audit, const BklAuditGroup *group);

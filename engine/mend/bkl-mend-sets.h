/* Which of an audit's pictures find the correction, and which judge it. No picture does both. */

#pragma once

#include "engine/audit/bkl-audit.h"

/* Each list has one BklAuditEntry of each of its pictures. */
typedef struct
{
  GPtrArray *marked, *plain; /* to find it: of the group, and of the others */
  GPtrArray *group, *others; /* to judge it */
  double group_share;        /* of all pictures */
  double rest_accuracy;      /* of the members' classmates in the audit, or NAN */
} BklMendSets;

/* Pictures that are gone from `folder` are left out. Fails if too few are left. It must be cleared even then. */
gboolean bkl_mend_sets_init (BklMendSets *sets, const BklAudit *audit, const BklAuditGroup *group, const char *folder,
                             GError **error);
void bkl_mend_sets_clear (BklMendSets *sets);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklMendSets, bkl_mend_sets_clear)

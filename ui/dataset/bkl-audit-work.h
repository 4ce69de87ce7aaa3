/* The slow things that are done with an audit, as chores. */

#pragma once

#include "engine/audit/bkl-audit-run.h"
#include "engine/audit/bkl-audit.h"
#include "ui/workbench/bkl-chore.h"

/* It is called on the main thread, and not after cancelling. */
typedef void (*BklAuditShowProgress) (gpointer data, double fraction, const char *text);

/* Takes the request, and gives a BklAuditOutcome. */
BklWork bkl_audit_work_run (BklAuditRequest *request, BklAuditShowProgress progress, gpointer data);

/* Gives a BklAudit. */
BklChore bkl_audit_work_open (const char *folder);

/* Writes the report beside the first store, and gives the page's path. */
BklChore bkl_audit_work_report (BklAudit *audit);

/* Gives the BklQuestion that repeats an entry. `open` is as for bkl_session_restore(). */
BklChore bkl_audit_work_ask (BklAudit *audit, const BklAuditEntry *entry, BklModel *open);

/* A group with the model that it can be taken out of. */
typedef struct
{
  BklAudit *audit;
  const BklAuditGroup *group;
  BklQuestion *question;
} BklMendCase;

void bkl_mend_case_free (BklMendCase *one);

/* Gives a BklMendCase, or says why the model cannot be mended. */
BklChore bkl_audit_work_check_mend (BklAudit *audit, const BklAuditGroup *group, BklModel *open);

/* Takes the case, writes the model and its report, and gives a BklMending. */
BklWork bkl_audit_work_mend (BklMendCase *one, const char *path, BklAuditShowProgress progress, gpointer data);

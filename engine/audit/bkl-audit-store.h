/* One shard's SQLite file. docs/audits.md gives the format. Any thread may read, and one may write. */

#pragma once

#include <sqlite3.h>

#include "engine/audit/bkl-audit-header.h"
#include "engine/audit/bkl-audit-record.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

typedef struct
{
  char *path, *title;
  sqlite3 *database;
  int version;            /* when it was opened */
  BklAuditHeader *header; /* NULL while it is empty */
} BklAuditStore;

/* The caller frees it. */
char *bkl_audit_store_get_path (const char *folder, guint shard, guint n_shards);

/* The paths of the stores in a folder, sorted. */
GPtrArray *bkl_audit_store_list (const char *folder);

/* Whether the path is named as a store, or is a folder that has any. */
gboolean bkl_audit_store_is_at (const char *path);

BklAuditStore *bkl_audit_store_open (const char *path, gboolean creates, GError **error);
void bkl_audit_store_close (BklAuditStore *store);

/* The first in a folder that has a header, or NULL. One that cannot be read is reported when the audit runs. */
BklAuditStore *bkl_audit_store_open_first (const char *folder);

typedef enum
{
  BKL_FATE_KEPT,
  BKL_FATE_REDONE, /* its results are replaced */
  BKL_FATE_GONE,   /* they stay in the store for when it is back, and out of reports */
  BKL_FATE_FAILED, /* with an error; nothing changes */
} BklAuditFate;

/* What becomes of a picture's results. `truth` is as bkl_data_file_format_truth() gives it. */
typedef BklAuditFate (*BklAuditKeepFunc) (const char *name, const char *truth, const char *version,
                                          const char *checksum, gpointer data, GError **error);

/* Each of these two happens whole or not at all. The first drops the pictures that were skipped.
 */
gboolean bkl_audit_store_begin (BklAuditStore *store, const BklAuditHeader *header, BklAuditKeepFunc keep,
                                gpointer data, GError **error);
gboolean bkl_audit_store_add (BklAuditStore *store, const GPtrArray *records, GError **error);

sqlite3_stmt *bkl_audit_store_prepare (const BklAuditStore *store, const char *sql, GError **error);

/* Both are FALSE. The first words the database's last error. */
gboolean bkl_audit_store_fail (const BklAuditStore *store, GError **error);
gboolean bkl_audit_store_fail_damaged (const BklAuditStore *store, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklAuditStore, bkl_audit_store_close)

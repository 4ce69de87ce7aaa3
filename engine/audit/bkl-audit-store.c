#include "engine/audit/bkl-audit-store.h"

#include "engine/base/bkl-error.h"

#define APPLICATION_ID 0x424B4C41 /* "BKLA" */
#define FORMAT_VERSION 5
#define BUSY_MILLISECONDS 60000

/* The journal is the default one. A write-ahead log would not work on the network file systems of clusters. */
static const char schema[] =
    "CREATE TABLE IF NOT EXISTS audit (settings TEXT NOT NULL, facts TEXT NOT NULL);"
    "CREATE TABLE IF NOT EXISTS pictures (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, truth TEXT, version TEXT,"
    " checksum TEXT, problem TEXT, warning TEXT, prediction INTEGER, confidence REAL, is_right INTEGER, thumbnail "
    "BLOB);"
    "CREATE TABLE IF NOT EXISTS explanations (id INTEGER PRIMARY KEY,"
    " picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE, class INTEGER NOT NULL, logit REAL,"
    " probability REAL, border_share REAL, mask_share REAL, heatmap BLOB, channels BLOB);"
    "CREATE INDEX IF NOT EXISTS explanations_by_picture ON explanations (picture);"
    "CREATE TABLE IF NOT EXISTS objects (explanation INTEGER PRIMARY KEY REFERENCES explanations ON DELETE CASCADE,"
    " outcome INTEGER, x1 REAL, y1 REAL, x2 REAL, y2 REAL, thumbnail BLOB, candidate INTEGER);"
    "CREATE TABLE IF NOT EXISTS motifs (explanation INTEGER PRIMARY KEY REFERENCES explanations ON DELETE CASCADE,"
    " motifs BLOB);"
    "CREATE TABLE IF NOT EXISTS gone (picture INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE);"
    "DELETE FROM gone;"
    "DELETE FROM audit;"
    "DELETE FROM pictures WHERE problem IS NOT NULL;"
    "PRAGMA application_id = " G_STRINGIFY (APPLICATION_ID) "; PRAGMA user_version = " G_STRINGIFY (FORMAT_VERSION);

char *
bkl_audit_store_get_path (const char *folder, guint shard, guint n_shards)
{
  g_autofree char *name = n_shards > 1 ? g_strdup_printf ("audit-%u-of-%u.sqlite", shard, n_shards) : NULL;

  return g_build_filename (folder, name != NULL ? name : "audit.sqlite", NULL);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
bkl_audit_store_list (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    if (g_regex_match_simple ("^audit(-\\d+-of-\\d+)?\\.sqlite$", name, G_REGEX_RAW, 0))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

gboolean
bkl_audit_store_is_at (const char *path)
{
  g_autoptr (GPtrArray) stores = bkl_audit_store_list (path);

  return stores->len > 0 || g_str_has_suffix (path, ".sqlite");
}

gboolean
bkl_audit_store_fail_damaged (const BklAuditStore *store, GError **error)
{
  return BKL_FAIL (error, INPUT, _ ("“%s” is damaged, or is not an audit’s store. Move it away and audit again."),
                   store->title);
}

gboolean
bkl_audit_store_fail (const BklAuditStore *store, GError **error)
{
  int code = sqlite3_errcode (store->database);
  g_autofree char *cause = g_utf8_make_valid (sqlite3_errmsg (store->database), -1);

  if (code == SQLITE_FULL || code == SQLITE_IOERR)
    return BKL_FAIL (error, OUTPUT,
                     _ ("The disk of “%s” is full, or failed. Make room and run the same command again: it goes on "
                        "where it stopped. (%s)"),
                     store->title, cause);
  if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY || code == SQLITE_PERM || code == SQLITE_BUSY)
    return BKL_FAIL (error, OUTPUT,
                     _ ("“%s” cannot be used. Check its permissions, the room on its disk, and that no other program "
                        "holds it. (%s)"),
                     store->title, cause);
  return bkl_audit_store_fail_damaged (store, error);
}

static gboolean
execute (BklAuditStore *store, const char *sql, GError **error)
{
  return sqlite3_exec (store->database, sql, NULL, NULL, NULL) == SQLITE_OK || bkl_audit_store_fail (store, error);
}

sqlite3_stmt *
bkl_audit_store_prepare (const BklAuditStore *store, const char *sql, GError **error)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (store->database, sql, -1, &statement, NULL) != SQLITE_OK)
    bkl_audit_store_fail (store, error);
  return statement;
}

static JsonNode *
read_object (sqlite3_stmt *row, int column)
{
  const char *text = (const char *) sqlite3_column_text (row, column);
  g_autoptr (JsonNode) root = text != NULL && g_utf8_validate (text, -1, NULL) ? bkl_json_parse (text, "", NULL) : NULL;

  return root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? g_steal_pointer (&root) : NULL;
}

static gboolean
read_header (BklAuditStore *store, GError **error)
{
  g_autoptr (sqlite3_stmt) header = bkl_audit_store_prepare (
      store, "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version", error);
  g_autoptr (sqlite3_stmt) row = NULL;

  if (header == NULL || (sqlite3_step (header) != SQLITE_ROW && !bkl_audit_store_fail (store, error)))
    return FALSE;
  if (sqlite3_column_int (header, 2) == 0)
    return TRUE;
  if (sqlite3_column_int (header, 0) == APPLICATION_ID && sqlite3_column_int (header, 1) > FORMAT_VERSION)
    return BKL_FAIL (error, INPUT,
                     _ ("“%s” has version %d of the store, and this Backlit reads up to version %d. Use a newer "
                        "Backlit."),
                     store->title, sqlite3_column_int (header, 1), FORMAT_VERSION);
  store->version = sqlite3_column_int (header, 1);
  if (sqlite3_column_int (header, 0) == APPLICATION_ID)
    row = bkl_audit_store_prepare (store, "SELECT settings, facts FROM audit", NULL);
  if (row != NULL && sqlite3_step (row) == SQLITE_ROW)
    {
      g_autoptr (JsonNode) settings = read_object (row, 0), facts = read_object (row, 1);

      store->header = bkl_audit_header_read (settings, facts, sqlite3_column_int (header, 1));
    }
  return store->header != NULL || bkl_audit_store_fail_damaged (store, error);
}

BklAuditStore *
bkl_audit_store_open (const char *path, gboolean creates, GError **error)
{
  g_autoptr (BklAuditStore) store = g_new0 (BklAuditStore, 1);

  store->path = g_canonicalize_filename (path, NULL);
  store->title = g_filename_display_name (path);
  /* A reader may have to write too, to undo the half transaction of a run that was killed. */
  if (sqlite3_open_v2 (store->path, &store->database,
                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX | (creates ? SQLITE_OPEN_CREATE : 0), NULL)
          != SQLITE_OK
      && !bkl_audit_store_fail (store, error))
    return NULL;
  sqlite3_busy_timeout (store->database, BUSY_MILLISECONDS);
  if (!execute (store, "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; PRAGMA cache_size = -512", error)
      || !read_header (store, error))
    return NULL;
  return g_steal_pointer (&store);
}

BklAuditStore *
bkl_audit_store_open_first (const char *folder)
{
  g_autoptr (GPtrArray) paths = bkl_audit_store_list (folder);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (BklAuditStore) store = bkl_audit_store_open (paths->pdata[i], FALSE, NULL);

      if (store != NULL && store->header != NULL)
        return g_steal_pointer (&store);
    }
  return NULL;
}

void
bkl_audit_store_close (BklAuditStore *store)
{
  sqlite3_close_v2 (store->database);
  g_clear_pointer (&store->header, bkl_audit_header_free);
  g_free (store->title);
  g_free (store->path);
  g_free (store);
}

static gboolean
step (BklAuditStore *store, sqlite3_stmt *statement, GError **error)
{
  gboolean is_done = sqlite3_step (statement) == SQLITE_DONE || bkl_audit_store_fail (store, error);

  sqlite3_reset (statement);
  sqlite3_clear_bindings (statement);
  return is_done;
}

static gboolean
end_transaction (BklAuditStore *store, gboolean is_good, GError **error)
{
  if (is_good && execute (store, "COMMIT", error))
    return TRUE;
  execute (store, "ROLLBACK", NULL);
  return FALSE;
}

static gboolean
write_header (BklAuditStore *store, const BklAuditHeader *header, GError **error)
{
  g_autoptr (sqlite3_stmt) insert = bkl_audit_store_prepare (store, "INSERT INTO audit VALUES (?, ?)", error);
  g_autoptr (JsonObject) settings = json_object_new (), facts = json_object_new ();

  if (insert == NULL)
    return FALSE;
  bkl_audit_header_write (header, settings, facts);
  sqlite3_bind_text (insert, 1, bkl_json_object_to_text (settings), -1, g_free);
  sqlite3_bind_text (insert, 2, bkl_json_object_to_text (facts), -1, g_free);
  return step (store, insert, error);
}

static gboolean
drop_stale (BklAuditStore *store, BklAuditKeepFunc keep, gpointer data, GError **error)
{
  g_autoptr (sqlite3_stmt) rows =
      bkl_audit_store_prepare (store, "SELECT name, truth, version, checksum, id FROM pictures", error);
  g_autoptr (sqlite3_stmt) drop =
      rows != NULL ? bkl_audit_store_prepare (store, "DELETE FROM pictures WHERE id = ?", error) : NULL;
  g_autoptr (sqlite3_stmt) hide =
      drop != NULL ? bkl_audit_store_prepare (store, "INSERT INTO gone VALUES (?)", error) : NULL;
  int status;

  if (hide == NULL)
    return FALSE;
  while ((status = sqlite3_step (rows)) == SQLITE_ROW)
    {
      const char *texts[4];
      BklAuditFate fate;

      for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
        texts[i] = (const char *) sqlite3_column_text (rows, (int) i);
      fate = texts[0] != NULL ? keep (texts[0], texts[1], texts[2], texts[3], data, error) : BKL_FATE_REDONE;
      if (fate == BKL_FATE_FAILED)
        return FALSE;
      if (fate == BKL_FATE_KEPT)
        continue;
      sqlite3_bind_int64 (fate == BKL_FATE_GONE ? hide : drop, 1, sqlite3_column_int64 (rows, 4));
      if (!step (store, fate == BKL_FATE_GONE ? hide : drop, error))
        return FALSE;
    }
  return status == SQLITE_DONE || bkl_audit_store_fail (store, error);
}

gboolean
bkl_audit_store_begin (BklAuditStore *store, const BklAuditHeader *header, BklAuditKeepFunc keep, gpointer data,
                       GError **error)
{
  return execute (store, "BEGIN IMMEDIATE", error)
         && end_transaction (store,
                             execute (store, schema, error) && write_header (store, header, error)
                                 && drop_stale (store, keep, data, error),
                             error);
}

static void
bind_bytes (sqlite3_stmt *statement, int index, GBytes *bytes)
{
  sqlite3_bind_blob64 (statement, index, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), SQLITE_STATIC);
}

/* Of the explanation that was added last. */
static gboolean
add_object (BklAuditStore *store, const BklAuditFinding *finding, GError **error)
{
  const double edges[] = { finding->box.left, finding->box.top, finding->box.right, finding->box.bottom };
  g_autoptr (sqlite3_stmt) insert =
      bkl_audit_store_prepare (store, "INSERT INTO objects VALUES (last_insert_rowid(), ?,?,?,?,?,?,?)", error);

  if (insert == NULL)
    return FALSE;
  sqlite3_bind_int (insert, 1, finding->outcome);
  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    sqlite3_bind_double (insert, (int) i + 2, edges[i]);
  bind_bytes (insert, 6, finding->thumbnail);
  sqlite3_bind_int (insert, 7, finding->candidate);
  return step (store, insert, error);
}

/* Likewise. */
static gboolean
add_motifs (BklAuditStore *store, GBytes *motifs, GError **error)
{
  g_autoptr (sqlite3_stmt) insert =
      bkl_audit_store_prepare (store, "INSERT INTO motifs VALUES (last_insert_rowid(), ?)", error);

  if (insert == NULL)
    return FALSE;
  bind_bytes (insert, 1, motifs);
  return step (store, insert, error);
}

/* SQLite keeps a NAN as NULL. */
static gboolean
add_record (BklAuditStore *store, sqlite3_stmt *picture, sqlite3_stmt *explanation, const BklAuditRecord *record,
            GError **error)
{
  g_autofree char *truth = bkl_data_file_format_truth (record->file);
  const char *texts[] = {
    record->file->name, truth, record->version, record->checksum, record->problem, record->warning
  };
  sqlite3_int64 id;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    sqlite3_bind_text (picture, (int) i + 1, texts[i], -1, SQLITE_STATIC);
  if (record->problem != NULL)
    return step (store, picture, error);
  sqlite3_bind_int64 (picture, 7, record->prediction);
  sqlite3_bind_double (picture, 8, record->confidence);
  if (record->is_right >= 0)
    sqlite3_bind_int (picture, 9, record->is_right);
  bind_bytes (picture, 10, record->thumbnail);
  if (!step (store, picture, error))
    return FALSE;

  id = sqlite3_last_insert_rowid (store->database);
  for (guint i = 0; i < record->findings->len; i++)
    {
      const BklAuditFinding *finding = &g_array_index (record->findings, BklAuditFinding, i);
      const double numbers[] = { finding->logit, finding->probability, finding->border_share, finding->mask_share };

      sqlite3_bind_int64 (explanation, 1, id);
      sqlite3_bind_int64 (explanation, 2, finding->class_index);
      for (guint k = 0; k < G_N_ELEMENTS (numbers); k++)
        sqlite3_bind_double (explanation, (int) k + 3, numbers[k]);
      bind_bytes (explanation, 7, finding->heatmap);
      bind_bytes (explanation, 8, finding->channels);
      if (!step (store, explanation, error) || (finding->thumbnail != NULL && !add_object (store, finding, error))
          || (finding->motifs != NULL && !add_motifs (store, finding->motifs, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
bkl_audit_store_add (BklAuditStore *store, const GPtrArray *records, GError **error)
{
  g_autoptr (sqlite3_stmt) picture =
      bkl_audit_store_prepare (store, "INSERT OR REPLACE INTO pictures VALUES (NULL, ?,?,?,?,?,?,?,?,?,?)", error);
  g_autoptr (sqlite3_stmt) explanation =
      picture != NULL
          ? bkl_audit_store_prepare (store, "INSERT INTO explanations VALUES (NULL, ?,?,?,?,?,?,?,?)", error)
          : NULL;
  gboolean is_good = TRUE;

  if (explanation == NULL || !execute (store, "BEGIN IMMEDIATE", error))
    return FALSE;
  for (guint i = 0; is_good && i < records->len; i++)
    is_good = add_record (store, picture, explanation, records->pdata[i], error);
  return end_transaction (store, is_good, error);
}

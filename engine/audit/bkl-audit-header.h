/* The two JSON objects at the head of a store. The settings are all that results depend on, and the facts the rest. */

#pragma once

#include "engine/audit/bkl-audit-batch.h"
#include "engine/audit/bkl-audit-store.h"

JsonNode *bkl_audit_describe_settings (const BklAuditRequest *request, const BklAuditShape *shape);

/* `files` are those of all shards, and `n_own` is how many this one takes. */
JsonNode *bkl_audit_describe_facts (const BklAuditRequest *request, const BklAuditShape *shape, const GPtrArray *files,
                                    guint n_own);

/* Fails, naming the setting, unless the store is empty or has these. */
gboolean bkl_audit_check_settings (const BklAuditStore *store, JsonNode *settings, GError **error);

/* For a fact that is text. */
gboolean bkl_audit_has_same_fact (const BklAuditStore *store, JsonNode *facts, const char *name);

/* A fact or setting that is a count, or 0. */
guint bkl_audit_get_count (const BklAuditStore *store, const char *name);

/* Where a picture was when it was audited. It fails if there is no such file. The caller frees the path. */
char *bkl_audit_find_picture (const BklAuditStore *store, const char *name, GError **error);

/* The audit's question, with no input. Its model is `model` itself if that is the audit's, with the same settings;
 * `model` may be NULL. It fails if the model has to be opened again and has changed. */
BklQuestion *bkl_audit_restore_question (const BklAuditStore *store, BklModel *model, GError **error);

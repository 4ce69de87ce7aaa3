#pragma once

#include "engine/explain/bkl-question.h"

/* A report holds all stores open, and a process may commonly have 1024 files. */
#define BKL_AUDIT_MOST_SHARDS 1000
#define BKL_AUDIT_LARGEST_BATCH 1024

/* What to audit, and where to keep it. It owns all that it points to. */
typedef struct
{
  BklQuestion *question; /* only its model and rules are set */
  char *layer;           /* whose channels are kept; NULL: a late one */
  char *folder, *out;
  char *classes, *masks;        /* a CSV file and a folder; either may be NULL */
  gboolean explains_prediction; /* even where the true classes are known */
  gboolean skips_concepts;
  guint shard, n_shards; /* from 1 */
  guint batch;           /* 0: one that suits the model and the device */
} BklAuditRequest;

/* The model under the preprocessing of its audit in `out`, as far as there is one and the user has not chosen another.
 * The caller owns it. */
BklModel *bkl_audit_follow_settings (BklModel *model, const char *out);

/* For the whole folder, under those settings. */
BklAuditRequest *bkl_audit_request_new (const BklQuestion *question, const char *folder, const char *out);

/* For a request whose preset the user has not chosen: takes that of the audit in its folder, if there is one. */
void bkl_audit_request_follow_store (BklAuditRequest *request);

void bkl_audit_request_free (BklAuditRequest *request);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklAuditRequest, bkl_audit_request_free)

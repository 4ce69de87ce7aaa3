/* Takes what an audit's group has in common out of the model, and writes that as a new ONNX file. */

#pragma once

#include "engine/audit/bkl-audit.h"
#include "engine/explain/bkl-explainer.h"
#include "engine/mend/bkl-mending.h"
#include "engine/study/bkl-progress.h"

typedef struct
{
  const BklAudit *audit;
  const BklAuditGroup *group;
  const BklQuestion *question; /* of bkl_mend_restore() */
  const char *layer;           /* NULL: the one in which concepts are found */
  const char *path;
} BklMendRequest;

/* The audit's model and rules. `open` is as for bkl_session_restore(). */
BklQuestion *bkl_mend_restore (const BklAudit *audit, BklModel *open, GError **error);

/* Says why it cannot be done, as far as that is known without running anything. The path may still be NULL. */
gboolean bkl_mend_check (const BklMendRequest *request, GError **error);

/* Whether there is a file that is no mended model. */
gboolean bkl_mend_is_foreign (const char *path);

/* Checks first. It runs on the explainer's thread. The file appears, even if it does harm, once all has gone well.
 * Settings that the original has from outside its file are written beside it. The caller frees the result. */
BklMending *bkl_mend (const BklMendRequest *request, BklExplainer *explainer, BklProgress *progress, GError **error);

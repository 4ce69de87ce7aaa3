/* Runs a model over the pictures of mending: to find the correction, and to judge it. */

#pragma once

#include "engine/explain/bkl-explainer.h"
#include "engine/formats/onnx/bkl-onnx-correction.h"
#include "engine/mend/bkl-mend-sets.h"
#include "engine/mend/bkl-mending.h"
#include "engine/study/bkl-progress.h"

typedef struct
{
  const BklAudit *audit;
  const BklAuditGroup *group;
  const BklMendSets *sets;
  const char *folder;
  BklExplainer *explainer;
  BklProgress *progress;
} BklMendPasses;

/* By how much all that follows, with two models, advances the progress. */
guint64 bkl_mend_passes_count (const BklMendSets *sets);

gboolean bkl_mend_passes_fit (const BklMendPasses *passes, const BklQuestion *question, const BklTensor *tensor,
                              BklCorrection *correction, GError **error);

/* Fills in the scores, the relevance and the examples. */
gboolean bkl_mend_passes_judge (const BklMendPasses *passes, const BklQuestion *before, const BklQuestion *after,
                                BklMending *mending, GError **error);

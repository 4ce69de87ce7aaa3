/* Occlusion (Zeiler and Fergus, 2014): a square of zeros slides over the input. Each element gets the mean of what the
 * target loses under the squares that cover it. */

#pragma once

#include "engine/explain/bkl-explanation.h"
#include "engine/passes/bkl-runner.h"

/* Fails if the question would take too many passes. */
gboolean bkl_occlusion_check (const BklQuestion *question, GError **error);

/* Gives an explanation that has its target its values, and entries that are empty. `plan` is a forward pass. */
gboolean bkl_occlusion_run (BklRunner *runner, const BklPlan *plan, BklExplanation *explanation,
                            GCancellable *cancellable, GError **error);

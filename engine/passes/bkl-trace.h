/* A network's passes on one device, with all that they have computed so far. It belongs to the device's thread.
 * Arrays of numbers hold one picture's after another's. */

#pragma once

#include "engine/fold/bkl-network.h"
#include "engine/passes/bkl-account.h"
#include "engine/passes/bkl-plan.h"
#include "engine/program/bkl-program.h"

typedef struct BklTrace BklTrace;

/* The network must have no unsupported node, and outlive the trace. */
BklTrace *bkl_trace_new (const BklNetwork *network, BklDevice *device, gint64 pictures, BklRunMode mode);

void bkl_trace_free (BklTrace *trace);

/* Comes before all below. It records anew if the plan differs from the last in more than its numbers, and runs nothing.
 */
gboolean bkl_trace_prepare (BklTrace *trace, const BklPlan *plan, GError **error);

gboolean bkl_trace_set_input (BklTrace *trace, const float *input, GError **error);

/* A weight for each logit. The gradient starts from these, and relevance from their products with the logits. */
gboolean bkl_trace_set_start (BklTrace *trace, const float *weights, GError **error);

/* The same for the gradient of a plan's probe. */
gboolean bkl_trace_set_lead (BklTrace *trace, const float *weights, GError **error);

/* Makes all that depends on the input stale, even if the next one is the same. */
void bkl_trace_forget_input (BklTrace *trace);

/* How many numbers of each picture bkl_trace_read_wanted() and bkl_trace_read_channels() give. */
gint64 bkl_trace_count_wanted (const BklTrace *trace);
gint64 bkl_trace_count_channels (const BklTrace *trace);

/* Each runs what it needs. Under BKL_RUN_ONCE, call them in this order. */
gboolean bkl_trace_read_results (BklTrace *trace, float *results, GCancellable *cancellable, GError **error);
gboolean bkl_trace_read_wanted (BklTrace *trace, float *values, GCancellable *cancellable, GError **error);
gboolean bkl_trace_read_channels (BklTrace *trace, float *sums, GCancellable *cancellable, GError **error);

/* One picture's entry for each layer, if the plan has them. Free them with bkl_entries_free(). */
BklEntry *bkl_trace_read_entries (BklTrace *trace, gint64 picture, GCancellable *cancellable, GError **error);

/* A row for each picture, if the plan has a probe. */
BklArray *bkl_trace_read_probes (BklTrace *trace, GCancellable *cancellable, GError **error);

const BklProgram *bkl_trace_get_program (const BklTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklTrace, bkl_trace_free)

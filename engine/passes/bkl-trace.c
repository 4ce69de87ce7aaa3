#include "engine/passes/bkl-trace.h"

#include "engine/passes/bkl-passes.h"
#include "engine/passes/bkl-variant.h"

struct BklTrace
{
  const BklNetwork *network;
  gint64 pictures;
  BklRunMode mode;
  BklRecorder *recorder;

  /* Of the last recording. Its plan is kept without its numbers. */
  BklPlan plan;
  BklLayerRules *rules;
  char *variant;
  BklObserver *observer;
  BklPasses passes;
  BklProgram *program;
};

BklTrace *
bkl_trace_new (const BklNetwork *network, BklDevice *device, gint64 pictures, BklRunMode mode)
{
  BklTrace *trace = g_new0 (BklTrace, 1);

  trace->network = network;
  trace->pictures = pictures;
  trace->mode = mode;
  trace->recorder = bkl_recorder_new (device);
  trace->rules = g_new0 (BklLayerRules, bkl_network_count_layers (network));
  return trace;
}

static void
drop_recording (BklTrace *trace)
{
  g_clear_pointer (&trace->program, bkl_program_free);
  g_clear_pointer (&trace->observer, bkl_observer_free);
}

void
bkl_trace_free (BklTrace *trace)
{
  drop_recording (trace);
  bkl_recorder_free (trace->recorder);
  g_free (trace->rules);
  g_free (trace->variant);
  g_free (trace);
}

static gboolean
recording_serves (const BklTrace *trace, const BklPlan *plan)
{
  g_autofree char *variant = bkl_variant_describe (plan);

  if (trace->program == NULL || trace->mode == BKL_RUN_ONCE || plan->method != trace->plan.method
      || plan->ignore_bias != trace->plan.ignore_bias || plan->wanted != trace->plan.wanted
      || plan->every_layer != trace->plan.every_layer || plan->by_channel != trace->plan.by_channel
      || plan->taps.seen != trace->plan.taps.seen || !g_str_equal (variant, trace->variant))
    return FALSE;
  for (guint i = 0; plan->method == BKL_METHOD_LRP && i < bkl_network_count_layers (trace->network); i++)
    if (!bkl_layer_rules_are_alike (&plan->rules[i], &trace->rules[i]))
      return FALSE;
  return TRUE;
}

static gboolean
record (BklTrace *trace, const BklPlan *plan, GError **error)
{
  BklView results[5];
  guint n_results = 2;

  drop_recording (trace);
  trace->plan = (BklPlan){ .method = plan->method,
                           .ignore_bias = plan->ignore_bias,
                           .wanted = plan->wanted,
                           .every_layer = plan->every_layer,
                           .by_channel = plan->by_channel,
                           .taps = plan->taps };
  for (guint i = 0; plan->method == BKL_METHOD_LRP && i < bkl_network_count_layers (trace->network); i++)
    trace->rules[i] = plan->rules[i];
  g_free (trace->variant);
  trace->variant = bkl_variant_describe (plan);

  bkl_recorder_restart (trace->recorder);
  trace->observer = plan->every_layer ? bkl_observer_new (trace->recorder, trace->network) : NULL;
  trace->passes = bkl_passes_record (trace->recorder, trace->network, trace->pictures, plan, trace->observer);
  results[0] = trace->passes.results;
  results[1] = trace->passes.wanted;
  if (plan->by_channel != NULL)
    results[n_results++] = trace->passes.channels;
  if (plan->every_layer)
    results[n_results++] = trace->passes.report;
  if (plan->taps.seen != NULL)
    results[n_results++] = trace->passes.probe;
  trace->program = bkl_program_new (trace->recorder, results, n_results, trace->mode, error);
  return trace->program != NULL;
}

gboolean
bkl_trace_prepare (BklTrace *trace, const BklPlan *plan, GError **error)
{
  return (recording_serves (trace, plan) || record (trace, plan, error))
         && bkl_passes_assign_rules (trace->recorder, trace->network, plan, error)
         && bkl_variant_assign (trace->recorder, plan, error);
}

gboolean
bkl_trace_set_input (BklTrace *trace, const float *input, GError **error)
{
  return bkl_recorder_assign (trace->recorder, trace->passes.input, input, error);
}

gboolean
bkl_trace_set_start (BklTrace *trace, const float *weights, GError **error)
{
  return bkl_recorder_assign (trace->recorder, trace->passes.start, weights, error);
}

gboolean
bkl_trace_set_lead (BklTrace *trace, const float *weights, GError **error)
{
  return bkl_recorder_assign (trace->recorder, trace->passes.lead, weights, error);
}

void
bkl_trace_forget_input (BklTrace *trace)
{
  if (trace->passes.input.buffer != NULL)
    bkl_recorder_forget (trace->passes.input);
}

gint64
bkl_trace_count_wanted (const BklTrace *trace)
{
  return bkl_view_count (trace->passes.wanted) / trace->pictures;
}

gint64
bkl_trace_count_channels (const BklTrace *trace)
{
  return trace->plan.by_channel != NULL ? bkl_view_count (trace->passes.channels) / trace->pictures : 0;
}

gboolean
bkl_trace_read_results (BklTrace *trace, float *results, GCancellable *cancellable, GError **error)
{
  return bkl_program_read (trace->program, trace->passes.results, results, cancellable, error);
}

gboolean
bkl_trace_read_wanted (BklTrace *trace, float *values, GCancellable *cancellable, GError **error)
{
  return bkl_program_read (trace->program, trace->passes.wanted, values, cancellable, error);
}

gboolean
bkl_trace_read_channels (BklTrace *trace, float *sums, GCancellable *cancellable, GError **error)
{
  return bkl_program_read (trace->program, trace->passes.channels, sums, cancellable, error);
}

BklEntry *
bkl_trace_read_entries (BklTrace *trace, gint64 picture, GCancellable *cancellable, GError **error)
{
  BklView row = bkl_view_slice (trace->passes.report, 0, picture, 1, 1);
  g_autofree float *numbers = g_new (float, bkl_view_count (row));

  if (!bkl_program_read (trace->program, row, numbers, cancellable, error))
    return NULL;
  return bkl_observer_read (trace->observer, numbers, trace->plan.method == BKL_METHOD_LRP);
}

BklArray *
bkl_trace_read_probes (BklTrace *trace, GCancellable *cancellable, GError **error)
{
  const BklView probe = trace->passes.probe;
  g_autoptr (BklArray) rows = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { probe.dims[0], probe.dims[1] } });

  return bkl_program_read (trace->program, probe, rows->floats, cancellable, error) ? g_steal_pointer (&rows) : NULL;
}

const BklProgram *
bkl_trace_get_program (const BklTrace *trace)
{
  return trace->program;
}

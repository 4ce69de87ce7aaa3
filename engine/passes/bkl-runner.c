#include "engine/passes/bkl-runner.h"

#include "engine/backend/bkl-backend.h"
#include "engine/passes/bkl-probe.h"

struct BklRunner
{
  const BklNetwork *network;
  BklDevice *device;
  void (*pause) (gpointer data);
  gpointer pause_data;
  BklTrace *one, *many;
  guint n_many;
};

/* Inputs `first` to `first + n` in a trace that has room for `pictures`. What they leave empty is zero. */
typedef struct
{
  const BklNetwork *network;
  const BklPlan *plan;
  const BklBatch *batch;
  BklTrace *trace;
  guint pictures, first, n;
  GCancellable *cancellable;
  GError **error;
} Pass;

BklRunner *
bkl_runner_new (const BklNetwork *network, BklDevice *device, BklRunMode mode, void (*pause) (gpointer data),
                gpointer data)
{
  BklRunner runner = { network, device, pause, data, .one = bkl_trace_new (network, device, 1, mode) };

  return g_memdup2 (&runner, sizeof runner);
}

void
bkl_runner_free (BklRunner *runner)
{
  g_clear_pointer (&runner->many, bkl_trace_free);
  bkl_trace_free (runner->one);
  g_free (runner);
}

guint
bkl_runner_suggest (BklRunner *runner, const BklPlan *plan, guint n_inputs, GError **error)
{
  g_autoptr (BklTrace) trial = bkl_trace_new (runner->network, runner->device, 1, BKL_RUN_OFTEN);

  if (!bkl_trace_prepare (trial, plan, error))
    return 0;
  return bkl_divide_up (n_inputs,
                        bkl_divide_up (n_inputs, bkl_program_suggest_pictures (bkl_trace_get_program (trial))));
}

static gboolean
set_inputs (const Pass *pass)
{
  const BklBatch *batch = pass->batch;
  gsize length = bkl_shape_count (&pass->network->input->shape);
  g_autofree float *inputs = NULL;

  if (pass->pictures == 1)
    return bkl_trace_set_input (pass->trace, batch->get_input (batch->data, pass->first), pass->error);
  inputs = g_malloc0_n (pass->pictures, length * sizeof (float));
  for (guint i = 0; i < pass->n; i++)
    memcpy (inputs + i * length, batch->get_input (batch->data, pass->first + i), length * sizeof (float));
  return bkl_trace_set_input (pass->trace, inputs, pass->error);
}

/* One picture's part of all pictures' numbers. */
static BklArray *
cut_out (BklArray *all, guint index, const BklShape *shape)
{
  gint64 length = bkl_shape_count (shape);

  if (length == all->count)
    all->shape = *shape;
  return length == all->count ? bkl_array_ref (all)
                              : bkl_array_new_take (BKL_TYPE_FLOAT, shape,
                                                    g_memdup2 (all->floats + index * length, length * sizeof (float)));
}

static gboolean
yield_round (const Pass *pass, guint round, const gboolean *has_start)
{
  const BklPlan *plan = pass->plan;
  const BklShape joined = { 1, { bkl_trace_count_wanted (pass->trace) } },
                 by_channel = { 1, { bkl_trace_count_channels (pass->trace) } };
  g_autoptr (BklArray) values = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { pass->pictures, joined.dims[0] } });
  g_autoptr (BklArray) channels =
      bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { pass->pictures, by_channel.dims[0] } });
  g_autoptr (BklArray) probes = NULL;
  BklShape probed = { 1, { 0 } };

  if (!bkl_trace_read_wanted (pass->trace, values->floats, pass->cancellable, pass->error)
      || (plan->by_channel != NULL
          && !bkl_trace_read_channels (pass->trace, channels->floats, pass->cancellable, pass->error))
      || (plan->taps.seen != NULL
          && (probes = bkl_trace_read_probes (pass->trace, pass->cancellable, pass->error)) == NULL))
    return FALSE;
  probed.dims[0] = probes != NULL ? probes->shape.dims[1] : 0;
  for (guint i = 0; i < pass->n; i++)
    {
      BklEntry *entries = NULL;

      if (!has_start[i])
        continue;
      if (plan->every_layer
          && (entries = bkl_trace_read_entries (pass->trace, i, pass->cancellable, pass->error)) == NULL)
        return FALSE;
      pass->batch->take (pass->batch->data, pass->first + i, round,
                         (BklYield){ cut_out (values, i, plan->wanted != NULL ? &plan->wanted->shape : &joined),
                                     plan->by_channel != NULL ? cut_out (channels, i, &by_channel) : NULL, entries,
                                     probes != NULL ? cut_out (probes, i, &probed) : NULL });
    }
  return TRUE;
}

static gboolean
set_leads (const Pass *pass, const float *starts, const float *results)
{
  gsize n_logits = bkl_shape_count (&pass->network->logits->shape);
  g_autofree float *leads = g_memdup2 (starts, pass->pictures * n_logits * sizeof (float));

  for (guint i = 0; pass->plan->taps.has_rivals && i < pass->n; i++)
    {
      int rival = bkl_probe_find_rival (starts + i * n_logits, results + i * bkl_network_count_results (pass->network),
                                        n_logits);

      if (rival >= 0)
        leads[i * n_logits + rival] = -1;
    }
  return bkl_trace_set_lead (pass->trace, leads, pass->error);
}

static gboolean
run_pass (const Pass *pass)
{
  gsize n_logits = bkl_shape_count (&pass->network->logits->shape);
  gsize n_results = bkl_network_count_results (pass->network);
  g_autofree float *results = g_malloc_n (pass->pictures, n_results * sizeof (float));
  g_autofree gboolean *has_start = g_new0 (gboolean, pass->n);

  if (!bkl_trace_prepare (pass->trace, pass->plan, pass->error) || !set_inputs (pass)
      || !bkl_trace_read_results (pass->trace, results, pass->cancellable, pass->error))
    return FALSE;
  for (guint round = 0;; round++)
    {
      g_autofree float *starts = g_malloc0_n (pass->pictures, n_logits * sizeof (float));
      gboolean has_any = FALSE;

      for (guint i = 0; i < pass->n; i++)
        {
          const float *start = round == 0 || has_start[i] ? pass->batch->get_start (pass->batch->data, pass->first + i,
                                                                                    round, results + i * n_results)
                                                          : NULL;

          has_any |= has_start[i] = start != NULL;
          if (start != NULL)
            memcpy (starts + i * n_logits, start, n_logits * sizeof (float));
        }
      if (!has_any)
        return TRUE;
      if (!bkl_trace_set_start (pass->trace, starts, pass->error)
          || (pass->plan->taps.seen != NULL && !set_leads (pass, starts, results))
          || !yield_round (pass, round, has_start))
        return FALSE;
    }
}

gboolean
bkl_runner_run (BklRunner *runner, const BklPlan *plan, guint pictures, const BklBatch *batch,
                GCancellable *cancellable, GError **error)
{
  if (pictures > 1 && pictures != runner->n_many)
    {
      g_clear_pointer (&runner->many, bkl_trace_free);
      runner->many = bkl_trace_new (runner->network, runner->device, pictures, BKL_RUN_OFTEN);
      runner->n_many = pictures;
    }
  for (guint first = 0; first < batch->n_inputs; first += pictures)
    {
      if (runner->pause != NULL)
        runner->pause (runner->pause_data);
      if (!run_pass (&(Pass){ runner->network, plan, batch, pictures > 1 ? runner->many : runner->one, pictures, first,
                              MIN (pictures, batch->n_inputs - first), cancellable, error }))
        return FALSE;
    }
  return TRUE;
}

BklTrace *
bkl_runner_get_trace (const BklRunner *runner)
{
  return runner->one;
}

void
bkl_runner_forget_inputs (BklRunner *runner)
{
  bkl_trace_forget_input (runner->one);
  if (runner->many != NULL)
    bkl_trace_forget_input (runner->many);
}

#include "engine/explain/bkl-averaging.h"

#include "engine/base/bkl-statistics.h"

static void
add_noise (float *values, gint64 count, const BklSampling *sampling, guint pass)
{
  g_autoptr (GRand) rand =
      g_rand_new_with_seed_array ((guint32[]){ (guint32) sampling->of[BKL_PARAMETER_SEED], pass }, 2);
  float lowest = values[0], highest = values[0];

  for (gint64 i = 0; i < count; i++)
    {
      lowest = MIN (lowest, values[i]);
      highest = MAX (highest, values[i]);
    }
  for (gint64 i = 0; i < count; i++)
    values[i] += (float) (sampling->of[BKL_PARAMETER_NOISE] * (highest - lowest) * bkl_statistics_draw_normal (rand));
}

typedef struct
{
  BklExplanation *explanation;
  float *varied;
} Mean;

static const float *
vary (gpointer data, guint pass)
{
  const Mean *mean = data;
  const BklQuestion *question = mean->explanation->question;
  const BklArray *input = mean->explanation->input->tensor;

  memcpy (mean->varied, input->floats, input->count * sizeof (float));
  if (question->method == BKL_METHOD_SMOOTHGRAD)
    add_noise (mean->varied, input->count, &question->sampling, pass);
  else
    for (gint64 i = 0; i < input->count; i++)
      mean->varied[i] *= (float) ((pass + 0.5) / question->sampling.of[BKL_PARAMETER_PASSES]);
  return mean->varied;
}

static const float *
get_start (gpointer mean, guint pass G_GNUC_UNUSED, guint round, const float *results G_GNUC_UNUSED)
{
  return round == 0 ? ((Mean *) mean)->explanation->target.weights : NULL;
}

/* Makes a mean of `n_before` passes that of one more. */
static void
add (float *mean, const float *values, gint64 count, guint n_before)
{
  for (gint64 i = 0; i < count; i++)
    mean[i] += (values[i] - mean[i]) / (float) (n_before + 1);
}

static void
add_entries (BklEntry *mean, const BklEntry *entries, guint n_entries, guint n_before)
{
  for (guint i = 0; i < n_entries; i++)
    {
      add (mean[i].map.values, entries[i].map.values, (gint64) mean[i].map.width * mean[i].map.height, n_before);
      mean[i].positive += (entries[i].positive - mean[i].positive) / (n_before + 1);
      mean[i].negative += (entries[i].negative - mean[i].negative) / (n_before + 1);
    }
}

static void
take (gpointer mean, guint pass, guint round G_GNUC_UNUSED, BklYield yield)
{
  BklExplanation *explanation = ((Mean *) mean)->explanation;
  guint n_layers = explanation->question->model->n_layers;

  g_clear_pointer (&yield.channels, bkl_array_unref);
  if (pass == 0)
    {
      explanation->values = yield.values;
      explanation->entries = yield.entries;
      return;
    }
  add (explanation->values->floats, yield.values->floats, yield.values->count, pass);
  if (yield.entries != NULL)
    add_entries (explanation->entries, yield.entries, n_layers, pass);
  bkl_entries_free (yield.entries, n_layers);
  bkl_array_unref (yield.values);
}

gboolean
bkl_averaging_run (BklRunner *runner, const BklPlan *plan, BklExplanation *explanation, GCancellable *cancellable,
                   GError **error)
{
  const BklArray *input = explanation->input->tensor;
  g_autofree float *varied = g_new (float, input->count);
  guint passes = (guint) explanation->question->sampling.of[BKL_PARAMETER_PASSES];

  /* Costs are measured on the trace for single inputs, which must have run. */
  guint pictures = explanation->question->with_costs ? 1 : bkl_runner_suggest (runner, plan, passes, error);

  if (pictures == 0
      || !bkl_runner_run (runner, plan, pictures,
                          &(BklBatch){ passes, vary, get_start, take, &(Mean){ explanation, varied } }, cancellable,
                          error))
    return FALSE;
  for (gint64 i = 0; plan->method == BKL_METHOD_INTEGRATED_GRADIENTS && i < input->count; i++)
    explanation->values->floats[i] *= input->floats[i];
  return TRUE;
}

void
bkl_averaging_fill_entry (BklEntry *entry, const BklArray *values, const BklMap *map)
{
  memcpy (entry->map.values, map->values, sizeof (float) * map->width * map->height);
  entry->positive = entry->negative = 0;
  for (gint64 i = 0; i < values->count; i++)
    *(values->floats[i] < 0 ? &entry->negative : &entry->positive) += values->floats[i];
}

#include "engine/bkl-explainer.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-observer.h"
#include "engine/explain/bkl-trace.h"

struct BklExplainer
{
  BklDevice *device;
  BklRunMode mode;
  BklModel *model;
  BklTrace *trace;
  void (*pause) (gpointer data);
  gpointer pause_data;

  BklInput *input;
  BklSettings input_settings;
  char *input_version; /* changes when the file does */
};

BklExplainer *
bkl_explainer_new (BklDevice *device, BklRunMode mode)
{
  BklExplainer *explainer = g_new0 (BklExplainer, 1);

  explainer->device = device;
  explainer->mode = mode;
  return explainer;
}

void
bkl_explainer_set_pause (BklExplainer *explainer, void (*pause) (gpointer data), gpointer data)
{
  explainer->pause = pause;
  explainer->pause_data = data;
}

BklDevice *
bkl_explainer_get_device (const BklExplainer *explainer)
{
  return explainer->device;
}

void
bkl_explainer_pause (BklExplainer *explainer)
{
  if (explainer->pause != NULL)
    explainer->pause (explainer->pause_data);
}

static void
drop_input (BklExplainer *explainer)
{
  g_clear_pointer (&explainer->input, bkl_input_unref);
  g_clear_pointer (&explainer->input_version, g_free);
  bkl_settings_clear (&explainer->input_settings);
}

static void
drop_model (BklExplainer *explainer)
{
  drop_input (explainer);
  g_clear_pointer (&explainer->trace, bkl_trace_free);
  g_clear_pointer (&explainer->model, bkl_model_unref);
}

void
bkl_explainer_free (BklExplainer *explainer)
{
  drop_model (explainer);
  g_free (explainer);
}

static gboolean
use_model (BklExplainer *explainer, BklModel *model, GError **error)
{
  if (model == explainer->model)
    return TRUE;
  if (!bkl_model_check (model, error))
    return FALSE;
  drop_model (explainer);
  explainer->model = bkl_model_ref (model);
  explainer->trace = bkl_trace_new (model->network, explainer->device, 1, explainer->mode);
  return TRUE;
}

static char *
get_version (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_ETAG_VALUE, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return g_strconcat (path, "\n", info != NULL ? g_file_info_get_etag (info) : NULL, NULL);
}

static gboolean
use_input (BklExplainer *explainer, const BklQuestion *question, GError **error)
{
  g_autofree char *version = get_version (question->input);
  BklInput *input;

  if (g_strcmp0 (version, explainer->input_version) == 0
      && bkl_settings_preprocess_equal (&question->settings, &explainer->input_settings))
    return TRUE;
  input = bkl_input_load (question->input, &question->model->facts, &question->settings, error);
  if (input == NULL)
    return FALSE;
  drop_input (explainer);
  explainer->input = input;
  explainer->input_version = g_steal_pointer (&version);
  bkl_settings_copy (&question->settings, &explainer->input_settings);
  return TRUE;
}

static const BklTensor *
find_wanted (const BklQuestion *question, GError **error)
{
  const BklNetwork *network = question->model->network;

  if (question->layer != NULL)
    return bkl_network_find_tensor (network, question->layer, error);
  return question->method == BKL_METHOD_NONE ? network->logits : network->input;
}

/* `rules` gets those of the layers, which the caller frees. */
static const BklTensor *
prepare (BklExplainer *explainer, const BklQuestion *question, BklRule **rules, GError **error)
{
  const BklSettings *settings = &question->settings;
  guint channels = question->model->facts.channels;
  g_autofree float *bounds = g_new (float, 2 * (gsize) channels);
  BklPlan plan = { .method = question->method,
                   .ignore_bias = question->ignore_bias,
                   .wanted = find_wanted (question, error),
                   .every_layer = question->every_layer,
                   .black = bounds,
                   .white = bounds + channels };

  if (plan.wanted == NULL
      || (plan.method == BKL_METHOD_LRP && (plan.rules = *rules = bkl_question_choose_rules (question, error)) == NULL))
    return NULL;
  for (guint c = 0; c < channels; c++)
    {
      guint own = c < G_N_ELEMENTS (settings->mean) ? c : 0;

      bounds[c] = (float) ((0 - settings->mean[own]) / settings->std[own]);
      bounds[channels + c] = (float) ((1 - settings->mean[own]) / settings->std[own]);
    }
  return bkl_trace_prepare (explainer->trace, &plan, error) ? plan.wanted : NULL;
}

gboolean
bkl_explainer_plan (BklExplainer *explainer, const BklQuestion *question, GError **error)
{
  g_autofree BklRule *rules = NULL;

  return use_model (explainer, question->model, error) && prepare (explainer, question, &rules, error) != NULL;
}

/* Runs the forward pass again, watching every layer, to name the first whose output is not finite. */
static gboolean
fail_not_finite (BklExplainer *explainer, GCancellable *cancellable, GError **error)
{
  const BklModel *model = explainer->model;
  const BklPlan plan = { .method = BKL_METHOD_NONE, .wanted = model->network->logits, .every_layer = TRUE };
  BklEntry *entries = bkl_trace_prepare (explainer->trace, &plan, error)
                          ? bkl_trace_read_entries (explainer->trace, 0, cancellable, error)
                          : NULL;
  guint layer = 0;

  if (entries == NULL)
    return FALSE;
  while (layer < model->n_layers - 1 && isfinite (entries[layer].positive - entries[layer].negative))
    layer++;
  bkl_entries_free (entries, model->n_layers);
  return BKL_FAIL (error, INPUT,
                   _ ("For this input, the model’s values stop being finite at “%s”. Check the preprocessing."),
                   model->layers[layer].title);
}

static gboolean
predict (BklExplainer *explainer, BklExplanation *explanation, GCancellable *cancellable, GError **error)
{
  guint n_logits = explainer->model->facts.n_logits;
  g_autofree float *logits = g_new (float, n_logits);

  if (!bkl_trace_set_input (explainer->trace, explainer->input->tensor->floats, error)
      || !bkl_trace_read_logits (explainer->trace, logits, cancellable, error))
    return FALSE;
  for (guint i = 0; i < n_logits; i++)
    if (!isfinite (logits[i]))
      return fail_not_finite (explainer, cancellable, error);
  bkl_explanation_set_logits (explanation, logits);
  return TRUE;
}

/* Of a model with one logit z, the first class has the logit −z. */
static void
add_class (const BklModel *model, guint class_index, float weight, float *weights)
{
  if (model->facts.n_logits == 1)
    weights[0] += class_index == 0 ? -weight : weight;
  else
    weights[class_index] += weight;
}

static gboolean
start (BklExplainer *explainer, const BklExplanation *explanation, GError **error)
{
  g_autofree float *weights = g_new0 (float, explainer->model->facts.n_logits);

  add_class (explainer->model, explanation->target, 1, weights);
  if (explanation->question->against != BKL_NO_CLASS)
    add_class (explainer->model, explanation->question->against, -1, weights);
  return bkl_trace_set_start (explainer->trace, weights, error);
}

static gboolean
answer (BklExplainer *explainer, BklExplanation *explanation, GCancellable *cancellable, GError **error)
{
  const BklQuestion *question = explanation->question;
  const BklTensor *wanted = prepare (explainer, question, &explanation->rules, error);

  if (wanted == NULL || !predict (explainer, explanation, cancellable, error) || !start (explainer, explanation, error))
    return FALSE;
  explanation->values = bkl_array_new (BKL_TYPE_FLOAT, &wanted->shape);
  if (!bkl_trace_read_wanted (explainer->trace, explanation->values->floats, cancellable, error))
    return FALSE;
  explanation->layer = bkl_tensor_get_layer (wanted);
  explanation->map = bkl_observer_pool (wanted, explanation->values->floats);
  if (!question->every_layer)
    return TRUE;
  explanation->entries = bkl_trace_read_entries (explainer->trace, 0, cancellable, error);
  return explanation->entries != NULL;
}

BklCost *
bkl_explainer_count_costs (const BklExplainer *explainer)
{
  return bkl_costs_count (bkl_trace_get_program (explainer->trace), explainer->device, explainer->model->n_layers);
}

static gboolean
measure (BklExplainer *explainer, BklExplanation *explanation, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (explainer->mode == BKL_RUN_OFTEN, FALSE);

  explanation->costs = bkl_explainer_count_costs (explainer);
  return bkl_costs_time (bkl_trace_get_program (explainer->trace), explainer->device, explanation->costs, cancellable,
                         error);
}

BklExplanation *
bkl_explainer_ask (BklExplainer *explainer, const BklQuestion *question, GCancellable *cancellable, GError **error)
{
  g_autoptr (BklExplanation) explanation = NULL;

  g_return_val_if_fail (MAX (question->target, question->against) < (int) question->model->n_classes
                            || question->model->n_classes == 0,
                        NULL);
  bkl_explainer_pause (explainer);
  if (!use_model (explainer, question->model, error) || !use_input (explainer, question, error))
    return NULL;
  explanation = bkl_explanation_new (question, explainer->input);
  explanation->device = g_strdup (bkl_device_get_description (explainer->device));
  if (!answer (explainer, explanation, cancellable, error)
      || (question->with_costs && !measure (explainer, explanation, cancellable, error)))
    return NULL;
  bkl_explanation_judge (explanation);
  return g_steal_pointer (&explanation);
}

const BklProgramStats *
bkl_explainer_get_stats (const BklExplainer *explainer)
{
  return bkl_trace_get_stats (explainer->trace);
}

void
bkl_explainer_forget_picture (BklExplainer *explainer)
{
  if (explainer->trace != NULL)
    bkl_trace_forget_input (explainer->trace);
}

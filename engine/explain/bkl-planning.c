#include "engine/explain/bkl-planning.h"

#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-occlusion.h"
#include "engine/outputs/bkl-survey.h"
#include "engine/passes/bkl-edit.h"
#include "engine/passes/bkl-observer.h"
#include "engine/passes/bkl-probe.h"

static gboolean
has_rows (const BklTensor *tensor)
{
  g_autofree float *zeros = g_new0 (float, bkl_shape_count (&tensor->shape));
  BklMap map = bkl_observer_pool (tensor, zeros);

  g_free (map.values);
  return !map.is_vector;
}

/* For each layer, how many of the last linear ones depend on it. */
static guint *
count_dependants (const BklModel *model, guint *n_last)
{
  guint *counts = g_new0 (guint, model->n_layers);

  *n_last = 0;
  for (guint last = 0; last < model->n_layers; last++)
    {
      g_autofree gboolean *is_needed = model->layers[last].is_last ? g_new0 (gboolean, last + 1) : NULL;

      *n_last += is_needed != NULL;
      for (guint i = last + 1; is_needed != NULL && i-- > 0;)
        {
          counts[i] += is_needed[i];
          for (guint k = 0; (i == last || is_needed[i]) && k < model->layers[i].n_inputs; k++)
            is_needed[model->layers[i].inputs[k]] = TRUE;
        }
    }
  return counts;
}

/* Logits that have places of their own may come from several scales. Then it is a layer that all of those read. */
guint
bkl_planning_find_last_map (const BklModel *model)
{
  guint layer = model->n_layers - 1, n_last = 0;
  g_autofree guint *counts = bkl_tensor_is_vector (model->network->logits) ? NULL : count_dependants (model, &n_last);

  while (layer > 0
         && !((counts == NULL || counts[layer] == n_last) && has_rows (bkl_network_get_output (model->network, layer))))
    layer--;
  return layer;
}

const BklTensor *
bkl_planning_find_wanted (const BklQuestion *question, GError **error)
{
  const BklNetwork *network = question->model->network;

  if (question->layer != NULL)
    return bkl_network_find_tensor (network, question->layer, error);
  if (question->method == BKL_METHOD_GRAD_CAM)
    return bkl_network_get_output (network, bkl_planning_find_last_map (question->model));
  return question->method == BKL_METHOD_NONE ? network->logits : network->input;
}

static gboolean
has_relu (const BklNetwork *network)
{
  for (guint i = 0; i < network->graph->nodes->len; i++)
    if (bkl_node_is (network->graph->nodes->pdata[i], "Relu"))
      return TRUE;
  return FALSE;
}

static gboolean
check_method (const BklNetwork *network, const BklPlan *plan, GError **error)
{
  if ((plan->method == BKL_METHOD_GUIDED_BACKPROP || plan->method == BKL_METHOD_DECONVNET) && !has_relu (network))
    return BKL_FAIL (error, QUESTION,
                     _ ("The method %s changes ReLUs, and this model has none, so it would give the plain gradient."),
                     bkl_method_get_info (plan->method)->name);
  if (plan->method == BKL_METHOD_INTEGRATED_GRADIENTS && plan->wanted != network->input)
    return BKL_FAIL (error, QUESTION, _ ("Integrated gradients are defined for the input, and not for “%s”."),
                     plan->wanted->name);
  if (plan->method == BKL_METHOD_GRAD_CAM && !has_rows (plan->wanted))
    return BKL_FAIL (error, QUESTION, _ ("Grad-CAM needs a layer with rows and columns, and “%s” has none."),
                     plan->wanted->name);
  return TRUE;
}

/* It takes forward passes only, and sees nothing but the input and the target. */
static gboolean
plan_occlusion (const BklQuestion *question, BklPlan *plan, GError **error)
{
  plan->method = BKL_METHOD_NONE;
  plan->every_layer = FALSE;
  if (plan->wanted != question->model->network->input)
    return BKL_FAIL (error, QUESTION, _ ("Occlusion is defined for the input, and not for “%s”."), plan->wanted->name);
  if (question->through->len > 0)
    return BKL_FAIL (error, QUESTION, _ ("Occlusion passes nothing back, so it cannot be kept to a place."));
  return bkl_occlusion_check (question, error);
}

static void
find_bounds (BklPlanning *planning, const BklQuestion *question)
{
  const BklSettings *settings = &question->model->settings;
  guint channels = question->model->facts.channels;

  planning->plan.black = planning->bounds = g_new (float, 2 * (gsize) channels);
  planning->plan.white = planning->bounds + channels;
  for (guint c = 0; c < channels; c++)
    {
      guint own = c < G_N_ELEMENTS (settings->mean) ? c : 0;

      planning->bounds[c] = (float) ((0 - settings->mean[own]) / settings->std[own]);
      planning->bounds[channels + c] = (float) ((1 - settings->mean[own]) / settings->std[own]);
    }
}

static gboolean
find_changes (BklPlanning *planning, const BklQuestion *question, GError **error)
{
  const BklNetwork *network = question->model->network;
  BklPlan *plan = &planning->plan;

  plan->edits = bkl_changes_from_edits (network, question->edits, &question->model->settings, error);
  if (plan->edits == NULL)
    return FALSE;
  planning->input_edits = bkl_changes_take (plan->edits, network->input);
  return plan->method == BKL_METHOD_NONE
         || (plan->filters = bkl_changes_from_places (network, question->through, error)) != NULL;
}

gboolean
bkl_planning_init (BklPlanning *planning, const BklQuestion *question, GError **error)
{
  BklPlan *plan = &planning->plan;

  *planning = (BklPlanning){ .plan = { .method = question->method,
                                       .ignore_bias = question->ignore_bias,
                                       .wanted = bkl_planning_find_wanted (question, error),
                                       .every_layer = question->every_layer,
                                       .randomised = question->randomised } };
  find_bounds (planning, question);
  if (question->with_probe)
    plan->taps = bkl_probe_find_taps (question->model);
  return plan->wanted != NULL && check_method (question->model->network, plan, error)
         && (plan->method != BKL_METHOD_OCCLUSION || plan_occlusion (question, plan, error))
         && (plan->method != BKL_METHOD_LRP
             || (plan->rules = planning->rules = bkl_question_choose_rules (question, error)) != NULL)
         && find_changes (planning, question, error)
         && (question->channels_of == NULL
             || (plan->by_channel = bkl_network_find_tensor (question->model->network, question->channels_of, error))
                    != NULL);
}

void
bkl_planning_clear (BklPlanning *planning)
{
  g_clear_pointer (&planning->plan.edits, g_array_unref);
  g_clear_pointer (&planning->plan.filters, g_array_unref);
  g_clear_pointer (&planning->input_edits, g_array_unref);
  g_clear_pointer (&planning->rules, g_free);
  g_clear_pointer (&planning->bounds, g_free);
}

#include "engine/passes/bkl-passes.h"

#include "engine/ops/bkl-parts.h"
#include "engine/ops/bkl-spread.h"
#include "engine/passes/bkl-attribution.h"
#include "engine/passes/bkl-focus.h"
#include "engine/passes/bkl-probe.h"
#include "engine/passes/bkl-variant.h"

typedef struct
{
  BklRecorder *recorder;
  const BklNetwork *network;
  const BklPlan *plan;
  BklObserver *observer;
  BklVariant *variant;
  BklView *trace; /* both by the tensors' indices */
  BklFlow *flows;
  BklView *focus; /* by the nodes' indices: the parts that places keep, once they are known */
  gboolean filters;
} Recording;

/* Whether the layer's parameters are bounds of the model's input, to be carried through the nodes before it. */
static gboolean
has_input_bounds (const BklNode *node, const BklRule *rule)
{
  const BklNode *before = rule->kind == BKL_RULE_ZBOX ? bkl_node_input (node, 0)->producer : NULL;

  return rule->kind == BKL_RULE_ZBOX && (before == NULL || before->carries_bounds);
}

static guint
count_parameters (const BklRule *rule)
{
  return rule->kind == BKL_RULE_ZBOX ? 2 : rule->n_parameters;
}

/* A single number, or one for each channel of the input. */
static BklView
parameter_variable (BklRecorder *recorder, const BklNetwork *network, const BklNode *node, const BklRule *rule,
                    guint index)
{
  g_autofree char *name = g_strdup_printf ("%u %u %u", node->index, rule->kind, index);
  const BklTensor *input = network->input;
  BklShape shape = { 0, { 1, 1, 1, 1, 1, 1, 1 } };

  if (has_input_bounds (node, rule))
    {
      shape.rank = input->shape.rank - input->channel_axis;
      shape.dims[0] = input->shape.dims[input->channel_axis];
    }
  return bkl_recorder_variable (recorder, name, BKL_STAGE_RULES, bkl_view_new (1, &shape));
}

static gboolean
assign_rule (BklRecorder *recorder, const BklNetwork *network, const BklPlan *plan, const BklNode *node,
             const BklRule *rule, GError **error)
{
  for (guint k = 0; k < count_parameters (rule); k++)
    {
      BklView variable = parameter_variable (recorder, network, node, rule, k);
      g_autofree float *numbers = g_new (float, bkl_view_count (variable));

      for (gint64 c = 0; c < bkl_view_count (variable); c++)
        numbers[c] = rule->n_parameters > 0 ? (float) rule->parameters[k] : k == 0 ? plan->black[c] : plan->white[c];
      if (!bkl_recorder_assign (recorder, variable, numbers, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
bkl_passes_assign_rules (BklRecorder *recorder, const BklNetwork *network, const BklPlan *plan, GError **error)
{
  for (guint i = 0; plan->method == BKL_METHOD_LRP && i < network->graph->nodes->len; i++)
    if (!assign_rule (recorder, network, plan, network->graph->nodes->pdata[i], &plan->rules[i + 1].own, error)
        || !assign_rule (recorder, network, plan, network->graph->nodes->pdata[i], &plan->rules[i + 1].places, error))
      return FALSE;
  return TRUE;
}

/* What a layer reads when the whole picture is `bound`. */
static BklView
carry_bound (const Recording *recording, const BklNode *layer, BklView bound)
{
  const BklNetwork *network = recording->network;
  g_autofree BklView *trace = g_new0 (BklView, network->graph->tensors->len);

  trace[network->input->index] = bkl_view_expand (bound, &network->input->shape);
  for (guint i = 0; i < layer->index; i++)
    {
      const BklNode *node = network->graph->nodes->pdata[i];

      if (node->carries_bounds)
        bkl_node_forward (&(BklCall){ .recorder = recording->recorder, .node = node, .trace = trace });
    }
  return trace[bkl_node_input (layer, 0)->index];
}

static void
give_rule (const Recording *recording, BklCall *call, const BklRule *rule)
{
  call->rule = rule->kind;
  call->ignore_bias = recording->plan->ignore_bias;
  for (guint k = 0; k < count_parameters (rule); k++)
    call->parameters[k] = parameter_variable (recording->recorder, recording->network, call->node, rule, k);
  if (has_input_bounds (call->node, rule))
    {
      BklView of_black = carry_bound (recording, call->node, call->parameters[0]);
      BklView of_white = carry_bound (recording, call->node, call->parameters[1]);

      call->parameters[0] = BKL_MAP (recording->recorder, MINIMUM, of_black, of_white);
      call->parameters[1] = BKL_MAP (recording->recorder, MAXIMUM, of_black, of_white);
    }
}

static void
pass_relevance (const Recording *recording, BklCall *call)
{
  const BklLayerRules *rules = &recording->plan->rules[call->node->index + 1];
  BklView *focus = &recording->focus[call->node->index];

  if (rules->places.kind == BKL_RULE_FOCUS)
    {
      if (focus->buffer == NULL)
        *focus = bkl_focus_find_parts (
            call, parameter_variable (recording->recorder, recording->network, call->node, &rules->places, 0));
      bkl_focus_apply (call, *focus);
    }
  give_rule (recording, call, &rules->own);
  bkl_node_relevance (call);
  if (rules->stride.kind == BKL_RULE_SPREAD)
    bkl_spread_over_stride (call);
}

static void
record_forward (const Recording *recording)
{
  const GPtrArray *nodes = recording->network->graph->nodes;

  for (guint i = 0; i < nodes->len; i++)
    {
      const BklNode *node = bkl_variant_get_node (recording->variant, i);

      bkl_recorder_set_owner (recording->recorder, i + 1, FALSE);
      bkl_node_forward (&(BklCall){ .recorder = recording->recorder, .node = node, .trace = recording->trace });
      bkl_variant_edit (recording->variant, node, recording->trace);
      bkl_recorder_next_layer (recording->recorder);
    }
}

static void
receive (const Recording *recording, const BklTensor *tensor, BklFlow flow)
{
  recording->flows[tensor->index] = bkl_flow_add (recording->recorder, recording->flows[tensor->index], flow);
}

/* A tensor's flow, which is all zeros if none reaches it. */
static BklFlow
get_flow (const Recording *recording, const BklTensor *tensor)
{
  BklFlow flow = recording->flows[tensor->index];

  return flow.view.buffer != NULL ? flow : bkl_flow_new_zero (recording->recorder, recording->trace[tensor->index]);
}

static BklView
attribute (const Recording *recording, const BklTensor *tensor)
{
  return bkl_attribution_record (recording->recorder, recording->plan->method, tensor, recording->trace[tensor->index],
                                 get_flow (recording, tensor).view);
}

static void
record_node_backward (const Recording *recording, const BklNode *node)
{
  gboolean keeps_account = recording->observer != NULL && recording->plan->method == BKL_METHOD_LRP;
  g_autofree BklFlow *arriving = g_new0 (BklFlow, node->outputs->len);
  g_autofree BklFlow *leaving = g_new0 (BklFlow, node->inputs->len);
  g_autoptr (GArray) absorbed = keeps_account ? g_array_new (FALSE, FALSE, sizeof (BklView)) : NULL;
  g_autoptr (GArray) apart = keeps_account ? g_array_new (FALSE, FALSE, sizeof (BklView)) : NULL;
  BklCall call = { .recorder = recording->recorder,
                   .node = node,
                   .trace = recording->trace,
                   .arriving = arriving,
                   .leaving = leaving,
                   .absorbed = absorbed,
                   .apart = apart };
  gboolean is_reached = FALSE;

  for (guint i = 0; i < node->outputs->len; i++)
    {
      const BklTensor *output = bkl_node_output (node, i);

      if (output == NULL || (i > 0 && recording->flows[output->index].view.buffer == NULL))
        continue;
      is_reached |= recording->flows[output->index].view.buffer != NULL;
      arriving[i] = get_flow (recording, output);
      if (recording->observer != NULL)
        bkl_observer_watch (recording->observer, node->index + 1, output, attribute (recording, output));
    }
  if (!is_reached)
    return;

  bkl_variant_enter (recording->variant, &call);
  if (recording->plan->method == BKL_METHOD_LRP)
    pass_relevance (recording, &call);
  else
    bkl_attribution_pass_back (recording->plan->method, &call);
  bkl_variant_leave (recording->variant, &call);

  for (guint i = 0; keeps_account && i < absorbed->len; i++)
    bkl_observer_watch_absorbed (recording->observer, node->index + 1, g_array_index (absorbed, BklView, i));
  for (guint i = 0; keeps_account && i < apart->len; i++)
    bkl_observer_watch_apart (recording->observer, node->index + 1, g_array_index (apart, BklView, i));
  for (guint i = 0; i < node->inputs->len; i++)
    if (leaving[i].view.buffer != NULL)
      {
        if (keeps_account)
          bkl_observer_watch_leaving (recording->observer, node->index + 1, bkl_node_input (node, i), leaving[i].view);
        receive (recording, bkl_node_input (node, i), leaving[i]);
      }
}

static void
record_backward (const Recording *recording, BklView start)
{
  const BklNetwork *network = recording->network;
  const GPtrArray *nodes = network->graph->nodes;
  BklFlow first = { .view = start };

  if (recording->plan->method == BKL_METHOD_LRP)
    first = (BklFlow){ .view = BKL_MAP (recording->recorder, MULTIPLY, start, recording->trace[network->logits->index]),
                       .zero_at_zero = TRUE };
  receive (recording, network->logits, first);
  for (guint i = nodes->len; i-- > 0;)
    {
      bkl_recorder_set_owner (recording->recorder, i + 1, TRUE);
      if (recording->filters)
        bkl_variant_filter (recording->variant, i + 1, recording->flows);
      record_node_backward (recording, bkl_variant_get_node (recording->variant, i));
      bkl_recorder_next_layer (recording->recorder);
    }
  bkl_recorder_set_owner (recording->recorder, 0, TRUE);
  bkl_variant_filter (recording->variant, 0, recording->flows);
  if (recording->observer != NULL)
    bkl_observer_watch (recording->observer, 0, network->input, attribute (recording, network->input));
}

/* Places are weighed by the whole relevance and not by a filtered part, so that the parts add up to the whole. The
 * recorder drops all of this pass but what those weights need. */
static void
find_unfiltered_focus (const Recording *recording, BklView start)
{
  g_autofree BklFlow *flows = g_new0 (BklFlow, recording->network->graph->tensors->len);
  Recording whole = *recording;

  whole.flows = flows;
  whole.observer = NULL;
  whole.filters = FALSE;
  record_backward (&whole, start);
}

/* The recorder drops the part of this pass that lies before the tap. */
static BklView
record_probe (const Recording *recording, BklView lead)
{
  const BklTaps *taps = &recording->plan->taps;
  g_autofree BklFlow *flows = g_new0 (BklFlow, recording->network->graph->tensors->len);
  BklPlan plan = *recording->plan;
  Recording gradient = *recording;

  plan.method = BKL_METHOD_GRADIENT;
  gradient.plan = &plan;
  gradient.flows = flows;
  gradient.observer = NULL;
  gradient.filters = FALSE;
  bkl_recorder_next_pass (recording->recorder);
  record_backward (&gradient, lead);
  return bkl_probe_record (recording->recorder, taps, recording->trace, get_flow (&gradient, taps->pushed).view);
}

static gboolean
filters_focus (const BklNetwork *network, const BklPlan *plan)
{
  if (plan->method != BKL_METHOD_LRP || plan->filters == NULL || plan->filters->len == 0)
    return FALSE;
  for (guint i = 0; i < bkl_network_count_layers (network); i++)
    if (plan->rules[i].places.kind == BKL_RULE_FOCUS)
      return TRUE;
  return FALSE;
}

static void
watch_activations (const Recording *recording)
{
  for (guint layer = 0; layer < bkl_network_count_layers (recording->network); layer++)
    {
      const BklTensor *output = bkl_network_get_output (recording->network, layer);

      bkl_observer_watch (recording->observer, layer, output, recording->trace[output->index]);
    }
}

static BklView
sum_by_channel (const Recording *recording, const BklTensor *tensor)
{
  guint axes = 0;

  for (guint axis = 0; tensor->channel_axis != BKL_NO_AXIS && axis < tensor->shape.rank; axis++)
    axes |= (int) axis != tensor->channel_axis ? 2U << axis : 0;
  return bkl_record_dense (recording->recorder, BKL_SUM (recording->recorder, axes, ADD, attribute (recording, tensor),
                                                         bkl_recorder_number (recording->recorder, 0)));
}

/* The values of these tensors, one after another. */
static BklView
join (const Recording *recording, const GPtrArray *tensors, gint64 pictures)
{
  g_autofree BklView *pieces = g_new (BklView, tensors->len);
  g_autofree BklView *places = g_new (BklView, tensors->len);
  BklShape joined = { 1, { 0 } };

  for (guint i = 0; i < tensors->len; i++)
    {
      const BklTensor *tensor = tensors->pdata[i];

      pieces[i] = recording->trace[tensor->index];
      places[i] = bkl_view_new (pictures, &tensor->shape);
      places[i].offset = joined.dims[0];
      joined.dims[0] += bkl_shape_count (&tensor->shape);
    }
  if (tensors->len == 1)
    return bkl_record_dense (recording->recorder, pieces[0]);
  for (guint i = 0; i < tensors->len; i++)
    places[i].strides[0] = joined.dims[0];
  return bkl_record_pieces (recording->recorder, bkl_view_new (pictures, &joined), places, pieces, tensors->len);
}

static BklView
join_activations (const Recording *recording, gint64 pictures)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();

  for (guint i = 0; i < bkl_network_count_layers (recording->network); i++)
    g_ptr_array_add (outputs, (gpointer) bkl_network_get_output (recording->network, i));
  return join (recording, outputs, pictures);
}

BklPasses
bkl_passes_record (BklRecorder *recorder, const BklNetwork *network, gint64 pictures, const BklPlan *plan,
                   BklObserver *observer)
{
  g_autofree BklView *trace = g_new0 (BklView, network->graph->tensors->len);
  g_autofree BklFlow *flows = g_new0 (BklFlow, network->graph->tensors->len);
  g_autoptr (BklVariant) variant = bkl_variant_new (recorder, network, plan);
  g_autofree BklView *focus = g_new0 (BklView, network->graph->nodes->len);
  const Recording recording = { recorder, network, plan, observer, variant, trace, flows, focus, TRUE };
  BklPasses passes = { 0 };

  passes.input =
      bkl_recorder_variable (recorder, "input", BKL_STAGE_PICTURE, bkl_view_new (pictures, &network->input->shape));
  passes.start =
      bkl_recorder_variable (recorder, "start", BKL_STAGE_TARGET, bkl_view_new (pictures, &network->logits->shape));
  trace[network->input->index] = passes.input;
  record_forward (&recording);
  passes.results = join (&recording, network->results, pictures);
  bkl_recorder_next_pass (recorder);

  if (filters_focus (network, plan))
    find_unfiltered_focus (&recording, passes.start);
  if (plan->method != BKL_METHOD_NONE)
    record_backward (&recording, passes.start);
  else if (observer != NULL)
    watch_activations (&recording);
  if (plan->method != BKL_METHOD_NONE)
    passes.wanted = bkl_record_dense (recorder, attribute (&recording, plan->wanted));
  else
    passes.wanted = plan->wanted != NULL ? bkl_record_dense (recorder, trace[plan->wanted->index])
                                         : join_activations (&recording, pictures);
  if (plan->by_channel != NULL)
    passes.channels = sum_by_channel (&recording, plan->by_channel);
  if (observer != NULL)
    passes.report = bkl_observer_finish (observer, pictures);
  if (plan->taps.seen != NULL)
    {
      passes.lead =
          bkl_recorder_variable (recorder, "lead", BKL_STAGE_TARGET, bkl_view_new (pictures, &network->logits->shape));
      passes.probe = record_probe (&recording, passes.lead);
    }
  return passes;
}

#include "engine/ops/bkl-op-norm.h"

#include "engine/ops/bkl-infer.h"

gboolean
bkl_norm_of_groups (const BklShape *input, gint64 groups, double epsilon, BklNorm *norm, GError **error)
{
  *norm = (BklNorm){ .grouped = { .rank = input->rank + 1 }, .centres = TRUE, .epsilon = epsilon };
  if (input->rank < 2 || groups < 1 || input->dims[1] % groups != 0)
    return bkl_infer_bad ("num_groups", error);
  if (!bkl_infer_rank_fits (input->rank + 1, error))
    return FALSE;
  for (guint axis = 0; axis < input->rank; axis++)
    norm->grouped.dims[axis + (axis > 0)] = input->dims[axis];
  norm->grouped.dims[1] = groups;
  norm->grouped.dims[2] /= groups;
  norm->axes = (1U << norm->grouped.rank) - (1U << 2);
  return TRUE;
}

void
bkl_norm_set_up (BklNode *node, const BklNorm *norm)
{
  bkl_infer_like_input (node, FALSE);
  BKL_INFER_KEEP (node, *norm);
}

static gboolean
is_all (const BklArray *array, float number)
{
  for (gint64 i = 0; i < array->count; i++)
    if (array->floats[i] != number)
      return FALSE;
  return TRUE;
}

BklArray *
bkl_norm_for_channels (const BklShape *input, const BklArray *numbers, float neutral)
{
  BklArray *result;

  if (is_all (numbers, neutral))
    return NULL;
  result = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ input->rank - 1, { input->dims[1], 1, 1, 1, 1, 1, 1 } });
  for (gint64 c = 0; c < result->count; c++)
    result->floats[c] = numbers->floats[c / (result->count / numbers->count)];
  return result;
}

/* Before opset 21, GroupNormalization has a scale and a bias for each group. */
static gboolean
group_infer (BklNode *node, GError **error)
{
  const BklShape *x = bkl_infer_input_shape (node, 0);
  gint64 groups = bkl_node_is (node, "InstanceNormalization") ? x->dims[1] : bkl_node_get_int (node, "num_groups", 0);
  BklNorm norm;

  if (!bkl_norm_of_groups (x, groups, bkl_node_get_float (node, "epsilon", 1e-5), &norm, error))
    return FALSE;
  for (guint i = 1; i <= 2; i++)
    if (bkl_node_constant (node, i)->count != groups && bkl_node_constant (node, i)->count != x->dims[1])
      return bkl_infer_misfit (x, bkl_infer_input_shape (node, i), error);
  bkl_norm_set_up (node, &norm);
  node->weight = bkl_norm_for_channels (x, bkl_node_constant (node, 1), 1);
  node->bias = bkl_norm_for_channels (x, bkl_node_constant (node, 2), 0);
  return TRUE;
}

static gboolean
layer_infer (BklNode *node, GError **error)
{
  const BklShape *x = bkl_infer_input_shape (node, 0);
  BklArray **parameters[] = { &node->weight, &node->bias };
  BklNorm norm = { *x, 0, bkl_node_is (node, "LayerNormalization"), bkl_node_get_float (node, "epsilon", 1e-5) };
  guint axis;

  if (!bkl_infer_axis (bkl_node_get_int (node, "axis", -1), x->rank, &axis, error))
    return FALSE;
  for (guint i = 0; i < 2; i++)
    {
      BklArray *given = bkl_node_constant (node, i + 1);

      if (given != NULL && !bkl_shape_fits_into (&given->shape, x))
        return bkl_infer_misfit (x, &given->shape, error);
      *parameters[i] = given != NULL && !is_all (given, i == 0 ? 1 : 0) ? bkl_array_ref (given) : NULL;
    }
  norm.axes = (1U << x->rank) - (1U << axis);
  bkl_norm_set_up (node, &norm);
  return TRUE;
}

/* All are views in the grouped shape. */
typedef struct
{
  BklCall *call;
  const BklNorm *norm;
  BklView x, weight, bias, count, mean, inverse_deviation;
} Terms;

static BklView
group (const Terms *terms, BklView view)
{
  return bkl_record_reshape (terms->call->recorder,
                             bkl_view_expand (view, bkl_infer_input_shape (terms->call->node, 0)),
                             &terms->norm->grouped);
}

static BklView
ungroup (const Terms *terms, BklView view)
{
  return bkl_record_reshape (terms->call->recorder, view, bkl_infer_input_shape (terms->call->node, 0));
}

static BklView
get_parameter (const Terms *terms, BklArray *array, double otherwise)
{
  return array != NULL ? group (terms, bkl_recorder_constant (terms->call->recorder, array))
                       : bkl_call_number (terms->call, otherwise);
}

/* What centring takes from a view. */
static BklView
mean_of (const Terms *terms, BklView view)
{
  BklRecorder *recorder = terms->call->recorder;

  if (!terms->norm->centres)
    return bkl_call_number (terms->call, 0);
  return BKL_MAP (recorder, DIVIDE, BKL_SUM (recorder, terms->norm->axes << 1, COPY, view), terms->count);
}

static Terms
get_terms (BklCall *call)
{
  const BklNorm *norm = call->node->details;
  Terms terms = { .call = call, .norm = norm };
  double count = 1;

  for (guint axis = 0; axis < norm->grouped.rank; axis++)
    count *= norm->axes >> axis & 1 ? (double) norm->grouped.dims[axis] : 1;
  terms.x = group (&terms, bkl_call_input (call, 0));
  terms.weight = get_parameter (&terms, call->node->weight, 1);
  terms.bias = get_parameter (&terms, call->node->bias, 0);
  terms.count = bkl_call_number (call, count);
  terms.mean = mean_of (&terms, terms.x);
  terms.inverse_deviation = BKL_MAP (call->recorder, INVERSE_DEVIATION,
                                     BKL_SUM (call->recorder, norm->axes << 1, SQUARED_DIFFERENCE, terms.x, terms.mean),
                                     terms.count, bkl_call_number (call, norm->epsilon));
  return terms;
}

static void
norm_forward (BklCall *call)
{
  Terms t = get_terms (call);

  bkl_call_set_output (
      call, 0, ungroup (&t, BKL_MAP (call->recorder, NORMALISE, t.x, t.mean, t.inverse_deviation, t.weight, t.bias)));
}

/* With g the gradient at the normalised u: (g − mean (g) − u · mean (g · u)) / deviation. */
static void
norm_gradient (BklCall *call)
{
  BklRecorder *recorder = call->recorder;
  Terms t = get_terms (call);
  BklView g = BKL_MAP (recorder, MULTIPLY, group (&t, bkl_call_arriving (call)), t.weight);
  BklView u = BKL_MAP (recorder, SCALED_DIFFERENCE, t.x, t.mean, t.inverse_deviation);
  BklView along_u = BKL_MAP (recorder, DIVIDE, BKL_SUM (recorder, t.norm->axes << 1, MULTIPLY, g, u), t.count);
  BklView lost = BKL_MAP (recorder, MULTIPLY_ADD, u, along_u, mean_of (&t, g));

  bkl_call_send (call, 0, ungroup (&t, BKL_MAP (recorder, SCALED_DIFFERENCE, g, lost, t.inverse_deviation)));
}

static void
norm_relevance (BklCall *call)
{
  Terms t = get_terms (call);
  BklView relevance = group (&t, bkl_call_arriving (call)), z = group (&t, bkl_call_output (call));
  BklView epsilon = bkl_call_number (call, BKL_STABILISER);
  BklView s = BKL_MAP (call->recorder, WEIGHTED_RATIO, relevance, z, epsilon, t.weight);

  bkl_call_send_share (
      call, 0, ungroup (&t, BKL_MAP (call->recorder, NORM_SHARE, s, mean_of (&t, s), t.inverse_deviation, t.x)));
  BKL_ABSORB (call, ABSORBED, relevance, t.bias, z, epsilon);
}

#define NORM_OP(type, infer, n)                                                                                        \
  BKL_OP (type, infer, norm_forward, norm_gradient, norm_relevance, N_ ("in proportion, with the deviation held"),     \
          .flags = BKL_OP_NORM, .more_inputs = (n), .number_inputs = BKL_ALL_INPUTS)

BKL_DEFINE_OPS (norm, NORM_OP ("LayerNormalization", layer_infer, 1), NORM_OP ("RMSNormalization", layer_infer, 1),
                NORM_OP ("GroupNormalization", group_infer, 2), NORM_OP ("InstanceNormalization", group_infer, 2));

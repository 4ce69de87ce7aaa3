/* Batch norms, and what becomes part of a linear layer's weights. */

#include "engine/fold/bkl-evaluator.h"
#include "engine/fold/bkl-patterns.h"
#include "engine/fold/bkl-region.h"

/* Whether `array` has one number for each channel of `tensor`, when it is broadcast to it. */
static gboolean
is_per_channel (const BklArray *array, const BklTensor *tensor)
{
  int axis;

  if (array == NULL || tensor->channel_axis == BKL_NO_AXIS || array->shape.rank > tensor->shape.rank
      || array->count != tensor->shape.dims[tensor->channel_axis])
    return FALSE;
  axis = tensor->channel_axis - (int) (tensor->shape.rank - array->shape.rank);
  return array->count == 1 || (axis >= 0 && array->shape.dims[axis] == array->count);
}

static gboolean
only_rearranges (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_RESHAPES) || (bkl_node_is_simple (node) && bkl_node_is (node, "Transpose"));
}

/* Whether the tensor comes from a norm that still lacks its weight and bias, be that one node or a division by a root.
 */
static gboolean
is_normalised (const BklTensor *tensor)
{
  const BklNode *node = tensor->producer;

  while (only_rearranges (node))
    node = bkl_node_input (node, 0)->producer;
  return (bkl_node_has_flags (node, BKL_OP_NORM) && node->weight == NULL && node->bias == NULL)
         || (bkl_node_is (node, "Div") && bkl_op_has_two_live (node));
}

/* PyTorch's addcmul leaves a single factor between the product and the sum. */
void
bkl_patterns_find_batch_norm (BklNetwork *network, BklNode *node)
{
  const BklTensor *x = bkl_node_input (node, !bkl_node_is_live (node, 0));
  BklNode *successor = bkl_node_get_successor (node);
  const BklArray *scale = bkl_node_get_operand (node, "Mul"), *factor = bkl_node_get_operand (successor, "Mul");
  BklNode *sum = factor != NULL && factor->count == 1 ? bkl_node_get_successor (successor) : successor;
  BklArray *shift = bkl_node_get_operand (sum, "Add"), *weight;
  BklRegion region;

  if (scale == NULL || !is_per_channel (scale, x) || !is_per_channel (shift, bkl_node_output (node, 0))
      || !bkl_shape_equal (&x->shape, &bkl_node_output (sum, 0)->shape) || is_normalised (x))
    return;
  weight = bkl_array_copy (scale, &scale->shape);
  for (gint64 i = 0; factor != NULL && i < weight->count; i++)
    weight->floats[i] *= factor->floats[0];
  region = bkl_region_new_pair (network, node, successor);
  if (sum != successor)
    bkl_region_append (&region, sum);
  node = bkl_region_replace (&region, "BatchNormalization", node);
  node->weight = weight;
  node->bias = bkl_array_ref (shift);
}

static void
scale_weights (BklNode *node, const BklArray *scale)
{
  g_autoptr (BklArray) old = node->weight;
  gint64 strides[BKL_MAX_RANK], length = old->shape.dims[node->weight_axis], run, rows;

  node->weight = bkl_array_new (BKL_TYPE_FLOAT, &old->shape);
  bkl_shape_strides (&old->shape, strides);
  run = strides[node->weight_axis];
  rows = old->count / run;
  for (gint64 row = 0; row < rows; row++)
    {
      gint64 group = row * node->weight_groups / rows;
      float factor = scale->floats[(group * length + row % length) % scale->count];

      for (gint64 i = row * run; i < (row + 1) * run; i++)
        node->weight->floats[i] = old->floats[i] * factor;
    }
}

/* `scale` may be NULL. */
static void
shift_bias (BklNode *node, const BklArray *scale, const BklArray *shift)
{
  const BklTensor *output = bkl_node_output (node, 0);
  g_autoptr (BklArray) old = node->bias;
  BklShape shape = { output->shape.rank - output->channel_axis, { shift->count, 1, 1, 1, 1, 1, 1 } };

  node->bias = bkl_array_copy (shift, &shape);
  for (gint64 c = 0; old != NULL && c < shift->count; c++)
    node->bias->floats[c] += old->floats[c % old->count] * (scale != NULL ? scale->floats[c] : 1);
}

/* `channels` is a view, in the shape of the sum, whose offsets are the layer's channels. Returns the addend's number
 * for each of them, or NULL if one has several. */
static BklArray *
collect_bias (const BklArray *addend, BklView channels, gint64 n_channels)
{
  BklShape shape = bkl_view_shape (channels);
  BklView numbers = bkl_view_expand (bkl_evaluator_view (addend), &shape);
  g_autoptr (BklArray) bias = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 1, { n_channels } });

  for (guint axis = 1; axis < channels.rank; axis++)
    if (channels.strides[axis] == 0 && numbers.dims[axis] > 1 && numbers.strides[axis] != 0)
      return NULL;
    else if (channels.strides[axis] == 0)
      channels.dims[axis] = numbers.dims[axis] = 1;
  bkl_evaluator_copy (bias, channels, addend, numbers);
  return g_steal_pointer (&bias);
}

/* TensorFlow multiplies a matrix of all tokens, reshapes the product, and only then adds the layer's bias. */
void
bkl_patterns_find_late_bias (BklNetwork *network, BklNode *node)
{
  const BklTensor *output = bkl_node_output (node, 0);
  BklNode *last = node, *next;
  g_autoptr (BklArray) bias = NULL;
  const BklArray *addend;
  BklRegion region;
  BklView channels;

  if (!bkl_node_has_flags (node, BKL_OP_LINEAR) || node->parts != NULL || node->bias != NULL || node->lacks_scale)
    return;
  channels = bkl_view_new (1, &output->shape);
  for (guint axis = 0; axis < channels.rank; axis++)
    channels.strides[axis] = (int) axis == output->channel_axis + 1;
  for (; only_rearranges (next = bkl_node_get_successor (last)) && next->parts == NULL; last = next)
    {
      BklView reshaped = bkl_view_new (1, &bkl_node_output (next, 0)->shape);

      if (next->op->look == NULL && !bkl_view_try_reshape (channels, &reshaped))
        return;
      channels = next->op->look != NULL ? next->op->look (next, 0, channels) : reshaped;
    }
  addend = bkl_node_get_operand (next, "Add");
  if (last == node || addend == NULL || next->parts != NULL || addend->count != output->shape.dims[output->channel_axis]
      || !bkl_shape_fits_into (&addend->shape, &bkl_node_output (last, 0)->shape)
      || (bias = collect_bias (addend, channels, addend->count)) == NULL)
    return;
  shift_bias (node, NULL, bias);
  node->n_parameters += next->n_parameters;
  next->n_parameters = 0;
  g_ptr_array_extend (node->sources, next->sources, NULL, NULL);
  g_ptr_array_set_size (next->sources, 0);
  region = bkl_region_new_pair (network, last, next);
  bkl_region_merge (&region);
}

static BklArray *
ref_if (gboolean condition, BklArray *array)
{
  return condition ? bkl_array_ref (array) : NULL;
}

/* z · scale + shift becomes the layer's own z. */
void
bkl_patterns_find_end_of_layer (BklNetwork *network, BklNode *node)
{
  const BklTensor *output = bkl_node_output (node, 0);
  BklNode *next = bkl_node_get_successor (node);
  BklArray *factor = bkl_node_get_operand (next, "Mul"), *addend = bkl_node_get_operand (next, "Add");
  gboolean is_norm =
      next != NULL && next->op == bkl_op_find ("BatchNormalization") && is_per_channel (next->weight, output);
  g_autoptr (BklArray) scale = NULL;
  g_autoptr (BklArray) shift = NULL;
  BklRegion region;

  if (!bkl_node_has_flags (node, BKL_OP_LINEAR) || node->weight == NULL)
    return;
  /* The layer holds its weights itself, so the tensors that brought them can be freed. */
  for (guint i = 1; i < node->inputs->len; i++)
    if (bkl_node_input (node, i) != NULL)
      g_ptr_array_remove (bkl_node_input (node, i)->readers, node);
  g_ptr_array_set_size (node->inputs, 1);

  if (next == NULL || (node->bias != NULL && node->bias->count > 1 && !is_per_channel (node->bias, output))
      || !bkl_shape_equal (&output->shape, &bkl_node_output (next, 0)->shape))
    return;
  scale = is_norm
              ? bkl_array_ref (next->weight)
              : ref_if (node->lacks_scale && factor != NULL && (factor->count == 1 || is_per_channel (factor, output)),
                        factor);
  shift = is_norm ? bkl_array_ref (next->bias) : ref_if (!node->lacks_scale && is_per_channel (addend, output), addend);
  if (scale == NULL && shift == NULL)
    return;
  region = bkl_region_new_pair (network, node, next);
  node = bkl_region_merge (&region);
  node->lacks_scale = FALSE;
  if (scale != NULL)
    scale_weights (node, scale);
  if (shift != NULL)
    shift_bias (node, scale, shift);
}

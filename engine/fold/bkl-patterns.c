#include "engine/fold/bkl-patterns.h"

#include "engine/ops/bkl-op.h"

static gboolean
can_run (const BklNode *node)
{
  return node != NULL && node->op != NULL && bkl_node_output (node, 0) != NULL && bkl_node_output (node, 0)->has_shape;
}

/* The node after `node`, if nothing else needs what lies between them. */
static BklNode *
get_successor (const BklNetwork *network, const BklNode *node)
{
  const BklTensor *output = bkl_node_output (node, 0);
  BklNode *reader = output != network->logits ? bkl_tensor_get_only_reader (output) : NULL;

  return can_run (reader) ? reader : NULL;
}

/* `node` takes the place of its successor too. */
static void
swallow (BklNode *node, BklNode *successor)
{
  BklTensor *inner = bkl_node_output (node, 0), *output = bkl_node_output (successor, 0);

  inner->inside = output;
  inner->producer = NULL;
  output->producer = node;
  node->outputs->pdata[0] = output;
  node->n_parameters += successor->n_parameters;
  g_ptr_array_extend (node->sources, successor->sources, NULL, NULL);
}

/* Whether `array` has one number for each channel of `tensor`, when it is broadcast to it. */
static gboolean
is_per_channel (const BklArray *array, const BklTensor *tensor)
{
  int axis = tensor->channel_axis - (int) (tensor->shape.rank - array->shape.rank);

  if (tensor->channel_axis == BKL_NO_AXIS || array->shape.rank > tensor->shape.rank
      || array->count != tensor->shape.dims[tensor->channel_axis])
    return FALSE;
  return array->count == 1 || (axis >= 0 && array->shape.dims[axis] == array->count);
}

/* The constant of a node of this type, if its only other input is live and it has a number for each channel. */
static BklArray *
get_channel_constant (const BklNode *node, const char *type)
{
  guint live;
  BklArray *constant;

  if (!bkl_node_is (node, type) || node->inputs->len != 2)
    return NULL;
  live = bkl_node_is_live (node, 0) ? 0 : 1;
  constant = bkl_node_constant (node, 1 - live);
  return constant != NULL && is_per_channel (constant, bkl_node_input (node, live)) ? constant : NULL;
}

static void
fold_batch_norm (const BklNetwork *network, BklNode *node)
{
  BklArray *scale = get_channel_constant (node, "Mul"), *shift;
  BklNode *successor = get_successor (network, node);

  if (scale == NULL || (shift = get_channel_constant (successor, "Add")) == NULL)
    return;
  node->op = bkl_op_find ("BatchNormalization");
  node->weight = bkl_array_ref (scale);
  node->bias = bkl_array_ref (shift);
  g_ptr_array_remove_index (node->inputs, bkl_node_is_live (node, 0) ? 1 : 0);
  swallow (node, successor);
}

/* z · scale + shift becomes the layer's own z. `scale` may be NULL. */
static void
fold_into_weights (BklNode *node, const BklArray *scale, const BklArray *shift)
{
  const BklTensor *output = bkl_node_output (node, 0);
  g_autoptr (BklArray) old_bias = node->bias;
  BklShape shape = { output->shape.rank - output->channel_axis, { shift->count, 1, 1, 1, 1, 1, 1 } };

  node->bias = bkl_array_copy (shift, &shape);
  for (gint64 c = 0; old_bias != NULL && c < shift->count; c++)
    node->bias->floats[c] += old_bias->floats[c % old_bias->count] * (scale != NULL ? scale->floats[c] : 1);

  if (scale != NULL)
    {
      g_autoptr (BklArray) old_weight = node->weight;
      gint64 strides[BKL_MAX_RANK], run;

      node->weight = bkl_array_new (BKL_TYPE_FLOAT, &old_weight->shape);
      bkl_shape_strides (&old_weight->shape, strides);
      run = strides[node->weight_axis];
      for (gint64 row = 0; row < old_weight->count / run; row++)
        for (gint64 i = row * run; i < (row + 1) * run; i++)
          node->weight->floats[i] = old_weight->floats[i] * scale->floats[row % scale->count];
    }
}

static void
fold_linear_chain (const BklNetwork *network, BklNode *node)
{
  BklNode *successor;

  /* The layer holds its weights itself, so the tensors that brought them can be freed. */
  g_ptr_array_set_size (node->inputs, 1);
  if (node->bias != NULL && node->bias->count > 1 && !is_per_channel (node->bias, bkl_node_output (node, 0)))
    return;
  while ((successor = get_successor (network, node)) != NULL)
    {
      const BklArray *shift = get_channel_constant (successor, "Add");

      if (shift != NULL)
        fold_into_weights (node, NULL, shift);
      else if (successor->op == bkl_op_find ("BatchNormalization")
               && is_per_channel (successor->weight, bkl_node_output (node, 0)))
        fold_into_weights (node, successor->weight, successor->bias);
      else
        break;
      swallow (node, successor);
    }
}

static gboolean
stands (const BklNode *node)
{
  return can_run (node) && bkl_node_output (node, 0)->producer == node;
}

void
bkl_patterns_fold (BklNetwork *network)
{
  const GPtrArray *nodes = network->graph->nodes;

  for (guint i = 0; i < nodes->len; i++)
    if (stands (nodes->pdata[i]))
      fold_batch_norm (network, nodes->pdata[i]);
  bkl_graph_link (network->graph, network->logits);

  for (guint i = 0; i < nodes->len; i++)
    if (stands (nodes->pdata[i]) && (((BklNode *) nodes->pdata[i])->op->flags & BKL_OP_LINEAR))
      fold_linear_chain (network, nodes->pdata[i]);
  bkl_graph_link (network->graph, network->logits);
}

/* Builds the folded graph from the file's, node by node. */

#include "engine/fold/bkl-constants.h"
#include "engine/fold/bkl-patterns.h"
#include "engine/ops/bkl-op.h"

static BklTensor *
take_input (BklNetwork *network, const BklNode *reader, const BklTensor *source, GError **error)
{
  BklTensor *tensor = bkl_graph_ensure_tensor (network->graph, source->name);

  if (source->value != NULL && tensor->value == NULL)
    bkl_tensor_set_value (tensor, bkl_array_ref (source->value));
  if (source->value != NULL || source->producer != NULL || tensor == network->input)
    return tensor;
  g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
               _ ("The node “%s” reads “%s”, which nothing gives. Export the model again."), reader->name,
               source->name);
  return NULL;
}

static BklNode *
copy_node (BklNetwork *network, BklNode *source, GError **error)
{
  g_autoptr (BklNode) node = bkl_node_new (source->name, source->type, source->opset);

  g_hash_table_unref (node->attributes);
  node->attributes = g_hash_table_ref (source->attributes);
  node->path = g_strdup (source->path);
  node->op = bkl_op_find (source->type);
  g_ptr_array_add (node->sources, source);
  for (guint i = 0; i < source->inputs->len; i++)
    {
      BklTensor *input = NULL;

      if (bkl_node_input (source, i) != NULL
          && (input = take_input (network, source, bkl_node_input (source, i), error)) == NULL)
        return NULL;
      g_ptr_array_add (node->inputs, input);
      if (input != NULL && input->value != NULL && input->shape.rank > 0
          && !bkl_type_is_wide_integer (input->value->type))
        node->n_parameters += input->value->count;
    }
  for (guint i = 0; i < source->outputs->len; i++)
    {
      const BklTensor *output = bkl_node_output (source, i);

      g_ptr_array_add (node->outputs, output != NULL ? bkl_graph_ensure_tensor (network->graph, output->name) : NULL);
    }
  return g_steal_pointer (&node);
}

/* A file that was exported with a fixed batch has it in its Reshapes too. Backlit runs a batch of one. */
static void
shrink_batch (BklNetwork *network, BklNode *node)
{
  const BklShape *declared = &((BklTensor *) network->file->inputs->pdata[0])->shape;
  const BklArray *given = bkl_node_constant (node, 1);
  g_autofree char *name = NULL;
  BklTensor *shape;
  gint64 first;

  if (declared->rank == 0 || declared->dims[0] <= 1 || !bkl_node_is (node, "Reshape") || !bkl_node_is_live (node, 0)
      || given == NULL || given->count == 0)
    return;
  first = bkl_array_get_integer (given, 0);
  if (first <= 0 || first % declared->dims[0] != 0)
    return;
  name = g_strconcat (node->name, "\nshape", NULL);
  shape = node->inputs->pdata[1] = bkl_graph_ensure_tensor (network->graph, name);
  bkl_tensor_set_value (shape, bkl_array_copy (given, &given->shape));
  bkl_array_set_integer (shape->value, 0, -1);
}

/* What comes after an unsupported node has no shape, and so cannot be checked further than by its type. */
static gboolean
has_shapes (const BklNode *node)
{
  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_input (node, i) != NULL && !bkl_node_input (node, i)->has_shape)
      return FALSE;
  return TRUE;
}

/* An operator may give only its first output, as MaxPool does without its indices. */
static gboolean
check_no_extra_output (const BklNode *node, GError **error)
{
  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklTensor *input = bkl_node_input (node, i);
      const BklTensor *first = input != NULL && input->producer != NULL ? bkl_node_output (input->producer, 0) : NULL;

      if (input != NULL && !input->has_shape && (input->producer == NULL || (first != NULL && first->has_shape)))
        return BKL_FAIL (error, UNSUPPORTED, _ ("It reads “%s”, an extra output that is not supported."), input->name);
    }
  return TRUE;
}

static gboolean
work_out (BklNode *node, GError **error)
{
  if (!check_no_extra_output (node, error))
    return FALSE;
  if (has_shapes (node) && bkl_constants_suffice (node))
    return bkl_constants_evaluate (node, error);
  if (node->op == NULL && (has_shapes (node) || !bkl_constants_know (node->type)))
    return BKL_FAIL (error, UNSUPPORTED, _ ("This operator is not supported."));
  return !has_shapes (node) || bkl_op_infer (node, error);
}

/* Takes the node. */
static void
add_node (BklNetwork *network, BklNode *node)
{
  g_autoptr (GError) problem = NULL;
  BklTensor *output = bkl_node_output (node, 0);

  shrink_batch (network, node);
  if (work_out (node, &problem) && output != NULL && output->has_shape)
    {
      gboolean is_identity = node->op != NULL && (node->op->flags & BKL_OP_IDENTITY);

      if (is_identity && output->value == NULL)
        bkl_graph_alias (network->graph, output->name, bkl_node_input (node, 0));
      if (is_identity || output->value != NULL)
        {
          bkl_node_free (node);
          return;
        }
    }
  node->problem = problem != NULL ? g_strdup (problem->message) : NULL;
  for (guint i = 0; i < node->outputs->len; i++)
    if ((output = bkl_node_output (node, i)) != NULL)
      {
        output->producer = node;
        output->has_shape &= problem == NULL;
      }
  g_ptr_array_add (network->graph->nodes, node);
}

/* The weights live on in the folded graph alone, so that one that folding has changed is not held twice. */
static void
drop_file_values (BklGraph *file)
{
  for (guint i = 0; i < file->tensors->len; i++)
    g_clear_pointer (&((BklTensor *) file->tensors->pdata[i])->value, bkl_array_unref);
}

gboolean
bkl_network_fold (BklNetwork *network, GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new ();
  g_autoptr (GPtrArray) order = NULL;

  g_ptr_array_add (results, bkl_graph_find_tensor (network->file, network->logits->name));
  order = bkl_graph_sort (network->file, results, error);
  if (order == NULL)
    return FALSE;
  for (guint i = 0; i < order->len; i++)
    {
      BklNode *node = copy_node (network, order->pdata[i], error);

      if (node == NULL)
        return FALSE;
      add_node (network, node);
    }
  drop_file_values (network->file);

  network->logits = bkl_graph_find_tensor (network->graph, network->logits->name);
  bkl_graph_link (network->graph, network->logits);
  if (network->logits->producer == NULL || network->input->readers->len == 0)
    return BKL_FAIL (error, MODEL, _ ("No layer leads from the input “%s” to the logits “%s”."), network->input->name,
                     network->logits->name);
  bkl_patterns_fold (network);
  bkl_roles_assign (network);
  return TRUE;
}

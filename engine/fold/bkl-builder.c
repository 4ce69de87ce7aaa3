#include "engine/fold/bkl-builder.h"

#include "engine/fold/bkl-constants.h"
#include "engine/fold/bkl-lowering.h"

/* Five times the most that a file may have, for loops and recurrent layers. */
#define MOST_NODES 1000000

GError **
bkl_builder_errors (BklBuilder *builder)
{
  return builder->error == NULL ? &builder->error : NULL;
}

BklTensor *
bkl_builder_new_tensor (BklBuilder *builder)
{
  g_autofree char *name = g_strdup_printf ("%s#%u", builder->origin->name, builder->graph->tensors->len);

  return bkl_graph_add_tensor (builder->graph, name);
}

static void
evaluate (BklBuilder *builder, BklNode *node)
{
  if (builder->bytes_left < 0)
    BKL_BUILDER_FAIL (builder, UNSUPPORTED,
                      _ ("The constants that the model computes are far larger than its weights."));
  if ((builder->work_left -= bkl_constants_estimate_work (node)) < 0)
    BKL_BUILDER_FAIL (builder, UNSUPPORTED, _ ("The constants that the model computes would take too long."));
  if (builder->error != NULL || !bkl_constants_evaluate (node, &builder->error))
    return;
  for (guint i = 0; i < node->outputs->len && !bkl_node_is (node, "Constant"); i++)
    {
      const BklArray *value = bkl_node_output (node, i) != NULL ? bkl_node_output (node, i)->value : NULL;

      if (value != NULL && value != bkl_node_constant (node, 0))
        builder->bytes_left -= value->count * (gint64) bkl_type_held_size (value->type);
    }
}

void
bkl_builder_add_plain (BklBuilder *builder, const BklNode *given, BklTensor **results)
{
  g_autoptr (BklNode) node = bkl_node_new_like (given);

  memcpy (results, node->outputs->pdata, node->outputs->len * sizeof (gpointer));
  if (builder->error != NULL)
    return;
  node->op = bkl_op_choose (node);
  node->signal = given->signal;
  if (bkl_constants_suffice (node))
    evaluate (builder, node);
  else if (node->op == NULL || bkl_node_has_flags (node, BKL_OP_COMPOSITE))
    BKL_BUILDER_FAIL (builder, UNSUPPORTED, _ ("This operator is not supported."));
  else if (bkl_op_infer (node, &builder->error) && bkl_node_has_flags (node, BKL_OP_IDENTITY))
    results[0] = bkl_node_input (node, 0);
  else if (builder->error == NULL)
    {
      bkl_node_own_outputs (node);
      g_ptr_array_add (builder->nodes, g_steal_pointer (&node));
    }
}

/* What `lower` adds becomes one node. Its results may be constants, which then need none. */
static void
add_composite (BklBuilder *builder, const BklNode *given, const BklLowering *lowering, BklTensor **results)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_node_free);
  g_autoptr (BklNode) node = bkl_node_new_like (given);
  GPtrArray *outer = builder->nodes;

  builder->nodes = parts;
  lowering->lower (builder, given, results);
  builder->nodes = outer;
  g_ptr_array_set_size (node->outputs, 0);
  for (guint i = 0; i < given->outputs->len; i++)
    if (bkl_node_output (given, i) != NULL && results[i] != NULL
        && g_ptr_array_find (parts, results[i]->producer, NULL))
      g_ptr_array_add (node->outputs, results[i]);
  bkl_node_take_parts (node, g_steal_pointer (&parts));
  node->op = bkl_op_find (lowering->composite);
  if (node->outputs->len > 0)
    g_ptr_array_add (builder->nodes, g_steal_pointer (&node));
}

void
bkl_builder_add (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  const BklLowering *lowering = bkl_lowering_choose (node);
  const BklNode *outer = builder->origin;

  memcpy (results, node->outputs->pdata, node->outputs->len * sizeof (gpointer));
  if (++builder->n_added > MOST_NODES)
    BKL_BUILDER_FAIL (builder, UNSUPPORTED, _ ("Unrolled, the model has more than %d nodes."), MOST_NODES);
  if (builder->error != NULL)
    return;
  builder->origin = node;
  if (lowering == NULL)
    bkl_builder_add_plain (builder, node, results);
  else if (node->outputs->len == 0)
    bkl_infer_has_inputs (node, 0, &builder->error);
  else if (bkl_infer_has_all_inputs (node, lowering->n_inputs, &builder->error) && lowering->composite != NULL)
    add_composite (builder, node, lowering, results);
  else if (builder->error == NULL)
    lowering->lower (builder, node, results);
  builder->origin = outer;
}

BklNode *
bkl_builder_start (BklBuilder *builder, const char *type, BklTensor *const *inputs, guint n_inputs)
{
  g_autofree char *name = g_strdup_printf ("%s#%u", builder->origin->name, builder->graph->tensors->len);
  BklNode *node = bkl_node_new (name, type, BKL_NEWEST_OPSET);

  node->path = g_strdup (builder->origin->path);
  g_ptr_array_extend (node->sources, builder->origin->sources, NULL, NULL);
  for (guint i = 0; i < n_inputs; i++)
    g_ptr_array_add (node->inputs, inputs[i]);
  return node;
}

void
bkl_builder_finish_many (BklBuilder *builder, BklNode *node, BklTensor **results, guint n_results)
{
  for (guint i = 0; i < n_results; i++)
    g_ptr_array_add (node->outputs, bkl_builder_new_tensor (builder));
  bkl_builder_add (builder, node, results);
  for (guint i = 0; builder->error != NULL && i < n_results; i++)
    results[i] = bkl_builder_new_tensor (builder);
  bkl_node_free (node);
}

BklTensor *
bkl_builder_finish (BklBuilder *builder, BklNode *node)
{
  BklTensor *result;

  bkl_builder_finish_many (builder, node, &result, 1);
  return result;
}

#include "engine/graph/bkl-graph.h"

static void
free_tensor (gpointer data)
{
  BklTensor *tensor = data;

  g_clear_pointer (&tensor->value, bkl_array_unref);
  g_ptr_array_unref (tensor->readers);
  g_free (tensor->name);
  g_free (tensor);
}

BklGraph *
bkl_graph_new (void)
{
  BklGraph *graph = g_new0 (BklGraph, 1);

  graph->tensors = g_ptr_array_new_with_free_func (free_tensor);
  graph->nodes = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_node_free);
  graph->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  graph->inputs = g_ptr_array_new ();
  graph->outputs = g_ptr_array_new ();
  graph->metadata = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  graph->files = g_ptr_array_new_with_free_func (g_free);
  return graph;
}

void
bkl_graph_free (BklGraph *graph)
{
  g_ptr_array_unref (graph->nodes);
  g_ptr_array_unref (graph->tensors);
  g_hash_table_unref (graph->names);
  g_ptr_array_unref (graph->inputs);
  g_ptr_array_unref (graph->outputs);
  g_hash_table_unref (graph->metadata);
  g_ptr_array_unref (graph->files);
  g_free (graph);
}

BklTensor *
bkl_graph_find_tensor (const BklGraph *graph, const char *name)
{
  return g_hash_table_lookup (graph->names, name);
}

BklTensor *
bkl_graph_ensure_tensor (BklGraph *graph, const char *name)
{
  BklTensor *tensor = bkl_graph_find_tensor (graph, name);

  if (tensor == NULL)
    {
      tensor = g_new0 (BklTensor, 1);
      tensor->name = g_strdup (name);
      tensor->index = graph->tensors->len;
      tensor->readers = g_ptr_array_new ();
      tensor->channel_axis = BKL_NO_AXIS;
      g_ptr_array_add (graph->tensors, tensor);
      bkl_graph_alias (graph, name, tensor);
    }
  return tensor;
}

void
bkl_graph_alias (BklGraph *graph, const char *name, BklTensor *tensor)
{
  g_hash_table_insert (graph->names, g_strdup (name), tensor);
}

static gboolean
is_needed (const BklNode *node, const BklTensor *result)
{
  for (guint i = 0; i < node->outputs->len; i++)
    {
      const BklTensor *output = node->outputs->pdata[i];

      if (output != NULL && output->producer == node && (output == result || output->readers->len > 0))
        return TRUE;
    }
  return FALSE;
}

static void
drop_node (BklNode *node)
{
  for (guint i = 0; i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL && bkl_node_output (node, i)->producer == node)
      bkl_node_output (node, i)->producer = NULL;
  bkl_node_free (node);
}

void
bkl_graph_link (BklGraph *graph, const BklTensor *result)
{
  gsize n_nodes;
  g_autofree BklNode **nodes = (BklNode **) g_ptr_array_steal (graph->nodes, &n_nodes);

  for (guint i = 0; i < graph->tensors->len; i++)
    g_ptr_array_set_size (((BklTensor *) graph->tensors->pdata[i])->readers, 0);
  for (gsize i = n_nodes; i-- > 0;)
    {
      if (!is_needed (nodes[i], result))
        g_clear_pointer (&nodes[i], drop_node);
      for (guint k = 0; nodes[i] != NULL && k < nodes[i]->inputs->len; k++)
        if (bkl_node_input (nodes[i], k) != NULL)
          g_ptr_array_add (bkl_node_input (nodes[i], k)->readers, nodes[i]);
    }
  for (gsize i = 0; i < n_nodes; i++)
    if (nodes[i] != NULL)
      {
        nodes[i]->index = graph->nodes->len;
        g_ptr_array_add (graph->nodes, nodes[i]);
      }
  for (guint i = 0; i < graph->tensors->len; i++)
    {
      BklTensor *tensor = graph->tensors->pdata[i];

      if (tensor->readers->len == 0)
        g_clear_pointer (&tensor->value, bkl_array_unref);
    }
}

void
bkl_tensor_set_value (BklTensor *tensor, BklArray *value)
{
  g_clear_pointer (&tensor->value, bkl_array_unref);
  tensor->value = value;
  tensor->shape = value->shape;
  tensor->has_shape = TRUE;
}

BklNode *
bkl_tensor_get_only_reader (const BklTensor *tensor)
{
  return tensor->readers->len == 1 ? tensor->readers->pdata[0] : NULL;
}

static void
free_attribute (gpointer data)
{
  BklAttribute *attribute = data;

  g_clear_pointer (&attribute->array, bkl_array_unref);
  g_strfreev (attribute->texts);
  g_free (attribute);
}

BklNode *
bkl_node_new (const char *name, const char *type, guint opset)
{
  BklNode *node = g_new0 (BklNode, 1);

  node->name = g_strdup (name);
  node->type = g_strdup (type);
  node->opset = opset;
  node->inputs = g_ptr_array_new ();
  node->outputs = g_ptr_array_new ();
  node->sources = g_ptr_array_new ();
  node->attributes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_attribute);
  return node;
}

void
bkl_node_free (BklNode *node)
{
  g_clear_pointer (&node->weight, bkl_array_unref);
  g_clear_pointer (&node->bias, bkl_array_unref);
  g_hash_table_unref (node->attributes);
  g_ptr_array_unref (node->inputs);
  g_ptr_array_unref (node->outputs);
  g_ptr_array_unref (node->sources);
  g_free (node->details);
  g_free (node->problem);
  g_free (node->name);
  g_free (node->type);
  g_free (node->path);
  g_free (node);
}

BklTensor *
bkl_node_input (const BklNode *node, guint index)
{
  return index < node->inputs->len ? node->inputs->pdata[index] : NULL;
}

BklTensor *
bkl_node_output (const BklNode *node, guint index)
{
  return index < node->outputs->len ? node->outputs->pdata[index] : NULL;
}

BklArray *
bkl_node_constant (const BklNode *node, guint index)
{
  const BklTensor *input = bkl_node_input (node, index);

  return input != NULL ? input->value : NULL;
}

gboolean
bkl_node_is_live (const BklNode *node, guint index)
{
  const BklTensor *input = bkl_node_input (node, index);

  return input != NULL && input->value == NULL;
}

gboolean
bkl_node_is (const BklNode *node, const char *type)
{
  return node != NULL && g_str_equal (node->type, type);
}

void
bkl_node_set_attribute (BklNode *node, const char *name, BklAttribute attribute)
{
  g_hash_table_insert (node->attributes, g_strdup (name), g_memdup2 (&attribute, sizeof attribute));
}

BklArray *
bkl_node_get_array (const BklNode *node, const char *name)
{
  const BklAttribute *attribute = g_hash_table_lookup (node->attributes, name);

  return attribute != NULL ? attribute->array : NULL;
}

gint64
bkl_node_get_int (const BklNode *node, const char *name, gint64 otherwise)
{
  const BklArray *array = bkl_node_get_array (node, name);

  return array != NULL && array->count > 0 ? bkl_array_get_integer (array, 0) : otherwise;
}

double
bkl_node_get_float (const BklNode *node, const char *name, double otherwise)
{
  const BklArray *array = bkl_node_get_array (node, name);

  return array != NULL && array->count > 0 ? bkl_array_get (array, 0) : otherwise;
}

const char *
bkl_node_get_text (const BklNode *node, const char *name, const char *otherwise)
{
  const BklAttribute *attribute = g_hash_table_lookup (node->attributes, name);

  return attribute != NULL && attribute->texts != NULL && attribute->texts[0] != NULL ? attribute->texts[0] : otherwise;
}

BklArray *
bkl_node_get_argument (const BklNode *node, const char *name, guint index)
{
  BklArray *attribute = bkl_node_get_array (node, name);

  return attribute != NULL ? attribute : bkl_node_constant (node, index);
}

#include "engine/graph/bkl-graph.h"

static void
free_attribute (gpointer data)
{
  BklAttribute *attribute = data;

  g_clear_pointer (&attribute->array, bkl_array_unref);
  g_clear_pointer (&attribute->graph, bkl_graph_free);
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
  node->arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_array_unref);
  node->attributes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_attribute);
  return node;
}

BklNode *
bkl_node_new_like (const BklNode *node)
{
  BklNode *copy = bkl_node_new (node->name, node->type, node->opset);

  g_hash_table_unref (copy->attributes);
  copy->attributes = g_hash_table_ref (node->attributes);
  copy->path = g_strdup (node->path);
  copy->n_captures = node->n_captures;
  g_ptr_array_extend (copy->inputs, node->inputs, NULL, NULL);
  g_ptr_array_extend (copy->outputs, node->outputs, NULL, NULL);
  g_ptr_array_extend (copy->sources, node->sources, NULL, NULL);
  return copy;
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
  g_ptr_array_unref (node->arrays);
  g_clear_pointer (&node->parts, g_ptr_array_unref);
  g_clear_pointer (&node->table, bkl_array_unref);
  g_clear_pointer (&node->details, g_rc_box_release);
  g_free (node->problem);
  g_free (node->name);
  g_free (node->type);
  g_free (node->path);
  g_free (node);
}

void
bkl_node_own_outputs (BklNode *node)
{
  for (guint i = 0; i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL)
      bkl_node_output (node, i)->producer = node;
}

void
bkl_node_take_parts (BklNode *node, GPtrArray *parts)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  node->parts = parts;
  g_ptr_array_set_size (node->inputs, 0);
  for (guint i = 0; i < parts->len; i++)
    {
      const BklNode *part = parts->pdata[i];

      for (guint k = 0; k < part->inputs->len; k++)
        if (bkl_node_is_live (part, k) && g_hash_table_add (seen, bkl_node_input (part, k)))
          g_ptr_array_add (node->inputs, bkl_node_input (part, k));
      for (guint k = 0; k < part->outputs->len; k++)
        if (bkl_node_output (part, k) != NULL && g_hash_table_add (seen, bkl_node_output (part, k)))
          bkl_node_output (part, k)->producer = NULL;
    }
  bkl_node_own_outputs (node);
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

void
bkl_node_set_ints (BklNode *node, const char *name, const gint64 *numbers, guint n)
{
  BklArray *array = bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 1, { n } });

  memcpy (array->integers, numbers, n * sizeof numbers[0]);
  bkl_node_set_attribute (node, name, (BklAttribute){ .array = array });
}

void
bkl_node_set_float (BklNode *node, const char *name, double number)
{
  BklArray *array = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 0 });

  array->floats[0] = (float) number;
  bkl_node_set_attribute (node, name, (BklAttribute){ .array = array });
}

BklGraph *
bkl_node_get_graph (const BklNode *node, const char *name)
{
  const BklAttribute *attribute = g_hash_table_lookup (node->attributes, name);

  return attribute != NULL ? attribute->graph : NULL;
}

GStrv
bkl_node_get_texts (const BklNode *node, const char *name)
{
  const BklAttribute *attribute = g_hash_table_lookup (node->attributes, name);

  return attribute != NULL ? attribute->texts : NULL;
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
  GStrv texts = bkl_node_get_texts (node, name);

  return texts != NULL && texts[0] != NULL ? texts[0] : otherwise;
}

BklArray *
bkl_node_get_argument (const BklNode *node, const char *name, guint index)
{
  BklArray *attribute = bkl_node_get_array (node, name);

  return attribute != NULL ? attribute : bkl_node_constant (node, index);
}

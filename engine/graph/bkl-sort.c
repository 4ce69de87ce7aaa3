/* Puts a file's nodes in an order in which they can run. The walk keeps its own stack, since graphs can be deep. */

#include "engine/base/bkl-error.h"
#include "engine/graph/bkl-graph.h"

typedef enum
{
  UNSEEN,
  OPEN,
  DONE,
} Mark;

typedef struct
{
  BklNode *node;
  guint next_input;
} Visit;

/* Appends `root` to `order`, after all that it needs and that is not marked yet. */
static gboolean
visit (BklNode *root, GHashTable *marks, GPtrArray *order, GError **error)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  BklNode *next = root;

  do
    {
      Mark mark = next != NULL ? GPOINTER_TO_INT (g_hash_table_lookup (marks, next)) : DONE;
      Visit *top;

      if (mark == OPEN)
        return BKL_FAIL (error, MODEL, _ ("The graph has a cycle: the node “%s” depends on its own output."),
                         next->name);
      if (mark == UNSEEN)
        {
          g_hash_table_insert (marks, next, GINT_TO_POINTER (OPEN));
          g_array_append_vals (stack, &(Visit){ next, 0 }, 1);
        }
      if (stack->len == 0)
        break;

      top = &g_array_index (stack, Visit, stack->len - 1);
      next = NULL;
      if (top->next_input < top->node->inputs->len)
        {
          const BklTensor *input = bkl_node_input (top->node, top->next_input++);

          next = input != NULL ? input->producer : NULL;
        }
      else
        {
          g_hash_table_insert (marks, top->node, GINT_TO_POINTER (DONE));
          g_ptr_array_add (order, top->node);
          g_array_set_size (stack, stack->len - 1);
        }
    }
  while (stack->len > 0);
  return TRUE;
}

GPtrArray *
bkl_graph_sort (const BklGraph *graph, const GPtrArray *results, GError **error)
{
  g_autoptr (GHashTable) needed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) placed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) order = g_ptr_array_new ();

  for (guint i = 0; i < results->len; i++)
    if (!visit (((BklTensor *) results->pdata[i])->producer, needed, order, error))
      return NULL;
  g_ptr_array_set_size (order, 0);
  for (guint i = 0; i < graph->nodes->len; i++)
    if (g_hash_table_contains (needed, graph->nodes->pdata[i]))
      visit (graph->nodes->pdata[i], placed, order, NULL);
  return g_steal_pointer (&order);
}

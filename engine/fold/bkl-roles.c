/* What a node is to the rules because of where it lies. */

#include <math.h>

#include "engine/fold/bkl-patterns.h"
#include "engine/ops/bkl-op.h"

/* Facts of a tensor. */
enum
{
  FROM_INPUT = 1 << 0,   /* the input reaches it through no linear layer */
  PREPROCESSED = 1 << 1, /* it is the input, after moving and constant arithmetic alone */
  BOUNDED = 1 << 2,      /* black and white pictures give its bounds */
  TO_LOGITS = 1 << 3,    /* it reaches the logits through no linear layer */
};

static gboolean
has_flags (const BklNode *node, guint flags)
{
  return node->op != NULL && (node->op->flags & flags) != 0;
}

static gboolean
is_constant_arithmetic (const BklNode *node, guint n_live)
{
  return n_live == 1
         && (bkl_node_is (node, "Add") || bkl_node_is (node, "Sub") || bkl_node_is (node, "Mul")
             || (bkl_node_is (node, "Div") && bkl_node_is_live (node, 0)));
}

static void
look_back (BklNode *node, guint8 *facts)
{
  guint of_any = 0, of_all = PREPROCESSED | BOUNDED, n_live = 0, passed;
  gboolean keeps_order;

  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_is_live (node, i))
      {
        of_any |= facts[bkl_node_input (node, i)->index];
        of_all &= facts[bkl_node_input (node, i)->index];
        n_live++;
      }
  keeps_order = has_flags (node, BKL_OP_MOVES)
                || (has_flags (node, BKL_OP_MONOTONE) && n_live == 1
                    && (bkl_node_is_live (node, 0) || is_constant_arithmetic (node, n_live)));

  node->is_first = has_flags (node, BKL_OP_LINEAR) && (of_any & FROM_INPUT);
  node->is_preprocessing = (of_all & PREPROCESSED) && is_constant_arithmetic (node, n_live);
  node->carries_bounds = (of_all & BOUNDED) && keeps_order;

  passed = has_flags (node, BKL_OP_LINEAR) ? 0 : of_any & FROM_INPUT;
  passed |= node->is_preprocessing || has_flags (node, BKL_OP_MOVES) ? of_all & PREPROCESSED : 0;
  passed |= node->carries_bounds ? BOUNDED : 0;
  for (guint i = 0; i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL)
      facts[bkl_node_output (node, i)->index] |= passed;
}

static void
look_ahead (BklNode *node, guint8 *facts)
{
  guint reaches = 0;

  for (guint i = 0; i < node->outputs->len; i++)
    reaches |= bkl_node_output (node, i) != NULL ? facts[bkl_node_output (node, i)->index] & TO_LOGITS : 0;
  node->is_last = has_flags (node, BKL_OP_LINEAR) && reaches;
  for (guint i = 0; i < node->inputs->len && !has_flags (node, BKL_OP_LINEAR); i++)
    if (bkl_node_is_live (node, i))
      facts[bkl_node_input (node, i)->index] |= reaches;
}

void
bkl_roles_assign (BklNetwork *network)
{
  const GPtrArray *nodes = network->graph->nodes;
  g_autofree guint8 *facts = g_new0 (guint8, network->graph->tensors->len);

  facts[network->input->index] = FROM_INPUT | PREPROCESSED | BOUNDED;
  facts[network->logits->index] = TO_LOGITS;
  for (guint i = 0; i < nodes->len; i++)
    look_back (nodes->pdata[i], facts);
  for (guint i = nodes->len; i-- > 0;)
    look_ahead (nodes->pdata[i], facts);
}

static double
mean_size (const BklArray *array)
{
  double sum = 0;

  for (gint64 i = 0; i < array->count; i++)
    sum += fabs (bkl_array_get (array, i));
  return sum / (double) array->count;
}

double
bkl_roles_get_input_scale (const BklNetwork *network)
{
  double scale = 1;

  for (const BklNode *node = bkl_tensor_get_only_reader (network->input);
       node != NULL && node->carries_bounds && bkl_node_output (node, 0) != NULL
       && bkl_node_output (node, 0)->has_shape;
       node = bkl_tensor_get_only_reader (bkl_node_output (node, 0)))
    {
      if (node->weight != NULL)
        scale *= mean_size (node->weight);
      else if (bkl_node_is (node, "Mul"))
        scale *= mean_size (bkl_node_constant (node, bkl_node_is_live (node, 0) ? 1 : 0));
      else if (bkl_node_is (node, "Div"))
        scale /= mean_size (bkl_node_constant (node, 1));
    }
  return scale;
}

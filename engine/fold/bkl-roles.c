/* What a node is to the rules because of where it lies. */

#include <math.h>

#include "engine/fold/bkl-patterns.h"
#include "engine/fold/bkl-region.h"

/* Facts of a tensor. */
enum
{
  FROM_INPUT = 1 << 0,     /* the input reaches it through no linear layer */
  PREPROCESSED = 1 << 1,   /* it is the input, after moving and constant arithmetic alone */
  BOUNDED = 1 << 2,        /* black and white pictures give its bounds */
  TO_LOGITS = 1 << 3,      /* it reaches the logits through no linear layer */
  FROM_ATTENTION = 1 << 4, /* with nothing but arranging between */
  TO_ATTENTION = 1 << 5,
  TO_SCORES = 1 << 6, /* the same, as queries or keys, which may pass a norm too */
  TO_PLACES = 1 << 7, /* it reaches a linear layer whose input has several places */
  UPSTREAM = 1 << 8,  /* it reaches the logits at all */
};

/* The part of the linear layers, those of the head aside, that is early. */
#define EARLY_PART 0.4

/* x · cos ± turned x · sin */
static gboolean
is_rotation (const BklNode *node)
{
  return bkl_node_is (node, "RotaryEmbedding")
         || ((bkl_node_is (node, "Add") || bkl_node_is (node, "Sub")) && bkl_op_has_two_live (node)
             && bkl_node_get_operand (bkl_node_input (node, 0)->producer, "Mul") != NULL
             && bkl_node_get_operand (bkl_node_input (node, 1)->producer, "Mul") != NULL);
}

/* Whether it may lie between a projection and attention. */
static gboolean
only_arranges (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_MOVES | BKL_OP_ROUNDS) || bkl_node_is_constant_arithmetic (node)
         || bkl_node_is (node, "Neg") || is_rotation (node);
}

static void
look_back (BklNode *node, guint16 *facts)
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
  keeps_order = bkl_node_has_flags (node, BKL_OP_MOVES)
                || (bkl_node_has_flags (node, BKL_OP_MONOTONE) && n_live == 1
                    && (bkl_node_is_live (node, 0) || bkl_node_is_constant_arithmetic (node)));

  node->is_first = bkl_node_has_flags (node, BKL_OP_LINEAR) && (of_any & FROM_INPUT);
  node->is_projection = bkl_node_has_flags (node, BKL_OP_DENSE) && (of_any & FROM_ATTENTION);
  node->is_preprocessing = (of_all & PREPROCESSED) && bkl_node_is_constant_arithmetic (node);
  node->carries_bounds = (of_all & BOUNDED) && keeps_order;

  passed = bkl_node_has_flags (node, BKL_OP_LINEAR) ? 0 : of_any & FROM_INPUT;
  passed |=
      node->is_preprocessing || bkl_node_has_flags (node, BKL_OP_MOVES | BKL_OP_ROUNDS) ? of_all & PREPROCESSED : 0;
  passed |= node->carries_bounds ? BOUNDED : 0;
  passed |= bkl_node_has_flags (node, BKL_OP_ATTENTION) ? FROM_ATTENTION
            : only_arranges (node)                      ? of_any & FROM_ATTENTION
                                                        : 0;
  for (guint i = 0; i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL)
      facts[bkl_node_output (node, i)->index] |= passed;
}

/* Of a linear layer. A recurrence goes through its places one by one. */
static gboolean
reads_one_place (const BklNode *node)
{
  const BklTensor *input = bkl_node_input (node, 0);

  if (bkl_node_has_flags (node, BKL_OP_CONV))
    return input != NULL && input->has_shape && input->shape.rank > 2
           && bkl_shape_count (&input->shape) == input->shape.dims[1];
  return !bkl_node_has_flags (node, BKL_OP_COMPOSITE) && bkl_node_output (node, 0) != NULL
         && bkl_tensor_count_places (bkl_node_output (node, 0)) == 1;
}

static void
look_ahead (BklNode *node, guint16 *facts)
{
  const guint values = 2; /* among the inputs of an Attention */
  guint reaches = 0, passed;

  for (guint i = 0; i < node->outputs->len; i++)
    reaches |= bkl_node_output (node, i) != NULL ? facts[bkl_node_output (node, i)->index] : 0;
  node->is_aside = !(reaches & UPSTREAM);
  if (node->is_aside)
    return;
  node->is_last = bkl_node_has_flags (node, BKL_OP_LINEAR) && (reaches & TO_LOGITS);
  node->is_projection |= bkl_node_has_flags (node, BKL_OP_DENSE) && (reaches & TO_ATTENTION);
  node->is_head = bkl_node_has_flags (node, BKL_OP_LINEAR) && !(reaches & TO_PLACES) && reads_one_place (node);

  passed = !bkl_node_has_flags (node, BKL_OP_LINEAR) ? reaches & (TO_LOGITS | TO_PLACES)
           : node->is_head                           ? 0
                                                     : TO_PLACES;
  passed |= UPSTREAM;
  if (bkl_node_has_flags (node, BKL_OP_ATTENTION) || (bkl_node_has_flags (node, BKL_OP_NORM) && (reaches & TO_SCORES)))
    passed |= TO_ATTENTION | TO_SCORES;
  else if (only_arranges (node))
    passed |= reaches & (TO_ATTENTION | TO_SCORES);
  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_is_live (node, i))
      facts[bkl_node_input (node, i)->index] |=
          i == values && bkl_node_is (node, "Attention") ? passed & ~TO_SCORES : passed;
}

static gboolean
is_of_correction (const BklTensor *tensor)
{
  const char *rest;

  if (tensor == NULL || !g_str_has_prefix (tensor->name, BKL_CORRECTION_PREFIX))
    return FALSE;
  rest = tensor->name + strlen (BKL_CORRECTION_PREFIX);
  return rest[strspn (rest, G_CSET_DIGITS)] == '/';
}

/* A correction adds no depth, so that a mended model keeps its original's rules, and an audit looks behind it. */
static gboolean
is_in_body (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_LINEAR) && !node->is_head && !node->is_aside
         && !is_of_correction (bkl_node_output (node, 0));
}

/* The index of the last node that reads the tensor. */
static guint
find_last_reader (const BklTensor *tensor)
{
  guint last = 0;

  for (guint i = 0; tensor != NULL && i < tensor->readers->len; i++)
    if (!((const BklNode *) tensor->readers->pdata[i])->is_aside)
      last = MAX (last, ((const BklNode *) tensor->readers->pdata[i])->index);
  return last;
}

/* A waist is a layer with several places that all paths go through. Two get the role: the last, and the one that is
 * nearest to the end of the early part. */
static void
measure_depth (BklNetwork *network)
{
  const GPtrArray *nodes = network->graph->nodes;
  BklNode *middle = NULL, *last = NULL;
  guint n_body = 0, depth = 0, reach = find_last_reader (network->input);
  double least = INFINITY;

  for (guint i = 0; i < nodes->len; i++)
    n_body += is_in_body (nodes->pdata[i]);
  for (guint i = 0; i < nodes->len; i++)
    {
      BklNode *node = nodes->pdata[i];

      node->is_early = depth < EARLY_PART * n_body;
      depth += is_in_body (node);
      if (depth > 0 && reach <= i && !node->is_aside && node->outputs->len == 1
          && bkl_tensor_count_places (bkl_node_output (node, 0)) > 1)
        {
          last = node;
          node->waist_depth = (double) depth / n_body;
          if (fabs (depth - EARLY_PART * n_body) < least)
            {
              least = fabs (depth - EARLY_PART * n_body);
              middle = node;
            }
        }
      for (guint k = 0; k < node->outputs->len; k++)
        reach = MAX (reach, find_last_reader (bkl_node_output (node, k)));
    }
  if (middle != NULL)
    middle->is_waist = last->is_waist = TRUE;
}

void
bkl_roles_assign (BklNetwork *network)
{
  const GPtrArray *nodes = network->graph->nodes;
  g_autofree guint16 *facts = g_new0 (guint16, network->graph->tensors->len);

  facts[network->input->index] = FROM_INPUT | PREPROCESSED | BOUNDED;
  facts[network->logits->index] = TO_LOGITS | UPSTREAM;
  for (guint i = 0; i < nodes->len; i++)
    look_back (nodes->pdata[i], facts);
  for (guint i = nodes->len; i-- > 0;)
    look_ahead (nodes->pdata[i], facts);
  measure_depth (network);
}

/* Finds, for the rule `auto`, the factor of each product that carries the signal. */

#include "engine/fold/bkl-patterns.h"
#include "engine/fold/bkl-region.h"

/* Δ · B · x, with room for a mask. */
#define MOST_FACTORS 4

/* Facts of a tensor. */
enum
{
  GATE = 1 << 0,
  DECAY = 1 << 1, /* a gate that Exp gives */
  TANH = 1 << 2,
  STATE = 1 << 3, /* of a Mamba block */
};

static gboolean
passes_on (const BklNode *node)
{
  return bkl_node_has_flags (node, BKL_OP_MOVES | BKL_OP_ROUNDS);
}

static gboolean
is_number (const BklArray *array, double number)
{
  return array != NULL && array->count == 1 && bkl_array_get (array, 0) == number;
}

static guint
get_facts_of_all (const BklNode *node, const guint8 *facts)
{
  guint of_all = G_MAXUINT8;

  for (guint i = 0; i < node->inputs->len; i++)
    of_all &= bkl_node_is_live (node, i) ? facts[bkl_node_input (node, i)->index] : G_MAXUINT8;
  return of_all;
}

static void
set_facts (const BklNode *node, guint8 *facts, guint of_outputs)
{
  for (guint i = 0; i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL)
      facts[bkl_node_output (node, i)->index] |= of_outputs;
}

/* 1 / x is a gate under its other spellings too. */
static guint
find_gate (const BklNode *node, guint of_inputs)
{
  const BklArray *exponent = bkl_node_is (node, "Pow") ? bkl_node_constant (node, 1) : NULL;

  if (bkl_node_is (node, "Exp"))
    return GATE | DECAY;
  if (bkl_node_has_flags (node, BKL_OP_GATE) || (bkl_node_is (node, "Div") && !bkl_node_is_live (node, 0))
      || (exponent != NULL && exponent->count == 1 && bkl_array_get (exponent, 0) < 0)
      || ((of_inputs & TANH) && is_number (bkl_node_get_operand (node, "Add"), 1)))
    return GATE;
  if (bkl_node_is (node, "Tanh"))
    return TANH;
  if (passes_on (node))
    return of_inputs;
  return bkl_node_is_constant_arithmetic (node) || bkl_node_is (node, "Neg") ? of_inputs & GATE : 0;
}

static BklFactor
find_side (const BklNode *node, const guint8 *facts, guint fact)
{
  gboolean left = (facts[bkl_node_input (node, 0)->index] & fact) != 0,
           right = (facts[bkl_node_input (node, 1)->index] & fact) != 0;

  return left == right ? BKL_FACTOR_BOTH : left ? BKL_FACTOR_LEFT : BKL_FACTOR_RIGHT;
}

/* The tensor that this one is a piece or a multiple of. */
static const BklTensor *
find_origin (const BklTensor *tensor)
{
  for (const BklNode *node; (node = tensor->producer) != NULL;)
    if (bkl_node_get_operand (node, "Mul") != NULL || (passes_on (node) && !bkl_node_is (node, "Concat")))
      tensor = bkl_node_input (node, !bkl_node_is_live (node, 0));
    else
      break;
  return tensor;
}

static gboolean
comes_from (const BklTensor *tensor, const BklTensor *ancestor)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  g_ptr_array_add (open, (gpointer) tensor);
  while (open->len > 0 && (tensor = g_ptr_array_steal_index (open, open->len - 1)) != ancestor)
    if (bkl_tensor_get_layer (tensor) > bkl_tensor_get_layer (ancestor) && g_hash_table_add (seen, tensor->producer))
      for (guint i = 0; i < tensor->producer->inputs->len; i++)
        if (bkl_node_is_live (tensor->producer, i))
          g_ptr_array_add (open, bkl_node_input (tensor->producer, i));
  return tensor == ancestor;
}

/* Follows a tree of products to the factor that the others are computed from, and gives it all if `assigns`. Returns
 * that factor, or NULL. x itself may be a product with a mask or a gate, so a factor is tried whole first. */
static const BklTensor *
find_source (const BklTensor *product, guint depth, gboolean assigns)
{
  BklNode *node = find_origin (product)->producer;

  for (guint whole = 2; depth > 1 && bkl_node_has_flags (node, BKL_OP_PRODUCT) && whole-- > 0;)
    for (guint side = 0; side < 2; side++)
      {
        const BklTensor *factor = bkl_node_input (node, side);
        const BklTensor *source = whole ? find_origin (factor) : find_source (factor, depth - 1, FALSE);

        if (source == NULL || source == find_origin (bkl_node_input (node, 1 - side))
            || !comes_from (bkl_node_input (node, 1 - side), source))
          continue;
        if (assigns)
          node->signal = side == 0 ? BKL_FACTOR_LEFT : BKL_FACTOR_RIGHT;
        if (assigns && !whole)
          find_source (factor, depth - 1, TRUE);
        return source;
      }
  return NULL;
}

/* Exp (Δ · A) ⊙ h + Δ ⊙ B ⊙ x. The first h may be a constant, or the first Δ ⊙ B ⊙ x alone. */
static void
find_update (const BklNode *sum, guint8 *facts)
{
  for (guint side = 0; side < 2; side++)
    {
      BklNode *kept = bkl_node_input (sum, side)->producer;
      BklFactor decay = bkl_node_is (kept, "Mul") ? find_side (kept, facts, DECAY) : BKL_FACTOR_BOTH;
      const BklTensor *x = decay != BKL_FACTOR_BOTH ? find_source (bkl_node_input (sum, 1 - side), MOST_FACTORS, FALSE)
                                                    : NULL,
                      *h;

      if (x == NULL || !comes_from (bkl_node_input (kept, decay == BKL_FACTOR_RIGHT), x))
        continue;
      find_source (bkl_node_input (sum, 1 - side), MOST_FACTORS, TRUE);
      kept->signal = decay == BKL_FACTOR_LEFT ? BKL_FACTOR_RIGHT : BKL_FACTOR_LEFT;
      h = bkl_node_input (kept, decay == BKL_FACTOR_LEFT);
      if (find_source (h, MOST_FACTORS, FALSE) == x)
        {
          find_source (h, MOST_FACTORS, TRUE);
          facts[h->index] |= STATE;
        }
      set_facts (sum, facts, STATE);
    }
}

static void
find_readout (BklNode *node, guint8 *facts)
{
  gboolean is_product =
      bkl_node_has_flags (node, BKL_OP_PRODUCT | BKL_OP_ATTENTION) && !bkl_node_has_flags (node, BKL_OP_COMPOSITE);
  BklFactor state = is_product ? find_side (node, facts, STATE) : BKL_FACTOR_BOTH;

  if (passes_on (node))
    set_facts (node, facts, get_facts_of_all (node, facts) & STATE);
  if (state != BKL_FACTOR_BOTH)
    node->signal = state;
  if (state != BKL_FACTOR_BOTH && bkl_node_has_flags (node, BKL_OP_ATTENTION))
    node->op = bkl_op_find ("Readout");
}

void
bkl_signals_assign (BklNetwork *network)
{
  const GPtrArray *nodes = network->graph->nodes;
  g_autofree guint8 *facts = g_new0 (guint8, network->graph->tensors->len);

  if (!network->logits->has_shape)
    return;
  for (guint i = 0; i < nodes->len; i++)
    {
      BklNode *node = nodes->pdata[i];
      BklFactor gate = bkl_node_has_flags (node, BKL_OP_PRODUCT) ? find_side (node, facts, GATE) : BKL_FACTOR_BOTH;

      set_facts (node, facts, find_gate (node, get_facts_of_all (node, facts)));
      if (gate != BKL_FACTOR_BOTH)
        node->signal = gate == BKL_FACTOR_LEFT ? BKL_FACTOR_RIGHT : BKL_FACTOR_LEFT;
      if (bkl_node_is (node, "Add") && bkl_op_has_two_live (node))
        find_update (node, facts);
    }
  for (guint i = 0; i < nodes->len; i++)
    find_readout (nodes->pdata[i], facts);
}

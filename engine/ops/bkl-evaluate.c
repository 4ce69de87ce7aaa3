#include "engine/ops/bkl-evaluate.h"

#include "engine/ops/bkl-parts.h"

float
bkl_formula_evaluate (BklFormula formula, const float *operands)
{
#define OPERAND(index) operands[index]
#define CASE(NAME, name, arity)                                                                                        \
  case BKL_FORMULA_##NAME:                                                                                             \
    return BKL_FORMULA_CALL (name, arity, OPERAND);

  switch (formula)
    {
      BKL_FORMULAS (CASE)
    default:
      g_assert_not_reached ();
    }
}

float
bkl_op_combine_numbers (const BklNode *node, const float *inputs)
{
  float result = inputs[0];

  for (guint i = 1; i < node->inputs->len; i++)
    result = BKL_EVALUATE (*(const BklFormula *) node->details, result, inputs[i]);
  return result;
}

/* The value of a live input: the output of one of the first `n` parts, or else `x`. */
static float
find_number (const GPtrArray *parts, const float *results, guint n, const BklTensor *tensor, float x)
{
  for (guint i = 0; i < n; i++)
    if (bkl_node_output (parts->pdata[i], 0) == tensor)
      return results[i];
  return x;
}

static gboolean
evaluate (const BklNode *node, const float *inputs, gboolean with_rounding, float *result)
{
  const GPtrArray *parts = node->parts;
  g_autofree float *results = NULL;

  if (!with_rounding && (node->op->flags & BKL_OP_ROUNDS))
    *result = inputs[0];
  else if (parts == NULL || (!with_rounding && bkl_node_has_rounding_parts (node)))
    {
      for (guint i = 0; i < node->inputs->len; i++)
        if (bkl_node_constant (node, i) != NULL && bkl_node_constant (node, i)->count != 1)
          return FALSE;
      if (node->op->of_numbers == NULL)
        return FALSE;
      *result = node->op->of_numbers (node, inputs);
    }
  else
    {
      results = g_new0 (float, parts->len);
      for (guint i = 0; i < parts->len; i++)
        {
          const BklNode *part = parts->pdata[i];
          g_autofree float *operands = g_new0 (float, part->inputs->len);

          for (guint k = 0; k < part->inputs->len; k++)
            {
              const BklArray *constant = bkl_node_constant (part, k);
              guint outer = 0;

              g_ptr_array_find (node->inputs, bkl_node_input (part, k), &outer);
              operands[k] = constant != NULL && constant->count > 0
                                ? (float) bkl_array_get (constant, 0)
                                : find_number (parts, results, i, bkl_node_input (part, k), inputs[outer]);
            }
          if (!evaluate (part, operands, with_rounding, &results[i]))
            return FALSE;
          *result = results[i];
        }
    }
  return TRUE;
}

gboolean
bkl_node_evaluate (const BklNode *node, float x, gboolean with_rounding, float *result)
{
  g_autofree float *inputs = g_new0 (float, node->inputs->len);

  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklArray *constant = bkl_node_constant (node, i);

      inputs[i] = constant != NULL && constant->count > 0 ? (float) bkl_array_get (constant, 0) : x;
    }
  return evaluate (node, inputs, with_rounding, result);
}

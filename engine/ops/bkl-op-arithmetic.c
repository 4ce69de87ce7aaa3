/* Sums, differences, products and quotients of tensors that are broadcast to each other. */

#include "engine/ops/bkl-infer.h"

static gboolean
sign_keeping_infer (BklNode *node, GError **error)
{
  BklTensor *output = bkl_node_output (node, 0);

  if (!bkl_infer_broadcast (node, error))
    return FALSE;
  output->non_negative = TRUE;
  for (guint i = 0; i < node->inputs->len; i++)
    output->non_negative &= bkl_infer_is_non_negative (bkl_node_input (node, i));
  return TRUE;
}

static void
combine_inputs (BklCall *call, BklFormula formula)
{
  BklView result = bkl_call_input (call, 0);

  for (guint i = 1; i < call->node->inputs->len; i++)
    result = bkl_record_map (call->recorder, formula, (BklView[]){ result, bkl_call_input (call, i) });
  bkl_call_set_output (call, 0, result);
}

static gboolean
is_subtracted (const BklCall *call, guint index)
{
  return index > 0 && bkl_node_is (call->node, "Sub");
}

static void
sum_forward (BklCall *call)
{
  combine_inputs (call, is_subtracted (call, 1) ? BKL_FORMULA_SUBTRACT : BKL_FORMULA_ADD);
}

static BklView
with_its_sign (BklCall *call, guint index, BklView view)
{
  return is_subtracted (call, index) ? BKL_MAP (call->recorder, NEGATE, view) : view;
}

static void
sum_gradient (BklCall *call)
{
  for (guint i = 0; i < call->node->inputs->len; i++)
    bkl_call_send (call, i, with_its_sign (call, i, bkl_call_arriving (call)));
}

static void
pass_to_live_input (BklCall *call)
{
  bkl_call_send (call, bkl_node_is_live (call->node, 0) ? 0 : 1, bkl_call_arriving (call));
}

static void
sum_relevance (BklCall *call)
{
  BklView relevance = bkl_call_arriving (call), z = bkl_call_output (call);
  BklView epsilon = bkl_call_number (call, BKL_STABILISER), constants = bkl_call_number (call, 0);

  if (call->node->is_preprocessing)
    {
      pass_to_live_input (call);
      return;
    }
  for (guint i = 0; i < call->node->inputs->len; i++)
    {
      BklView addend = with_its_sign (call, i, bkl_call_input (call, i));

      if (bkl_node_is_live (call->node, i))
        bkl_call_send_share (call, i, BKL_MAP (call->recorder, SHARE, relevance, addend, z, epsilon));
      else
        constants = BKL_MAP (call->recorder, ADD, constants, addend);
    }
  BKL_ABSORB (call, ABSORBED, relevance, constants, z, epsilon);
}

static gboolean
check_two_inputs (const BklNode *node, GError **error)
{
  return node->inputs->len == 2
         || BKL_FAIL (error, MODEL, _ ("It has %u inputs in the place of two."), node->inputs->len);
}

static gboolean
mul_infer (BklNode *node, GError **error)
{
  if (bkl_node_is_live (node, 0) && bkl_node_is_live (node, 1))
    return BKL_FAIL (error, UNSUPPORTED,
                     _ ("A product of two tensors that both depend on the picture is not supported."));
  return check_two_inputs (node, error) && sign_keeping_infer (node, error);
}

static void
mul_forward (BklCall *call)
{
  combine_inputs (call, BKL_FORMULA_MULTIPLY);
}

static void
mul_gradient (BklCall *call)
{
  for (guint i = 0; i < 2; i++)
    bkl_call_send (call, i, BKL_MAP (call->recorder, MULTIPLY, bkl_call_arriving (call), bkl_call_input (call, 1 - i)));
}

static gboolean
div_infer (BklNode *node, GError **error)
{
  return check_two_inputs (node, error) && sign_keeping_infer (node, error);
}

static void
div_forward (BklCall *call)
{
  combine_inputs (call, BKL_FORMULA_DIVIDE);
}

static void
div_gradient (BklCall *call)
{
  BklView gradient = bkl_call_arriving (call), divisor = bkl_call_input (call, 1);

  bkl_call_send (call, 0, BKL_MAP (call->recorder, DIVIDE, gradient, divisor));
  bkl_call_send (call, 1, BKL_MAP (call->recorder, DIVISOR_GRADIENT, gradient, bkl_call_output (call), divisor));
}

static void
div_relevance (BklCall *call)
{
  if (bkl_node_is_live (call->node, 0))
    bkl_call_pass_unchanged (call);
  else
    BKL_ABSORB (call, COPY, bkl_call_arriving (call));
}

#define SUM_OP(type, infer)                                                                                            \
  BKL_OP (type, infer, sum_forward, sum_gradient, sum_relevance, BKL_IN_PROPORTION, .flags = BKL_OP_MONOTONE,          \
          .other_live = BKL_ALL_INPUTS)

BKL_DEFINE_OPS (arithmetic, SUM_OP ("Add", sign_keeping_infer), SUM_OP ("Sum", sign_keeping_infer),
                SUM_OP ("Sub", bkl_infer_broadcast),
                BKL_OP ("Mul", mul_infer, mul_forward, mul_gradient, pass_to_live_input, BKL_UNCHANGED,
                        .flags = BKL_OP_MONOTONE, .other_live = BKL_ALL_INPUTS),
                BKL_OP ("Div", div_infer, div_forward, div_gradient, div_relevance, N_ ("to the numerator"),
                        .flags = BKL_OP_MONOTONE, .other_live = BKL_ALL_INPUTS));

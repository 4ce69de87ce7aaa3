/* The product of two matrices that both depend on the picture, as in attention. */

#include "engine/ops/bkl-infer.h"

static gboolean
matmul_infer (BklNode *node, GError **error)
{
  const BklShape *a = bkl_infer_input_shape (node, 0), *b = bkl_infer_input_shape (node, 1);
  BklShape shape;

  if (!bkl_infer_product_shape (a, b, &shape))
    return bkl_infer_misfit (a, b, error);
  bkl_infer_output (node, &shape, (int) shape.rank - 1);
  return TRUE;
}

static void
matmul_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, bkl_record_matmul (call->recorder, bkl_call_input (call, 0), bkl_call_input (call, 1)));
}

/* fᵀ (s) for one side, with the other as the weights. */
static BklView
transposed (BklCall *call, guint side, BklView s)
{
  BklView other = bkl_view_transpose (bkl_call_input (call, 1 - side));

  return side == 0 ? bkl_record_matmul (call->recorder, s, other) : bkl_record_matmul (call->recorder, other, s);
}

static void
matmul_gradient (BklCall *call)
{
  for (guint side = 0; side < 2; side++)
    bkl_call_send (call, side, transposed (call, side, bkl_call_arriving (call)));
}

static void
matmul_relevance (BklCall *call)
{
  BklFactor chosen = bkl_call_get_factor (call);
  BklView relevance = bkl_call_arriving (call), z = bkl_call_output (call);
  BklView epsilon = bkl_call_number (call, BKL_STABILISER);
  BklView s = BKL_MAP (call->recorder, WEIGHTED_RATIO, relevance, z, epsilon,
                       bkl_call_number (call, chosen == BKL_FACTOR_BOTH ? 0.5 : 1));

  for (guint side = 0; side < 2; side++)
    if (chosen != (side == 0 ? BKL_FACTOR_RIGHT : BKL_FACTOR_LEFT))
      bkl_call_send_share (call, side,
                           BKL_MAP (call->recorder, MULTIPLY, bkl_call_input (call, side), transposed (call, side, s)));
  BKL_ABSORB (call, ABSORBED, relevance, bkl_call_number (call, 0), z, epsilon);
}

#define OP(type, ...)                                                                                                  \
  BKL_OP (type, matmul_infer, matmul_forward, matmul_gradient, matmul_relevance, BKL_BY_RULE, .more_inputs = 1,        \
          .other_live = 1 << 1, __VA_ARGS__)

/* A readout is Mamba's h · C, where the file has a MatMul for it. */
BKL_DEFINE_OPS (matmul,
                OP ("MatMul", .flags = BKL_OP_ATTENTION, .rules = BKL_RULES_ATTENTION, .form = BKL_OF_TWO,
                    .applies = bkl_op_has_two_live),
                OP ("Readout", .flags = BKL_OP_PRODUCT | BKL_OP_PATTERN, .rules = BKL_RULES_PRODUCT));

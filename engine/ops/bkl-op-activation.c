/* Functions of each element by itself. Relevance passes all of them unchanged. */

#include "engine/ops/bkl-infer.h"

static gboolean
relu_infer (BklNode *node, GError **error G_GNUC_UNUSED)
{
  bkl_infer_like_input (node, FALSE)->non_negative = TRUE;
  return TRUE;
}

static void
relu_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, BKL_MAP (call->recorder, POSITIVE, bkl_call_input (call, 0)));
}

static void
relu_gradient (BklCall *call)
{
  bkl_call_send (call, 0, BKL_MAP (call->recorder, WHERE_POSITIVE, bkl_call_arriving (call), bkl_call_output (call)));
}

/* If no relevance lies on its zeros, none lies on an input that is not above 0, and the layer before can do less. */
static void
relu_relevance (BklCall *call)
{
  call->leaving[0] = (BklFlow){ .view = bkl_call_arriving (call), .zero_at_zero = call->arriving[0].zero_at_zero };
  if (call->arriving[0].zero_at_zero)
    call->leaving[0].rectified = bkl_call_output (call);
}

static gboolean
identity_infer (BklNode *node, GError **error G_GNUC_UNUSED)
{
  bkl_infer_like_input (node, TRUE);
  return TRUE;
}

static gboolean
dropout_infer (BklNode *node, GError **error)
{
  const BklArray *training = bkl_node_constant (node, 2);

  if (training != NULL && training->count > 0 && bkl_array_get (training, 0) != 0)
    return BKL_FAIL (error, UNSUPPORTED, _ ("It is in training mode. Call eval() on the model before exporting it."));
  return identity_infer (node, error);
}

static gboolean
cast_infer (BklNode *node, GError **error)
{
  gint64 type = bkl_node_get_int (node, "to", 0);

  if (!bkl_type_is_known (type) || !bkl_type_is_real (type))
    return BKL_FAIL (error, UNSUPPORTED, _ ("It turns values that depend on the picture into integers."));
  return identity_infer (node, error);
}

static void
identity_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, bkl_call_input (call, 0));
}

#define IDENTITY_OP(type, infer)                                                                                       \
  BKL_OP (type, infer, identity_forward, bkl_call_pass_unchanged, bkl_call_pass_unchanged, BKL_UNCHANGED,              \
          .flags = BKL_OP_IDENTITY)

BKL_DEFINE_OPS (activation,
                BKL_OP ("Relu", relu_infer, relu_forward, relu_gradient, relu_relevance, BKL_UNCHANGED,
                        .flags = BKL_OP_MONOTONE),
                IDENTITY_OP ("Identity", identity_infer), IDENTITY_OP ("Dropout", dropout_infer),
                IDENTITY_OP ("Cast", cast_infer));

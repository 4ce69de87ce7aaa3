/* Operators that change nothing in a model that is computed in float32 and not trained. Folding takes them out. */

#include "engine/ops/bkl-infer.h"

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
  const BklArray *like = bkl_node_constant (node, 1);
  gint64 type = bkl_node_get_int (node, "to", like != NULL ? like->type : BKL_TYPE_FLOAT);

  if (!bkl_type_is_known (type) || !bkl_type_is_real (type))
    return BKL_FAIL (error, UNSUPPORTED, _ ("It turns values that depend on the picture into the type %s."),
                     bkl_type_get_name (type));
  return identity_infer (node, error);
}

static void
identity_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, bkl_call_input (call, 0));
}

#define IDENTITY_OP(type, infer, ...)                                                                                  \
  BKL_OP (type, infer, identity_forward, bkl_call_pass_unchanged, bkl_call_pass_unchanged, BKL_UNCHANGED,              \
          .flags = BKL_OP_IDENTITY, __VA_ARGS__)

BKL_DEFINE_OPS (identity, IDENTITY_OP ("Identity", identity_infer), IDENTITY_OP ("Dropout", dropout_infer),
                IDENTITY_OP ("Cast", cast_infer), IDENTITY_OP ("CastLike", cast_infer, .other_live = 1 << 1));

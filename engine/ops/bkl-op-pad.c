/* Padding with a constant. A negative pad cuts. */

#include "engine/ops/bkl-infer.h"

typedef struct
{
  gint64 before[BKL_MAX_RANK], after[BKL_MAX_RANK];
  double value;
} Pad;

static gboolean
pad_infer (BklNode *node, GError **error)
{
  const BklArray *pads = bkl_node_get_argument (node, "pads", 1), *value = bkl_node_get_argument (node, "value", 2);
  const BklArray *axes = bkl_node_constant (node, 3);
  const char *mode = bkl_node_get_text (node, "mode", "constant");
  Pad pad = { .value = value != NULL && value->count > 0 ? bkl_array_get (value, 0) : 0 };
  BklShape *shape = &bkl_infer_like_input (node, pad.value >= 0)->shape;
  gint64 n = axes != NULL ? axes->count : shape->rank;

  if (!g_str_equal (mode, "constant"))
    return bkl_infer_unsupported ("mode", mode, error);
  if (pads == NULL || pads->count != 2 * n)
    return bkl_infer_bad ("pads", error);
  for (gint64 i = 0; i < n; i++)
    {
      guint axis;

      if (!bkl_infer_axis (axes != NULL ? bkl_array_get_integer (axes, i) : i, shape->rank, &axis, error))
        return FALSE;
      pad.before[axis] = CLAMP (bkl_array_get_integer (pads, i), -BKL_MAX_ELEMENTS, BKL_MAX_ELEMENTS);
      pad.after[axis] = CLAMP (bkl_array_get_integer (pads, n + i), -BKL_MAX_ELEMENTS, BKL_MAX_ELEMENTS);
    }
  for (guint axis = 0; axis < shape->rank; axis++)
    {
      if (shape->dims[axis] + MIN (pad.before[axis], 0) + MIN (pad.after[axis], 0) < 1)
        return bkl_infer_bad ("pads", error);
      shape->dims[axis] += pad.before[axis] + pad.after[axis];
    }
  BKL_INFER_KEEP (node, pad);
  return TRUE;
}

/* The part that input and output have in common: of the output if `sign` is 1, and of the input if it is -1. */
static BklView
common_part (const Pad *pad, int sign, BklView view)
{
  for (guint axis = 1; axis < view.rank; axis++)
    {
      gint64 before = MAX (sign * pad->before[axis - 1], 0), after = MAX (sign * pad->after[axis - 1], 0);

      view = bkl_view_slice (view, axis, before, view.dims[axis] - before - after, 1);
    }
  return view;
}

/* Takes `source` from the input's shape to the output's, or with a `sign` of -1 the other way. */
static BklView
carry (BklCall *call, int sign, BklView source, double filler)
{
  const BklNode *node = call->node;
  const BklShape *shape = sign > 0 ? &bkl_node_output (node, 0)->shape : bkl_infer_input_shape (node, 0);
  BklView layout = bkl_view_new_like (bkl_view_new (source.dims[0], shape), source);
  BklView places[] = { layout, common_part (node->details, sign, layout) };
  BklView pieces[] = { bkl_call_number (call, filler), common_part (node->details, -sign, source) };

  return bkl_view_count (places[1]) == bkl_view_count (layout)
             ? pieces[1]
             : bkl_record_pieces (call->recorder, layout, places, pieces, 2);
}

static void
pad_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, carry (call, 1, bkl_call_input (call, 0), ((const Pad *) call->node->details)->value));
}

static void
pad_backward (BklCall *call)
{
  BklView zeros = bkl_view_expand (bkl_call_number (call, 0), bkl_infer_input_shape (call->node, 0));

  bkl_call_send_back (call, 0, carry (call, -1, bkl_call_arriving (call), 0));
  BKL_ABSORB (call, WHERE_POSITIVE, bkl_call_arriving (call), carry (call, 1, zeros, 1));
}

BKL_DEFINE_OPS (pad,
                BKL_OP ("Pad", pad_infer, pad_forward, pad_backward, pad_backward, BKL_FOLLOWS, .flags = BKL_OP_MOVES));

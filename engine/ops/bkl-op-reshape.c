/* Operators that change a tensor's shape and keep its elements in C order. */

#include "engine/ops/bkl-infer.h"

/* The channels stay known if some axis has their length and as many elements after it. */
static int
find_channels (const BklTensor *input, const BklShape *shape)
{
  gint64 old_strides[BKL_MAX_RANK], strides[BKL_MAX_RANK];

  bkl_shape_strides (&input->shape, old_strides);
  bkl_shape_strides (shape, strides);
  for (guint axis = shape->rank; input->channel_axis != BKL_NO_AXIS && axis-- > 0;)
    if (shape->dims[axis] == input->shape.dims[input->channel_axis]
        && strides[axis] == old_strides[input->channel_axis])
      return (int) axis;
  return BKL_NO_AXIS;
}

static gboolean
set_shape (BklNode *node, const BklShape *shape, GError **error)
{
  const BklTensor *input = bkl_node_input (node, 0);

  if (!bkl_shape_is_valid (shape) || bkl_shape_count (shape) != bkl_shape_count (&input->shape))
    return bkl_infer_misfit (&input->shape, shape, error);
  bkl_infer_output (node, shape, find_channels (input, shape))->non_negative = input->non_negative;
  return TRUE;
}

static gboolean
reshape_infer (BklNode *node, GError **error)
{
  const BklShape *input = bkl_infer_input_shape (node, 0);
  const BklArray *given = bkl_node_constant (node, 1);
  BklShape shape = { .rank = given->count };
  int open_axis = BKL_NO_AXIS;

  if (!bkl_infer_rank_fits (given->count, error))
    return FALSE;
  for (guint i = 0; i < shape.rank; i++)
    {
      shape.dims[i] = bkl_array_get_integer (given, i);
      if (shape.dims[i] == 0 && i < input->rank && !bkl_node_get_int (node, "allowzero", 0))
        shape.dims[i] = input->dims[i];
      else if (shape.dims[i] == -1 && open_axis == BKL_NO_AXIS)
        {
          open_axis = (int) i;
          shape.dims[i] = 1;
        }
    }
  if (open_axis != BKL_NO_AXIS && bkl_shape_is_valid (&shape) && bkl_shape_count (&shape) > 0)
    shape.dims[open_axis] = bkl_shape_count (input) / bkl_shape_count (&shape);
  return set_shape (node, &shape, error);
}

static gboolean
flatten_infer (BklNode *node, GError **error)
{
  const BklShape *input = bkl_infer_input_shape (node, 0);
  gint64 given = bkl_node_get_int (node, "axis", 1);
  BklShape shape = { 2, { 1, 1 } };
  guint axis = input->rank;

  if (given != input->rank && !bkl_infer_axis (given, input->rank, &axis, error))
    return FALSE;
  for (guint i = 0; i < input->rank; i++)
    shape.dims[i >= axis] *= input->dims[i];
  return set_shape (node, &shape, error);
}

static gboolean
squeeze_infer (BklNode *node, GError **error)
{
  const BklShape *input = bkl_infer_input_shape (node, 0);
  const BklArray *given = bkl_node_get_argument (node, "axes", 1);
  BklShape shape = { 0 };
  guint axes = G_MAXUINT;

  if (given != NULL && given->count > 0 && !bkl_infer_axes (given, input->rank, &axes, error))
    return FALSE;
  for (guint i = 0; i < input->rank; i++)
    if (!(axes >> i & 1) || (axes == G_MAXUINT && input->dims[i] != 1))
      shape.dims[shape.rank++] = input->dims[i];
  return set_shape (node, &shape, error);
}

static gboolean
unsqueeze_infer (BklNode *node, GError **error)
{
  const BklShape *input = bkl_infer_input_shape (node, 0);
  const BklArray *given = bkl_node_get_argument (node, "axes", 1);
  BklShape shape;
  guint axes;

  if (given == NULL)
    return bkl_infer_bad ("axes", error);
  shape.rank = input->rank + given->count;
  if (!bkl_infer_rank_fits (input->rank + given->count, error) || !bkl_infer_axes (given, shape.rank, &axes, error))
    return FALSE;
  for (guint i = 0, source = 0; i < shape.rank; i++)
    shape.dims[i] = axes >> i & 1 ? 1 : input->dims[source++];
  return set_shape (node, &shape, error);
}

static void
reshape_forward (BklCall *call)
{
  bkl_call_set_output (
      call, 0, bkl_record_reshape (call->recorder, bkl_call_input (call, 0), &bkl_node_output (call->node, 0)->shape));
}

static void
reshape_backward (BklCall *call)
{
  bkl_call_send_back (
      call, 0, bkl_record_reshape (call->recorder, bkl_call_arriving (call), bkl_infer_input_shape (call->node, 0)));
}

#define RESHAPE_OP(type, infer, n)                                                                                     \
  BKL_OP (type, infer, reshape_forward, reshape_backward, reshape_backward, BKL_FOLLOWS,                               \
          .flags = BKL_OP_RESHAPES | BKL_OP_MOVES, .more_inputs = (n))

BKL_DEFINE_OPS (reshape, RESHAPE_OP ("Reshape", reshape_infer, 1), RESHAPE_OP ("Flatten", flatten_infer, 0),
                RESHAPE_OP ("Squeeze", squeeze_infer, 0), RESHAPE_OP ("Unsqueeze", unsqueeze_infer, 0));

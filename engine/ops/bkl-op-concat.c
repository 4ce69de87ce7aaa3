#include "engine/ops/bkl-infer.h"

static gboolean
concat_infer (BklNode *node, GError **error)
{
  BklShape shape = *bkl_infer_input_shape (node, 0);
  int channel_axis = BKL_NO_AXIS;
  gboolean non_negative = TRUE;
  gint64 length = 0;
  guint axis;

  if (!bkl_infer_has_inputs (node, node->inputs->len, error)
      || !bkl_infer_axis (bkl_node_get_int (node, "axis", 1), shape.rank, &axis, error))
    return FALSE;
  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklTensor *input = bkl_node_input (node, i);

      shape.dims[axis] = input->shape.dims[axis];
      if (!bkl_shape_equal (&shape, &input->shape))
        return bkl_infer_misfit (bkl_infer_input_shape (node, 0), &input->shape, error);
      length += shape.dims[axis];
      channel_axis = MAX (channel_axis, input->channel_axis);
      non_negative &= bkl_infer_is_non_negative (input);
    }
  shape.dims[axis] = length;
  bkl_infer_output (node, &shape, channel_axis)->non_negative = non_negative;
  BKL_INFER_KEEP (node, axis);
  return TRUE;
}

/* The part of `whole` that the input after `start` fills. Moves `start` on. */
static BklView
next_part (const BklNode *node, guint index, BklView whole, gint64 *start)
{
  guint axis = *(const guint *) node->details;
  gint64 length = bkl_infer_input_shape (node, index)->dims[axis];

  *start += length;
  return bkl_view_slice (whole, axis + 1, *start - length, length, 1);
}

static void
concat_forward (BklCall *call)
{
  const BklNode *node = call->node;
  g_autofree BklView *places = g_new (BklView, node->inputs->len);
  g_autofree BklView *pieces = g_new (BklView, node->inputs->len);
  BklView leader = { 0 }, layout;
  gint64 start = 0;
  guint n = 0;

  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_is_live (node, i)
        && (leader.buffer == NULL || bkl_view_count (bkl_call_input (call, i)) > bkl_view_count (leader)))
      leader = bkl_call_input (call, i);
  layout = bkl_view_new_like (bkl_view_new (leader.dims[0], &bkl_node_output (node, 0)->shape), leader);
  for (guint i = 0; i < node->inputs->len; i++)
    {
      places[n] = next_part (node, i, layout, &start);
      pieces[n] = bkl_call_input (call, i);
      n += bkl_view_count (places[n]) > 0;
    }
  bkl_call_set_output (call, 0, bkl_record_pieces (call->recorder, layout, places, pieces, n));
}

static void
concat_backward (BklCall *call)
{
  gint64 start = 0;

  for (guint i = 0; i < call->node->inputs->len; i++)
    {
      BklView part = next_part (call->node, i, bkl_call_arriving (call), &start);

      if (bkl_node_is_live (call->node, i))
        bkl_call_send_back (call, i, part);
      else if (bkl_view_count (part) > 0)
        BKL_ABSORB (call, COPY, part);
    }
}

BKL_DEFINE_OPS (concat, BKL_OP ("Concat", concat_infer, concat_forward, concat_backward, concat_backward, BKL_FOLLOWS,
                                .flags = BKL_OP_MOVES, .other_live = BKL_ALL_INPUTS));

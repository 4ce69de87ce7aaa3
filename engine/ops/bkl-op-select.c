/* Operators whose outputs are other views of their input, so that the forward pass moves no data. */

#include "engine/ops/bkl-infer.h"

static void
look_forward (BklCall *call)
{
  for (guint i = 0; i < call->node->outputs->len; i++)
    if (bkl_node_output (call->node, i) != NULL)
      bkl_call_set_output (call, i, call->node->op->look (call->node, i, bkl_call_input (call, 0)));
}

/* Puts each output's flow in that output's place, and zeros in the rest. No two outputs share an element. */
static void
look_backward (BklCall *call)
{
  const BklNode *node = call->node;
  BklView input = bkl_call_input (call, 0), layout = bkl_view_new_like (input, input);
  g_autofree BklView *places = g_new (BklView, node->outputs->len + 1);
  g_autofree BklView *pieces = g_new (BklView, node->outputs->len + 1);
  gint64 left = bkl_view_count (layout);
  guint n = 1, first;

  places[0] = layout;
  pieces[0] = bkl_call_number (call, 0);
  for (guint i = 0; i < node->outputs->len; i++)
    if (call->arriving[i].view.buffer != NULL)
      {
        places[n] = node->op->look (node, i, layout);
        pieces[n] = call->arriving[i].view;
        left -= bkl_view_count (places[n++]);
      }
  first = left == 0;
  bkl_call_send_back (call, 0, bkl_record_pieces (call->recorder, layout, places + first, pieces + first, n - first));
}

typedef struct
{
  guint order[BKL_VIEW_RANK], back[BKL_VIEW_RANK];
} Transpose;

static gboolean
transpose_infer (BklNode *node, GError **error)
{
  const BklTensor *input = bkl_node_input (node, 0);
  const BklArray *given = bkl_node_get_array (node, "perm");
  BklShape shape = input->shape;
  Transpose transpose = { 0 };

  for (guint i = 0; i < shape.rank; i++)
    {
      gint64 source = given == NULL                ? shape.rank - 1 - i
                      : given->count == shape.rank ? bkl_array_get_integer (given, i)
                                                   : -1;

      if (source < 0 || source >= shape.rank || transpose.back[source + 1] != 0)
        return bkl_infer_bad ("perm", error);
      shape.dims[i] = input->shape.dims[source];
      transpose.order[i + 1] = source + 1;
      transpose.back[source + 1] = i + 1;
    }
  bkl_infer_output (node, &shape, (int) transpose.back[input->channel_axis + 1] - 1)->non_negative =
      input->non_negative;
  BKL_INFER_KEEP (node, transpose);
  return TRUE;
}

static BklView
transpose_look (const BklNode *node, guint output G_GNUC_UNUSED, BklView input)
{
  return bkl_view_permute (input, ((const Transpose *) node->details)->order);
}

static void
transpose_backward (BklCall *call)
{
  bkl_call_send_back (call, 0,
                      bkl_view_permute (bkl_call_arriving (call), ((const Transpose *) call->node->details)->back));
}

typedef struct
{
  gint64 start[BKL_MAX_RANK], step[BKL_MAX_RANK];
} Slice;

static gint64
clamp_index (gint64 index, gint64 length, gint64 lowest, gint64 highest)
{
  return MAX (MIN (index < 0 ? index + length : index, highest), lowest);
}

static gboolean
slice_infer (BklNode *node, GError **error)
{
  const BklArray *starts = bkl_node_get_argument (node, "starts", 1), *ends = bkl_node_get_argument (node, "ends", 2);
  const BklArray *axes = bkl_node_get_argument (node, "axes", 3), *steps = bkl_node_constant (node, 4);
  BklShape *shape = &bkl_infer_like_input (node, TRUE)->shape;
  Slice slice = { 0 };

  if (starts == NULL || ends == NULL || ends->count != starts->count || (axes != NULL && axes->count != starts->count)
      || (steps != NULL && steps->count != starts->count))
    return bkl_infer_bad ("starts", error);
  for (gint64 i = 0; i < starts->count; i++)
    {
      gint64 step = steps != NULL ? bkl_array_get_integer (steps, i) : 1, length, start, end;
      guint axis;

      if (!bkl_infer_axis (axes != NULL ? bkl_array_get_integer (axes, i) : i, shape->rank, &axis, error))
        return FALSE;
      if (step == 0 || slice.step[axis] != 0)
        return bkl_infer_bad (step == 0 ? "steps" : "axes", error);
      length = shape->dims[axis];
      step = CLAMP (step, -length - 1, length + 1);
      start = clamp_index (bkl_array_get_integer (starts, i), length, 0, step > 0 ? length : length - 1);
      end = clamp_index (bkl_array_get_integer (ends, i), length, step > 0 ? 0 : -1, step > 0 ? length : length - 1);
      shape->dims[axis] = CLAMP ((end - start + step - (step > 0 ? 1 : -1)) / step, 0, length);
      slice.start[axis] = start;
      slice.step[axis] = step;
    }
  BKL_INFER_KEEP (node, slice);
  return TRUE;
}

static BklView
slice_look (const BklNode *node, guint output, BklView input)
{
  const Slice *slice = node->details;
  const BklShape *shape = &bkl_node_output (node, output)->shape;

  for (guint axis = 0; axis < shape->rank; axis++)
    if (slice->step[axis] != 0)
      input = bkl_view_slice (input, axis + 1, slice->start[axis], shape->dims[axis], slice->step[axis]);
  return input;
}

/* The details are the axis, and then where each output starts on it. */
static gboolean
split_infer (BklNode *node, GError **error)
{
  const BklTensor *input = bkl_node_input (node, 0);
  const BklArray *sizes = bkl_node_get_argument (node, "split", 1);
  guint n = node->outputs->len, axis;
  gint64 *details = node->details = g_rc_box_alloc0 ((n + 1) * sizeof (gint64));
  gint64 start = 0, length;

  if (!bkl_infer_axis (bkl_node_get_int (node, "axis", 0), input->shape.rank, &axis, error))
    return FALSE;
  if (sizes != NULL && sizes->count != n)
    return bkl_infer_bad ("split", error);
  length = input->shape.dims[axis];
  details[0] = axis;
  for (guint i = 0; i < n; i++)
    {
      gint64 size = sizes != NULL ? bkl_array_get_integer (sizes, i) : MIN ((length + n - 1) / n, length - start);
      BklTensor *output = bkl_node_output (node, i);

      if (size < 0 || size > length - start || output == NULL)
        return bkl_infer_bad ("split", error);
      output->has_shape = TRUE;
      output->shape = input->shape;
      output->shape.dims[axis] = size;
      output->channel_axis = input->channel_axis;
      output->non_negative = input->non_negative;
      details[i + 1] = start;
      start += size;
    }
  return start == length || bkl_infer_bad ("split", error);
}

static BklView
split_look (const BklNode *node, guint output, BklView input)
{
  const gint64 *details = node->details;

  return bkl_view_slice (input, details[0] + 1, details[output + 1],
                         bkl_node_output (node, output)->shape.dims[details[0]], 1);
}

static gboolean
expand_infer (BklNode *node, GError **error)
{
  const BklTensor *input = bkl_node_input (node, 0);
  const BklArray *given = bkl_node_constant (node, 1);
  BklShape shape = { .rank = given->count };
  int channel_axis = input->channel_axis;

  if (!bkl_infer_rank_fits (given->count, error))
    return FALSE;
  for (guint i = 0; i < shape.rank; i++)
    shape.dims[i] = bkl_array_get_integer (given, i);
  if (!bkl_shape_broadcast (&input->shape, &shape, &shape))
    return bkl_infer_misfit (&input->shape, &shape, error);
  if (channel_axis != BKL_NO_AXIS)
    channel_axis += (int) (shape.rank - input->shape.rank);
  bkl_infer_output (node, &shape, channel_axis)->non_negative = input->non_negative;
  return TRUE;
}

static BklView
expand_look (const BklNode *node, guint output, BklView input)
{
  return bkl_view_expand (input, &bkl_node_output (node, output)->shape);
}

static void
expand_backward (BklCall *call)
{
  bkl_call_send_back (call, 0, bkl_call_arriving (call));
}

#define LOOK_OP(type, name, backward, n)                                                                               \
  BKL_OP (type, name##_infer, look_forward, backward, backward, BKL_FOLLOWS, .flags = BKL_OP_MOVES,                    \
          .more_inputs = (n), .look = name##_look)

BKL_DEFINE_OPS (select, LOOK_OP ("Transpose", transpose, transpose_backward, 0),
                LOOK_OP ("Slice", slice, look_backward, 0), LOOK_OP ("Split", split, look_backward, 0),
                LOOK_OP ("Expand", expand, expand_backward, 1));

#include "engine/ops/bkl-infer.h"

gboolean
bkl_infer_has_all_inputs (const BklNode *node, guint n, GError **error)
{
  for (guint i = 0; i < n; i++)
    if (bkl_node_input (node, i) == NULL)
      return BKL_FAIL (error, MODEL, _ ("Its input number %u is missing."), i + 1);
  return TRUE;
}

gboolean
bkl_infer_has_inputs (const BklNode *node, guint n, GError **error)
{
  return bkl_infer_has_all_inputs (node, n, error)
         && (bkl_node_output (node, 0) != NULL || BKL_FAIL (error, UNSUPPORTED, _ ("Its first output is left out.")));
}

const BklShape *
bkl_infer_input_shape (const BklNode *node, guint index)
{
  return &bkl_node_input (node, index)->shape;
}

BklTensor *
bkl_infer_output (BklNode *node, const BklShape *shape, int channel_axis)
{
  BklTensor *output = bkl_node_output (node, 0);

  output->has_shape = TRUE;
  output->shape = *shape;
  output->channel_axis = channel_axis;
  return output;
}

BklTensor *
bkl_infer_like_input (BklNode *node, gboolean keeps_sign)
{
  const BklTensor *input = bkl_node_input (node, 0);
  BklTensor *output = bkl_infer_output (node, &input->shape, input->channel_axis);

  output->non_negative = keeps_sign && input->non_negative;
  return output;
}

gboolean
bkl_infer_broadcast (BklNode *node, GError **error)
{
  BklShape shape = { 0 };
  int channel_axis = BKL_NO_AXIS;
  gint64 largest = 0;

  if (!bkl_infer_has_inputs (node, node->inputs->len, error))
    return FALSE;
  for (guint i = 0; i < node->inputs->len; i++)
    if (!bkl_shape_broadcast (&shape, bkl_infer_input_shape (node, i), &shape))
      return bkl_infer_misfit (&shape, bkl_infer_input_shape (node, i), error);
  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklTensor *input = bkl_node_input (node, i);

      if (input->channel_axis != BKL_NO_AXIS && bkl_shape_count (&input->shape) > largest)
        {
          largest = bkl_shape_count (&input->shape);
          channel_axis = input->channel_axis + (int) (shape.rank - input->shape.rank);
        }
    }
  bkl_infer_output (node, &shape, channel_axis);
  return TRUE;
}

gboolean
bkl_infer_product_shape (const BklShape *a, const BklShape *b, BklShape *shape)
{
  BklShape left = *a, right = *b;

  if (a->rank < 2 || b->rank < 2 || a->dims[a->rank - 1] != b->dims[b->rank - 2])
    return FALSE;
  left.dims[a->rank - 1] = right.dims[b->rank - 2] = 1;
  return bkl_shape_broadcast (&left, &right, shape);
}

gboolean
bkl_infer_gather_shape (const BklNode *node, guint *axis, BklShape *shape, GError **error)
{
  const BklShape *data = bkl_infer_input_shape (node, 0), *indices = bkl_infer_input_shape (node, 1);

  *shape = (BklShape){ 0 };
  if (!bkl_infer_axis (bkl_node_get_int (node, "axis", 0), data->rank, axis, error)
      || !bkl_infer_rank_fits (data->rank - 1 + indices->rank, error))
    return FALSE;
  for (guint i = 0; i < data->rank; i++)
    for (guint k = 0; k < (i == *axis ? indices->rank : 1); k++)
      shape->dims[shape->rank++] = i == *axis ? indices->dims[k] : data->dims[i];
  return TRUE;
}

gboolean
bkl_infer_is_training (const BklNode *node)
{
  return bkl_node_get_int (node, "training_mode", 0) != 0 || bkl_node_output (node, 1) != NULL;
}

gboolean
bkl_infer_is_non_negative (const BklTensor *tensor)
{
  for (gint64 i = 0; tensor->value != NULL && i < tensor->value->count; i++)
    if (bkl_array_get (tensor->value, i) < 0)
      return FALSE;
  return tensor->value != NULL || tensor->non_negative;
}

gboolean
bkl_infer_axis (gint64 given, guint rank, guint *axis, GError **error)
{
  *axis = 0;
  if (given < -(gint64) rank || given >= rank)
    return BKL_FAIL (error, MODEL, _ ("It names the axis %lld of a tensor with %u axes."), (long long) given, rank);
  *axis = given < 0 ? given + rank : given;
  return TRUE;
}

gboolean
bkl_infer_axes (const BklArray *given, guint rank, guint *axes, GError **error)
{
  *axes = 0;
  for (gint64 i = 0; i < given->count; i++)
    {
      guint axis;

      if (!bkl_infer_axis (bkl_array_get_integer (given, i), rank, &axis, error))
        return FALSE;
      if (*axes >> axis & 1)
        return BKL_FAIL (error, MODEL, _ ("It names the axis %u twice."), axis);
      *axes |= 1U << axis;
    }
  return TRUE;
}

gboolean
bkl_infer_rank_fits (gint64 rank, GError **error)
{
  return rank <= BKL_MAX_RANK
         || BKL_FAIL (error, UNSUPPORTED, _ ("It needs a tensor with more than %d axes."), BKL_MAX_RANK);
}

gboolean
bkl_infer_misfit (const BklShape *a, const BklShape *b, GError **error)
{
  g_autofree char *first = bkl_shape_to_string (a);
  g_autofree char *second = bkl_shape_to_string (b);

  return BKL_FAIL (error, MODEL, _ ("The shapes %s and %s do not fit each other."), first, second);
}

gboolean
bkl_infer_bad (const char *argument, GError **error)
{
  return BKL_FAIL (error, MODEL, _ ("Its “%s” is missing, or does not fit its input."), argument);
}

gboolean
bkl_infer_unsupported (const char *attribute, const char *value, GError **error)
{
  return BKL_FAIL (error, UNSUPPORTED, _ ("The form with %s = %s is not supported."), attribute, value);
}

void
bkl_infer_keep (BklNode *node, gconstpointer details, gsize size)
{
  g_clear_pointer (&node->details, g_rc_box_release);
  node->details = memcpy (g_rc_box_alloc (size), details, size);
}

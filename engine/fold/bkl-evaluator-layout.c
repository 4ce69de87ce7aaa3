/* Constant operators that make or rearrange arrays. */

#include <math.h>

#include "engine/fold/bkl-evaluator.h"

static BklArray *
fail_bad (const char *argument, GError **error)
{
  bkl_infer_bad (argument, error);
  return NULL;
}

static BklArray *
evaluate_constant (BklNode *node, GError **error)
{
  static const char *const forms[] = { "value", "value_float", "value_floats", "value_int", "value_ints" };

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    if (bkl_node_get_array (node, forms[i]) != NULL)
      return bkl_array_ref (bkl_node_get_array (node, forms[i]));
  return fail_bad ("value", error);
}

static BklArray *
evaluate_shape (BklNode *node, GError **error G_GNUC_UNUSED)
{
  const BklShape *shape = bkl_infer_input_shape (node, 0);
  gint64 rank = shape->rank, start = bkl_node_get_int (node, "start", 0), end = bkl_node_get_int (node, "end", rank);
  BklArray *result;

  start = CLAMP (start < 0 ? start + rank : start, 0, rank);
  end = CLAMP (end < 0 ? end + rank : end, start, rank);
  result = bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 1, { end - start } });
  memcpy (result->integers, shape->dims + start, result->count * sizeof (gint64));
  return result;
}

static BklArray *
evaluate_size (BklNode *node, GError **error G_GNUC_UNUSED)
{
  BklArray *result = bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 0 });

  result->integers[0] = bkl_shape_count (bkl_infer_input_shape (node, 0));
  return result;
}

static BklArray *
evaluate_cast (BklNode *node, GError **error)
{
  const BklArray *input = bkl_node_constant (node, 0), *like = bkl_node_constant (node, 1);
  gint64 type = bkl_node_get_int (node, "to", like != NULL ? like->type : BKL_TYPE_FLOAT);
  BklArray *result;

  if (!bkl_type_is_known (type))
    return fail_bad ("to", error);
  result = bkl_array_new (type, &input->shape);
  for (gint64 i = 0; i < input->count; i++)
    bkl_evaluator_copy_element (result, i, input, i);
  return result;
}

static BklArray *
evaluate_constant_of_shape (BklNode *node, GError **error)
{
  const BklArray *dims = bkl_node_constant (node, 0), *value = bkl_node_get_array (node, "value");
  BklShape shape = { .rank = dims->count };
  BklArray *result;

  if (!bkl_infer_rank_fits (dims->count, error))
    return NULL;
  if (value != NULL && value->count != 1)
    return fail_bad ("value", error);
  for (guint i = 0; i < shape.rank; i++)
    shape.dims[i] = bkl_array_get_integer (dims, i);
  result = bkl_evaluator_allocate (value != NULL ? value->type : BKL_TYPE_FLOAT, &shape, error);
  for (gint64 i = 0; result != NULL && value != NULL && i < result->count; i++)
    bkl_evaluator_copy_element (result, i, value, 0);
  return result;
}

static BklArray *
evaluate_range (BklNode *node, GError **error)
{
  double start, delta, count;
  BklArray *result;

  for (guint i = 0; i < 3; i++)
    if (bkl_node_constant (node, i)->count != 1)
      return fail_bad (bkl_node_input (node, i)->name, error);
  start = bkl_array_get (bkl_node_constant (node, 0), 0);
  delta = bkl_array_get (bkl_node_constant (node, 2), 0);
  count = ceil ((bkl_array_get (bkl_node_constant (node, 1), 0) - start) / delta);
  if (!isfinite (count))
    return fail_bad ("delta", error);
  result = bkl_evaluator_allocate (bkl_node_constant (node, 0)->type,
                                   &(BklShape){ 1, { (gint64) CLAMP (count, 0, 0x1p62) } }, error);
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    bkl_array_set (result, i, start + (double) i * delta);
  return result;
}

static BklArray *
evaluate_concat (BklNode *node, GError **error)
{
  BklArray *result;
  gint64 start = 0;
  guint axis;

  if (!bkl_op_infer (node, error))
    return NULL;
  axis = *(const guint *) node->details;
  result = bkl_evaluator_allocate (bkl_node_constant (node, 0)->type, &bkl_node_output (node, 0)->shape, error);
  for (guint i = 0; result != NULL && i < node->inputs->len; i++)
    {
      const BklArray *piece = bkl_node_constant (node, i);
      BklView place = bkl_view_slice (bkl_evaluator_view (result), axis + 1, start, piece->shape.dims[axis], 1);

      bkl_evaluator_copy (result, place, piece, bkl_evaluator_view (piece));
      start += piece->shape.dims[axis];
    }
  return result;
}

static BklArray *
evaluate_gather (BklNode *node, GError **error)
{
  const BklArray *data = bkl_node_constant (node, 0), *indices = bkl_node_constant (node, 1);
  gint64 strides[BKL_MAX_RANK], length, run;
  BklShape shape;
  BklArray *result;
  guint axis;

  if (!bkl_infer_gather_shape (node, &axis, &shape, error))
    return NULL;
  length = data->shape.dims[axis];
  for (gint64 i = 0; i < indices->count; i++)
    if (bkl_array_get_integer (indices, i) < -length || bkl_array_get_integer (indices, i) >= length)
      return fail_bad ("indices", error);

  bkl_shape_strides (&data->shape, strides);
  run = strides[axis];
  result = bkl_evaluator_allocate (data->type, &shape, error);
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    {
      gint64 index = (bkl_array_get_integer (indices, i / run % indices->count) + length) % length;

      bkl_evaluator_copy_element (result, i, data, (i / run / indices->count * length + index) * run + i % run);
    }
  return result;
}

static const BklEvaluator evaluators[] = {
  { "Cast", 1, evaluate_cast },
  { "CastLike", 2, evaluate_cast },
  { "Concat", 1, evaluate_concat },
  { "Constant", 0, evaluate_constant },
  { "ConstantOfShape", 1, evaluate_constant_of_shape },
  { "Gather", 2, evaluate_gather },
  { "Range", 3, evaluate_range },
  { "Shape", 1, evaluate_shape },
  { "Size", 1, evaluate_size },
};

const BklEvaluatorFamily bkl_layout_evaluators = { evaluators, G_N_ELEMENTS (evaluators) };

/* Constant operators that work along an axis or by lists of places. */

#include "engine/fold/bkl-evaluator.h"

/* Where row `row` of `indices` points in `data`, in elements; -1 with an error if it is outside. */
static gint64
locate (const BklArray *data, const BklArray *indices, gint64 row, GError **error)
{
  gint64 depth = indices->shape.dims[indices->shape.rank - 1], strides[BKL_MAX_RANK], offset = 0;

  bkl_shape_strides (&data->shape, strides);
  for (gint64 axis = 0; axis < depth; axis++)
    {
      gint64 index = bkl_array_get_integer (indices, row * depth + axis), length = data->shape.dims[axis];

      if (index < -length || index >= length)
        return bkl_infer_bad ("indices", error) - 1;
      offset += (index < 0 ? index + length : index) * strides[axis];
    }
  return offset;
}

/* The shape of what `indices` select in `data`, and how many elements each of its rows does. */
static gboolean
measure (const BklArray *data, const BklArray *indices, BklShape *shape, gint64 *run, GError **error)
{
  gint64 depth = indices->shape.rank > 0 ? indices->shape.dims[indices->shape.rank - 1] : 0;

  *shape = indices->shape;
  *run = 1;
  if (depth < 1 || depth > data->shape.rank)
    return bkl_infer_bad ("indices", error);
  if (!bkl_infer_rank_fits (--shape->rank + data->shape.rank - depth, error))
    return FALSE;
  for (gint64 axis = depth; axis < data->shape.rank; axis++)
    *run *= shape->dims[shape->rank++] = data->shape.dims[axis];
  return TRUE;
}

static BklArray *
evaluate_gather_nd (BklNode *node, GError **error)
{
  const BklArray *data = bkl_node_constant (node, 0), *indices = bkl_node_constant (node, 1);
  g_autoptr (BklArray) result = NULL;
  gint64 run, offset = 0;
  BklShape shape;

  if (bkl_node_get_int (node, "batch_dims", 0) != 0)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED, _ ("The form with batch_dims is not supported."));
  else if (measure (data, indices, &shape, &run, error))
    result = bkl_evaluator_allocate (data->type, &shape, error);
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    {
      if (i % run == 0 && (offset = locate (data, indices, i / run, error)) < 0)
        return NULL;
      bkl_evaluator_copy_element (result, i, data, offset + i % run);
    }
  return g_steal_pointer (&result);
}

static BklArray *
evaluate_scatter_nd (BklNode *node, GError **error)
{
  const BklArray *data = bkl_node_constant (node, 0), *indices = bkl_node_constant (node, 1),
                 *updates = bkl_node_constant (node, 2);
  const char *reduction = bkl_node_get_text (node, "reduction", "none");
  g_autoptr (BklArray) result = NULL;
  gint64 run, offset = 0;
  BklShape shape;

  if (!g_str_equal (reduction, "none"))
    bkl_infer_unsupported ("reduction", reduction, error);
  else if (measure (data, indices, &shape, &run, error)
           && (bkl_shape_equal (&shape, &updates->shape) || bkl_infer_misfit (&shape, &updates->shape, error)))
    result = bkl_array_copy (data, &data->shape);
  for (gint64 i = 0; result != NULL && i < updates->count; i++)
    {
      if (i % run == 0 && (offset = locate (data, indices, i / run, error)) < 0)
        return NULL;
      bkl_evaluator_copy_element (result, offset + i % run, updates, i);
    }
  return g_steal_pointer (&result);
}

static BklArray *
evaluate_trilu (BklNode *node, GError **error)
{
  const BklArray *x = bkl_node_constant (node, 0), *given = bkl_node_constant (node, 1);
  gint64 diagonal = given != NULL && given->count > 0 ? bkl_array_get_integer (given, 0) : 0;
  gboolean upper = bkl_node_get_int (node, "upper", 1) != 0;
  BklArray *result = x->shape.rank >= 2 || bkl_infer_bad ("input", error) ? bkl_array_copy (x, &x->shape) : NULL;

  for (gint64 i = 0; result != NULL && i < x->count; i++)
    {
      gint64 width = x->shape.dims[x->shape.rank - 1], above = i % width - i / width % x->shape.dims[x->shape.rank - 2];

      if (upper ? above < diagonal : above > diagonal)
        bkl_array_set (result, i, 0);
    }
  return result;
}

static BklArray *
evaluate_cumulative_sum (BklNode *node, GError **error)
{
  const BklArray *x = bkl_node_constant (node, 0), *given = bkl_node_constant (node, 1);
  gboolean backwards = bkl_node_get_int (node, "reverse", 0) != 0,
           exclusive = bkl_node_get_int (node, "exclusive", 0) != 0;
  gint64 strides[BKL_MAX_RANK];
  BklArray *result;
  guint axis;

  if (!bkl_infer_axis (given->count > 0 ? bkl_array_get_integer (given, 0) : G_MAXINT, x->shape.rank, &axis, error))
    return NULL;
  bkl_shape_strides (&x->shape, strides);
  result = bkl_array_new (x->type, &x->shape);
  for (gint64 k = 0; k < x->count; k++)
    {
      gint64 i = backwards ? x->count - 1 - k : k, before = backwards ? i + strides[axis] : i - strides[axis];
      double sum = exclusive ? 0 : bkl_array_get (x, i);

      if (k / strides[axis] % x->shape.dims[axis] > 0)
        sum += bkl_array_get (result, before) + (exclusive ? bkl_array_get (x, before) : 0);
      bkl_array_set (result, i, sum);
    }
  return result;
}

static BklArray *
evaluate_product (BklNode *node, GError **error)
{
  const BklArray *x = bkl_node_constant (node, 0), *given = bkl_node_get_argument (node, "axes", 1);
  guint axes = bkl_node_get_int (node, "noop_with_empty_axes", 0) ? 0 : G_MAXUINT;
  gint64 strides[BKL_MAX_RANK];
  BklShape shape = { 0 };
  BklArray *result;

  if (given != NULL && given->count > 0 && !bkl_infer_axes (given, x->shape.rank, &axes, error))
    return NULL;
  for (guint axis = 0; axis < x->shape.rank; axis++)
    if (!(axes >> axis & 1) || bkl_node_get_int (node, "keepdims", 1))
      shape.dims[shape.rank++] = axes >> axis & 1 ? 1 : x->shape.dims[axis];
  bkl_shape_strides (&x->shape, strides);
  result = bkl_evaluator_allocate (x->type, &shape, error);
  for (gint64 i = 0; result != NULL && i < result->count; i++)
    bkl_array_set (result, i, 1);
  for (gint64 i = 0; result != NULL && i < x->count; i++)
    {
      gint64 at = 0;

      for (guint axis = 0; axis < x->shape.rank; axis++)
        at = axes >> axis & 1 ? at : at * x->shape.dims[axis] + i / strides[axis] % x->shape.dims[axis];
      bkl_array_set (result, at, bkl_array_get (result, at) * bkl_array_get (x, i));
    }
  return result;
}

static BklArray *
evaluate_non_zero (BklNode *node, GError **error)
{
  const BklArray *x = bkl_node_constant (node, 0);
  gint64 strides[BKL_MAX_RANK], count = 0, n = 0;
  BklArray *result;

  for (gint64 i = 0; i < x->count; i++)
    count += bkl_array_get (x, i) != 0;
  bkl_shape_strides (&x->shape, strides);
  result = bkl_evaluator_allocate (BKL_TYPE_INT64, &(BklShape){ 2, { x->shape.rank, count } }, error);
  for (gint64 i = 0; result != NULL && i < x->count; n += bkl_array_get (x, i++) != 0)
    for (guint axis = 0; axis < x->shape.rank && bkl_array_get (x, i) != 0; axis++)
      result->integers[axis * count + n] = i / strides[axis] % x->shape.dims[axis];
  return result;
}

static const BklEvaluator evaluators[] = {
  { "CumSum", 2, evaluate_cumulative_sum }, { "GatherND", 2, evaluate_gather_nd },
  { "NonZero", 1, evaluate_non_zero },      { "ReduceProd", 1, evaluate_product },
  { "ScatterND", 3, evaluate_scatter_nd },  { "Trilu", 1, evaluate_trilu },
};

const BklEvaluatorFamily bkl_index_evaluators = { evaluators, G_N_ELEMENTS (evaluators) };

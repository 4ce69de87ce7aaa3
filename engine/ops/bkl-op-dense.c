/* Gemm, and MatMul with a constant matrix on either side. */

#include "engine/ops/bkl-infer.h"
#include "engine/ops/bkl-linear.h"

/* z = x · w, after transposing each of the three where this says so. */
typedef struct
{
  gboolean transpose_x, transpose_w, transpose_z;
} Dense;

static BklArray *
scaled (BklArray *array, double factor)
{
  BklArray *result = factor == 1 ? bkl_array_ref (array) : bkl_array_copy (array, &array->shape);

  for (gint64 i = 0; factor != 1 && i < result->count; i++)
    result->floats[i] *= (float) factor;
  return result;
}

static gboolean
dense_infer (BklNode *node, GError **error)
{
  Dense dense = { bkl_node_get_int (node, "transA", 0) != 0, bkl_node_get_int (node, "transB", 0) != 0, FALSE };
  BklArray *bias = bkl_node_constant (node, 2);
  const BklShape *w;
  BklShape shape, with_bias;
  guint last;

  /* w · x is the transpose of xᵀ · wᵀ. */
  if (!bkl_node_is_live (node, 0))
    {
      g_ptr_array_insert (node->inputs, 0, g_ptr_array_steal_index (node->inputs, 1));
      dense = (Dense){ !dense.transpose_w, !dense.transpose_x, TRUE };
    }
  if (bkl_node_is_live (node, 1))
    return BKL_FAIL (error, UNSUPPORTED,
                     _ ("A product of two matrices that both depend on the picture is not supported."));
  shape = *bkl_infer_input_shape (node, 0);
  w = bkl_infer_input_shape (node, 1);
  if (w->rank != 2)
    return BKL_FAIL (error, UNSUPPORTED, _ ("Its weight has %u axes. Only a matrix is supported."), w->rank);

  last = shape.rank - 1;
  if (shape.rank < (dense.transpose_x || dense.transpose_z ? 2 : 1)
      || shape.dims[last - dense.transpose_x] != w->dims[dense.transpose_w])
    return bkl_infer_misfit (&shape, w, error);
  if (dense.transpose_x != dense.transpose_z)
    shape.dims[last - !dense.transpose_z] = shape.dims[last - !dense.transpose_x];
  node->weight_axis = !dense.transpose_w;
  shape.dims[last - dense.transpose_z] = w->dims[node->weight_axis];
  if (bias != NULL && !(bkl_shape_broadcast (&shape, &bias->shape, &with_bias) && bkl_shape_equal (&shape, &with_bias)))
    return bkl_infer_misfit (&shape, &bias->shape, error);

  node->weight = scaled (bkl_node_constant (node, 1), bkl_node_get_float (node, "alpha", 1));
  node->bias = bias != NULL ? scaled (bias, bkl_node_get_float (node, "beta", 1)) : NULL;
  bkl_infer_output (node, &shape, (int) last - dense.transpose_z);
  BKL_INFER_KEEP (node, dense);
  return TRUE;
}

static BklView
transpose_if (gboolean condition, BklView view)
{
  return condition ? bkl_view_transpose (view) : view;
}

/* A vector is multiplied as a matrix with one row. */
static BklView
product (BklCall *call, BklView x, BklView w)
{
  return bkl_view_to_rank (bkl_record_matmul (call->recorder, bkl_view_to_rank (x, MAX (x.rank, 3)), w), x.rank);
}

static BklView
dense_apply (BklCall *call, BklView x, BklView w, const BklView *bias)
{
  const Dense *dense = call->node->details;
  BklView z = transpose_if (dense->transpose_z,
                            product (call, transpose_if (dense->transpose_x, x), transpose_if (dense->transpose_w, w)));

  return bias != NULL ? BKL_MAP (call->recorder, ADD, z, *bias) : z;
}

static BklView
dense_transposed (BklCall *call, BklView s, BklView w)
{
  const Dense *dense = call->node->details;

  return transpose_if (dense->transpose_x,
                       product (call, transpose_if (dense->transpose_z, s), transpose_if (!dense->transpose_w, w)));
}

BKL_DEFINE_LINEAR (dense)

#define DENSE_OP(type)                                                                                                 \
  BKL_OP (type, dense_infer, dense_forward, dense_gradient, dense_relevance, BKL_BY_RULE, .flags = BKL_OP_DENSE,       \
          .rules = BKL_RULES_LINEAR, .more_inputs = 1, .other_live = 1 << 1, .number_inputs = BKL_ALL_INPUTS)

BKL_DEFINE_OPS (dense, DENSE_OP ("Gemm"), DENSE_OP ("MatMul"));

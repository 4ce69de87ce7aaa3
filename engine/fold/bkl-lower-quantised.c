/* Operators on integers are their plain forms, between a dequantiser for each input and a quantiser. */

#include "engine/fold/bkl-lower-quantiser.h"
#include "engine/ops/bkl-op-quantise.h"

#define MICROSOFT "com.microsoft."
#define QLINEAR MICROSOFT "QLinear"

static BklTensor *
dequantise_along (BklBuilder *builder, BklTensor *x, BklTensor *scale, BklTensor *zero, gint64 axis)
{
  BklNode *node = bkl_builder_start (builder, "DequantizeLinear", BKL_TENSORS (x, scale, zero));

  bkl_node_set_ints (node, "axis", &axis, 1);
  return bkl_builder_finish (builder, node);
}

/* The input `first`, whose scale and zero point follow it. */
static BklTensor *
dequantise (BklBuilder *builder, const BklNode *node, guint first, gint64 axis)
{
  return dequantise_along (builder, bkl_node_input (node, first), bkl_node_input (node, first + 1),
                           bkl_node_input (node, first + 2), axis);
}

/* With the scale at the input `first`. A zero point that is left out is 0, in the type of the input `like`. */
static BklTensor *
quantise (BklBuilder *builder, const BklNode *node, BklTensor *y, guint first, guint like)
{
  const BklTensor *x = bkl_node_input (node, like);
  BklTensor *zero = bkl_node_input (node, first + 1);
  const BklArray *typed = x->value;

  if (x->real != NULL && bkl_quantiser_is_per_tensor (x->real->rounded_by))
    typed = x->real->rounded_by->arrays->pdata[BKL_QUANTISER_ZERO];
  if (zero == NULL && typed != NULL)
    zero = bkl_build_constant (builder, bkl_array_new (typed->type, &(BklShape){ 0 }));
  return BKL_BUILD (builder, "QuantizeLinear", y, bkl_node_input (node, first), zero);
}

/* A bias counts steps of the product of both factors' scales. */
static BklTensor *
dequantise_bias (BklBuilder *builder, const BklNode *node, guint index, double factor)
{
  BklTensor *bias = bkl_node_input (node, index), *scale;

  if (bias == NULL)
    return NULL;
  scale = BKL_BUILD (builder, "Mul", bkl_node_input (node, 1), bkl_node_input (node, 4));
  return dequantise_along (builder, bias, BKL_BUILD (builder, "Mul", scale, bkl_build_number (builder, factor)), NULL,
                           -1);
}

static void
lower_conv (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *x = dequantise (builder, node, 0, 1), *w = dequantise (builder, node, 3, 0);
  BklTensor *bias = dequantise_bias (builder, node, 8, 1);

  results[0] = quantise (builder, node, bkl_build_like (builder, "Conv", BKL_TENSORS (x, w, bias)), 6, 0);
}

static void
lower_gemm (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *a = dequantise (builder, node, 0, 0);
  BklTensor *b = dequantise (builder, node, 3, !bkl_node_get_int (node, "transB", 0));
  BklTensor *bias = dequantise_bias (builder, node, 6, bkl_node_get_float (node, "alpha", 1));

  results[0] = bkl_build_like (builder, "Gemm", BKL_TENSORS (a, b, bias));
  if (bkl_node_input (node, 7) != NULL)
    results[0] = quantise (builder, node, results[0], 7, 0);
}

static const char *
get_plain_type (const BklNode *node)
{
  return strstr (node->type, "QLinear") + strlen ("QLinear");
}

static void
lower_binary (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *a = dequantise (builder, node, 0, -2), *b = dequantise (builder, node, 3, -1);

  results[0] = quantise (builder, node, bkl_build_like (builder, get_plain_type (node), BKL_TENSORS (a, b)), 6, 0);
}

static void
lower_unary (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *x = dequantise (builder, node, 0, 1);
  gboolean channels_last = bkl_node_get_int (node, "channels_last", 0) != 0;

  x = channels_last ? bkl_build_transpose (builder, x, BKL_INTS (0, 3, 1, 2)) : x;
  x = bkl_build_like (builder, get_plain_type (node), &x, 1);
  x = channels_last ? bkl_build_transpose (builder, x, BKL_INTS (0, 2, 3, 1)) : x;
  results[0] = quantise (builder, node, x, 3, 0);
}

static void
lower_concat (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  g_autoptr (GPtrArray) pieces = g_ptr_array_new ();

  for (guint i = 2; i < node->inputs->len; i += 3)
    g_ptr_array_add (pieces, dequantise (builder, node, i, 1));
  results[0] =
      quantise (builder, node, bkl_build_like (builder, "Concat", (BklTensor **) pieces->pdata, pieces->len), 0, 2);
}

/* An input less its zero point. A dynamic one keeps its scale in it, and `power` counts that. */
static BklTensor *
centre (BklBuilder *builder, const BklNode *node, guint index, gint64 axis, int *power)
{
  BklTensor *x = bkl_node_input (node, index), *zero = bkl_node_input (node, index + 2);

  if (!bkl_tensor_is_dynamic (x))
    return dequantise_along (builder, x, bkl_build_number (builder, 1), zero, axis);
  if (!bkl_tensor_is_dynamic (zero))
    bkl_infer_bad ("zero_point", bkl_builder_errors (builder));
  *power += x->scale_power;
  return x->real;
}

static void
lower_integer_product (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  gboolean is_conv = bkl_node_is (node, "ConvInteger");
  int power = 0;
  BklTensor *a = centre (builder, node, 0, is_conv ? 1 : -2, &power),
            *b = centre (builder, node, 1, is_conv ? 0 : -1, &power);

  results[0] = bkl_build_like (builder, is_conv ? "Conv" : "MatMul", BKL_TENSORS (a, b));
  if (bkl_node_has_flags (results[0]->producer, BKL_OP_LINEAR))
    results[0]->producer->lacks_scale = TRUE;
  if (power != 0)
    results[0] = bkl_build_stand_in (builder, results[0], power);
}

static void
lower_dynamic_matmul (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *a = BKL_BUILD (builder, "DynamicQuantizeLinear", bkl_node_input (node, 0));

  results[0] = BKL_BUILD (builder, "MatMul", a->real, dequantise (builder, node, 1, -1));
  if (bkl_node_input (node, 4) != NULL)
    results[0] = BKL_BUILD (builder, "Add", results[0], bkl_node_input (node, 4));
}

#define UNARY(type)                                                                                                    \
  {                                                                                                                    \
    QLINEAR type, 2, lower_unary, .meaning = type ", between quantisers"                                               \
  }
#define BINARY(type)                                                                                                   \
  {                                                                                                                    \
    QLINEAR type, 2, lower_binary, .meaning = type ", between quantisers"                                              \
  }

BKL_DEFINE_LOWERINGS (
    quantised, { "QLinearConv", 8, lower_conv, .meaning = "Conv, between quantisers" },
    { "QLinearMatMul", 8, lower_binary, .meaning = "MatMul, between quantisers" },
    { MICROSOFT "QGemm", 5, lower_gemm, .meaning = "Gemm, between quantisers" }, BINARY ("Add"), BINARY ("Mul"),
    UNARY ("AveragePool"), UNARY ("GlobalAveragePool"), UNARY ("LeakyRelu"), UNARY ("Sigmoid"), UNARY ("Softmax"),
    { QLINEAR "Concat", 3, lower_concat, .meaning = "Concat, between quantisers" },
    { "ConvInteger", 2, lower_integer_product, .meaning = "Conv, with the scale that follows it" },
    { "MatMulInteger", 2, lower_integer_product, .meaning = "MatMul, with the scale that follows it" },
    { MICROSOFT "DynamicQuantizeMatMul", 3, lower_dynamic_matmul, .meaning = "DynamicQuantizeLinear and MatMul" });

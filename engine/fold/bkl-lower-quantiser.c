/* Quantisers, and plain operators between them.
 *
 * The engine holds real numbers only. A file's tensor of 8-bit integers is a stand-in, whose `real` is the tensor of
 * the numbers that they stand for. After a dynamic quantiser, the stand-ins count how often its scale is still to be
 * multiplied in; the real tensors have it in them already. */

#include <math.h>

#include "engine/fold/bkl-lower-quantiser.h"
#include "engine/ops/bkl-op-quantise.h"

BklTensor *
bkl_build_stand_in (BklBuilder *builder, BklTensor *real, int scale_power)
{
  BklTensor *integers = bkl_builder_new_tensor (builder);

  integers->has_shape = real->has_shape;
  integers->shape = real->shape;
  integers->real = real;
  integers->scale_power = scale_power;
  return integers;
}

/* Both ways between a constant's integers and its numbers. */
static BklTensor *
convert_constant (BklBuilder *builder, const BklNode *node, gboolean quantises)
{
  const BklArray *x = bkl_node_constant (node, 0);
  g_autoptr (BklArray) scale = NULL;
  g_autoptr (BklArray) zero = NULL;
  gint64 strides[BKL_MAX_RANK], run, type = bkl_node_get_int (node, "output_dtype", 0);
  BklArray *result;

  if (!bkl_quantiser_read (node, &scale, &zero, &builder->error))
    return NULL;
  type = !quantises ? x->type : type != 0 ? type : zero->type;
  if ((quantises || type != BKL_TYPE_INT32) && !bkl_quantiser_check_type (type, &builder->error))
    return NULL;
  bkl_shape_strides (&x->shape, strides);
  run = MAX (scale->shape.rank > 0 ? strides[x->shape.rank - scale->shape.rank] : x->count, 1);
  result = bkl_array_new (quantises ? type : BKL_TYPE_FLOAT, &x->shape);
  for (gint64 row = 0; row < x->count / run; row++)
    {
      float step = scale->floats[row % scale->count], middle = (float) bkl_array_get (zero, row % scale->count);
      float lowest = type == BKL_TYPE_INT8 ? -128 : 0;

      for (gint64 i = row * run; i < (row + 1) * run; i++)
        result->floats[i] =
            quantises ? bkl_formula_clip (rintf ((float) bkl_array_get (x, i) / step) + middle, lowest, lowest + 255)
                      : ((float) bkl_array_get (x, i) - middle) * step;
    }
  return bkl_build_constant (builder, result);
}

static void
lower_quantise (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  g_autoptr (BklNode) plain = bkl_node_new_like (node);

  g_free (plain->type);
  plain->type = g_strdup ("QuantizeLinear");
  if (bkl_node_constant (node, 0) != NULL)
    results[0] = convert_constant (builder, node, TRUE);
  else if (bkl_node_input (node, 0)->real != NULL)
    bkl_infer_bad (bkl_node_input (node, 0)->name, &builder->error);
  else
    {
      bkl_builder_add_plain (builder, plain, results);
      results[0] = builder->error == NULL ? bkl_build_stand_in (builder, results[0], 0) : NULL;
    }
}

static void
lower_dynamic (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  g_autoptr (BklNode) plain = bkl_node_new_like (node);

  if (bkl_node_input (node, 0)->real != NULL)
    bkl_infer_bad (bkl_node_input (node, 0)->name, &builder->error);
  g_ptr_array_set_size (plain->outputs, 1);
  bkl_builder_add_plain (builder, plain, results);
  for (guint i = 0; builder->error == NULL && i < node->outputs->len; i++)
    results[i] = i == 0 ? bkl_build_stand_in (builder, results[0], 1)
                        : bkl_build_stand_in (builder, bkl_build_number (builder, i == 1), i == 1 ? -1 : 1);
}

gboolean
bkl_tensor_is_dynamic (const BklTensor *tensor)
{
  return tensor != NULL && tensor->scale_power != 0;
}

static gboolean
have_equal_numbers (const BklArray *a, const BklArray *b)
{
  gboolean equal = bkl_shape_equal (&a->shape, &b->shape);

  for (gint64 i = 0; equal && i < a->count; i++)
    equal = bkl_array_get (a, i) == bkl_array_get (b, i);
  return equal;
}

static BklTensor *
build_parameter (BklBuilder *builder, BklArray *array)
{
  return bkl_build_constant (builder, bkl_array_convert (array, BKL_TYPE_FLOAT));
}

static void
lower_dequantise (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  BklTensor *x = bkl_node_input (node, 0), *steps = x;
  g_autoptr (BklArray) scale = NULL;
  g_autoptr (BklArray) zero = NULL;

  if (x->value != NULL)
    results[0] = convert_constant (builder, node, FALSE);
  else if (bkl_tensor_is_dynamic (x))
    {
      results[0] = x->real;
      if (!bkl_tensor_is_dynamic (bkl_node_input (node, 1)) || !bkl_tensor_is_dynamic (bkl_node_input (node, 2)))
        bkl_infer_bad ("x_scale", &builder->error);
    }
  else if (bkl_quantiser_read (node, &scale, &zero, &builder->error)
           && bkl_quantiser_check_type (zero->type, &builder->error))
    {
      /* Integers that no quantiser made are the model's input. */
      BklArray *const *own = x->real != NULL ? (BklArray *const *) x->real->rounded_by->arrays->pdata : NULL;

      results[0] = x->real;
      if (own != NULL && have_equal_numbers (own[BKL_QUANTISER_SCALE], scale)
          && have_equal_numbers (own[BKL_QUANTISER_ZERO], zero))
        return;
      if (own != NULL)
        steps = BKL_BUILD (builder, "Add",
                           BKL_BUILD (builder, "Div", x->real, build_parameter (builder, own[BKL_QUANTISER_SCALE])),
                           build_parameter (builder, own[BKL_QUANTISER_ZERO]));
      results[0] = BKL_BUILD (builder, "Mul", BKL_BUILD (builder, "Sub", steps, build_parameter (builder, zero)),
                              build_parameter (builder, scale));
    }
}

static gboolean
reads_integers (const BklNode *node)
{
  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_input (node, i) != NULL && bkl_node_input (node, i)->real != NULL)
      return !bkl_node_is (node, "Shape") && !bkl_node_is (node, "Size");
  return FALSE;
}

/* Whether each element of the output is one of the inputs', chosen by place or by order. */
static gboolean
only_chooses (const BklNode *node)
{
  const BklOp *op = bkl_op_find (node->type);

  return (op != NULL && (op->flags & BKL_OP_MOVES))
         || g_strv_contains (
             (const char *[]){ "Identity", "MaxPool", "GlobalMaxPool", "ReduceMax", "Max", "Min", "Clip", NULL },
             node->type)
         || (bkl_node_is (node, "Resize") && g_str_equal (bkl_node_get_text (node, "mode", "nearest"), "nearest"));
}

/* Makes `copy` read real numbers. Returns the quantiser whose steps they all lie on, or NULL. */
static const BklNode *
read_reals (BklBuilder *builder, BklNode *copy)
{
  const BklNode *quantiser = NULL;
  BklArray *const *grid;

  for (guint i = 0; i < copy->inputs->len && quantiser == NULL; i++)
    if (bkl_node_input (copy, i) != NULL && bkl_node_input (copy, i)->real != NULL)
      quantiser = bkl_node_input (copy, i)->real->rounded_by;
  if (quantiser == NULL || !bkl_quantiser_is_per_tensor (quantiser))
    return NULL;
  grid = (BklArray *const *) quantiser->arrays->pdata;
  if (bkl_node_is (copy, "Pad") && bkl_node_input (copy, 2) == NULL)
    {
      g_ptr_array_set_size (copy->inputs, (int) MAX (copy->inputs->len, 3));
      copy->inputs->pdata[2] = bkl_build_constant (builder, bkl_array_new (BKL_TYPE_UINT8, &(BklShape){ 0 }));
    }
  for (guint i = 0; i < copy->inputs->len; i++)
    {
      BklTensor *input = bkl_node_input (copy, i);
      const BklNode *own = input != NULL && input->real != NULL ? input->real->rounded_by : NULL;

      if (bkl_node_is_live (copy, i)
          && !(own != NULL && bkl_quantiser_is_per_tensor (own)
               && have_equal_numbers (own->arrays->pdata[BKL_QUANTISER_SCALE], grid[BKL_QUANTISER_SCALE])
               && have_equal_numbers (own->arrays->pdata[BKL_QUANTISER_ZERO], grid[BKL_QUANTISER_ZERO])))
        return NULL;
      if (own != NULL)
        copy->inputs->pdata[i] = input->real;
      else if (input != NULL && bkl_quantiser_check_type (input->value->type, NULL))
        copy->inputs->pdata[i] = BKL_BUILD (builder, "DequantizeLinear", input, bkl_node_input (quantiser, 1),
                                            bkl_node_input (quantiser, 2));
    }
  return quantiser;
}

/* What follows an integer product, until the dynamic quantiser's scale is in. */
static void
lower_scaling (BklBuilder *builder, BklNode *copy, BklTensor **results)
{
  int power = 0;

  for (guint i = 0; i < copy->inputs->len; i++)
    if (bkl_tensor_is_dynamic (bkl_node_input (copy, i)))
      {
        power += bkl_node_input (copy, i)->scale_power;
        copy->inputs->pdata[i] = bkl_node_input (copy, i)->real;
      }
  bkl_builder_add (builder, copy, results);
  if (builder->error == NULL && power != 0)
    results[0] = bkl_build_stand_in (builder, results[0], power);
}

static void
lower_on_integers (BklBuilder *builder, const BklNode *node, BklTensor **results)
{
  g_autoptr (BklNode) copy = bkl_node_new_like (node);
  const BklTensor *first = bkl_node_input (node, 0);
  gboolean is_dynamic = bkl_tensor_is_dynamic (first) || bkl_tensor_is_dynamic (bkl_node_input (node, 1));
  gboolean is_product = first->real == NULL || first->real->rounded_by == NULL;
  const BklNode *quantiser;

  if (is_dynamic && is_product
      && g_strv_contains ((const char *[]){ "Mul", "Cast", "Reshape", "Identity", NULL }, node->type))
    lower_scaling (builder, copy, results);
  else if (is_dynamic || !only_chooses (node) || (quantiser = read_reals (builder, copy)) == NULL)
    BKL_BUILDER_FAIL (builder, UNSUPPORTED, _ ("This operator is not supported on quantised integers."));
  else
    {
      bkl_builder_add (builder, copy, results);
      for (guint i = 0; builder->error == NULL && i < node->outputs->len; i++)
        if (results[i] != NULL && results[i]->has_shape)
          {
            results[i]->rounded_by = quantiser;
            results[i] = bkl_build_stand_in (builder, results[i], 0);
          }
    }
}

#define DEQUANTISES "the numbers that its integers stand for"

BKL_DEFINE_LOWERINGS (quantiser, { "QuantizeLinear", 2, .lower = lower_quantise },
                      { "com.microsoft.QuantizeLinear", 2, lower_quantise, .meaning = "QuantizeLinear" },
                      { "DynamicQuantizeLinear", 1, .lower = lower_dynamic },
                      { "DequantizeLinear", 2, lower_dequantise, .meaning = DEQUANTISES },
                      { "com.microsoft.DequantizeLinear", 2, lower_dequantise, .meaning = DEQUANTISES },
                      { NULL, 1, lower_on_integers, .applies = reads_integers });

#include "engine/zoo/bkl-blocks.h"

#define TILE 32

/* How far into a Sequential a classifier is looked for. */
#define MOST_BEFORE_HEAD 4

/* NULL if it has none. */
static BklTensor *
add_bias (BklAssembly *assembly, const char *module)
{
  return assembly->needs_biases || bkl_assembly_has (assembly, module, "bias")
             ? bkl_assembly_parameter (assembly, module, "bias")
             : NULL;
}

static BklTensor *
add_linear (BklAssembly *assembly, const char *module, const char *type, BklTensor *x)
{
  BklTensor *weight = bkl_assembly_parameter (assembly, module, "weight");

  return bkl_assembly_node (assembly, module, type, x, weight, add_bias (assembly, module), NULL);
}

BklTensor *
bkl_blocks_conv (BklAssembly *assembly, const char *module, BklTensor *x, gint64 stride, gint64 groups)
{
  gint64 size = bkl_assembly_get_length (assembly, module, 4, 3);

  x = bkl_assembly_set_window (add_linear (assembly, module, "Conv", x), size, stride, size / 2);
  return bkl_assembly_set_int (x, "group", groups);
}

BklTensor *
bkl_blocks_patch_conv (BklAssembly *assembly, const char *module, BklTensor *x)
{
  gint64 patch[] = { bkl_assembly_get_length (assembly, module, 4, 2),
                     bkl_assembly_get_length (assembly, module, 4, 3) };

  return bkl_assembly_set_ints (add_linear (assembly, module, "Conv", x), "strides", patch, 2);
}

static void
transpose_matrix (BklTensor *tensor)
{
  gint64 rows = tensor->shape.dims[0], columns = tensor->shape.dims[1];
  BklArray *turned = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { columns, rows } });

  for (gint64 top = 0; top < rows; top += TILE)
    for (gint64 column = 0; column < columns; column++)
      for (gint64 row = top; row < MIN (top + TILE, rows); row++)
        turned->floats[column * rows + row] = tensor->value->floats[row * columns + column];
  bkl_tensor_set_value (tensor, turned);
}

BklTensor *
bkl_blocks_dense (BklAssembly *assembly, const char *module, BklTensor *x)
{
  BklTensor *weight = bkl_assembly_parameter (assembly, module, "weight"), *bias = add_bias (assembly, module);

  bkl_assembly_get_length (assembly, module, 2, 0);
  if (assembly->error == NULL)
    transpose_matrix (weight);
  x = bkl_assembly_node (assembly, module, "MatMul", x, weight, NULL);
  return bias != NULL ? bkl_assembly_node (assembly, module, "Add", x, bias, NULL) : x;
}

BklTensor *
bkl_blocks_layer_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon)
{
  BklTensor *scale = bkl_assembly_parameter (assembly, module, "weight");
  BklTensor *bias = bkl_assembly_parameter (assembly, module, "bias");

  x = bkl_assembly_node (assembly, module, "LayerNormalization", x, scale, bias, NULL);
  return bkl_assembly_set_float (x, "epsilon", epsilon);
}

BklTensor *
bkl_blocks_batch_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon)
{
  BklTensor *scale = bkl_assembly_parameter (assembly, module, "weight");
  BklTensor *bias = bkl_assembly_parameter (assembly, module, "bias");
  BklTensor *mean = bkl_assembly_parameter (assembly, module, "running_mean");
  BklTensor *variance = bkl_assembly_parameter (assembly, module, "running_var");

  x = bkl_assembly_node (assembly, module, "BatchNormalization", x, scale, bias, mean, variance, NULL);
  return bkl_assembly_set_float (x, "epsilon", epsilon);
}

/* x · sigmoid (factor · x) */
static BklTensor *
add_swish (BklAssembly *assembly, const char *module, BklTensor *x, double factor)
{
  BklTensor *gate =
      factor != 1 ? bkl_assembly_node (assembly, module, "Mul", x, bkl_assembly_scalar (assembly, module, factor), NULL)
                  : x;

  return bkl_assembly_node (assembly, module, "Mul", x, bkl_assembly_node (assembly, module, "Sigmoid", gate, NULL),
                            NULL);
}

BklTensor *
bkl_blocks_activation (BklAssembly *assembly, const char *module, const char *name, BklTensor *x)
{
  static const char *const plain[][2] = {
    { "relu", "Relu" },
    { "gelu", "Gelu" },
    { "gelu_python", "Gelu" },
    { "mish", "Mish" },
    { "tanh", "Tanh" },
    { "sigmoid", "Sigmoid" },
    { "hardswish", "HardSwish" },
    { "hard_swish", "HardSwish" },
    { "leaky_relu", "LeakyRelu" },
  };
  static const char *const by_tanh[] = { "gelu_new", "gelu_fast", "gelu_pytorch_tanh", "gelu_tanh", NULL };

  if (name == NULL)
    return x;
  for (guint i = 0; i < G_N_ELEMENTS (plain); i++)
    if (g_str_equal (name, plain[i][0]))
      return bkl_assembly_node (assembly, module, plain[i][1], x, NULL);
  if (g_strv_contains (by_tanh, name))
    return bkl_assembly_set_text (bkl_assembly_node (assembly, module, "Gelu", x, NULL), "approximate", "tanh");
  if (g_str_equal (name, "silu") || g_str_equal (name, "swish"))
    return add_swish (assembly, module, x, 1);
  if (g_str_equal (name, "quick_gelu"))
    return add_swish (assembly, module, x, 1.702);
  if (g_str_equal (name, "hard_sigmoid"))
    return bkl_assembly_set_float (bkl_assembly_node (assembly, module, "HardSigmoid", x, NULL), "alpha", 1 / 6.0);
  if (g_str_equal (name, "relu6"))
    {
      BklTensor *low = bkl_assembly_scalar (assembly, module, 0);

      return bkl_assembly_node (assembly, module, "Clip", x, low, bkl_assembly_scalar (assembly, module, 6), NULL);
    }
  BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("It has the activation “%s”, which Backlit does not build."), name);
  return x;
}

BklTensor *
bkl_blocks_layer_scale (BklAssembly *assembly, const char *module, const char *parameter, BklTensor *x)
{
  if (!bkl_assembly_has (assembly, module, parameter))
    return x;
  return bkl_assembly_node (assembly, module, "Mul", x, bkl_assembly_parameter (assembly, module, parameter), NULL);
}

BklTensor *
bkl_blocks_reshape (BklAssembly *assembly, const char *module, BklTensor *x, const gint64 *dims, guint rank)
{
  return bkl_assembly_node (assembly, module, "Reshape", x, bkl_assembly_integers (assembly, module, dims, rank), NULL);
}

BklTensor *
bkl_blocks_transpose (BklAssembly *assembly, const char *module, BklTensor *x, const gint64 *order, guint rank)
{
  return bkl_assembly_set_ints (bkl_assembly_node (assembly, module, "Transpose", x, NULL), "perm", order, rank);
}

BklTensor *
bkl_blocks_concat (BklAssembly *assembly, const char *module, BklTensor *a, BklTensor *b, gint64 axis)
{
  return bkl_assembly_set_int (bkl_assembly_node (assembly, module, "Concat", a, b, NULL), "axis", axis);
}

BklTensor *
bkl_blocks_slice (BklAssembly *assembly, const char *module, BklTensor *x, gint64 axis, gint64 start, gint64 end,
                  gint64 step)
{
  const gint64 numbers[] = { start, end, axis, step };
  BklTensor *inputs[G_N_ELEMENTS (numbers)];

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    inputs[i] = bkl_assembly_integers (assembly, module, &numbers[i], 1);
  return bkl_assembly_node (assembly, module, "Slice", x, inputs[0], inputs[1], inputs[2], inputs[3], NULL);
}

BklTensor *
bkl_blocks_reduce (BklAssembly *assembly, const char *module, const char *type, BklTensor *x, const gint64 *axes,
                   guint n_axes, gboolean keeps)
{
  x = bkl_assembly_node (assembly, module, type, x, bkl_assembly_integers (assembly, module, axes, n_axes), NULL);
  return bkl_assembly_set_int (x, "keepdims", keeps);
}

BklTensor *
bkl_blocks_excite (BklAssembly *assembly, const char *module, const BklExcitationNames *names, const char *activation,
                   const char *gate, BklTensor *x)
{
  BklTensor *y = bkl_assembly_node (assembly, module, "GlobalAveragePool", x, NULL);

  y = bkl_blocks_conv (assembly, bkl_assembly_child (assembly, module, names->reduce), y, 1, 1);
  y = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, names->activation), activation, y);
  y = bkl_blocks_conv (assembly, bkl_assembly_child (assembly, module, names->expand), y, 1, 1);
  y = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "gate"), gate, y);
  return bkl_assembly_node (assembly, module, "Mul", x, y, NULL);
}

BklTensor *
bkl_blocks_global_pool (BklAssembly *assembly, const char *module, BklTensor *x)
{
  const char *name = bkl_assembly_get_text (assembly, "global_pool", "avg");

  if (!g_str_equal (name, "avg") && !g_str_equal (name, "max"))
    bkl_assembly_refuse (assembly, "global_pool", bkl_json_get_member (assembly->config, "global_pool"));
  return bkl_assembly_node (assembly, bkl_assembly_child (assembly, module, "pool"),
                            g_str_equal (name, "max") ? "GlobalMaxPool" : "GlobalAveragePool", x, NULL);
}

/* Those who fine-tune often put a Sequential of a dropout and a linear layer in the classifier's place. */
static const char *
find_classifier (BklAssembly *assembly, const char *module)
{
  if (bkl_assembly_has (assembly, module, "weight"))
    return module;
  for (guint i = 0; i <= MOST_BEFORE_HEAD; i++)
    {
      const char *child = bkl_assembly_print (assembly, "%s.%u", module, i);
      const BklShape *shape =
          bkl_safetensors_get_shape (assembly->weights, bkl_assembly_child (assembly, child, "weight"));

      if (shape == NULL || shape->rank != 2)
        continue;
      if (i > 0)
        bkl_notices_add (assembly->notices, BKL_NOTICE_MODEL,
                         _ ("The classifier is “%s”. What stands before it in “%s” has no weights, and is taken for "
                            "dropout."),
                         child, module);
      return child;
    }
  return assembly->expects_head ? module : NULL;
}

BklTensor *
bkl_blocks_head (BklAssembly *assembly, const char *module, BklTensor *x)
{
  const char *classifier = find_classifier (assembly, module);

  assembly->needs_biases = assembly->expects_head;
  if (classifier != NULL)
    x = bkl_assembly_set_int (add_linear (assembly, classifier, "Gemm", x), "transB", 1);
  else
    {
      g_free (x->name);
      x->name = g_strdup ("pooler_output");
    }
  bkl_graph_alias (assembly->graph, classifier != NULL ? "logits" : x->name, x);
  return x;
}

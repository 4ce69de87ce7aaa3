#include "engine/zoo/bkl-blocks-convnext.h"

#define RESPONSE_EPSILON 1e-6

static const gint64 channels_last[] = { 0, 2, 3, 1 }, channels_first[] = { 0, 3, 1, 2 };

BklTensor *
bkl_blocks_channel_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon)
{
  x = bkl_blocks_layer_norm (assembly, module, bkl_blocks_transpose (assembly, module, x, channels_last, 4), epsilon);
  return bkl_blocks_transpose (assembly, module, x, channels_first, 4);
}

/* One number for each channel, laid along `axis` of four. */
static BklTensor *
add_parameter_along (BklAssembly *assembly, const char *module, const char *name, gint64 axis)
{
  gint64 dims[] = { 1, 1, 1, 1 };

  dims[axis] = -1;
  return bkl_blocks_reshape (assembly, module, bkl_assembly_parameter (assembly, module, name), dims, 4);
}

/* V2's global response norm: x + weight · x · g / (mean g + ε) + bias, where g is each channel's length. */
static BklTensor *
add_response_norm (BklAssembly *assembly, const char *module, BklTensor *x, gint64 axis)
{
  BklTensor *lengths = bkl_blocks_reduce (assembly, module, "ReduceL2", x, (gint64[]){ 2, 4 - axis }, 2, TRUE);
  BklTensor *y = bkl_blocks_reduce (assembly, module, "ReduceMean", lengths, &axis, 1, TRUE);

  y = bkl_assembly_node (assembly, module, "Add", y, bkl_assembly_scalar (assembly, module, RESPONSE_EPSILON), NULL);
  y = bkl_assembly_node (assembly, module, "Div", lengths, y, NULL);
  y = bkl_assembly_node (assembly, module, "Mul", x, y, NULL);
  y = bkl_assembly_node (assembly, module, "Mul", y, add_parameter_along (assembly, module, "weight", axis), NULL);
  y = bkl_assembly_node (assembly, module, "Add", y, add_parameter_along (assembly, module, "bias", axis), NULL);
  return bkl_assembly_node (assembly, module, "Add", x, y, NULL);
}

/* timm's small models have 1 × 1 convolutions where the others have dense layers, and keep their channels first. */
static BklTensor *
add_block (BklAssembly *assembly, const char *module, const BklConvNext *convnext, BklTensor *input)
{
  const char *conv = bkl_assembly_child (assembly, module, convnext->conv);
  const char *norm = bkl_assembly_child (assembly, module, convnext->norm);
  const char *widen = bkl_assembly_child (assembly, module, convnext->widen);
  const char *response = bkl_assembly_child (assembly, module, convnext->response);
  const char *narrow = bkl_assembly_child (assembly, module, convnext->narrow);
  const BklShape *shape = bkl_safetensors_get_shape (assembly->weights, bkl_assembly_child (assembly, widen, "weight"));
  gboolean is_dense = shape == NULL || shape->rank != 4;
  BklTensor *x = bkl_blocks_conv (assembly, conv, input, 1, bkl_assembly_get_length (assembly, conv, 4, 0));

  if (is_dense)
    {
      x = bkl_blocks_transpose (assembly, module, x, channels_last, 4);
      x = bkl_blocks_dense (assembly, widen, bkl_blocks_layer_norm (assembly, norm, x, convnext->epsilon));
    }
  else
    x = bkl_blocks_conv (assembly, widen, bkl_blocks_channel_norm (assembly, norm, x, convnext->epsilon), 1, 1);
  x = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, convnext->act), convnext->activation, x);
  if (convnext->needs_response || bkl_assembly_has (assembly, response, "weight"))
    x = add_response_norm (assembly, response, x, is_dense ? 3 : 1);
  if (is_dense)
    x = bkl_blocks_transpose (assembly, module, bkl_blocks_dense (assembly, narrow, x), channels_first, 4);
  else
    x = bkl_blocks_conv (assembly, narrow, x, 1, 1);
  if (convnext->needs_scale || bkl_assembly_has (assembly, module, convnext->scale))
    x = bkl_assembly_node (assembly, module, "Mul", x, add_parameter_along (assembly, module, convnext->scale, 1),
                           NULL);
  return bkl_assembly_node (assembly, module, "Add", x, input, NULL);
}

BklTensor *
bkl_blocks_convnext_stages (BklAssembly *assembly, const char *stages, const BklConvNext *convnext, BklTensor *x)
{
  const char *weight = bkl_assembly_child (assembly, convnext->conv, "weight");
  guint n_stages =
      bkl_assembly_count_stages (assembly, stages, bkl_assembly_print (assembly, "%s.0.%s", convnext->blocks, weight));

  for (guint stage = 0; stage < n_stages; stage++)
    {
      const char *downsample = bkl_assembly_print (assembly, "%s.%u.%s", stages, stage, convnext->downsample);
      const char *blocks = bkl_assembly_print (assembly, "%s.%u.%s", stages, stage, convnext->blocks);
      guint depth = bkl_assembly_get_depth (assembly, "depths", stage, blocks, weight);

      if (stage > 0 || bkl_assembly_has (assembly, downsample, "1.weight"))
        {
          x = bkl_blocks_channel_norm (assembly, bkl_assembly_child (assembly, downsample, "0"), x, convnext->epsilon);
          x = bkl_blocks_patch_conv (assembly, bkl_assembly_child (assembly, downsample, "1"), x);
        }
      for (guint i = 0; i < depth; i++)
        x = add_block (assembly, bkl_assembly_print (assembly, "%s.%u", blocks, i), convnext, x);
    }
  return x;
}

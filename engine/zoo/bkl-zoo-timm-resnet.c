/* timm's class ResNet, whose weights are named as torchvision's are. */

#include "engine/zoo/bkl-blocks.h"
#include "engine/zoo/bkl-families.h"

#define NORM_GROUPS 32
#define N_STAGES 4

typedef enum
{
  SMOOTHING_NONE,
  SMOOTHING_AVERAGE,
  SMOOTHING_BLUR,
} Smoothing;

typedef struct
{
  BklAssembly *assembly;
  const char *activation;
  Smoothing smoothing;
  gboolean has_group_norm;
} Variant;

static BklTensor *
add_norm (Variant *variant, const char *module, BklTensor *x)
{
  BklAssembly *assembly = variant->assembly;
  BklTensor *scale;

  if (!variant->has_group_norm)
    return bkl_blocks_batch_norm (assembly, module, x, BKL_NORM_EPSILON);
  scale = bkl_assembly_parameter (assembly, module, "weight");
  x = bkl_assembly_node (assembly, module, "GroupNormalization", x, scale,
                         bkl_assembly_parameter (assembly, module, "bias"), NULL);
  return bkl_assembly_set_int (x, "num_groups", NORM_GROUPS);
}

/* The children `norm` and `activation` of a module. */
static BklTensor *
add_norm_and_activation (Variant *variant, const char *module, const char *norm, const char *activation, BklTensor *x)
{
  BklAssembly *assembly = variant->assembly;

  x = add_norm (variant, bkl_assembly_child (assembly, module, norm), x);
  return bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, activation), variant->activation, x);
}

/* Halves the size. The blur is the filter (1 2 1)ᵀ(1 2 1) / 16 on each channel, over a mirrored edge. */
static BklTensor *
add_smoothing (Variant *variant, const char *module, BklTensor *x, gint64 channels)
{
  BklAssembly *assembly = variant->assembly;
  BklArray *filter;

  if (variant->smoothing == SMOOTHING_AVERAGE || assembly->error != NULL)
    return bkl_assembly_set_window (bkl_assembly_node (assembly, module, "AveragePool", x, NULL), 2, 2, 0);
  filter = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 4, { MIN (channels, BKL_MAX_ELEMENTS / 9), 1, 3, 3 } });
  for (gint64 i = 0; i < filter->count; i++)
    filter->floats[i] = (i % 3 == 1 ? 0.5F : 0.25F) * (i / 3 % 3 == 1 ? 0.5F : 0.25F);
  x = bkl_assembly_node (assembly, module, "Pad", x,
                         bkl_assembly_integers (assembly, module, (gint64[]){ 0, 0, 1, 1, 0, 0, 1, 1 }, 8), NULL);
  bkl_assembly_set_text (x, "mode", "reflect");
  x = bkl_assembly_node (assembly, module, "Conv", x, bkl_assembly_constant (assembly, module, filter), NULL);
  return bkl_assembly_set_int (bkl_assembly_set_window (x, 3, 2, 0), "group", channels);
}

static BklTensor *
add_stem_pool (Variant *variant, BklTensor *x)
{
  BklAssembly *assembly = variant->assembly;
  gboolean blurs = variant->smoothing == SMOOTHING_BLUR;

  if (variant->smoothing == SMOOTHING_NONE && bkl_assembly_has (assembly, "maxpool.0", "weight"))
    return add_norm_and_activation (variant, "maxpool", "1", "2", bkl_blocks_conv (assembly, "maxpool.0", x, 2, 1));
  if (variant->smoothing == SMOOTHING_AVERAGE)
    return add_smoothing (variant, "maxpool", x, 0);
  x = bkl_assembly_node (assembly, blurs ? "maxpool.0" : "maxpool", "MaxPool", x, NULL);
  bkl_assembly_set_window (x, 3, blurs ? 1 : 2, 1);
  return blurs ? add_smoothing (variant, "maxpool.1", x, bkl_assembly_get_length (assembly, "bn1", 1, 0)) : x;
}

static BklTensor *
add_stem (Variant *variant)
{
  BklAssembly *assembly = variant->assembly;
  gboolean is_deep = bkl_assembly_has (assembly, "conv1.0", "weight");
  const char *first = is_deep ? "conv1.0" : "conv1";
  BklTensor *x = bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, first, 4, 1), -1, -1);

  /* ResNets for small pictures have a 3 × 3 stem, and their weights do not show its stride or its pool. */
  if (!is_deep && bkl_assembly_get_length (assembly, first, 4, 3) != 7)
    BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("Its first convolution is not that of a published ResNet."));
  x = bkl_blocks_conv (assembly, first, x, 2, 1);
  if (is_deep)
    {
      x = bkl_blocks_conv (assembly, "conv1.3", add_norm_and_activation (variant, "conv1", "1", "2", x), 1, 1);
      x = bkl_blocks_conv (assembly, "conv1.6", add_norm_and_activation (variant, "conv1", "4", "5", x), 1, 1);
    }
  return add_stem_pool (variant, add_norm_and_activation (variant, "", "bn1", "act1", x));
}

/* Squeeze-and-excite, or its efficient kind: one convolution along the channels. */
static BklTensor *
add_channel_attention (BklAssembly *assembly, const char *module, BklTensor *x)
{
  static const BklExcitationNames names = { "fc1", "act", "fc2" };
  const char *conv = bkl_assembly_child (assembly, module, "conv");
  BklTensor *gate;
  gint64 pad;

  if (bkl_assembly_has (assembly, module, "fc1.weight"))
    return bkl_blocks_excite (assembly, module, &names, "relu", "sigmoid", x);
  if (!bkl_assembly_has (assembly, conv, "weight"))
    return x;
  pad = bkl_assembly_get_length (assembly, conv, 3, 2) / 2;
  gate = bkl_assembly_node (assembly, module, "GlobalAveragePool", x, NULL);
  gate = bkl_blocks_reshape (assembly, module, gate, (gint64[]){ 1, 1, -1 }, 3);
  gate = bkl_assembly_node (assembly, conv, "Conv", gate, bkl_assembly_parameter (assembly, conv, "weight"), NULL);
  bkl_assembly_set_ints (gate, "pads", (gint64[]){ pad, pad }, 2);
  gate = bkl_blocks_reshape (assembly, module, gate, (gint64[]){ 1, -1, 1, 1 }, 4);
  gate = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "gate"), "sigmoid", gate);
  return bkl_assembly_node (assembly, module, "Mul", x, gate, NULL);
}

/* A convolution and a norm; in the "d" variants, after a pool that takes over the stride. */
static BklTensor *
add_shortcut (Variant *variant, const char *module, BklTensor *x, gint64 stride)
{
  BklAssembly *assembly = variant->assembly;
  gboolean pools = bkl_assembly_has (assembly, module, "2.weight");

  if (stride == 1 && !bkl_assembly_has (assembly, module, "1.weight"))
    return x;
  if (pools && stride > 1)
    {
      x = bkl_assembly_node (assembly, bkl_assembly_child (assembly, module, "0"), "AveragePool", x, NULL);
      bkl_assembly_set_int (bkl_assembly_set_window (x, 2, stride, 0), "ceil_mode", 1);
    }
  x = bkl_blocks_conv (assembly, bkl_assembly_child (assembly, module, pools ? "1" : "0"), x, pools ? 1 : stride, 1);
  return add_norm (variant, bkl_assembly_child (assembly, module, pools ? "2" : "1"), x);
}

static BklTensor *
add_block (Variant *variant, const char *module, BklTensor *input, gint64 stride)
{
  BklAssembly *assembly = variant->assembly;
  guint n_convs = bkl_assembly_has (assembly, module, "conv3.weight") ? 3 : 2;
  gboolean smooths = stride > 1 && variant->smoothing != SMOOTHING_NONE;
  BklTensor *x = input;
  gint64 channels = 0;

  for (guint i = 1; i <= n_convs; i++)
    {
      const char *conv = bkl_assembly_print (assembly, "%s.conv%u", module, i);
      gboolean is_strided = i == n_convs - 1;

      x = bkl_blocks_conv (assembly, conv, x, is_strided && !smooths ? stride : 1,
                           MAX (channels / bkl_assembly_get_length (assembly, conv, 4, 1), 1));
      channels = bkl_assembly_get_length (assembly, conv, 4, 0);
      x = add_norm (variant, bkl_assembly_print (assembly, "%s.bn%u", module, i), x);
      if (i == n_convs)
        {
          x = add_channel_attention (assembly, bkl_assembly_child (assembly, module, "se"), x);
          input = add_shortcut (variant, bkl_assembly_child (assembly, module, "downsample"), input, stride);
          x = bkl_assembly_node (assembly, module, "Add", x, input, NULL);
        }
      x = bkl_blocks_activation (assembly, bkl_assembly_print (assembly, "%s.act%u", module, i), variant->activation,
                                 x);
      if (is_strided && smooths)
        x = add_smoothing (variant, bkl_assembly_child (assembly, module, "aa"), x, channels);
    }
  return x;
}

static BklTensor *
build (BklAssembly *assembly)
{
  const char *smoothing = bkl_assembly_get_text (assembly, "aa_layer", NULL);
  Variant variant = { assembly, bkl_assembly_get_text (assembly, "act_layer", "relu"), SMOOTHING_NONE,
                      g_str_equal (bkl_assembly_get_text (assembly, "norm_layer", ""), "groupnorm") };
  BklTensor *x;

  if (smoothing != NULL)
    variant.smoothing = g_str_equal (smoothing, "blur") ? SMOOTHING_BLUR : SMOOTHING_AVERAGE;
  x = add_stem (&variant);
  for (guint stage = 0; stage < N_STAGES; stage++)
    {
      const char *blocks = bkl_assembly_print (assembly, "layer%u", stage + 1);
      guint depth = bkl_assembly_get_depth (assembly, "layers", stage, blocks, "conv1.weight");

      for (guint i = 0; i < depth; i++)
        x = add_block (&variant, bkl_assembly_print (assembly, "%s.%u", blocks, i), x, stage > 0 && i == 0 ? 2 : 1);
    }
  x = bkl_blocks_global_pool (assembly, "global_pool", x);
  x = bkl_assembly_node (assembly, "global_pool.flatten", "Flatten", x, NULL);
  return bkl_blocks_head (assembly, "fc", x);
}

const BklFamily bkl_family_timm_resnet = {
  "timm-resnet",
  "ResNet (timm, torchvision)",
  build,
  .sign = "layer1.0.conv1.weight",
  .shown = "layers|channels|cardinality|base_width|stem_(width|type)|avg_down|replace_stem_pool|block_reduce_first"
           "|down_kernel_size",
  .read = "act_layer",
};

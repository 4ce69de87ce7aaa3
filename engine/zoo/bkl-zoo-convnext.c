/* transformers' ConvNeXt and ConvNeXt V2. Only their last norm has the config's ε. */

#include "engine/zoo/bkl-blocks-convnext.h"
#include "engine/zoo/bkl-families.h"

static BklTensor *
build_below (BklAssembly *assembly, const char *type, gboolean is_v2)
{
  const BklConvNext convnext = {
    .downsample = "downsampling_layer",
    .blocks = "layers",
    .conv = "dwconv",
    .norm = "layernorm",
    .widen = "pwconv1",
    .act = "act",
    .response = "grn",
    .narrow = "pwconv2",
    .scale = "layer_scale_parameter",
    .activation = bkl_assembly_get_text (assembly, "hidden_act", "gelu"),
    .epsilon = 1e-6,
    .needs_response = is_v2,
    .needs_scale = !is_v2 && bkl_assembly_get_number (assembly, "layer_scale_init_value", 0) > 0,
  };
  const char *base = bkl_assembly_find_base (assembly, type, "embeddings.patch_embeddings.weight");
  const char *stem = bkl_assembly_child (assembly, base, "embeddings.patch_embeddings");
  BklTensor *x = bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, stem, 4, 1), -1, -1);

  assembly->needs_biases = TRUE;
  x = bkl_blocks_patch_conv (assembly, stem, x);
  x = bkl_blocks_channel_norm (assembly, bkl_assembly_child (assembly, base, "embeddings.layernorm"), x,
                               convnext.epsilon);
  x = bkl_blocks_convnext_stages (assembly, bkl_assembly_child (assembly, base, "encoder.stages"), &convnext, x);
  x = bkl_blocks_reduce (assembly, base, "ReduceMean", x, (gint64[]){ 2, 3 }, 2, FALSE);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, base, "layernorm"), x,
                             bkl_assembly_get_number (assembly, "layer_norm_eps", 1e-12));
  return bkl_blocks_head (assembly, "classifier", x);
}

static BklTensor *
build (BklAssembly *assembly)
{
  return build_below (assembly, bkl_family_convnext.name, FALSE);
}

static BklTensor *
build_v2 (BklAssembly *assembly)
{
  return build_below (assembly, bkl_family_convnext_v2.name, TRUE);
}

const BklFamily bkl_family_convnext = { "convnext", "ConvNeXt (transformers)", build,
                                        .sign = "stages.0.layers.0.dwconv.weight" };
const BklFamily bkl_family_convnext_v2 = { "convnextv2", "ConvNeXt V2 (transformers)", build_v2,
                                           .sign = "stages.0.layers.0.grn.weight" };

/* timm's class ConvNeXt, which is V2 too. */

#include "engine/zoo/bkl-blocks-convnext.h"
#include "engine/zoo/bkl-families.h"

/* Patches; or two convolutions that overlap, with or without an activation between them. Then a norm. */
static BklTensor *
add_stem (BklAssembly *assembly, const BklConvNext *convnext)
{
  guint norm =
      bkl_assembly_has (assembly, "stem.3", "weight") ? 3 : 1 + bkl_assembly_has (assembly, "stem.2", "weight");
  BklTensor *x = bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, "stem.0", 4, 1), -1, -1);

  if (norm == 1)
    x = bkl_blocks_patch_conv (assembly, "stem.0", x);
  else
    {
      x = bkl_blocks_conv (assembly, "stem.0", x, 2, 1);
      x = bkl_blocks_activation (assembly, "stem.1", norm == 3 ? convnext->activation : NULL, x);
      x = bkl_blocks_conv (assembly, bkl_assembly_print (assembly, "stem.%u", norm - 1), x, 2, 1);
    }
  return bkl_blocks_channel_norm (assembly, bkl_assembly_print (assembly, "stem.%u", norm), x, convnext->epsilon);
}

static BklTensor *
build (BklAssembly *assembly)
{
  const BklConvNext convnext = {
    .downsample = "downsample",
    .blocks = "blocks",
    .conv = "conv_dw",
    .norm = "norm",
    .widen = "mlp.fc1",
    .act = "mlp.act",
    .response = "mlp.grn",
    .narrow = "mlp.fc2",
    .scale = "gamma",
    .activation = bkl_assembly_get_text (assembly, "act_layer", "gelu"),
    .epsilon = bkl_assembly_get_number (assembly, "norm_eps", 1e-6),
  };
  gboolean norms_first = bkl_assembly_has (assembly, "norm_pre", "weight");
  BklTensor *x = bkl_blocks_convnext_stages (assembly, "stages", &convnext, add_stem (assembly, &convnext));

  if (norms_first)
    x = bkl_blocks_channel_norm (assembly, "norm_pre", x, convnext.epsilon);
  x = bkl_blocks_global_pool (assembly, "head.global_pool", x);
  x = bkl_assembly_node (assembly, "head.flatten", "Flatten", x, NULL);
  if (!norms_first)
    x = bkl_blocks_layer_norm (assembly, "head.norm", x, convnext.epsilon);
  if (bkl_assembly_has (assembly, "head.pre_logits.fc", "weight"))
    x = bkl_blocks_activation (assembly, "head.pre_logits.act", "gelu",
                               bkl_blocks_dense (assembly, "head.pre_logits.fc", x));
  return bkl_blocks_head (assembly, "head.fc", x);
}

const BklFamily bkl_family_timm_convnext = {
  "timm-convnext",
  "ConvNeXt (timm)",
  build,
  .sign = "stages.0.blocks.0.conv_dw.weight",
  .shown = "depths|dims|kernel_sizes|ls_init_value|stem_type|patch_size|head_(norm_first|hidden_size)|conv_(mlp|bias)"
           "|use_grn",
  .read = "act_layer|norm_eps",
};

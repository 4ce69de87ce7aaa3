/* transformers' ResNet. The weights give the widths, and the config the rest. */

#include "engine/zoo/bkl-blocks.h"
#include "engine/zoo/bkl-families.h"

static BklTensor *
add_conv_layer (BklAssembly *assembly, const char *module, BklTensor *x, gint64 stride, const char *activation)
{
  x = bkl_blocks_conv (assembly, bkl_assembly_child (assembly, module, "convolution"), x, stride, 1);
  x = bkl_blocks_batch_norm (assembly, bkl_assembly_child (assembly, module, "normalization"), x, BKL_NORM_EPSILON);
  return bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "activation"), activation, x);
}

/* Inside a block the activation is always a ReLU, whatever the config says. */
static BklTensor *
add_block (BklAssembly *assembly, const char *module, BklTensor *input, gint64 stride, const char *activation)
{
  guint n_layers = bkl_assembly_has (assembly, module, "layer.2.convolution.weight") ? 3 : 2;
  guint strided = n_layers == 3 && !bkl_json_get_flag (assembly->config, "downsample_in_bottleneck");
  BklTensor *x = input;

  for (guint i = 0; i < n_layers; i++)
    x = add_conv_layer (assembly, bkl_assembly_print (assembly, "%s.layer.%u", module, i), x, i == strided ? stride : 1,
                        i + 1 < n_layers ? "relu" : NULL);
  if (stride > 1 || bkl_assembly_has (assembly, module, "shortcut.convolution.weight"))
    input = add_conv_layer (assembly, bkl_assembly_child (assembly, module, "shortcut"), input, stride, NULL);
  x = bkl_assembly_node (assembly, module, "Add", x, input, NULL);
  return bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "activation"), activation, x);
}

static BklTensor *
build (BklAssembly *assembly)
{
  const char *base = bkl_assembly_find_base (assembly, "resnet", "embedder.embedder.convolution.weight");
  const char *stem = bkl_assembly_child (assembly, base, "embedder.embedder");
  const char *stages = bkl_assembly_child (assembly, base, "encoder.stages");
  const char *activation = bkl_assembly_get_text (assembly, "hidden_act", "relu");
  guint n_stages = bkl_assembly_count_stages (assembly, stages, "layers.0.layer.0.convolution.weight");
  BklTensor *x =
      bkl_assembly_input (assembly, bkl_assembly_measure (assembly, stem, "convolution.weight", 4, 1), -1, -1);

  x = add_conv_layer (assembly, stem, x, 2, activation);
  x = bkl_assembly_node (assembly, bkl_assembly_child (assembly, base, "embedder.pooler"), "MaxPool", x, NULL);
  bkl_assembly_set_window (x, 3, 2, 1);
  for (guint stage = 0; stage < n_stages; stage++)
    {
      const char *blocks = bkl_assembly_print (assembly, "%s.%u.layers", stages, stage);
      guint depth = bkl_assembly_get_depth (assembly, "depths", stage, blocks, "layer.0.convolution.weight");
      gboolean halves = stage > 0 || bkl_json_get_flag (assembly->config, "downsample_in_first_stage");

      for (guint i = 0; i < depth; i++)
        x = add_block (assembly, bkl_assembly_print (assembly, "%s.%u", blocks, i), x, halves && i == 0 ? 2 : 1,
                       activation);
    }
  x = bkl_assembly_node (assembly, bkl_assembly_child (assembly, base, "pooler"), "GlobalAveragePool", x, NULL);
  x = bkl_assembly_node (assembly, "classifier.0", "Flatten", x, NULL);
  return bkl_blocks_head (assembly, "classifier.1", x);
}

const BklFamily bkl_family_resnet = { "resnet", "ResNet (transformers)", build,
                                      .sign = "stages.0.layers.0.layer.0.convolution.weight" };

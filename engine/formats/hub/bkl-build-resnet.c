/* transformers' ResNetForImageClassification. The weights give the depths and widths, and the config the rest. */

#include "engine/formats/hub/bkl-builder.h"

static BklTensor *
add_conv_layer (BklBuilder *builder, const char *module, BklTensor *x, gint64 stride, const char *activation)
{
  x = bkl_builder_conv (builder, bkl_builder_child (builder, module, "convolution"), x, stride, 1);
  x = bkl_builder_batch_norm (builder, bkl_builder_child (builder, module, "normalization"), x);
  return bkl_builder_activation (builder, bkl_builder_child (builder, module, "activation"), activation, x);
}

static gboolean
is_on (BklBuilder *builder, const char *name)
{
  JsonNode *member = bkl_json_get_member (builder->config, name);

  return member != NULL && JSON_NODE_HOLDS_VALUE (member) && json_node_get_boolean (member);
}

/* Inside a block the activation is always a ReLU, whatever the config says. */
static BklTensor *
add_block (BklBuilder *builder, const char *module, BklTensor *input, gint64 stride, const char *activation)
{
  guint n_layers = bkl_builder_has (builder, module, "layer.2.convolution.weight") ? 3 : 2;
  guint strided = n_layers == 3 && !is_on (builder, "downsample_in_bottleneck");
  BklTensor *x = input;

  for (guint i = 0; i < n_layers; i++)
    x = add_conv_layer (builder, bkl_builder_print (builder, "%s.layer.%u", module, i), x, i == strided ? stride : 1,
                        i + 1 < n_layers ? "relu" : NULL);
  if (stride > 1 || bkl_builder_has (builder, module, "shortcut.convolution.weight"))
    input = add_conv_layer (builder, bkl_builder_child (builder, module, "shortcut"), input, stride, NULL);
  x = bkl_builder_node (builder, module, "Add", x, input, NULL);
  return bkl_builder_activation (builder, bkl_builder_child (builder, module, "activation"), activation, x);
}

/* NULL past the last. */
static const char *
find_block (BklBuilder *builder, guint stage, guint block)
{
  const char *module = bkl_builder_print (builder, "resnet.encoder.stages.%u.layers.%u", stage, block);

  return bkl_builder_has (builder, module, "layer.0.convolution.weight") ? module : NULL;
}

BklTensor *
bkl_build_resnet (BklBuilder *builder)
{
  const char *activation = bkl_json_get_string (bkl_json_get_member (builder->config, "hidden_act"));
  gint64 channels = bkl_builder_get_length (builder, "resnet.embedder.embedder.convolution", 4, 1);
  BklTensor *x = bkl_builder_input (builder, channels, -1, -1);
  const char *module;

  if (activation == NULL)
    activation = "relu";
  x = add_conv_layer (builder, "resnet.embedder.embedder", x, 2, activation);
  x = bkl_builder_set_window (bkl_builder_node (builder, "resnet.embedder.pooler", "MaxPool", x, NULL), 3, 2, 1);
  for (guint stage = 0; find_block (builder, stage, 0) != NULL; stage++)
    for (guint block = 0; (module = find_block (builder, stage, block)) != NULL; block++)
      {
        gboolean halves = block == 0 && (stage > 0 || is_on (builder, "downsample_in_first_stage"));

        x = add_block (builder, module, x, halves ? 2 : 1, activation);
      }
  x = bkl_builder_node (builder, "resnet.pooler", "GlobalAveragePool", x, NULL);
  x = bkl_builder_node (builder, "classifier.0", "Flatten", x, NULL);
  return bkl_builder_classifier (builder, "classifier.1", x);
}

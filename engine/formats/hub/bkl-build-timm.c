/* timm's class ResNet. Its config is little more than a name, so all is read from the weights that can be. Only
 * anti-aliasing and the kind of norm come from the name. */

#include "engine/base/bkl-error.h"
#include "engine/formats/hub/bkl-builder.h"

#define NORM_GROUPS 32

typedef enum
{
  SMOOTHING_NONE,
  SMOOTHING_AVERAGE,
  SMOOTHING_BLUR,
} Smoothing;

typedef struct
{
  BklBuilder *builder;
  const char *activation;
  const char *pool;
  Smoothing smoothing;
  gboolean has_group_norm;
} Variant;

/* Names such as resnet33ts, resnet51q and resnetv2_50 belong to other classes. */
gboolean
bkl_build_is_timm_resnet (const char *architecture)
{
  return g_regex_match_simple ("^((tv_|ssl_|swsl_|ig_|wide_|se|eca)?(resnet|resnext)(blur|aa|rs)?\\d+[cdst]?"
                               "(_2|_\\d+x\\d+d|_gn|_pruned)?|ecaresnetlight|senet154|test_resnet)$",
                               architecture, G_REGEX_RAW, 0);
}

static BklTensor *
add_norm (Variant *variant, const char *module, BklTensor *x)
{
  BklBuilder *builder = variant->builder;
  BklTensor *scale;

  if (!variant->has_group_norm)
    return bkl_builder_batch_norm (builder, module, x);
  scale = bkl_builder_parameter (builder, module, "weight");
  x = bkl_builder_node (builder, module, "GroupNormalization", x, scale,
                        bkl_builder_parameter (builder, module, "bias"), NULL);
  return bkl_builder_set_int (x, "num_groups", NORM_GROUPS);
}

/* The children `norm` and `activation` of a module. */
static BklTensor *
add_norm_and_activation (Variant *variant, const char *module, const char *norm, const char *activation, BklTensor *x)
{
  BklBuilder *builder = variant->builder;

  x = add_norm (variant, bkl_builder_child (builder, module, norm), x);
  return bkl_builder_activation (builder, bkl_builder_child (builder, module, activation), variant->activation, x);
}

/* Halves the size. The blur is the filter (1 2 1)ᵀ(1 2 1) / 16 on each channel, over a mirrored edge. */
static BklTensor *
add_smoothing (Variant *variant, const char *module, BklTensor *x, gint64 channels)
{
  BklBuilder *builder = variant->builder;
  BklArray *filter;

  if (variant->smoothing == SMOOTHING_AVERAGE || builder->error != NULL)
    return bkl_builder_set_window (bkl_builder_node (builder, module, "AveragePool", x, NULL), 2, 2, 0);
  filter = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 4, { MIN (channels, BKL_MAX_ELEMENTS / 9), 1, 3, 3 } });
  for (gint64 i = 0; i < filter->count; i++)
    filter->floats[i] = (i % 3 == 1 ? 0.5F : 0.25F) * (i / 3 % 3 == 1 ? 0.5F : 0.25F);
  x = bkl_builder_node (builder, module, "Pad", x,
                        bkl_builder_integers (builder, module, (gint64[]){ 0, 0, 1, 1, 0, 0, 1, 1 }, 8), NULL);
  bkl_builder_set_text (x, "mode", "reflect");
  x = bkl_builder_node (builder, module, "Conv", x, bkl_builder_constant (builder, module, filter), NULL);
  return bkl_builder_set_int (bkl_builder_set_window (x, 3, 2, 0), "group", channels);
}

static BklTensor *
add_stem_pool (Variant *variant, BklTensor *x)
{
  BklBuilder *builder = variant->builder;
  gboolean blurs = variant->smoothing == SMOOTHING_BLUR;

  if (variant->smoothing == SMOOTHING_NONE && bkl_builder_has (builder, "maxpool.0", "weight"))
    return add_norm_and_activation (variant, "maxpool", "1", "2", bkl_builder_conv (builder, "maxpool.0", x, 2, 1));
  if (variant->smoothing == SMOOTHING_AVERAGE)
    return add_smoothing (variant, "maxpool", x, 0);
  x = bkl_builder_node (builder, blurs ? "maxpool.0" : "maxpool", "MaxPool", x, NULL);
  bkl_builder_set_window (x, 3, blurs ? 1 : 2, 1);
  return blurs ? add_smoothing (variant, "maxpool.1", x, bkl_builder_get_length (builder, "bn1", 1, 0)) : x;
}

static BklTensor *
add_stem (Variant *variant)
{
  BklBuilder *builder = variant->builder;
  gboolean is_deep = bkl_builder_has (builder, "conv1.0", "weight");
  const char *first = is_deep ? "conv1.0" : "conv1";
  BklTensor *x = bkl_builder_input (builder, bkl_builder_get_length (builder, first, 4, 1), -1, -1);

  x = bkl_builder_conv (builder, first, x, 2, 1);
  if (is_deep)
    {
      x = bkl_builder_conv (builder, "conv1.3", add_norm_and_activation (variant, "conv1", "1", "2", x), 1, 1);
      x = bkl_builder_conv (builder, "conv1.6", add_norm_and_activation (variant, "conv1", "4", "5", x), 1, 1);
    }
  return add_stem_pool (variant, add_norm_and_activation (variant, "", "bn1", "act1", x));
}

/* Squeeze-and-excite, or its efficient kind: one convolution along the channels. */
static BklTensor *
add_channel_attention (BklBuilder *builder, const char *module, BklTensor *x)
{
  const char *conv = bkl_builder_child (builder, module, "conv");
  gboolean is_efficient = bkl_builder_has (builder, conv, "weight");
  BklTensor *gate;

  if (!is_efficient && !bkl_builder_has (builder, module, "fc1.weight"))
    return x;
  gate = bkl_builder_node (builder, module, "GlobalAveragePool", x, NULL);
  if (is_efficient)
    {
      gint64 pad = bkl_builder_get_length (builder, conv, 3, 2) / 2;

      gate = bkl_builder_reshape (builder, module, gate, (gint64[]){ 1, 1, -1 }, 3);
      gate = bkl_builder_node (builder, conv, "Conv", gate, bkl_builder_parameter (builder, conv, "weight"), NULL);
      bkl_builder_set_ints (gate, "pads", (gint64[]){ pad, pad }, 2);
      gate = bkl_builder_reshape (builder, module, gate, (gint64[]){ 1, -1, 1, 1 }, 4);
    }
  else
    {
      gate = bkl_builder_conv (builder, bkl_builder_child (builder, module, "fc1"), gate, 1, 1);
      gate = bkl_builder_activation (builder, bkl_builder_child (builder, module, "act"), "relu", gate);
      gate = bkl_builder_conv (builder, bkl_builder_child (builder, module, "fc2"), gate, 1, 1);
    }
  gate = bkl_builder_activation (builder, bkl_builder_child (builder, module, "gate"), "sigmoid", gate);
  return bkl_builder_node (builder, module, "Mul", x, gate, NULL);
}

/* A convolution and a norm; in the "d" variants, after a pool that takes over the stride. */
static BklTensor *
add_shortcut (Variant *variant, const char *module, BklTensor *x, gint64 stride)
{
  BklBuilder *builder = variant->builder;
  gboolean pools = bkl_builder_has (builder, module, "2.weight");

  if (stride == 1 && !bkl_builder_has (builder, module, "1.weight"))
    return x;
  if (pools && stride > 1)
    {
      x = bkl_builder_node (builder, bkl_builder_child (builder, module, "0"), "AveragePool", x, NULL);
      bkl_builder_set_int (bkl_builder_set_window (x, 2, stride, 0), "ceil_mode", 1);
    }
  x = bkl_builder_conv (builder, bkl_builder_child (builder, module, pools ? "1" : "0"), x, pools ? 1 : stride, 1);
  return add_norm (variant, bkl_builder_child (builder, module, pools ? "2" : "1"), x);
}

static BklTensor *
add_block (Variant *variant, const char *module, BklTensor *input, gint64 stride)
{
  BklBuilder *builder = variant->builder;
  guint n_convs = bkl_builder_has (builder, module, "conv3.weight") ? 3 : 2;
  gboolean smooths = stride > 1 && variant->smoothing != SMOOTHING_NONE;
  BklTensor *x = input;
  gint64 channels = 0;

  for (guint i = 1; i <= n_convs; i++)
    {
      const char *conv = bkl_builder_print (builder, "%s.conv%u", module, i);
      gboolean is_strided = i == n_convs - 1;

      x = bkl_builder_conv (builder, conv, x, is_strided && !smooths ? stride : 1,
                            MAX (channels / bkl_builder_get_length (builder, conv, 4, 1), 1));
      channels = bkl_builder_get_length (builder, conv, 4, 0);
      x = add_norm (variant, bkl_builder_print (builder, "%s.bn%u", module, i), x);
      if (i == n_convs)
        {
          x = add_channel_attention (builder, bkl_builder_child (builder, module, "se"), x);
          input = add_shortcut (variant, bkl_builder_child (builder, module, "downsample"), input, stride);
          x = bkl_builder_node (builder, module, "Add", x, input, NULL);
        }
      x = bkl_builder_activation (builder, bkl_builder_print (builder, "%s.act%u", module, i), variant->activation, x);
      if (is_strided && smooths)
        x = add_smoothing (variant, bkl_builder_child (builder, module, "aa"), x, channels);
    }
  return x;
}

static void
read_pool (Variant *variant, JsonNode *value)
{
  const char *name = bkl_json_get_string (value);

  if (g_strcmp0 (name, "max") == 0)
    variant->pool = "GlobalMaxPool";
  else if (g_strcmp0 (name, "avg") == 0)
    variant->pool = "GlobalAveragePool";
  else if (value != NULL)
    bkl_builder_refuse (variant->builder, "global_pool", value);
}

/* An argument either shows in the weights, or matters only in training, or is read here, or is refused. */
static void
read_argument (JsonObject *object G_GNUC_UNUSED, const char *name, JsonNode *value, gpointer data)
{
  Variant *variant = data;
  double number;

  if (g_str_equal (name, "global_pool"))
    read_pool (variant, value);
  else if (g_str_equal (name, "act_layer") && bkl_json_get_string (value) != NULL)
    variant->activation = bkl_json_get_string (value);
  else if (!(g_str_equal (name, "output_stride") && bkl_json_get_number (value, &number) && number == 32)
           && !g_regex_match_simple ("^(num_classes|in_chans|layers|channels|cardinality|base_width|stem_(width|type)"
                                     "|avg_down|replace_stem_pool|block_reduce_first|down_kernel_size|drop_\\w+"
                                     "|zero_init_last)$",
                                     name, G_REGEX_RAW, 0))
    bkl_builder_refuse (variant->builder, name, value);
}

/* NULL past the last. */
static const char *
find_block (BklBuilder *builder, guint stage, guint block)
{
  const char *module = bkl_builder_print (builder, "layer%u.%u", stage, block);

  return bkl_builder_has (builder, module, "conv1.weight") ? module : NULL;
}

BklTensor *
bkl_build_timm_resnet (BklBuilder *builder)
{
  const char *name = bkl_json_get_string (bkl_json_get_member (builder->config, "architecture")), *module;
  JsonNode *arguments = bkl_json_get_member (builder->config, "model_args");
  Variant variant = { builder, "relu", "GlobalAveragePool", SMOOTHING_NONE, g_str_has_suffix (name, "_gn") };
  BklTensor *x;

  if (strstr (name, "blur") != NULL)
    variant.smoothing = SMOOTHING_BLUR;
  else if (strstr (name, "aa") != NULL)
    variant.smoothing = SMOOTHING_AVERAGE;
  read_pool (&variant, bkl_json_get_member (builder->config, "global_pool"));
  if (arguments != NULL && JSON_NODE_HOLDS_OBJECT (arguments))
    json_object_foreach_member (json_node_get_object (arguments), read_argument, &variant);

  x = add_stem (&variant);
  for (guint stage = 1; find_block (builder, stage, 0) != NULL; stage++)
    for (guint block = 0; (module = find_block (builder, stage, block)) != NULL; block++)
      x = add_block (&variant, module, x, stage > 1 && block == 0 ? 2 : 1);
  x = bkl_builder_node (builder, "global_pool.pool", variant.pool, x, NULL);
  x = bkl_builder_node (builder, "global_pool.flatten", "Flatten", x, NULL);
  return bkl_builder_classifier (builder, "fc", x);
}

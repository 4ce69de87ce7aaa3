#include "engine/zoo/bkl-blocks-mobile.h"

typedef struct
{
  BklAssembly *assembly;
  gboolean pads_same; /* as TensorFlow does: the odd row and column come last */
  gint64 channels;    /* of the last convolution */

  /* Of the present stage. */
  const char *activation;
  gboolean has_shortcuts;
} Body;

/* A block is up to three convolutions, each with the norm bn1, bn2 or bn3. */
static const struct
{
  const char *convs[3];
  guint strided; /* it is also the one that squeeze-and-excite follows */
  guint n_activated;
} kinds[] = {
  { { "conv_pw", "conv_dw", "conv_pwl" }, 1, 2 }, /* InvertedResidual */
  { { "conv_exp", "conv_pwl" }, 0, 1 },           /* EdgeResidual */
  { { "conv" }, 0, 1 },                           /* ConvBnAct */
  { { "conv_dw", "conv_pw" }, 0, 1 },             /* DepthwiseSeparableConv */
};

static BklTensor *
add_norm (BklAssembly *assembly, const char *module, const char *activation, BklTensor *x)
{
  x = bkl_blocks_batch_norm (assembly, module, x, bkl_assembly_get_number (assembly, "bn_eps", BKL_NORM_EPSILON));
  return bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "act"), activation, x);
}

BklTensor *
bkl_blocks_mobile_norm (BklAssembly *assembly, const char *module, BklTensor *x)
{
  return add_norm (assembly, module, bkl_assembly_get_text (assembly, "act_layer", "relu"), x);
}

static BklTensor *
add_conv (Body *body, const char *module, BklTensor *x, gint64 stride)
{
  gint64 groups = MAX (body->channels / bkl_assembly_get_length (body->assembly, module, 4, 1), 1);

  x = bkl_blocks_conv (body->assembly, module, x, stride, groups);
  body->channels = bkl_assembly_get_length (body->assembly, module, 4, 0);
  if (body->pads_same)
    {
      g_hash_table_remove (x->producer->attributes, "pads");
      bkl_assembly_set_text (x, "auto_pad", "SAME_UPPER");
    }
  return x;
}

static BklTensor *
add_excitation (Body *body, const char *module, BklTensor *x)
{
  static const BklExcitationNames names = { "conv_reduce", "act1", "conv_expand" };
  BklAssembly *assembly = body->assembly;

  if (!bkl_assembly_has (assembly, module, "conv_reduce.weight"))
    return x;
  return bkl_blocks_excite (assembly, module, &names, bkl_assembly_get_text (assembly, "se_act", body->activation),
                            bkl_assembly_get_text (assembly, "se_gate", "sigmoid"), x);
}

static guint
find_kind (BklAssembly *assembly, const char *module)
{
  if (bkl_assembly_has (assembly, module, "bn3.weight"))
    return 0;
  if (bkl_assembly_has (assembly, module, "conv_exp.weight"))
    return 1;
  return bkl_assembly_has (assembly, module, "conv.weight") ? 2 : 3;
}

static BklTensor *
add_block (Body *body, const char *module, BklTensor *input, gint64 stride)
{
  BklAssembly *assembly = body->assembly;
  guint kind = find_kind (assembly, module);
  gint64 channels = body->channels;
  BklTensor *x = input;

  for (guint i = 0; i < G_N_ELEMENTS (kinds[kind].convs) && kinds[kind].convs[i] != NULL; i++)
    {
      x = add_conv (body, bkl_assembly_child (assembly, module, kinds[kind].convs[i]), x,
                    i == kinds[kind].strided ? stride : 1);
      x = add_norm (assembly, bkl_assembly_print (assembly, "%s.bn%u", module, i + 1),
                    i < kinds[kind].n_activated ? body->activation : NULL, x);
      if (i == kinds[kind].strided)
        x = add_excitation (body, bkl_assembly_child (assembly, module, "se"), x);
    }
  if (body->has_shortcuts && stride == 1 && body->channels == channels)
    x = bkl_assembly_node (assembly, module, "Add", x, input, NULL);
  return x;
}

static BklTensor *
add_stage (Body *body, const char *module, const char *word, BklTensor *x)
{
  g_auto (GStrv) parts = g_strsplit (word, ":", 3);
  guint depth = bkl_assembly_count_modules (body->assembly, module, "bn1.weight");

  body->activation = parts[1];
  body->has_shortcuts = parts[2] == NULL;
  for (guint i = 0; i < MAX (depth, 1); i++)
    x = add_block (body, bkl_assembly_print (body->assembly, "%s.%u", module, i), x, i == 0 ? *word - '0' : 1);
  return x;
}

BklTensor *
bkl_blocks_mobile_body (BklAssembly *assembly)
{
  const char *padding = bkl_assembly_get_text (assembly, "pad_type", "");
  g_auto (GStrv) words = g_strsplit (bkl_assembly_get_text (assembly, "stages", ""), " ", -1);
  guint n_words = g_strv_length (words);
  guint n_stages = n_words > 0 ? n_words : bkl_assembly_count_modules (assembly, "blocks", "0.bn1.weight");
  Body body = { assembly, g_str_equal (padding, "same"),
                .channels = bkl_assembly_get_length (assembly, "conv_stem", 4, 1) };
  BklTensor *x = bkl_assembly_input (assembly, body.channels, -1, -1);

  if (!body.pads_same && *padding != '\0')
    bkl_assembly_refuse (assembly, "pad_type", bkl_json_get_member (assembly->config, "pad_type"));
  x = bkl_blocks_mobile_norm (assembly, "bn1", add_conv (&body, "conv_stem", x, 2));
  for (guint i = 0; i < n_stages; i++)
    x = add_stage (&body, bkl_assembly_print (assembly, "blocks.%u", i), n_words > 0 ? words[i] : "1:relu", x);
  return x;
}

/* transformers' DINOv2, with or without registers. It takes any size, since it resizes its position embeddings. */

#include <math.h>

#include "engine/zoo/bkl-blocks-transformer.h"
#include "engine/zoo/bkl-families.h"

static gint64
count_registers (BklAssembly *assembly, const char *embeddings)
{
  return bkl_assembly_has (assembly, embeddings, "register_tokens")
             ? bkl_assembly_measure (assembly, embeddings, "register_tokens", 3, 1)
             : 0;
}

/* Bicubic, onto the grid of `patches`. With registers PyTorch antialiases, and then samples as Pillow does. */
static BklTensor *
add_positions (BklAssembly *assembly, const char *module, BklTensor *patches)
{
  BklTensor *all = bkl_assembly_parameter (assembly, module, "position_embeddings");
  gint64 side = llround (sqrt ((double) bkl_assembly_measure (assembly, module, "position_embeddings", 3, 1) - 1));
  BklTensor *grid = bkl_assembly_set_int (bkl_assembly_node (assembly, module, "Shape", patches, NULL), "start", 2);
  BklTensor *x = bkl_blocks_slice (assembly, module, all, 1, 1, G_MAXINT32, 1);

  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, side, side, -1 }, 4);
  x = bkl_assembly_node (assembly, module, "Resize", x, NULL);
  g_ptr_array_add (x->producer->inputs, NULL);
  g_ptr_array_add (x->producer->inputs, NULL);
  g_ptr_array_add (x->producer->inputs, grid);
  bkl_assembly_set_ints (bkl_assembly_set_text (x, "mode", "cubic"), "axes", (gint64[]){ 1, 2 }, 2);
  if (count_registers (assembly, module) > 0)
    {
      bkl_assembly_set_int (bkl_assembly_set_int (x, "antialias", 1), "exclude_outside", 1);
      bkl_assembly_set_float (x, "cubic_coeff_a", -0.5);
    }
  x = bkl_blocks_reshape (assembly, module, x,
                          (gint64[]){ 1, -1, bkl_assembly_measure (assembly, module, "position_embeddings", 3, 2) }, 3);
  return bkl_blocks_concat (assembly, module, bkl_blocks_slice (assembly, module, all, 1, 0, 1, 1), x, 1);
}

static BklTensor *
add_embeddings (BklAssembly *assembly, const char *module)
{
  const char *projection = bkl_assembly_child (assembly, module, "patch_embeddings.projection");
  BklTensor *x = bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, projection, 4, 1), -1, -1);
  BklTensor *patches = bkl_blocks_patch_conv (assembly, projection, x), *first;

  x = bkl_blocks_tokens (assembly, bkl_assembly_child (assembly, module, "patch_embeddings"), patches);
  x = bkl_blocks_concat (assembly, module, bkl_assembly_parameter (assembly, module, "cls_token"), x, 1);
  x = bkl_assembly_node (assembly, module, "Add", x, add_positions (assembly, module, patches), NULL);
  if (count_registers (assembly, module) == 0)
    return x;
  first = bkl_blocks_slice (assembly, module, x, 1, 0, 1, 1);
  first = bkl_blocks_concat (assembly, module, first, bkl_assembly_parameter (assembly, module, "register_tokens"), 1);
  return bkl_blocks_concat (assembly, module, first, bkl_blocks_slice (assembly, module, x, 1, 1, G_MAXINT32, 1), 1);
}

/* The giant has a SwiGLU. */
static BklTensor *
add_feed_forward (BklAssembly *assembly, const char *block, BklTensor *x)
{
  const char *module = bkl_assembly_child (assembly, block, "mlp");

  if (bkl_assembly_has (assembly, module, "weights_in.weight"))
    return bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, "weights_out"),
                             bkl_blocks_gated_halves (assembly, module, "weights_in", "silu", x));
  if (bkl_assembly_has (assembly, module, "gate_proj.weight"))
    return bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, "down_proj"),
                             bkl_blocks_gated_pair (assembly, module, "gate_proj", "up_proj", "silu", x));
  return bkl_blocks_feed_forward (assembly, block, &bkl_names_of_version_5,
                                  bkl_assembly_get_text (assembly, "hidden_act", "gelu"), x);
}

static BklTensor *
add_residual (BklAssembly *assembly, const char *block, const char *scale, BklTensor *x, BklTensor *input)
{
  const char *module = bkl_assembly_child (assembly, block, scale);

  x = bkl_assembly_node (assembly, module, "Mul", x, bkl_assembly_parameter (assembly, module, "lambda1"), NULL);
  return bkl_assembly_node (assembly, block, "Add", x, input, NULL);
}

static BklTensor *
add_block (BklAssembly *assembly, const char *module, BklTensor *input, double epsilon)
{
  gboolean is_new = bkl_assembly_has (assembly, module, "attention.q_proj.weight");
  BklTensor *x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "norm1"), input, epsilon);

  x = bkl_blocks_self_attention (assembly, module, is_new ? &bkl_names_of_version_5 : &bkl_names_of_version_4, x,
                                 bkl_assembly_get_count (assembly, "num_attention_heads", 0, 12), NULL);
  input = add_residual (assembly, module, "layer_scale1", x, input);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "norm2"), input, epsilon);
  return add_residual (assembly, module, "layer_scale2", add_feed_forward (assembly, module, x), input);
}

/* The classifier reads the class token and the patches' mean. */
static BklTensor *
build_below (BklAssembly *assembly, const char *type)
{
  const char *base = bkl_assembly_find_base (assembly, type, "embeddings.cls_token");
  const char *embeddings = bkl_assembly_child (assembly, base, "embeddings");
  const char *blocks = bkl_assembly_child (assembly, base, "encoder.layer");
  guint n_blocks = bkl_assembly_get_depth (assembly, "num_hidden_layers", 0, blocks, "norm1.weight");
  double epsilon = bkl_assembly_get_number (assembly, "layer_norm_eps", 1e-6);
  BklTensor *x, *features;

  assembly->needs_biases = TRUE;
  x = add_embeddings (assembly, embeddings);
  for (guint i = 0; i < n_blocks; i++)
    x = add_block (assembly, bkl_assembly_print (assembly, "%s.%u", blocks, i), x, epsilon);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, base, "layernorm"), x, epsilon);
  features = bkl_blocks_pick_token (assembly, base, x, 0);
  if (*base != '\0')
    {
      x = bkl_blocks_pool_tokens (assembly, "", "ReduceMean", x, 1 + count_registers (assembly, embeddings));
      features = bkl_blocks_concat (assembly, "", features, x, 1);
    }
  return bkl_blocks_head (assembly, "classifier", features);
}

static BklTensor *
build (BklAssembly *assembly)
{
  return build_below (assembly, bkl_family_dinov2.name);
}

static BklTensor *
build_with_registers (BklAssembly *assembly)
{
  return build_below (assembly, bkl_family_dinov2_with_registers.name);
}

const BklFamily bkl_family_dinov2 = { "dinov2", "DINOv2 (transformers)", build, .sign = "layer_scale1.lambda1" };
const BklFamily bkl_family_dinov2_with_registers = { "dinov2_with_registers", "DINOv2 (transformers)",
                                                     build_with_registers, .sign = "embeddings.register_tokens" };

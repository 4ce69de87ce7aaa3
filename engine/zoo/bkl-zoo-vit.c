/* transformers' ViT. */

#include "engine/zoo/bkl-blocks-transformer.h"
#include "engine/zoo/bkl-families.h"

static BklTensor *
add_block (BklAssembly *assembly, const char *module, const BklBlockNames *names, BklTensor *input, double epsilon)
{
  BklTensor *x =
      bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "layernorm_before"), input, epsilon);

  x = bkl_blocks_self_attention (assembly, module, names, x,
                                 bkl_assembly_get_count (assembly, "num_attention_heads", 0, 12), NULL);
  input = bkl_assembly_node (assembly, module, "Add", x, input, NULL);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "layernorm_after"), input, epsilon);
  x = bkl_blocks_feed_forward (assembly, module, names, bkl_assembly_get_text (assembly, "hidden_act", "gelu"), x);
  return bkl_assembly_node (assembly, module, "Add", x, input, NULL);
}

static BklTensor *
add_embeddings (BklAssembly *assembly, const char *module)
{
  const char *patches = bkl_assembly_child (assembly, module, "patch_embeddings");
  const char *projection = bkl_assembly_child (assembly, patches, "projection");
  BklTensor *positions = bkl_assembly_parameter (assembly, module, "position_embeddings");
  BklTensor *x = bkl_blocks_input_of_patches (assembly, projection,
                                              bkl_assembly_measure (assembly, module, "position_embeddings", 3, 1) - 1);

  if (x == NULL || x->shape.dims[2] != bkl_assembly_get_count (assembly, "image_size", 0, x->shape.dims[2]))
    {
      BKL_ASSEMBLY_FAIL (assembly, MODEL,
                         _ ("The image_size in its config.json does not suit its position embeddings."));
      return positions;
    }
  x = bkl_blocks_tokens (assembly, patches, bkl_blocks_patch_conv (assembly, projection, x));
  x = bkl_blocks_concat (assembly, module, bkl_assembly_parameter (assembly, module, "cls_token"), x, 1);
  return bkl_assembly_node (assembly, module, "Add", x, positions, NULL);
}

/* ViTForImageClassification does not use its pooler, though some checkpoints have one. */
static BklTensor *
add_pooler (BklAssembly *assembly, const char *base, BklTensor *x)
{
  const char *dense = bkl_assembly_child (assembly, base, "pooler.dense");

  if (assembly->expects_head)
    {
      bkl_safetensors_rename (assembly->weights, bkl_assembly_child (assembly, dense, "weight"), NULL);
      bkl_safetensors_rename (assembly->weights, bkl_assembly_child (assembly, dense, "bias"), NULL);
    }
  if (*base != '\0' || !bkl_assembly_has (assembly, dense, "weight"))
    return x;
  return bkl_blocks_activation (assembly, "pooler.activation", bkl_assembly_get_text (assembly, "pooler_act", "tanh"),
                                bkl_blocks_dense (assembly, dense, x));
}

static BklTensor *
build (BklAssembly *assembly)
{
  const char *base = bkl_assembly_find_base (assembly, "vit", "embeddings.cls_token");
  gboolean is_new = bkl_assembly_has (assembly, base, "layers.0.layernorm_before.weight");
  const char *blocks = bkl_assembly_child (assembly, base, is_new ? "layers" : "encoder.layer");
  guint n_blocks = bkl_assembly_get_depth (assembly, "num_hidden_layers", 0, blocks, "layernorm_before.weight");
  double epsilon = bkl_assembly_get_number (assembly, "layer_norm_eps", 1e-12);
  BklTensor *x;

  assembly->needs_biases = TRUE;
  x = add_embeddings (assembly, bkl_assembly_child (assembly, base, "embeddings"));
  for (guint i = 0; i < n_blocks; i++)
    x = add_block (assembly, bkl_assembly_print (assembly, "%s.%u", blocks, i),
                   is_new ? &bkl_names_of_version_5 : &bkl_names_of_version_4, x, epsilon);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, base, "layernorm"), x, epsilon);
  x = add_pooler (assembly, base, bkl_blocks_pick_token (assembly, base, x, 0));
  return bkl_blocks_head (assembly, "classifier", x);
}

const BklFamily bkl_family_vit = { "vit", "ViT (transformers)", build, .sign = "embeddings.cls_token" };

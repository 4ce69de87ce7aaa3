/* timm's class VisionTransformer, which is DeiT and DeiT III too, and its distilled kind. */

#include "engine/zoo/bkl-blocks-transformer.h"
#include "engine/zoo/bkl-families.h"

/* The tokens that stand before the patches, in their order. */
static const char *const leading[] = { "cls_token", "dist_token", "reg_token" };

typedef struct
{
  BklAssembly *assembly;
  const char *activation;
  double epsilon;
  gint64 n_leading;
} Vit;

static BklTensor *
add_norm (Vit *vit, const char *parent, const char *name, BklTensor *x)
{
  return bkl_blocks_layer_norm (vit->assembly, bkl_assembly_child (vit->assembly, parent, name), x, vit->epsilon);
}

static BklTensor *
add_norm_if_there (Vit *vit, const char *parent, const char *name, BklTensor *x)
{
  return bkl_assembly_has (vit->assembly, bkl_assembly_child (vit->assembly, parent, name), "weight")
             ? add_norm (vit, parent, name, x)
             : x;
}

/* The number of positions tells whether the leading tokens have some. */
static BklTensor *
add_embeddings (Vit *vit)
{
  BklAssembly *assembly = vit->assembly;
  BklTensor *positions = bkl_assembly_parameter (assembly, "", "pos_embed");
  gint64 n_positions = bkl_assembly_measure (assembly, "", "pos_embed", 3, 1);
  gint64 n_others = n_positions - vit->n_leading;
  BklTensor *x = bkl_blocks_count_patches (assembly, "patch_embed.proj") != n_others
                     ? bkl_blocks_input_of_patches (assembly, "patch_embed.proj", n_positions)
                     : NULL;
  gboolean places_all = x == NULL;

  if (places_all && (x = bkl_blocks_input_of_patches (assembly, "patch_embed.proj", n_others)) == NULL)
    {
      BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE,
                         _ ("Its position embeddings fill no square, and no config.json gives their img_size."));
      return positions;
    }
  x = bkl_blocks_tokens (assembly, "patch_embed", bkl_blocks_patch_conv (assembly, "patch_embed.proj", x));
  if (!places_all)
    x = bkl_assembly_node (assembly, "", "Add", x, positions, NULL);
  for (guint i = G_N_ELEMENTS (leading); i-- > 0;)
    if (bkl_assembly_has (assembly, "", leading[i]))
      x = bkl_blocks_concat (assembly, "", bkl_assembly_parameter (assembly, "", leading[i]), x, 1);
  return places_all ? bkl_assembly_node (assembly, "", "Add", x, positions, NULL) : x;
}

static BklTensor *
add_attention (Vit *vit, const char *module, BklTensor *x)
{
  BklAssembly *assembly = vit->assembly;
  const char *dense = bkl_assembly_child (assembly, module, "qkv");
  gint64 width = bkl_assembly_get_length (assembly, dense, 2, 0) / 3;
  BklTensor *qkv[3];

  x = bkl_blocks_dense (assembly, dense, x);
  for (gint64 i = 0; i < 3; i++)
    qkv[i] = bkl_blocks_slice (assembly, module, x, 2, i * width, (i + 1) * width, 1);
  x = bkl_blocks_attend (assembly, module, qkv, width, bkl_assembly_get_count (assembly, "num_heads", 0, 1), NULL);
  return bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, "proj"),
                           add_norm_if_there (vit, module, "norm", x));
}

static BklTensor *
add_feed_forward (Vit *vit, const char *module, BklTensor *x)
{
  BklAssembly *assembly = vit->assembly;
  const char *widen = bkl_assembly_child (assembly, module, "fc1"),
             *narrow = bkl_assembly_child (assembly, module, "fc2");

  if (bkl_assembly_has (assembly, module, "fc1_g.weight"))
    x = bkl_blocks_gated_pair (assembly, module, "fc1_g", "fc1_x", vit->activation, x);
  else if (bkl_assembly_get_length (assembly, widen, 2, 0) == 2 * bkl_assembly_get_length (assembly, narrow, 2, 1))
    x = bkl_blocks_gated_halves (assembly, module, "fc1", vit->activation, x);
  else
    x = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "act"), vit->activation,
                               bkl_blocks_dense (assembly, widen, x));
  return bkl_blocks_dense (assembly, narrow, add_norm_if_there (vit, module, "norm", x));
}

static BklTensor *
add_block (Vit *vit, const char *module, BklTensor *input)
{
  BklAssembly *assembly = vit->assembly;
  BklTensor *x =
      add_attention (vit, bkl_assembly_child (assembly, module, "attn"), add_norm (vit, module, "norm1", input));

  x = bkl_blocks_layer_scale (assembly, bkl_assembly_child (assembly, module, "ls1"), "gamma", x);
  input = bkl_assembly_node (assembly, module, "Add", input, x, NULL);
  x = add_feed_forward (vit, bkl_assembly_child (assembly, module, "mlp"), add_norm (vit, module, "norm2", input));
  x = bkl_blocks_layer_scale (assembly, bkl_assembly_child (assembly, module, "ls2"), "gamma", x);
  return bkl_assembly_node (assembly, module, "Add", input, x, NULL);
}

static BklTensor *
add_pool (Vit *vit, BklTensor *x)
{
  BklAssembly *assembly = vit->assembly;
  gboolean has_token = bkl_assembly_has (assembly, "", "cls_token");
  const char *pool = bkl_assembly_get_text (
      assembly, "global_pool", has_token && !bkl_assembly_has (assembly, "fc_norm", "weight") ? "token" : "avg");

  if (g_str_equal (pool, "token") && has_token)
    return bkl_blocks_pick_token (assembly, "", x, 0);
  if (!g_str_equal (pool, "avg") && !g_str_equal (pool, "max"))
    bkl_assembly_refuse (assembly, "global_pool", bkl_json_get_member (assembly->config, "global_pool"));
  return bkl_blocks_pool_tokens (assembly, "", g_str_equal (pool, "max") ? "ReduceMax" : "ReduceMean", x,
                                 bkl_json_get_flag (assembly->config, "pool_include_prefix") ? 0 : vit->n_leading);
}

/* The mean of two heads, each on its own token. */
static BklTensor *
add_distilled_heads (BklAssembly *assembly, BklTensor *tokens)
{
  gboolean has_heads = assembly->expects_head || bkl_assembly_has (assembly, "head", "weight")
                       || bkl_assembly_has (assembly, "head_dist", "weight");
  BklTensor *x = bkl_blocks_pick_token (assembly, "", tokens, 0), *y = bkl_blocks_pick_token (assembly, "", tokens, 1);

  if (has_heads)
    {
      x = bkl_blocks_dense (assembly, "head", x);
      y = bkl_blocks_dense (assembly, "head_dist", y);
    }
  x = bkl_assembly_node (assembly, "", "Add", x, y, NULL);
  x = bkl_assembly_node (assembly, "", "Div", x, bkl_assembly_scalar (assembly, "", 2), NULL);
  if (!has_heads)
    return bkl_blocks_head (assembly, "head", x);
  bkl_graph_alias (assembly->graph, "logits", x);
  return x;
}

static BklTensor *
build (BklAssembly *assembly)
{
  Vit vit = { assembly, bkl_assembly_get_text (assembly, "act_layer", "gelu"),
              bkl_assembly_get_number (assembly, "norm_eps", 1e-6), 0 };
  guint depth = bkl_assembly_get_depth (assembly, "depth", 0, "blocks", "norm1.weight");
  BklTensor *x;

  for (guint i = 0; i < G_N_ELEMENTS (leading); i++)
    if (bkl_assembly_has (assembly, "", leading[i]))
      vit.n_leading += bkl_assembly_measure (assembly, "", leading[i], 3, 1);
  x = add_norm_if_there (&vit, "", "norm_pre", add_embeddings (&vit));
  for (guint i = 0; i < depth; i++)
    x = add_block (&vit, bkl_assembly_print (assembly, "blocks.%u", i), x);
  x = add_norm_if_there (&vit, "", "norm", x);
  if (bkl_assembly_has (assembly, "", "dist_token"))
    return add_distilled_heads (assembly, x);
  return bkl_blocks_head (assembly, "head", add_norm_if_there (&vit, "", "fc_norm", add_pool (&vit, x)));
}

const BklFamily bkl_family_timm_vit = {
  "timm-vit",
  "ViT (timm)",
  build,
  .sign = "blocks.0.attn.qkv.weight",
  .shown = "patch_size|embed_dim|depth|mlp_ratio|(qkv|proj)_bias|scale_(attn|mlp)_norm|init_values|class_token"
           "|reg_tokens|pre_norm|final_norm|no_embed_class",
  .read = "num_heads|act_layer|pool_include_prefix|fc_norm|dynamic_img_size",
};

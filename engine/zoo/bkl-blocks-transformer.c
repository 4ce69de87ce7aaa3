#include "engine/zoo/bkl-blocks-transformer.h"

#include <math.h>

const BklBlockNames bkl_names_of_version_4 = {
  .attention = "attention.attention",
  .query = "query",
  .key = "key",
  .value = "value",
  .projection = "attention.output.dense",
  .widen = "intermediate.dense",
  .activation = "intermediate.intermediate_act_fn",
  .narrow = "output.dense",
};

const BklBlockNames bkl_names_of_version_5 = {
  .attention = "attention",
  .query = "q_proj",
  .key = "k_proj",
  .value = "v_proj",
  .projection = "attention.o_proj",
  .widen = "mlp.fc1",
  .activation = "mlp.activation_fn",
  .narrow = "mlp.fc2",
};

BklTensor *
bkl_blocks_tokens (BklAssembly *assembly, const char *module, BklTensor *x)
{
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, 0, -1 }, 3);
  return bkl_blocks_transpose (assembly, module, x, (gint64[]){ 0, 2, 1 }, 3);
}

gint64
bkl_blocks_count_patches (BklAssembly *assembly, const char *projection)
{
  gint64 n = 1;

  for (guint i = 0; i < 2; i++)
    n *= bkl_assembly_get_count (assembly, "image_size", i, 0)
         / bkl_assembly_get_length (assembly, projection, 4, 2 + i);
  return n;
}

BklTensor *
bkl_blocks_input_of_patches (BklAssembly *assembly, const char *projection, gint64 n_patches)
{
  gboolean is_stated = n_patches == bkl_blocks_count_patches (assembly, projection);
  gint64 side = llround (sqrt ((double) MAX (n_patches, 0))), size[2];

  if (n_patches <= 0 || (!is_stated && side * side != n_patches))
    return NULL;
  for (guint i = 0; i < 2; i++)
    size[i] = is_stated ? bkl_assembly_get_count (assembly, "image_size", i, 0)
                        : side * bkl_assembly_get_length (assembly, projection, 4, 2 + i);
  return bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, projection, 4, 1), size[0], size[1]);
}

BklTensor *
bkl_blocks_attend (BklAssembly *assembly, const char *module, BklTensor *const *qkv, gint64 width, gint64 n_heads,
                   BklTensor *bias)
{
  static const gint64 heads_first[] = { 0, 2, 1, 3 }, tokens_last[] = { 0, 2, 3, 1 };
  BklTensor *heads[3], *x;

  if (width % n_heads != 0)
    BKL_ASSEMBLY_FAIL (assembly, MODEL, _ ("Its num_attention_heads does not divide the width of its weights."));
  for (guint i = 0; i < 3; i++)
    {
      heads[i] = bkl_blocks_reshape (assembly, module, qkv[i], (gint64[]){ 0, 0, n_heads, -1 }, 4);
      heads[i] = bkl_blocks_transpose (assembly, module, heads[i], i == 1 ? tokens_last : heads_first, 4);
    }
  x = bkl_assembly_node (assembly, module, "MatMul", heads[0], heads[1], NULL);
  x = bkl_assembly_node (assembly, module, "Mul", x,
                         bkl_assembly_scalar (assembly, module, sqrt ((double) n_heads / (double) width)), NULL);
  if (bias != NULL)
    x = bkl_assembly_node (assembly, module, "Add", x, bias, NULL);
  x = bkl_assembly_node (assembly, module, "Softmax", x, NULL);
  x = bkl_assembly_node (assembly, module, "MatMul", x, heads[2], NULL);
  x = bkl_blocks_transpose (assembly, module, x, heads_first, 4);
  return bkl_blocks_reshape (assembly, module, x, (gint64[]){ 0, 0, -1 }, 3);
}

BklTensor *
bkl_blocks_self_attention (BklAssembly *assembly, const char *block, const BklBlockNames *names, BklTensor *x,
                           gint64 n_heads, BklTensor *bias)
{
  const char *module = bkl_assembly_child (assembly, block, names->attention);
  const char *const children[] = { names->query, names->key, names->value };
  gint64 width = bkl_assembly_get_length (assembly, bkl_assembly_child (assembly, module, names->query), 2, 0);
  BklTensor *qkv[3];

  assembly->needs_biases = bkl_json_get_flag (assembly->config, "qkv_bias");
  for (guint i = 0; i < 3; i++)
    qkv[i] = bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, children[i]), x);
  assembly->needs_biases = TRUE;
  x = bkl_blocks_attend (assembly, module, qkv, width, n_heads, bias);
  return bkl_blocks_dense (assembly, bkl_assembly_child (assembly, block, names->projection), x);
}

BklTensor *
bkl_blocks_feed_forward (BklAssembly *assembly, const char *block, const BklBlockNames *names, const char *activation,
                         BklTensor *x)
{
  x = bkl_blocks_dense (assembly, bkl_assembly_child (assembly, block, names->widen), x);
  x = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, block, names->activation), activation, x);
  return bkl_blocks_dense (assembly, bkl_assembly_child (assembly, block, names->narrow), x);
}

BklTensor *
bkl_blocks_gated_halves (BklAssembly *assembly, const char *module, const char *widen, const char *activation,
                         BklTensor *x)
{
  const char *dense = bkl_assembly_child (assembly, module, widen);
  gint64 half = bkl_assembly_get_length (assembly, dense, 2, 0) / 2;
  BklTensor *both = bkl_blocks_dense (assembly, dense, x);
  BklTensor *gate = bkl_blocks_slice (assembly, module, both, 2, 0, half, 1);

  x = bkl_blocks_slice (assembly, module, both, 2, half, G_MAXINT32, 1);
  gate = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "act"), activation, gate);
  return bkl_assembly_node (assembly, module, "Mul", gate, x, NULL);
}

BklTensor *
bkl_blocks_gated_pair (BklAssembly *assembly, const char *module, const char *gate, const char *widen,
                       const char *activation, BklTensor *x)
{
  BklTensor *a = bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, gate), x);
  BklTensor *b = bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, widen), x);

  a = bkl_blocks_activation (assembly, bkl_assembly_child (assembly, module, "act"), activation, a);
  return bkl_assembly_node (assembly, module, "Mul", a, b, NULL);
}

BklTensor *
bkl_blocks_pick_token (BklAssembly *assembly, const char *module, BklTensor *x, gint64 index)
{
  BklArray *place = bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 0 });

  place->integers[0] = index;
  x = bkl_assembly_node (assembly, module, "Gather", x, bkl_assembly_constant (assembly, module, place), NULL);
  return bkl_assembly_set_int (x, "axis", 1);
}

BklTensor *
bkl_blocks_pool_tokens (BklAssembly *assembly, const char *module, const char *type, BklTensor *x, gint64 first)
{
  if (first > 0)
    x = bkl_blocks_slice (assembly, module, x, 1, first, G_MAXINT32, 1);
  return bkl_blocks_reduce (assembly, module, type, x, (gint64[]){ 1 }, 1, FALSE);
}

/* transformers' ViTForImageClassification. */

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/formats/hub/bkl-builder.h"

#define TILE 32

/* What the modules of a block are called. Version 5 of transformers has new names, and saves under either. */
typedef struct
{
  const char *blocks, *attention, *query, *key, *value, *projection, *widen, *activation, *narrow;
} Names;

static const Names old_names = { "vit.encoder.layer",
                                 "attention.attention",
                                 "query",
                                 "key",
                                 "value",
                                 "attention.output.dense",
                                 "intermediate.dense",
                                 "intermediate.intermediate_act_fn",
                                 "output.dense" };
static const Names new_names = { "vit.layers", "attention",         "q_proj", "k_proj", "v_proj", "attention.o_proj",
                                 "mlp.fc1",    "mlp.activation_fn", "mlp.fc2" };

typedef struct
{
  BklBuilder *builder;
  const Names *names;
  const char *activation;
  gint64 n_heads;
  double epsilon;
} Vit;

/* A whole number from the config. Sizes may be pairs, of which `index` picks one. */
static gint64
read_count (BklBuilder *builder, const char *name, guint index, gint64 otherwise)
{
  JsonNode *member = bkl_json_get_member (builder->config, name);
  JsonArray *pair = bkl_json_get_array (member);
  JsonNode *value = pair != NULL && json_array_get_length (pair) == 2 ? json_array_get_element (pair, index) : member;
  double number;

  if (bkl_json_get_number (value, &number) && number >= 1 && number <= G_MAXINT16 && number == floor (number))
    return (gint64) number;
  if (member != NULL)
    bkl_builder_refuse (builder, name, member);
  return otherwise;
}

static void
transpose_matrix (BklTensor *tensor)
{
  gint64 rows = tensor->shape.dims[0], columns = tensor->shape.dims[1];
  BklArray *turned = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { columns, rows } });

  for (gint64 top = 0; top < rows; top += TILE)
    for (gint64 column = 0; column < columns; column++)
      for (gint64 row = top; row < MIN (top + TILE, rows); row++)
        turned->floats[column * rows + row] = tensor->value->floats[row * columns + column];
  bkl_tensor_set_value (tensor, turned);
}

static BklTensor *
add_dense (BklBuilder *builder, const char *parent, const char *name, BklTensor *x)
{
  const char *module = bkl_builder_child (builder, parent, name);
  BklTensor *weight = bkl_builder_parameter (builder, module, "weight");

  bkl_builder_get_length (builder, module, 2, 0);
  if (builder->error == NULL)
    transpose_matrix (weight);
  x = bkl_builder_node (builder, module, "MatMul", x, weight, NULL);
  if (bkl_builder_has (builder, module, "bias"))
    x = bkl_builder_node (builder, module, "Add", x, bkl_builder_parameter (builder, module, "bias"), NULL);
  return x;
}

static BklTensor *
add_norm (Vit *vit, const char *parent, const char *name, BklTensor *x)
{
  const char *module = bkl_builder_child (vit->builder, parent, name);
  BklTensor *scale = bkl_builder_parameter (vit->builder, module, "weight");
  BklTensor *bias = bkl_builder_parameter (vit->builder, module, "bias");

  x = bkl_builder_node (vit->builder, module, "LayerNormalization", x, scale, bias, NULL);
  return bkl_builder_set_float (x, "epsilon", vit->epsilon);
}

static BklTensor *
add_transpose (BklBuilder *builder, const char *module, BklTensor *x, const gint64 *order, guint rank)
{
  return bkl_builder_set_ints (bkl_builder_node (builder, module, "Transpose", x, NULL), "perm", order, rank);
}

static BklTensor *
add_heads (Vit *vit, const char *module, const char *name, BklTensor *x, const gint64 *order)
{
  x = add_dense (vit->builder, module, name, x);
  x = bkl_builder_reshape (vit->builder, module, x, (gint64[]){ 1, 0, vit->n_heads, -1 }, 4);
  return add_transpose (vit->builder, module, x, order, 4);
}

/* softmax (q kᵀ / √d) v */
static BklTensor *
add_attention (Vit *vit, const char *module, BklTensor *x)
{
  static const gint64 heads_first[] = { 0, 2, 1, 3 }, tokens_last[] = { 0, 2, 3, 1 };
  BklBuilder *builder = vit->builder;
  gint64 width = bkl_builder_get_length (builder, bkl_builder_child (builder, module, vit->names->query), 2, 0);
  BklTensor *query = add_heads (vit, module, vit->names->query, x, heads_first);
  BklTensor *key = add_heads (vit, module, vit->names->key, x, tokens_last);
  BklTensor *value = add_heads (vit, module, vit->names->value, x, heads_first);
  BklArray *scale = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 0 });

  if (width % vit->n_heads != 0)
    BKL_BUILDER_FAIL (builder, MODEL, _ ("Its num_attention_heads does not divide the width of its weights."));
  bkl_array_set (scale, 0, sqrt ((double) vit->n_heads / (double) width));
  x = bkl_builder_node (builder, module, "MatMul", query, key, NULL);
  x = bkl_builder_node (builder, module, "Mul", x, bkl_builder_constant (builder, module, scale), NULL);
  x = bkl_builder_node (builder, module, "Softmax", x, NULL);
  x = add_transpose (builder, module, bkl_builder_node (builder, module, "MatMul", x, value, NULL), heads_first, 4);
  return bkl_builder_reshape (builder, module, x, (gint64[]){ 1, 0, -1 }, 3);
}

static BklTensor *
add_block (Vit *vit, const char *module, BklTensor *input)
{
  BklBuilder *builder = vit->builder;
  BklTensor *x = add_norm (vit, module, "layernorm_before", input);

  x = add_attention (vit, bkl_builder_child (builder, module, vit->names->attention), x);
  x = add_dense (builder, module, vit->names->projection, x);
  input = bkl_builder_node (builder, module, "Add", x, input, NULL);
  x = add_dense (builder, module, vit->names->widen, add_norm (vit, module, "layernorm_after", input));
  x = bkl_builder_activation (builder, bkl_builder_child (builder, module, vit->names->activation), vit->activation, x);
  x = add_dense (builder, module, vit->names->narrow, x);
  return bkl_builder_node (builder, module, "Add", x, input, NULL);
}

static BklTensor *
add_embeddings (BklBuilder *builder)
{
  static const char module[] = "vit.embeddings", patches[] = "vit.embeddings.patch_embeddings",
                    projection[] = "vit.embeddings.patch_embeddings.projection";
  gint64 rows = read_count (builder, "image_size", 0, 224), columns = read_count (builder, "image_size", 1, 224);
  BklTensor *x = bkl_builder_input (builder, bkl_builder_get_length (builder, projection, 4, 1), rows, columns);
  BklTensor *weight = bkl_builder_parameter (builder, projection, "weight");
  gint64 patch[] = { bkl_builder_get_length (builder, projection, 4, 2),
                     bkl_builder_get_length (builder, projection, 4, 3) };
  BklTensor *positions = bkl_builder_parameter (builder, module, "position_embeddings");

  if (positions->shape.dims[1] != (rows / patch[0]) * (columns / patch[1]) + 1)
    BKL_BUILDER_FAIL (builder, MODEL, _ ("The image_size in its config.json does not suit its position embeddings."));
  x = bkl_builder_node (builder, projection, "Conv", x, weight, bkl_builder_parameter (builder, projection, "bias"),
                        NULL);
  bkl_builder_set_ints (x, "strides", patch, 2);
  x = bkl_builder_reshape (builder, patches, x, (gint64[]){ 1, 0, -1 }, 3);
  x = add_transpose (builder, patches, x, (gint64[]){ 0, 2, 1 }, 3);
  x = bkl_builder_node (builder, module, "Concat", bkl_builder_parameter (builder, module, "cls_token"), x, NULL);
  return bkl_builder_node (builder, module, "Add", bkl_builder_set_int (x, "axis", 1), positions, NULL);
}

BklTensor *
bkl_build_vit (BklBuilder *builder)
{
  Vit vit = { builder, bkl_builder_has (builder, "vit.layers.0", "layernorm_before.weight") ? &new_names : &old_names,
              bkl_json_get_string (bkl_json_get_member (builder->config, "hidden_act")),
              read_count (builder, "num_attention_heads", 0, 12), 1e-12 };
  gint64 n_blocks = read_count (builder, "num_hidden_layers", 0, 12);
  BklTensor *x = add_embeddings (builder), *first;

  if (vit.activation == NULL)
    vit.activation = "gelu";
  bkl_json_get_number (bkl_json_get_member (builder->config, "layer_norm_eps"), &vit.epsilon);
  for (guint i = 0; i < n_blocks && builder->error == NULL; i++)
    x = add_block (&vit, bkl_builder_print (builder, "%s.%u", vit.names->blocks, i), x);
  x = add_norm (&vit, "vit", "layernorm", x);
  first = bkl_builder_constant (builder, "vit", bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 0 }));
  x = bkl_builder_set_int (bkl_builder_node (builder, "vit", "Gather", x, first, NULL), "axis", 1);
  return bkl_builder_classifier (builder, "classifier", x);
}

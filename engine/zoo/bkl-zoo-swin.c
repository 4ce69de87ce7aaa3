/* transformers' Swin. Its windows and masks depend on the picture's size, so it is built for one. */

#include <math.h>

#include "engine/backend/bkl-backend.h"
#include "engine/zoo/bkl-blocks-transformer.h"
#include "engine/zoo/bkl-families.h"

#define TABLE "relative_position_bias_table"

/* Added to the scores of two tokens that only the shift has brought together. */
#define APART (-100)

/* Larger than any that was published, and small enough for its table of offsets. */
#define LARGEST_WINDOW 64

/* What patches of 4 make of the largest picture. */
#define MOST_TOKENS (1 << 22)

typedef struct
{
  BklAssembly *assembly;
  BklBlockNames names;
  const char *table; /* the child of a block that has it */
  gint64 window;
  gint64 grid[2]; /* the present rows and columns of tokens */
} Swin;

/* What a length lacks to a multiple. */
static gint64
count_lack (gint64 length, gint64 part)
{
  return bkl_divide_up (length, part) * part - length;
}

/* The tokens in rows and columns, with zeros after both up to a multiple. */
static BklTensor *
add_grid (Swin *swin, const char *module, BklTensor *tokens, gint64 multiple)
{
  BklAssembly *assembly = swin->assembly;
  gint64 pads[8] = { [5] = count_lack (swin->grid[0], multiple), count_lack (swin->grid[1], multiple) };
  BklTensor *x = bkl_blocks_reshape (assembly, module, tokens, (gint64[]){ 1, swin->grid[0], swin->grid[1], -1 }, 4);

  if (pads[5] + pads[6] == 0)
    return x;
  return bkl_assembly_node (assembly, module, "Pad", x, bkl_assembly_integers (assembly, module, pads, 8), NULL);
}

/* Row and column `first` come first, and those before them last. */
static BklTensor *
add_roll (BklAssembly *assembly, const char *module, BklTensor *x, gint64 first)
{
  for (gint64 axis = 1; first != 0 && axis <= 2; axis++)
    {
      BklTensor *rest = bkl_blocks_slice (assembly, module, x, axis, first, G_MAXINT32, 1);

      x = bkl_blocks_concat (assembly, module, rest, bkl_blocks_slice (assembly, module, x, axis, 0, first, 1), axis);
    }
  return x;
}

/* For each head and each two tokens of a window, the table's entry for their offset. */
static BklTensor *
add_position_bias (Swin *swin, const char *module)
{
  BklAssembly *assembly = swin->assembly;
  gint64 side = swin->window, area = side * side;
  BklArray *offsets = bkl_array_new (BKL_TYPE_INT64, &(BklShape){ 2, { area, area } });
  BklTensor *table = bkl_assembly_parameter (assembly, module, TABLE);

  for (gint64 a = 0; a < area; a++)
    for (gint64 b = 0; b < area; b++)
      offsets->integers[a * area + b] =
          (a / side - b / side + side - 1) * (2 * side - 1) + a % side - b % side + side - 1;
  table =
      bkl_assembly_node (assembly, module, "Gather", table, bkl_assembly_constant (assembly, module, offsets), NULL);
  return bkl_blocks_transpose (assembly, module, table, (gint64[]){ 2, 0, 1 }, 3);
}

/* The last `shift` rows and columns have come round from the other side. Each token gets a number for which it is. */
static BklTensor *
add_mask (Swin *swin, const char *module, const gint64 *n_windows, gint64 shift)
{
  BklAssembly *assembly = swin->assembly;
  gint64 side = swin->window, area = side * side;
  BklArray *regions = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 4, { n_windows[0] * n_windows[1], 1, area, 1 } });
  BklTensor *x, *apart;

  for (gint64 i = 0; i < regions->count; i++)
    {
      gboolean is_from_top = i / area / n_windows[1] == n_windows[0] - 1 && i % area / side >= side - shift;
      gboolean is_from_left = i / area % n_windows[1] == n_windows[1] - 1 && i % side >= side - shift;

      regions->floats[i] = (float) (2 * is_from_top + is_from_left);
    }
  x = bkl_assembly_constant (assembly, module, regions);
  x = bkl_assembly_node (assembly, module, "Equal", x,
                         bkl_blocks_transpose (assembly, module, x, (gint64[]){ 0, 1, 3, 2 }, 4), NULL);
  apart = bkl_assembly_scalar (assembly, module, APART);
  return bkl_assembly_node (assembly, module, "Where", x, bkl_assembly_scalar (assembly, module, 0), apart, NULL);
}

static BklTensor *
add_window_attention (Swin *swin, const char *module, BklTensor *x, gint64 shift)
{
  static const gint64 swap[] = { 0, 1, 3, 2, 4, 5 };
  BklAssembly *assembly = swin->assembly;
  const char *table = bkl_assembly_child (assembly, module, swin->table);
  gint64 side = swin->window, n[] = { bkl_divide_up (swin->grid[0], side), bkl_divide_up (swin->grid[1], side) };
  BklTensor *bias = add_position_bias (swin, table);

  if (shift > 0)
    bias = bkl_assembly_node (assembly, module, "Add", bias, add_mask (swin, module, n, shift), NULL);
  x = add_roll (assembly, module, add_grid (swin, module, x, side), shift);
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, n[0], side, n[1], side, -1 }, 6);
  x = bkl_blocks_transpose (assembly, module, x, swap, 6);
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ n[0] * n[1], side * side, -1 }, 3);
  x = bkl_blocks_self_attention (assembly, module, &swin->names, x, bkl_assembly_measure (assembly, table, TABLE, 2, 1),
                                 bias);
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, n[0], n[1], side, side, -1 }, 6);
  x = bkl_blocks_transpose (assembly, module, x, swap, 6);
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, n[0] * side, n[1] * side, -1 }, 4);
  x = add_roll (assembly, module, x, -shift);
  for (guint i = 0; i < 2; i++)
    if (swin->grid[i] % side != 0)
      x = bkl_blocks_slice (assembly, module, x, 1 + i, 0, swin->grid[i], 1);
  return bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, swin->grid[0] * swin->grid[1], -1 }, 3);
}

static BklTensor *
add_block (Swin *swin, const char *module, BklTensor *input, gboolean is_odd)
{
  BklAssembly *assembly = swin->assembly;
  double epsilon = bkl_assembly_get_number (assembly, "layer_norm_eps", BKL_NORM_EPSILON);
  gint64 shorter = MIN (swin->grid[0], swin->grid[1]);
  BklTensor *x =
      bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "layernorm_before"), input, epsilon);

  if (shorter < swin->window)
    BKL_ASSEMBLY_FAIL (assembly, QUESTION,
                       _ ("Its window is larger than its input. Give the model a larger picture size."));
  x = add_window_attention (swin, module, x, is_odd && shorter > swin->window ? swin->window / 2 : 0);
  input = bkl_assembly_node (assembly, module, "Add", input, x, NULL);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "layernorm_after"), input, epsilon);
  x = bkl_blocks_feed_forward (assembly, module, &swin->names, bkl_assembly_get_text (assembly, "hidden_act", "gelu"),
                               x);
  return bkl_assembly_node (assembly, module, "Add", x, input, NULL);
}

/* Two by two tokens become one, whose channels are theirs column by column. */
static BklTensor *
add_merging (Swin *swin, const char *module, BklTensor *x)
{
  BklAssembly *assembly = swin->assembly;
  gint64 rows = bkl_divide_up (swin->grid[0], 2), columns = bkl_divide_up (swin->grid[1], 2);

  x = bkl_blocks_reshape (assembly, module, add_grid (swin, module, x, 2), (gint64[]){ 1, rows, 2, columns, 2, -1 }, 6);
  x = bkl_blocks_transpose (assembly, module, x, (gint64[]){ 0, 1, 3, 4, 2, 5 }, 6);
  x = bkl_blocks_reshape (assembly, module, x, (gint64[]){ 1, rows * columns, -1 }, 3);
  swin->grid[0] = rows;
  swin->grid[1] = columns;
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "norm"), x, BKL_NORM_EPSILON);
  assembly->needs_biases = FALSE;
  x = bkl_blocks_dense (assembly, bkl_assembly_child (assembly, module, "reduction"), x);
  assembly->needs_biases = TRUE;
  return x;
}

/* Where nothing gives a size, it is that at which the last stage is one window, as in all published models. */
static BklTensor *
add_embeddings (Swin *swin, const char *module, guint n_stages)
{
  BklAssembly *assembly = swin->assembly;
  const char *patches = bkl_assembly_child (assembly, module, "patch_embeddings");
  const char *projection = bkl_assembly_child (assembly, patches, "projection");
  gint64 patch = bkl_assembly_get_length (assembly, projection, 4, 2), size[] = { assembly->height, assembly->width };
  gint64 usual = MIN (patch * swin->window << MIN (n_stages - 1, 8), G_MAXINT16);
  BklTensor *x;

  if (patch != bkl_assembly_get_length (assembly, projection, 4, 3))
    BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("Its patches are not square, which Backlit does not build."));
  if (assembly->height == 0 && assembly->is_alone)
    bkl_notices_add (assembly->notices, BKL_NOTICE_MODEL,
                     _ ("The size %ux%u is a guess, from the model’s windows. Give another with --size."),
                     (guint) usual, (guint) usual);
  for (guint i = 0; i < 2; i++)
    {
      size[i] = size[i] > 0 ? size[i] : bkl_assembly_get_count (assembly, "image_size", i, usual);
      swin->grid[i] = bkl_divide_up (size[i], patch);
    }
  if (swin->grid[0] * swin->grid[1] > MOST_TOKENS)
    BKL_ASSEMBLY_FAIL (assembly, QUESTION, _ ("At this size it has more than %d patches. Give a smaller --size."),
                       MOST_TOKENS);
  x = bkl_assembly_input (assembly, bkl_assembly_get_length (assembly, projection, 4, 1), size[0], size[1]);
  x = bkl_blocks_patch_conv (assembly, projection, x);
  bkl_assembly_set_ints (x, "pads", (gint64[]){ 0, 0, count_lack (size[0], patch), count_lack (size[1], patch) }, 4);
  x = bkl_blocks_tokens (assembly, patches, x);
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, module, "norm"), x, BKL_NORM_EPSILON);
  if (!bkl_assembly_has (assembly, module, "position_embeddings"))
    return x;
  return bkl_assembly_node (assembly, module, "Add", x,
                            bkl_assembly_parameter (assembly, module, "position_embeddings"), NULL);
}

/* The table has a row for each offset, from 1 − window to window − 1 in both directions. */
static Swin
look_at_block (BklAssembly *assembly, const char *block)
{
  Swin swin = { assembly, bkl_names_of_version_5, .table = "attention.relative_position_bias" };
  gint64 n_offsets;

  if (!bkl_assembly_has (assembly, block, "attention.q_proj.weight"))
    {
      swin.names = bkl_names_of_version_4;
      swin.names.attention = swin.table = "attention.self";
    }
  n_offsets = bkl_assembly_measure (assembly, bkl_assembly_child (assembly, block, swin.table), TABLE, 2, 0);
  swin.window = MIN ((llround (sqrt ((double) n_offsets)) + 1) / 2, LARGEST_WINDOW);
  if ((2 * swin.window - 1) * (2 * swin.window - 1) != n_offsets)
    BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("Its position bias is not that of a square window of up to %d."),
                       LARGEST_WINDOW);
  return swin;
}

static BklTensor *
build (BklAssembly *assembly)
{
  const char *base = bkl_assembly_find_base (assembly, "swin", "embeddings.norm.weight");
  const char *stages = bkl_assembly_child (assembly, base, "encoder.layers");
  guint n_stages = bkl_assembly_count_stages (assembly, stages, "blocks.0.layernorm_before.weight");
  Swin swin = look_at_block (assembly, bkl_assembly_child (assembly, stages, "0.blocks.0"));
  BklTensor *x;

  assembly->needs_biases = TRUE;
  x = add_embeddings (&swin, bkl_assembly_child (assembly, base, "embeddings"), n_stages);
  for (guint stage = 0; stage < n_stages; stage++)
    {
      const char *blocks = bkl_assembly_print (assembly, "%s.%u.blocks", stages, stage);
      guint depth = bkl_assembly_get_depth (assembly, "depths", stage, blocks, "layernorm_before.weight");

      for (guint i = 0; i < depth && assembly->error == NULL; i++)
        x = add_block (&swin, bkl_assembly_print (assembly, "%s.%u", blocks, i), x, i % 2 == 1);
      if (stage + 1 < n_stages)
        x = add_merging (&swin, bkl_assembly_print (assembly, "%s.%u.downsample", stages, stage), x);
    }
  x = bkl_blocks_layer_norm (assembly, bkl_assembly_child (assembly, base, "layernorm"), x,
                             bkl_assembly_get_number (assembly, "layer_norm_eps", BKL_NORM_EPSILON));
  x = bkl_blocks_pool_tokens (assembly, bkl_assembly_child (assembly, base, "pooler"), "ReduceMean", x, 0);
  return bkl_blocks_head (assembly, "classifier", x);
}

const BklFamily bkl_family_swin = { "swin", "Swin (transformers)", build,
                                    .sign = "encoder.layers.0.blocks.0.attention.\\w+." TABLE };

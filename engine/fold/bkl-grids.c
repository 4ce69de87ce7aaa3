/* Follows each feature map's cells through reshaping, so that tokens, heads and windows can be drawn where they lie.
 * An array of cells has its tensor's rank, and the length 1 on each axis along which it does not change. */

#include "engine/fold/bkl-evaluator.h"
#include "engine/fold/bkl-patterns.h"

/* The most cells that are written out one by one. */
#define MOST_CELLS (1 << 22)

static BklView
view_cells (const BklTensor *tensor)
{
  return bkl_view_expand (bkl_evaluator_view (tensor->grid.cells), &tensor->shape);
}

static BklArray *
take_view (const BklArray *cells, BklView view)
{
  for (guint axis = 1; axis < view.rank; axis++)
    view.dims[axis] = view.strides[axis] == 0 ? 1 : view.dims[axis];
  return bkl_view_count (view) <= MOST_CELLS ? bkl_evaluator_gather (cells, view, NULL) : NULL;
}

/* Takes `whole`. */
static BklArray *
compress (BklArray *whole)
{
  g_autoptr (BklArray) cells = whole;
  BklView view = bkl_evaluator_view (cells);

  for (guint axis = 1; axis < view.rank; axis++)
    {
      gint64 stride = view.strides[axis], i = 0;

      while (i < cells->count && cells->integers[i] == cells->integers[i - i / stride % view.dims[axis] * stride])
        i++;
      view.strides[axis] = i == cells->count ? 0 : stride;
    }
  return take_view (cells, view);
}

static BklArray *
follow_reshape (const BklTensor *input, const BklShape *shape)
{
  BklView view = bkl_view_new (1, shape);
  BklArray *whole;

  if (bkl_view_try_reshape (view_cells (input), &view))
    return take_view (input->grid.cells, view);
  if (bkl_shape_count (shape) > MOST_CELLS)
    return NULL;
  whole = bkl_evaluator_gather (input->grid.cells, view_cells (input), NULL);
  whole->shape = *shape;
  return compress (whole);
}

static BklArray *
follow_gather (const BklNode *node)
{
  const BklArray *cells = bkl_node_input (node, 0)->grid.cells, *indices = bkl_node_constant (node, 1);
  BklShape flat = cells->shape, shape;
  gboolean changes;
  BklArray *result;
  guint axis;

  bkl_infer_gather_shape (node, &axis, &shape, NULL);
  changes = flat.dims[axis] > 1;
  flat.dims[axis] = changes ? indices->count : 1;
  if (bkl_shape_count (&flat) > MOST_CELLS)
    return NULL;
  result = bkl_array_new (BKL_TYPE_INT64, &flat);
  for (gint64 i = 0, length = cells->shape.dims[axis]; i < flat.dims[axis]; i++)
    bkl_evaluator_copy (result, bkl_view_slice (bkl_evaluator_view (result), axis + 1, i, 1, 1), cells,
                        bkl_view_slice (bkl_evaluator_view (cells), axis + 1,
                                        (bkl_array_get_integer (indices, i) % length + length) % length, 1, 1));
  for (guint i = 0; i < shape.rank; i++)
    if (i < axis || i >= axis + indices->shape.rank)
      shape.dims[i] = flat.dims[i < axis ? i : i + 1 - indices->shape.rank];
    else if (!changes)
      shape.dims[i] = 1;
  result->shape = shape;
  return compress (result);
}

static gboolean
has_grid_like (const BklTensor *tensor, const BklGrid *grid)
{
  return tensor->grid.cells != NULL && tensor->grid.width == grid->width && tensor->grid.height == grid->height;
}

static BklArray *
follow_concat (const BklNode *node, const BklGrid *grid)
{
  guint axis = *(const guint *) node->details;
  BklShape shape = grid->cells->shape;
  gboolean are_alike = shape.dims[axis] == 1;
  BklArray *result;

  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklArray *own =
          has_grid_like (bkl_node_input (node, i), grid) ? bkl_node_input (node, i)->grid.cells : NULL;

      are_alike = are_alike && own != NULL && bkl_shape_equal (&own->shape, &shape)
                  && memcmp (own->data, grid->cells->data, own->count * sizeof (gint64)) == 0;
      for (guint k = 0; own != NULL && k < shape.rank; k++)
        shape.dims[k] = MAX (shape.dims[k], own->shape.dims[k]);
    }
  shape.dims[axis] = bkl_node_output (node, 0)->shape.dims[axis];
  if (are_alike || bkl_shape_count (&shape) > MOST_CELLS)
    return are_alike ? bkl_array_ref (grid->cells) : NULL;
  result = bkl_array_new (BKL_TYPE_INT64, &shape);
  memset (result->integers, -1, result->count * sizeof (gint64));
  for (gint64 i = 0, start = 0; i < node->inputs->len; start += bkl_infer_input_shape (node, i++)->dims[axis])
    {
      const BklTensor *input = bkl_node_input (node, i);
      BklView place = bkl_view_slice (bkl_evaluator_view (result), axis + 1, start, input->shape.dims[axis], 1);

      if (has_grid_like (input, grid))
        bkl_evaluator_copy (result, place, input->grid.cells,
                            bkl_view_broadcast (bkl_evaluator_view (input->grid.cells), place));
    }
  return compress (result);
}

/* Numbers the used entries of `used` from 0, and returns how many there are. */
static guint
renumber (guint *used, guint n)
{
  guint count = 0;

  for (guint i = 0; i < n; i++)
    used[i] = used[i] ? count++ : 0;
  return count;
}

/* Where several cells have become one token's channels, the first stands for them, on a coarser grid. */
static void
coarsen (BklGrid *grid, guint axis)
{
  g_autoptr (BklArray) fine = grid->cells;
  g_autofree guint *columns = g_new0 (guint, grid->width);
  g_autofree guint *rows = g_new0 (guint, grid->height);
  BklArray *cells = grid->cells =
      bkl_evaluator_gather (fine, bkl_view_slice (bkl_evaluator_view (fine), axis + 1, 0, 1, 1), NULL);
  guint width = grid->width;

  for (gint64 i = 0; i < cells->count; i++)
    if (cells->integers[i] >= 0)
      columns[cells->integers[i] % width] = rows[cells->integers[i] / width] = TRUE;
  grid->width = renumber (columns, width);
  grid->height = renumber (rows, grid->height);
  for (gint64 i = 0; i < cells->count; i++)
    if (cells->integers[i] >= 0)
      cells->integers[i] =
          (gint64) rows[cells->integers[i] / width] * grid->width + columns[cells->integers[i] % width];
}

/* Any other operator leaves each position where it was, if its output still has it. */
static void
follow_positions (BklTensor *output)
{
  BklGrid *grid = &output->grid;
  g_autoptr (BklArray) cells = grid->cells;
  BklView view = bkl_evaluator_view (cells);
  BklShape shape;

  while (view.rank > output->shape.rank + 1 && view.dims[view.rank - 1] == 1)
    view.rank--;
  shape = bkl_view_shape (bkl_view_to_rank (view, MAX (view.rank, output->shape.rank + 1)));
  grid->cells = bkl_shape_equal (&shape, &cells->shape) ? bkl_array_ref (cells) : bkl_array_copy (cells, &shape);
  if (shape.rank == output->shape.rank && output->channel_axis != BKL_NO_AXIS && shape.dims[output->channel_axis] > 1)
    coarsen (grid, output->channel_axis);
  if (!bkl_shape_fits_into (&grid->cells->shape, &output->shape))
    g_clear_pointer (&grid->cells, bkl_array_unref);
}

/* The input with the most cells; of a product of matrices, the left one. */
static const BklTensor *
find_leader (const BklNode *node)
{
  const BklTensor *leader = NULL;

  for (guint i = 0; i < (bkl_node_is (node, "MatMul") ? 1 : node->inputs->len); i++)
    if (bkl_node_is_live (node, i) && bkl_node_input (node, i)->grid.cells != NULL
        && (leader == NULL || bkl_node_input (node, i)->grid.cells->count > leader->grid.cells->count))
      leader = bkl_node_input (node, i);
  return leader;
}

static void
follow (const BklNode *node, guint index, const BklTensor *input)
{
  BklTensor *output = bkl_node_output (node, index);

  output->grid = input->grid;
  if (node->op->look != NULL)
    output->grid.cells = take_view (input->grid.cells, node->op->look (node, index, view_cells (input)));
  else if (bkl_node_has_flags (node, BKL_OP_RESHAPES))
    output->grid.cells = follow_reshape (input, &output->shape);
  else if (bkl_node_is (node, "Gather"))
    output->grid.cells = follow_gather (node);
  else if (bkl_node_is (node, "Concat"))
    output->grid.cells = follow_concat (node, &input->grid);
  else
    {
      bkl_array_ref (output->grid.cells);
      follow_positions (output);
    }
}

/* The grid, without cells, of a tensor that has just rows and columns beside its channels. Else one of width 0. */
static BklGrid
get_own_grid (const BklTensor *tensor)
{
  BklGrid grid = { 0 };
  guint n = 0;

  for (guint axis = 0; tensor->channel_axis != BKL_NO_AXIS && axis < tensor->shape.rank; axis++)
    if ((int) axis != tensor->channel_axis && tensor->shape.dims[axis] > 1)
      *(n++ == 0 ? &grid.height : &grid.width) = tensor->shape.dims[axis];
  return n == 2 ? grid : (BklGrid){ 0 };
}

/* Whether the cells make a picture: they fill half of their grid, and each has several channels. */
static gboolean
is_worth_drawing (const BklTensor *tensor)
{
  const BklGrid *grid = &tensor->grid;
  g_autofree guint8 *is_used = NULL;
  gint64 n_used = 0, area = (gint64) grid->width * grid->height;

  if (grid->cells == NULL || grid->width < 2 || grid->height < 2 || 2 * grid->cells->count < area
      || grid->cells->count == bkl_shape_count (&tensor->shape)
      || (tensor->channel_axis != BKL_NO_AXIS && grid->cells->shape.dims[tensor->channel_axis] > 1))
    return FALSE;
  is_used = g_new0 (guint8, area);
  for (gint64 i = 0; i < grid->cells->count; i++)
    if (grid->cells->integers[i] >= 0 && !is_used[grid->cells->integers[i]])
      n_used += is_used[grid->cells->integers[i]] = TRUE;
  return 2 * n_used >= area;
}

static void
start_grid (BklTensor *tensor)
{
  BklGrid own = get_own_grid (tensor);
  BklShape shape = tensor->shape;

  if (own.width == 0 || is_worth_drawing (tensor))
    return;
  g_clear_pointer (&tensor->grid.cells, bkl_array_unref);
  shape.dims[tensor->channel_axis] = 1;
  if (bkl_shape_count (&shape) > MOST_CELLS)
    return;
  own.cells = bkl_array_new (BKL_TYPE_INT64, &shape);
  for (gint64 i = 0; i < own.cells->count; i++)
    own.cells->integers[i] = i;
  tensor->grid = own;
}

/* Only whole nodes start a grid: the steps and heads inside one are no rows. */
static void
follow_nodes (const GPtrArray *nodes, gboolean are_parts)
{
  for (guint i = 0; i < nodes->len; i++)
    {
      const BklNode *node = nodes->pdata[i];
      gboolean is_composite = bkl_node_has_flags (node, BKL_OP_COMPOSITE);
      const BklTensor *leader = find_leader (node);

      if (is_composite)
        follow_nodes (node->parts, TRUE);
      for (guint k = 0; k < node->outputs->len; k++)
        if (bkl_node_output (node, k) != NULL && bkl_node_output (node, k)->has_shape)
          {
            if (!is_composite && leader != NULL)
              follow (node, k, leader);
            if (!are_parts)
              start_grid (bkl_node_output (node, k));
          }
    }
}

static gboolean
is_own_grid (const BklTensor *tensor)
{
  const BklGrid *grid = &tensor->grid, own = get_own_grid (tensor);
  gint64 i = 0;

  while (i < grid->cells->count && grid->cells->integers[i] == i)
    i++;
  return own.width == grid->width && own.height == grid->height && i == (gint64) own.width * own.height;
}

void
bkl_grids_assign (BklNetwork *network)
{
  if (!network->logits->has_shape)
    return;
  start_grid (network->input);
  follow_nodes (network->graph->nodes, FALSE);
  for (guint i = 0; i < network->graph->tensors->len; i++)
    {
      BklTensor *tensor = network->graph->tensors->pdata[i];

      if (tensor->grid.cells != NULL && (is_own_grid (tensor) || !is_worth_drawing (tensor)))
        g_clear_pointer (&tensor->grid.cells, bkl_array_unref);
    }
}

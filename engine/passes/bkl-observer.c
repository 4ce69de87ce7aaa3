#include "engine/passes/bkl-observer.h"

typedef enum
{
  PART_POSITIVE,
  PART_NEGATIVE,
  PART_LEAVING,
  PART_ABSORBED,
  PART_APART,
} Part;

/* A stretch of the report. */
typedef struct
{
  guint layer;
  Part part;
  gboolean is_in_map;
  guint to; /* the layer that it leaves for */
  gint64 offset, length;
} Item;

struct BklObserver
{
  BklRecorder *recorder;
  const BklNetwork *network;
  GArray *items;
  GArray *pieces;      /* the views that make the report, in order */
  GHashTable *offsets; /* by their buffers: what leaves one layer often is what arrives at the next */
  gint64 length;
};

BklObserver *
bkl_observer_new (BklRecorder *recorder, const BklNetwork *network)
{
  BklObserver *observer = g_new0 (BklObserver, 1);

  observer->recorder = recorder;
  observer->network = network;
  observer->items = g_array_new (FALSE, FALSE, sizeof (Item));
  observer->pieces = g_array_new (FALSE, FALSE, sizeof (BklView));
  observer->offsets = g_hash_table_new (NULL, NULL);
  return observer;
}

void
bkl_observer_free (BklObserver *observer)
{
  g_array_unref (observer->items);
  g_array_unref (observer->pieces);
  g_hash_table_unref (observer->offsets);
  g_free (observer);
}

/* A map without values. `pooled` gets the set of the axes that it is summed over. */
static BklMap
lay_out (const BklTensor *tensor, guint *pooled)
{
  gint64 count = bkl_shape_count (&tensor->shape), width = 1;
  int channels = tensor->channel_axis;

  *pooled = 0;
  if (tensor->grid.cells != NULL)
    {
      for (guint axis = 0; axis < tensor->shape.rank; axis++)
        *pooled |= (guint) (tensor->grid.cells->shape.dims[axis] == 1) << axis;
      return (BklMap){ .width = tensor->grid.width, .height = tensor->grid.height };
    }
  if (channels == BKL_NO_AXIS || count == tensor->shape.dims[channels])
    return (BklMap){ .is_vector = TRUE, .width = count, .height = 1 };
  *pooled = 1U << channels;
  count /= tensor->shape.dims[channels];
  for (guint axis = 0; axis < tensor->shape.rank; axis++)
    if ((int) axis != channels && tensor->shape.dims[axis] > 1)
      width = tensor->shape.dims[axis];
  return (BklMap){ .is_vector = count == width, .width = width, .height = count / width };
}

BklMap
bkl_observer_lay_out (const BklTensor *tensor)
{
  return lay_out (tensor, &(guint){ 0 });
}

/* The cell of the map that an element of the pooled tensor goes to, or −1. */
static gint64
get_cell (const BklTensor *tensor, gint64 index)
{
  return tensor->grid.cells != NULL ? tensor->grid.cells->integers[index] : index;
}

static void
add_to_map (BklMap *map, gint64 cell, float value)
{
  if (cell < 0)
    map->off_grid += value;
  else
    map->values[cell] += value;
}

/* Goes through a tensor's elements a row at a time, where a row is its last axis. Element `element + i` goes to that of
 * the pooled tensor with the number `pooled + i · step`. */
typedef struct
{
  const BklShape *shape;
  gint64 count, index[BKL_MAX_RANK], strides[BKL_MAX_RANK];
  gint64 element, length, pooled, step;
} Rows;

static Rows
rows_begin (const BklTensor *tensor)
{
  Rows rows = { .shape = &tensor->shape, .count = bkl_shape_count (&tensor->shape), .length = 1 };
  gint64 stride = 1;
  guint pooled;

  lay_out (tensor, &pooled);
  for (guint axis = tensor->shape.rank; axis-- > 0;)
    if (!(pooled >> axis & 1))
      {
        rows.strides[axis] = stride;
        stride *= tensor->shape.dims[axis];
      }
  if (tensor->shape.rank > 0)
    {
      rows.length = tensor->shape.dims[tensor->shape.rank - 1];
      rows.step = rows.strides[tensor->shape.rank - 1];
    }
  return rows;
}

static void
rows_next (Rows *rows)
{
  rows->element += rows->length;
  for (guint axis = MAX (rows->shape->rank, 1) - 1; axis-- > 0; rows->index[axis] = 0)
    {
      rows->pooled += rows->strides[axis];
      if (++rows->index[axis] < rows->shape->dims[axis])
        break;
      rows->pooled -= rows->strides[axis] * rows->index[axis];
    }
}

BklArray *
bkl_observer_find_cells (const BklTensor *tensor)
{
  BklArray *cells = bkl_array_new (BKL_TYPE_INT64, &tensor->shape);

  for (Rows rows = rows_begin (tensor); rows.element < rows.count; rows_next (&rows))
    for (gint64 i = 0; i < rows.length; i++)
      cells->integers[rows.element + i] = get_cell (tensor, rows.pooled + i * rows.step);
  return cells;
}

/* Adds elements to the map, the first of which is number `first` of the pooled tensor. */
static void
add_row (BklMap *map, const BklTensor *tensor, gint64 first, gint64 step, const float *values, gint64 length)
{
  if (tensor->grid.cells == NULL && step == 1)
#pragma omp simd
    for (gint64 i = 0; i < length; i++)
      map->values[first + i] += values[i];
  else
    for (gint64 i = 0; i < length; i++)
      add_to_map (map, get_cell (tensor, first + i * step), values[i]);
}

BklMap
bkl_observer_pool (const BklTensor *tensor, const float *values)
{
  guint pooled;
  BklMap map = lay_out (tensor, &pooled);

  map.values = g_new0 (float, (gsize) map.width *map.height);
  for (Rows rows = rows_begin (tensor); rows.element < rows.count; rows_next (&rows))
    add_row (&map, tensor, rows.pooled, rows.step, values + rows.element, rows.length);
  return map;
}

/* `view` covers a whole value of its own. */
static void
add_item (BklObserver *observer, Item item, BklView view)
{
  gpointer known;

  view = bkl_record_dense (observer->recorder, view);
  item.length = bkl_view_count (view) / view.dims[0];
  if (g_hash_table_lookup_extended (observer->offsets, view.buffer, NULL, &known))
    item.offset = (gint64) GPOINTER_TO_SIZE (known);
  else
    {
      item.offset = observer->length;
      observer->length += item.length;
      g_hash_table_insert (observer->offsets, view.buffer, GSIZE_TO_POINTER (item.offset));
      view = bkl_record_reshape (observer->recorder, view, &(BklShape){ 1, { item.length } });
      g_array_append_val (observer->pieces, view);
    }
  g_array_append_val (observer->items, item);
}

static BklView
pool (BklObserver *observer, const BklTensor *tensor, BklFormula sign, BklView view)
{
  guint pooled;

  lay_out (tensor, &pooled);
  return bkl_record_sum (observer->recorder, pooled << 1, sign, &view);
}

void
bkl_observer_watch (BklObserver *observer, guint layer, const BklTensor *output, BklView view)
{
  gboolean is_in_map = output == bkl_network_get_output (observer->network, layer);

  add_item (observer, (Item){ .layer = layer, .part = PART_POSITIVE, .is_in_map = is_in_map },
            pool (observer, output, BKL_FORMULA_POSITIVE, view));
  add_item (observer, (Item){ .layer = layer, .part = PART_NEGATIVE, .is_in_map = is_in_map },
            pool (observer, output, BKL_FORMULA_NEGATIVE, view));
}

void
bkl_observer_watch_leaving (BklObserver *observer, guint layer, const BklTensor *input, BklView view)
{
  Item item = { .layer = layer, .part = PART_LEAVING, .to = bkl_tensor_get_layer (input) };

  add_item (observer, item, pool (observer, input, BKL_FORMULA_POSITIVE, view));
  add_item (observer, item, pool (observer, input, BKL_FORMULA_NEGATIVE, view));
}

/* A sum of one term is that term's own view, which may be part of a larger value. */
static void
add_sum (BklObserver *observer, Item item, BklView view)
{
  if (bkl_view_count (view) != view.buffer->length || !bkl_view_is_dense (view))
    view = BKL_MAP (observer->recorder, ADD, view, bkl_recorder_number (observer->recorder, 0));
  add_item (observer, item, view);
}

void
bkl_observer_watch_absorbed (BklObserver *observer, guint layer, BklView view)
{
  add_sum (observer, (Item){ .layer = layer, .part = PART_ABSORBED }, view);
}

void
bkl_observer_watch_apart (BklObserver *observer, guint layer, BklView view)
{
  add_sum (observer, (Item){ .layer = layer, .part = PART_APART }, view);
}

BklView
bkl_observer_finish (BklObserver *observer, gint64 pictures)
{
  const BklView *pieces = (const BklView *) observer->pieces->data;
  BklView layout = bkl_view_new (pictures, &(BklShape){ 1, { observer->length } });
  g_autofree BklView *places = g_new (BklView, observer->pieces->len);
  gint64 offset = 0;

  for (guint i = 0; i < observer->pieces->len; offset += pieces[i++].dims[1])
    places[i] = bkl_view_slice (layout, 1, offset, pieces[i].dims[1], 1);
  return bkl_record_pieces (observer->recorder, layout, places, pieces, observer->pieces->len);
}

/* `amount` has one sign throughout. */
static void
add_share (BklEntry *entry, guint to, double amount)
{
  guint i = 0;

  while (i < entry->n_shares && entry->shares[i].to != to)
    i++;
  if (i == entry->n_shares)
    {
      entry->shares = g_renew (BklShare, entry->shares, ++entry->n_shares);
      entry->shares[i] = (BklShare){ .to = to };
    }
  *(amount < 0 ? &entry->shares[i].negative : &entry->shares[i].positive) += amount;
}

/* In sums that do not wait for each other. On a GPU, one sum would take as long as the pass. */
static double
add_up (const float *values, gint64 count)
{
  double sums[8] = { 0 }, total = 0;

  for (; count >= 8; count -= 8, values += 8)
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
      sums[i] += values[i];
  for (int i = 0; i < 8; i++)
    total += sums[i] + (i < count ? values[i] : 0);
  return total;
}

BklEntry *
bkl_observer_read (const BklObserver *observer, const float *row, gboolean with_account)
{
  guint n_layers = bkl_network_count_layers (observer->network);
  BklEntry *entries = g_new0 (BklEntry, n_layers);

  for (guint layer = 0; layer < n_layers; layer++)
    {
      BklMap *map = &entries[layer].map;
      guint pooled;

      *map = lay_out (bkl_network_get_output (observer->network, layer), &pooled);
      map->values = g_new0 (float, (gsize) map->width * map->height);
    }
  for (guint i = 0; i < observer->items->len; i++)
    {
      const Item *item = &g_array_index (observer->items, Item, i);
      BklEntry *entry = &entries[item->layer];
      double *totals[] = { &entry->positive, &entry->negative, &entry->leaves, &entry->absorbed, &entry->apart },
             total = add_up (row + item->offset, item->length);

      *totals[item->part] += total;
      if (item->part == PART_LEAVING)
        add_share (entry, item->to, total);
      if (item->is_in_map)
        add_row (&entry->map, bkl_network_get_output (observer->network, item->layer), 0, 1, row + item->offset,
                 item->length);
    }
  for (guint layer = 1; with_account && layer < n_layers; layer++)
    {
      BklEntry *entry = &entries[layer];

      entry->unexplained = entry->positive + entry->negative - entry->leaves - entry->absorbed - entry->apart;
    }
  return entries;
}

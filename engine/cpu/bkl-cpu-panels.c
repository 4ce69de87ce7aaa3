/* A thread takes a block of the output, whose sums stay in its second cache. For each stretch of the inputs' channels
 * it gathers the rows that the block reads, and passes them over one piece of weights after another. A row is a pixel,
 * and a matrix product is a convolution with one tap. */

#include "engine/cpu/bkl-cpu-panels.h"

#include <omp.h>

#include "engine/cpu/bkl-cpu-chain.h"

#define MOST_BLOCK_ROWS 256
#define MOST_BLOCK_SUMS (100 * 1024)

typedef struct
{
  BklCpuTask task;
  const BklMicro *micro;
  BklProduct p; /* `k` is that of one tap */
  BklWindow window;
  gboolean transposed, is_packed, is_pointwise;
  gint64 taps;
  const float *bias;

  gint64 block_rows, block_columns;
  gint64 most_inputs, most_span; /* of the rows that a block reads: their number, and from the first to the last */
  gsize thread_size;
} Panels;

/* One thread's scratch memory, and the block that it is at. */
typedef struct
{
  float *sums, *piece;
  BklRows rows;
  gint64 *places; /* of the rows in the input */
  BklPair *pairs; /* `block_rows` for each tap */
  gint64 *n_pairs;
  guint32 *numbers; /* for each row of the span, its number among the gathered ones */

  gint64 batch, first_row, n_rows, first_column, n_columns, pitch, n_inputs;
} Block;

static gint64
round_up (gint64 length, gint64 unit)
{
  return bkl_divide_up (length, unit) * unit;
}

/* Returns the size of it all. */
static gsize
lay_out_block (const Panels *panels, guintptr memory, Block *block)
{
  gint64 n_values = panels->most_inputs * BKL_PIECE_DEPTH + BKL_VECTOR;
  gsize size = 0;

#define TAKE(pointer, count)                                                                                           \
  (pointer = (gpointer) (memory + size), size += round_up ((count) * (gint64) sizeof *pointer, BKL_CPU_ALIGNMENT))
  TAKE (block->sums, panels->block_rows * panels->block_columns);
  TAKE (block->piece, BKL_PIECE_DEPTH * BKL_PANEL);
  TAKE (block->rows.values, n_values);
  TAKE (block->rows.offsets, n_values);
  TAKE (block->rows.starts, panels->most_inputs + 1);
  TAKE (block->places, panels->most_inputs);
  TAKE (block->pairs, panels->taps * panels->block_rows);
  TAKE (block->n_pairs, panels->taps);
  TAKE (block->numbers, panels->most_span);
#undef TAKE
  return size;
}

/* Along one axis, the input that `output` reads through `tap`, or −1. */
static inline gint64
find_input (const Panels *panels, guint axis, gint64 output, gint64 tap)
{
  const BklWindow *w = &panels->window;
  gint64 shift = tap * w->dilation[axis] - w->pad[axis], stride = w->stride[axis];
  gint64 input = panels->transposed ? output - shift : output * stride + shift;

  if (panels->transposed && stride > 1)
    input = input % stride == 0 ? input / stride : -1;
  return input < (panels->transposed ? w->out : w->in)[axis] ? MAX (input, -1) : -1;
}

/* Lists the pairs of one tap, with pixels counted from `origin` as their inputs. */
static gint64
list_pairs (const Panels *panels, const Block *block, gint64 tap, gint64 origin, BklPair *pairs)
{
  const BklWindow *w = &panels->window;
  const gint64 *outputs = panels->transposed ? w->in : w->out, *inputs = panels->transposed ? w->out : w->in;
  gint64 n = 0, tap_column = tap % w->size[1];

  for (gint64 row = 0, run; row < block->n_rows; row += run)
    {
      gint64 line = (block->first_row + row) / outputs[1], first = (block->first_row + row) % outputs[1];
      gint64 y = find_input (panels, 0, line % outputs[0], tap / w->size[1]);
      gint64 start = (line / outputs[0] * inputs[0] + y) * inputs[1] - origin;

      run = MIN (outputs[1] - first, block->n_rows - row);
      for (gint64 i = 0; y >= 0 && i < run; i++)
        {
          gint64 x = find_input (panels, 1, first + i, tap_column);

          if (x >= 0)
            pairs[n++] = (BklPair){ start + x, row + i };
        }
    }
  return n;
}

/* The pixels that rows of the output can read, in whole lines of the input: the first, and their number. */
static gint64
find_span (const Panels *panels, gint64 first_row, gint64 n_rows, gint64 *origin)
{
  const BklWindow *w = &panels->window;
  const gint64 *outputs = panels->transposed ? w->in : w->out, *inputs = panels->transposed ? w->out : w->in;
  gint64 reach = (w->size[0] - 1) * w->dilation[0], lines[2];

  for (guint end = 0; end < 2; end++)
    {
      gint64 line = (first_row + end * (n_rows - 1)) / outputs[1], y = line % outputs[0];

      y = panels->transposed ? (y + w->pad[0] - !end * reach) / w->stride[0]
                             : y * w->stride[0] - w->pad[0] + end * reach;
      lines[end] = line / outputs[0] * inputs[0] + CLAMP (y, 0, inputs[0] - 1);
    }
  *origin = lines[0] * inputs[1];
  return (lines[1] - lines[0] + 1) * inputs[1];
}

/* Finds the rows that the block reads, and gives each one number, however many taps read it. */
static void
plan_block (const Panels *panels, Block *block)
{
  gint64 origin, span;

  if (panels->is_pointwise)
    {
      block->n_inputs = block->n_pairs[0] = block->n_rows;
      for (gint64 row = 0; row < block->n_rows; row++)
        {
          block->pairs[row] = (BklPair){ row, row };
          block->places[row] = (block->first_row + row) * panels->p.a.pitch;
        }
      return;
    }

  span = find_span (panels, block->first_row, block->n_rows, &origin);
  memset (block->numbers, 0xff, span * sizeof *block->numbers);
  block->n_inputs = 0;
  for (gint64 tap = 0; tap < panels->taps; tap++)
    {
      BklPair *pairs = block->pairs + tap * panels->block_rows;
      gint64 n_pairs = block->n_pairs[tap] = list_pairs (panels, block, tap, origin, pairs);

      for (gint64 i = 0; i < n_pairs; i++)
        {
          guint32 *number = &block->numbers[pairs[i].input];

          if (*number == G_MAXUINT32)
            {
              block->places[block->n_inputs] = (origin + pairs[i].input) * panels->p.a.pitch;
              *number = block->n_inputs++;
            }
          pairs[i].input = *number;
        }
    }
}

/* Returns whether the rows are sparse. */
static gboolean
gather_rows (const Panels *panels, const Block *block, gint64 input, gint64 depth)
{
  const BklMatrix *matrix = &panels->p.a;
  const float *a = bkl_product_matrix (&panels->p, matrix, block->batch);

  if (matrix->by_columns)
    panels->micro->copy_matrix (a + input * matrix->pitch + block->first_row, 1, matrix->pitch, block->n_rows, depth,
                                block->rows.values, BKL_PIECE_DEPTH);
  else if (!panels->micro->seems_sparse (a + input, block->places, block->n_inputs, depth))
    panels->micro->copy_rows (a + input, block->places, block->n_inputs, depth, &block->rows);
  else
    {
      panels->micro->compress_rows (a + input, block->places, block->n_inputs, depth, &block->rows);
      return TRUE;
    }
  return FALSE;
}

/* Where the weights of the first tap lie, from `input` and `column` on. */
static BklAhead
find_weights (const Panels *panels, const Block *block, gint64 input, gint64 column)
{
  const BklProduct *p = &panels->p;
  const float *b = bkl_product_matrix (p, &p->b, block->batch);
  gint64 depth = MIN (BKL_PIECE_DEPTH, p->k - input), width = MIN (BKL_PANEL, p->n - column);
  gint64 pitch = p->b.pitch * (gint64) sizeof *b;

  if (panels->is_packed)
    return (BklAhead){ (const char *) (b + bkl_cpu_panels_find_piece (p->k, p->n, panels->taps, input, column)),
                       depth * BKL_PANEL / BKL_VECTOR, depth * BKL_PANEL * (gint64) sizeof *b, 1 };

  /* A run that is not aligned touches one line more. */
  if (p->b.by_columns)
    return (BklAhead){ (const char *) (b + column * p->b.pitch + input), depth / BKL_VECTOR + 1, pitch, width };
  return (BklAhead){ (const char *) (b + input * p->b.pitch + column), width / BKL_VECTOR + 1, pitch, depth };
}

static void
add_panel (const Panels *panels, const Block *block, gint64 input, gint64 column, gboolean is_sparse)
{
  const BklProduct *p = &panels->p;
  BklAhead weights = find_weights (panels, block, input, column), next = { 0 };
  BklUpdate update = { .rows = &block->rows,
                       .piece = (const float *) weights.start,
                       .depth = MIN (BKL_PIECE_DEPTH, p->k - input),
                       .width = MIN (BKL_PANEL, p->n - column),
                       .sums = block->sums + column - block->first_column,
                       .pitch = block->pitch };

  if (column + BKL_PANEL < block->first_column + block->n_columns)
    next = find_weights (panels, block, input, column + BKL_PANEL);
  else if (input + BKL_PIECE_DEPTH < p->k)
    next = find_weights (panels, block, input + BKL_PIECE_DEPTH, block->first_column);
  if (!panels->is_packed)
    {
      panels->micro->copy_matrix (update.piece, p->b.by_columns ? 1 : p->b.pitch, p->b.by_columns ? p->b.pitch : 1,
                                  update.depth, update.width, block->piece, BKL_PANEL);
      update.piece = block->piece;
    }

  for (gint64 tap = 0; tap < panels->taps; tap++, update.piece += update.depth * BKL_PANEL)
    {
      weights.start += weights.pitch;
      update.ahead = tap + 1 < panels->taps ? weights : next;
      update.pairs = block->pairs + tap * panels->block_rows;
      update.n_pairs = block->n_pairs[tap];
      (is_sparse ? panels->micro->update_sparse : panels->micro->update_dense) (&update);
    }
}

static void
sum_block (const Panels *panels, const Block *block)
{
  if (panels->bias == NULL || block->pitch > block->n_columns)
    memset (block->sums, 0, block->n_rows * block->pitch * sizeof (float));
  for (gint64 row = 0; panels->bias != NULL && row < block->n_rows; row++)
    memcpy (block->sums + row * block->pitch, panels->bias + block->first_column, block->n_columns * sizeof (float));

  for (gint64 input = 0; input < panels->p.k && block->n_inputs > 0; input += BKL_PIECE_DEPTH)
    {
      gboolean is_sparse = gather_rows (panels, block, input, MIN (BKL_PIECE_DEPTH, panels->p.k - input));

      for (gint64 column = 0; column < block->n_columns; column += BKL_PANEL)
        add_panel (panels, block, input, block->first_column + column, is_sparse);
    }
}

static void
deliver_block (const Panels *panels, const Block *block, BklCpuChainTiles *tiles, float *out)
{
  const BklProduct *p = &panels->p;
  gint64 start = (block->batch * p->m + block->first_row) * p->n + block->first_column;
  gint64 rows_at_once = block->pitch == p->n && block->n_columns == p->n ? block->n_rows : 1;

  for (gint64 row = 0; row < block->n_rows; row += rows_at_once)
    if (panels->task.chain != NULL)
      bkl_cpu_chain_run (panels->task.chain, tiles, block->sums + row * block->pitch, start + row * p->n,
                         rows_at_once * block->n_columns);
    else
      memcpy (out + start + row * p->n, block->sums + row * block->pitch,
              rows_at_once * block->n_columns * sizeof (float));
}

void
bkl_cpu_panels_run_into (const BklCpuTask *task, const BklCpu *cpu, float *out)
{
  const Panels *panels = (const Panels *) task;
  const BklProduct *p = &panels->p;
  gint64 across = bkl_divide_up (p->n, panels->block_columns), down = bkl_divide_up (p->m, panels->block_rows);

#pragma omp parallel
  {
    BklCpuChainTiles tiles;
    Block block;

    bkl_cpu_chain_tiles_init (&tiles);
    lay_out_block (panels, (guintptr) cpu->scratch + omp_get_thread_num () * panels->thread_size, &block);
#pragma omp for schedule(dynamic) nowait
    for (gint64 i = 0; i < p->batches[0] * p->batches[1] * down * across; i++)
      {
        block.batch = i / (down * across);
        block.first_row = i / across % down * panels->block_rows;
        block.first_column = i % across * panels->block_columns;
        block.n_rows = MIN (panels->block_rows, p->m - block.first_row);
        block.n_columns = MIN (panels->block_columns, p->n - block.first_column);
        block.pitch = round_up (block.n_columns, BKL_VECTOR);
        plan_block (panels, &block);
        sum_block (panels, &block);
        deliver_block (panels, &block, &tiles, out);
      }
  }
}

static dnnl_status_t
panels_run (const BklCpuTask *task, const BklCpu *cpu)
{
  bkl_cpu_panels_run_into (task, cpu, ((const Panels *) task)->p.out);
  return dnnl_success;
}

/* The time of the busiest thread, in units of one row times one column. Each block reads its weights and gathers its
 * rows anew, and both cost about as much as a few more rows or columns. */
static gint64
estimate_time (const Panels *panels, gint64 rows, gint64 columns)
{
  const BklProduct *p = &panels->p;
  gint64 n_blocks = p->batches[0] * p->batches[1] * bkl_divide_up (p->m, rows) * bkl_divide_up (p->n, columns);

  return bkl_divide_up (n_blocks, panels->task.threads) * (rows + (panels->is_packed ? 6 : 12))
         * (columns + (panels->taps > 1 ? 4 : 16));
}

static void
choose_blocks (Panels *panels)
{
  const BklProduct *p = &panels->p;
  gint64 n_panels = bkl_divide_up (p->n, BKL_PANEL), least = G_MAXINT64;

  for (gint64 width = MIN (n_panels, 32); width > 0; width--)
    {
      gint64 columns = width * BKL_PANEL;
      gint64 fewest = bkl_divide_up (p->m, MIN (MOST_BLOCK_ROWS, MOST_BLOCK_SUMS / columns));

      for (gint64 down = fewest; down < fewest + panels->task.threads; down++)
        {
          gint64 rows = bkl_divide_up (p->m, down), time = estimate_time (panels, rows, columns);

          if (time < least)
            {
              least = time;
              panels->block_rows = rows;
              panels->block_columns = columns;
            }
        }
    }
}

static BklCpuTask *
finish_task (const BklCpu *cpu, Panels *panels)
{
  const BklProduct *p = &panels->p;
  double products = (double) (p->batches[0] * p->batches[1] * p->m) * (double) (p->n * p->k * panels->taps);
  gint64 origin;
  Block block;

  panels->task =
      (BklCpuTask){ .run = panels_run, .threads = bkl_cpu_threads_for_products (cpu, products), .takes_chain = TRUE };
  panels->micro = cpu->micro;
  choose_blocks (panels);
  for (gint64 row = 0; !panels->is_pointwise && row < p->m; row += panels->block_rows)
    panels->most_span = MAX (panels->most_span, find_span (panels, row, MIN (panels->block_rows, p->m - row), &origin));
  panels->most_inputs =
      panels->is_pointwise ? panels->block_rows : MIN (panels->most_span, panels->block_rows * panels->taps);
  panels->thread_size = lay_out_block (panels, 0, &block);
  panels->task.scratch_size = panels->task.threads * panels->thread_size;
  return &panels->task;
}

BklCpuTask *
bkl_cpu_panels_conv_new (const BklCpu *cpu, const BklWindow *w, gboolean transposed, const float *in,
                         const float *weights, const float *bias, float *out)
{
  Panels *panels = g_new (Panels, 1);
  gint64 k = transposed ? w->out_channels : w->in_channels;

  *panels = (Panels){
    .p = { .batches = { 1, 1 },
           .m = w->maps * (transposed ? w->in[0] * w->in[1] : w->out[0] * w->out[1]),
           .n = transposed ? w->in_channels : w->out_channels,
           .k = k,
           .a = { .data = in, .pitch = k },
           .b = { .data = weights },
           .out = out },
    .window = *w,
    .transposed = transposed,
    .is_packed = TRUE,
    .is_pointwise = bkl_window_is_pointwise (w),
    .taps = bkl_window_taps (w),
    .bias = bias,
  };
  return finish_task (cpu, panels);
}

BklCpuTask *
bkl_cpu_panels_matmul_new (const BklCpu *cpu, const BklProduct *product)
{
  Panels *panels = g_new (Panels, 1);

  *panels = (Panels){ .p = *product, .is_pointwise = TRUE, .taps = 1 };
  return finish_task (cpu, panels);
}

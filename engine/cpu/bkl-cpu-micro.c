#include "engine/cpu/bkl-cpu-micro.h"

#ifdef __AVX512F__
#include "engine/cpu/bkl-cpu-avx512.h"
#else
#include "engine/cpu/bkl-cpu-avx2.h"
#endif

#define CACHE_LINE 64
#define VECTORS (BKL_PANEL / LANES)
#define N_SAMPLES 8
#define ROWS_AHEAD 4

typedef struct
{
  const char *line;
  gint64 left_in_run, left, at_once;
} Fetcher;

static inline Fetcher
fetcher_new (const BklAhead *ahead, gint64 n_calls)
{
  gint64 lines = ahead->lines_per_run * ahead->n_runs;

  return (Fetcher){ ahead->start, ahead->lines_per_run, lines, lines / MAX (n_calls, 1) + 1 };
}

BKL_SPECIALISED void
fetch (Fetcher *fetcher, const BklAhead *ahead)
{
  for (gint64 i = 0; i < fetcher->at_once && fetcher->left > 0; i++, fetcher->left--)
    {
      __builtin_prefetch (fetcher->line, 0, 2);
      fetcher->line += CACHE_LINE;
      if (--fetcher->left_in_run == 0)
        {
          fetcher->line += ahead->pitch - ahead->lines_per_run * CACHE_LINE;
          fetcher->left_in_run = ahead->lines_per_run;
        }
    }
}

BKL_SPECIALISED void
update_sparse (const BklUpdate *u, const int vectors)
{
  const float *values = u->rows->values;
  const guint16 *offsets = u->rows->offsets;
  const guint32 *starts = u->rows->starts;
  const char *piece = (const char *) u->piece;
  Fetcher fetcher = fetcher_new (&u->ahead, u->n_pairs);

  for (const BklPair *pair = u->pairs, *last = pair + u->n_pairs; pair < last; pair++)
    {
      float *place = u->sums + pair->sum * u->pitch;
      Vector sums[VECTORS];

      fetch (&fetcher, &u->ahead);
      BKL_UNROLLED
      for (int v = 0; v < vectors; v++)
        sums[v] = vector_load (place + v * LANES);
      for (gint64 i = starts[pair->input], end = starts[pair->input + 1]; i < end; i++)
        {
          const float *weights = (const float *) (piece + offsets[i]);
          Vector input = vector_fill (values[i]);

          /* Intel's processors split a multiplication whose address has an index, so keep this one in a register. */
          __asm__("" : "+r"(weights));
          BKL_UNROLLED
          for (int v = 0; v < vectors; v++)
            sums[v] = vector_multiply_add (input, vector_load (weights + v * LANES), sums[v]);
        }
      BKL_UNROLLED
      for (int v = 0; v < vectors; v++)
        vector_store (place + v * LANES, sums[v]);
    }
}

BKL_SPECIALISED void
update_dense_rows (const BklUpdate *u, const BklPair *pairs, gint64 column, const int rows, const int vectors,
                   Fetcher *fetcher)
{
  const float *inputs[DENSE_ROWS], *piece = u->piece + column;
  float *places[DENSE_ROWS];
  Vector sums[DENSE_ROWS][DENSE_VECTORS];

  BKL_UNROLLED
  for (int r = 0; r < rows; r++)
    {
      inputs[r] = u->rows->values + pairs[r].input * BKL_PIECE_DEPTH;
      __asm__("" : "+r"(inputs[r])); /* or the compiler keeps the rows' distances on the stack */
      places[r] = u->sums + pairs[r].sum * u->pitch + column;
      BKL_UNROLLED
      for (int v = 0; v < vectors; v++)
        sums[r][v] = vector_load (places[r] + v * LANES);
    }
  fetch (fetcher, &u->ahead);
#pragma GCC unroll 4
  for (gint64 k = 0, depth = u->depth; k < depth; k++)
    {
      Vector weights[DENSE_VECTORS];

      BKL_UNROLLED
      for (int v = 0; v < vectors; v++)
        weights[v] = vector_load (piece + k * BKL_PANEL + v * LANES);
      BKL_UNROLLED
      for (int r = 0; r < rows; r++)
        {
          Vector input = vector_fill (inputs[r][k]);

          BKL_UNROLLED
          for (int v = 0; v < vectors; v++)
            sums[r][v] = vector_multiply_add (input, weights[v], sums[r][v]);
        }
    }
  BKL_UNROLLED
  for (int r = 0; r < rows; r++)
    {
      BKL_UNROLLED
      for (int v = 0; v < vectors; v++)
        vector_store (places[r] + v * LANES, sums[r][v]);
    }
}

/* A strip is as many columns as the registers hold. */
BKL_SPECIALISED void
update_dense_strips (const BklUpdate *u, const BklPair *pairs, const int rows, const int vectors, Fetcher *fetcher)
{
  int done = 0;

  for (; done + DENSE_VECTORS <= vectors; done += DENSE_VECTORS)
    update_dense_rows (u, pairs, done * LANES, rows, DENSE_VECTORS, fetcher);
  if (done < vectors)
    update_dense_rows (u, pairs, done * LANES, rows, vectors % DENSE_VECTORS, fetcher);
}

BKL_SPECIALISED void
update_dense (const BklUpdate *u, const int vectors)
{
  Fetcher fetcher = fetcher_new (&u->ahead, u->n_pairs / DENSE_ROWS * MAX (vectors / DENSE_VECTORS, 1));
  gint64 done = 0;

  for (; done + DENSE_ROWS <= u->n_pairs; done += DENSE_ROWS)
    update_dense_strips (u, u->pairs + done, DENSE_ROWS, vectors, &fetcher);
  for (; done + 2 <= u->n_pairs; done += 2)
    update_dense_strips (u, u->pairs + done, 2, vectors, &fetcher);
  if (done < u->n_pairs)
    update_dense_strips (u, u->pairs + done, 1, vectors, &fetcher);
}

/* Compiles `loop` for each number of vectors, so that its sums stay in registers. */
#define OR_WIDER(loop, update, vectors)                                                                                \
  (vectors) < VECTORS && (update)->width <= (vectors) *LANES ? loop (update, MIN (vectors, VECTORS)):
#define FOR_WIDTH(loop, u)                                                                                             \
  (OR_WIDER (loop, u, 1) OR_WIDER (loop, u, 2) OR_WIDER (loop, u, 3) OR_WIDER (loop, u, 4) OR_WIDER (loop, u, 5)       \
       OR_WIDER (loop, u, 6) OR_WIDER (loop, u, 7) loop (u, VECTORS))

static void
update_any_dense (const BklUpdate *update)
{
  FOR_WIDTH (update_dense, update);
}

static void
update_any_sparse (const BklUpdate *update)
{
  FOR_WIDTH (update_sparse, update);
}

static void
copy_rows (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows)
{
  for (gint64 row = 0; row < n; row++)
    {
      const float *from = data + places[row], *later = data + places[MIN (row + ROWS_AHEAD, n - 1)];
      float *to = rows->values + row * BKL_PIECE_DEPTH;

      for (gint64 k = 0; k < depth; k += LANES)
        {
          __builtin_prefetch (later + k);
          vector_store (to + k, vector_load_first (from + k, depth - k));
        }
    }
}

static void
compress_rows (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows)
{
  float *kept_values = rows->values;
  guint16 *kept_offsets = rows->offsets;
  gint64 count = 0;

  for (gint64 row = 0; row < n; row++)
    {
      const float *from = data + places[row], *later = data + places[MIN (row + ROWS_AHEAD, n - 1)];

      rows->starts[row] = count;
      for (gint64 k = 0; k < depth; k += LANES)
        {
          Vector values = vector_load_first (from + k, depth - k);
          guint kept = vector_find_non_zero (values);

          __builtin_prefetch (later + k);
          vector_compress (values, kept, k, kept_values + count, kept_offsets + count);
          count += __builtin_popcount (kept);
        }
    }
  rows->starts[n] = count;
}

static gboolean
seems_sparse (const float *data, const gint64 *places, gint64 n, gint64 depth)
{
  gint64 count = 0;

  for (gint64 sample = 0; sample < N_SAMPLES; sample++)
    {
      const float *from = data + places[(2 * sample + 1) * n / (2 * N_SAMPLES)];

      for (gint64 k = 0; k < depth; k += LANES)
        count += __builtin_popcount (vector_find_non_zero (vector_load_first (from + k, depth - k)));
    }
  return (float) count <= MOST_SPARSE_DENSITY * (float) (N_SAMPLES * depth);
}

static void
transpose (const float *from, gint64 column_stride, gint64 rows, gint64 columns, gint64 taps, float *to,
           gint64 to_pitch)
{
  gint64 tap_pitch = rows / taps * to_pitch;

  for (gint64 column = 0; column < columns; column += LANES)
    for (gint64 row = 0, tap = 0, place = column; row < rows; row += LANES)
      {
        Vector tile[LANES];

        BKL_UNROLLED
        for (int i = 0; i < LANES; i++)
          tile[i] = column + i < columns ? vector_load_first (from + (column + i) * column_stride + row, rows - row)
                                         : vector_fill (0);
        vector_transpose (tile);
        BKL_UNROLLED
        for (int i = 0; i < LANES; i++)
          if (row + i < rows)
            {
              vector_store (to + place + tap * tap_pitch, tile[i]);
              tap = tap + 1 < taps ? tap + 1 : 0;
              place += tap == 0 ? to_pitch : 0;
            }
      }
}

static void
copy_matrix (const float *from, gint64 row_stride, gint64 column_stride, gint64 rows, gint64 columns, float *to,
             gint64 to_pitch)
{
  if (column_stride != 1 && row_stride == 1 && rows > 1)
    transpose (from, column_stride, rows, columns, 1, to, to_pitch);
  else if (column_stride == 1)
    for (gint64 r = 0; r < rows; r++, from += row_stride, to += to_pitch)
      for (gint64 c = 0; c < columns; c += LANES)
        vector_store (to + c, vector_load_first (from + c, columns - c));
  else
    for (gint64 r = 0; r < rows; r++, from += row_stride, to += to_pitch)
      {
        vector_store (to + (columns - 1) / LANES * LANES, vector_fill (0));
        for (gint64 c = 0; c < columns; c++)
          to[c] = from[c * column_stride];
      }
}

const BklMicro MICRO = {
  .update_dense = update_any_dense,
  .update_sparse = update_any_sparse,
  .copy_rows = copy_rows,
  .compress_rows = compress_rows,
  .seems_sparse = seems_sparse,
  .copy_matrix = copy_matrix,
  .transpose = transpose,
};

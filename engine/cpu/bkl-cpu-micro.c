#include "engine/cpu/bkl-cpu-micro.h"

#include <immintrin.h>

#define UNROLLED _Pragma ("GCC unroll 16")
#define SPECIALISED static inline __attribute__ ((always_inline))

#define CACHE_LINE 64
#define VECTORS (BKL_PANEL / BKL_VECTOR)

/* Six rows of four vectors leave just enough of the 32 registers for the operands. */
#define DENSE_ROWS 6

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

SPECIALISED void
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

static inline __mmask16
first_lanes (gint64 n)
{
  return n >= BKL_VECTOR ? 0xffff : (1U << n) - 1;
}

SPECIALISED void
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
      __m512 sums[VECTORS];

      fetch (&fetcher, &u->ahead);
      UNROLLED
      for (int v = 0; v < vectors; v++)
        sums[v] = _mm512_load_ps (place + v * BKL_VECTOR);
      for (gint64 i = starts[pair->input], end = starts[pair->input + 1]; i < end; i++)
        {
          const float *weights = (const float *) (piece + offsets[i]);
          __m512 input = _mm512_set1_ps (values[i]);

          /* Intel's processors split a multiplication whose address has an index, so keep this one in a register. */
          __asm__("" : "+r"(weights));
          UNROLLED
          for (int v = 0; v < vectors; v++)
            sums[v] = _mm512_fmadd_ps (input, _mm512_loadu_ps (weights + v * BKL_VECTOR), sums[v]);
        }
      UNROLLED
      for (int v = 0; v < vectors; v++)
        _mm512_store_ps (place + v * BKL_VECTOR, sums[v]);
    }
}

SPECIALISED void
update_dense_rows (const BklUpdate *u, const BklPair *pairs, const int rows, const int vectors, Fetcher *fetcher)
{
  const float *inputs[DENSE_ROWS], *piece = u->piece;
  float *places[DENSE_ROWS];
  __m512 sums[DENSE_ROWS][VECTORS];

  UNROLLED
  for (int r = 0; r < rows; r++)
    {
      inputs[r] = u->rows->values + pairs[r].input * BKL_PIECE_DEPTH;
      places[r] = u->sums + pairs[r].sum * u->pitch;
      UNROLLED
      for (int v = 0; v < vectors; v++)
        sums[r][v] = _mm512_load_ps (places[r] + v * BKL_VECTOR);
    }
  fetch (fetcher, &u->ahead);
  for (gint64 k = 0, depth = u->depth; k < depth; k++)
    {
      __m512 weights[VECTORS];

      UNROLLED
      for (int v = 0; v < vectors; v++)
        weights[v] = _mm512_loadu_ps (piece + k * BKL_PANEL + v * BKL_VECTOR);
      UNROLLED
      for (int r = 0; r < rows; r++)
        {
          __m512 input = _mm512_set1_ps (inputs[r][k]);

          UNROLLED
          for (int v = 0; v < vectors; v++)
            sums[r][v] = _mm512_fmadd_ps (input, weights[v], sums[r][v]);
        }
    }
  UNROLLED
  for (int r = 0; r < rows; r++)
    {
      UNROLLED
      for (int v = 0; v < vectors; v++)
        _mm512_store_ps (places[r] + v * BKL_VECTOR, sums[r][v]);
    }
}

SPECIALISED void
update_dense (const BklUpdate *u, const int vectors)
{
  Fetcher fetcher = fetcher_new (&u->ahead, u->n_pairs / DENSE_ROWS);
  gint64 done = 0;

  for (; done + DENSE_ROWS <= u->n_pairs; done += DENSE_ROWS)
    update_dense_rows (u, u->pairs + done, DENSE_ROWS, vectors, &fetcher);
  for (; done + 2 <= u->n_pairs; done += 2)
    update_dense_rows (u, u->pairs + done, 2, vectors, &fetcher);
  if (done < u->n_pairs)
    update_dense_rows (u, u->pairs + done, 1, vectors, &fetcher);
}

/* Compiles `loop` for each width, so that its sums stay in registers. */
#define FOR_WIDTH(loop, update)                                                                                        \
  ((update)->width > 3 * BKL_VECTOR   ? loop (update, 4)                                                               \
   : (update)->width > 2 * BKL_VECTOR ? loop (update, 3)                                                               \
   : (update)->width > BKL_VECTOR     ? loop (update, 2)                                                               \
                                      : loop (update, 1))

void
bkl_micro_update_dense (const BklUpdate *update)
{
  FOR_WIDTH (update_dense, update);
}

void
bkl_micro_update_sparse (const BklUpdate *update)
{
  FOR_WIDTH (update_sparse, update);
}

void
bkl_micro_copy_rows (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows)
{
  for (gint64 row = 0; row < n; row++)
    {
      const float *from = data + places[row], *later = data + places[MIN (row + ROWS_AHEAD, n - 1)];
      float *to = rows->values + row * BKL_PIECE_DEPTH;

      for (gint64 k = 0; k < depth; k += BKL_VECTOR)
        {
          __builtin_prefetch (later + k);
          _mm512_store_ps (to + k, _mm512_maskz_loadu_ps (first_lanes (depth - k), from + k));
        }
    }
}

/* A NaN counts. */
static inline __mmask16
find_non_zero (__m512 values)
{
  return _mm512_cmp_ps_mask (values, _mm512_setzero_ps (), _CMP_NEQ_UQ);
}

/* Compressing into a register and storing all of it is many times faster on Zen 4 than compressing into memory. */
void
bkl_micro_compress_rows (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows)
{
  const __m512i row_bytes = _mm512_set1_epi32 (BKL_PANEL * sizeof (float));
  const __m512i lanes = _mm512_setr_epi32 (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i first = _mm512_mullo_epi32 (lanes, row_bytes), step = _mm512_slli_epi32 (row_bytes, 4);
  float *kept_values = rows->values;
  guint16 *kept_offsets = rows->offsets;
  gint64 count = 0;

  for (gint64 row = 0; row < n; row++)
    {
      const float *from = data + places[row], *later = data + places[MIN (row + ROWS_AHEAD, n - 1)];
      __m512i offsets = first;

      rows->starts[row] = count;
      for (gint64 k = 0; k < depth; k += BKL_VECTOR, offsets = _mm512_add_epi32 (offsets, step))
        {
          __m512 values = _mm512_maskz_loadu_ps (first_lanes (depth - k), from + k);
          __mmask16 kept = find_non_zero (values);

          __builtin_prefetch (later + k);
          _mm512_storeu_ps (kept_values + count, _mm512_mask_compress_ps (values, kept, values));
          _mm256_storeu_si256 ((__m256i *) (kept_offsets + count),
                               _mm512_cvtepi32_epi16 (_mm512_mask_compress_epi32 (offsets, kept, offsets)));
          count += __builtin_popcount (kept);
        }
    }
  rows->starts[n] = count;
}

float
bkl_micro_estimate_density (const float *data, const gint64 *places, gint64 n, gint64 depth)
{
  gint64 count = 0;

  for (gint64 sample = 0; sample < N_SAMPLES; sample++)
    {
      const float *from = data + places[(2 * sample + 1) * n / (2 * N_SAMPLES)];

      for (gint64 k = 0; k < depth; k += BKL_VECTOR)
        count += __builtin_popcount (find_non_zero (_mm512_maskz_loadu_ps (first_lanes (depth - k), from + k)));
    }
  return (float) count / (float) (N_SAMPLES * depth);
}

/* Interleaving the two halves of sixteen vectors four times over transposes them. */
SPECIALISED void
transpose_tile (__m512 *tile)
{
  const __m512i low = _mm512_setr_epi32 (0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  const __m512i high = _mm512_add_epi32 (low, _mm512_set1_epi32 (BKL_VECTOR / 2));

  UNROLLED
  for (int round = 0; round < 4; round++)
    {
      __m512 mixed[BKL_VECTOR];

      UNROLLED
      for (int i = 0; i < BKL_VECTOR; i++)
        mixed[i] = _mm512_permutex2var_ps (tile[i / 2], i % 2 == 0 ? low : high, tile[i / 2 + BKL_VECTOR / 2]);
      UNROLLED
      for (int i = 0; i < BKL_VECTOR; i++)
        tile[i] = mixed[i];
    }
}

void
bkl_micro_transpose (const float *from, gint64 column_stride, gint64 rows, gint64 columns, gint64 taps, float *to,
                     gint64 to_pitch)
{
  gint64 tap_pitch = rows / taps * to_pitch;

  for (gint64 column = 0; column < columns; column += BKL_VECTOR)
    for (gint64 row = 0, tap = 0, place = column; row < rows; row += BKL_VECTOR)
      {
        __mmask16 present = first_lanes (rows - row);
        __m512 tile[BKL_VECTOR];

        UNROLLED
        for (int i = 0; i < BKL_VECTOR; i++)
          tile[i] = column + i < columns ? _mm512_maskz_loadu_ps (present, from + (column + i) * column_stride + row)
                                         : _mm512_setzero_ps ();
        transpose_tile (tile);
        UNROLLED
        for (int i = 0; i < BKL_VECTOR; i++)
          if (row + i < rows)
            {
              _mm512_storeu_ps (to + place + tap * tap_pitch, tile[i]);
              tap = tap + 1 < taps ? tap + 1 : 0;
              place += tap == 0 ? to_pitch : 0;
            }
      }
}

void
bkl_micro_copy_matrix (const float *from, gint64 row_stride, gint64 column_stride, gint64 rows, gint64 columns,
                       float *to, gint64 to_pitch)
{
  if (column_stride != 1 && row_stride == 1 && rows > 1)
    bkl_micro_transpose (from, column_stride, rows, columns, 1, to, to_pitch);
  else if (column_stride == 1)
    for (gint64 r = 0; r < rows; r++, from += row_stride, to += to_pitch)
      for (gint64 c = 0; c < columns; c += BKL_VECTOR)
        _mm512_storeu_ps (to + c, _mm512_maskz_loadu_ps (first_lanes (columns - c), from + c));
  else
    for (gint64 r = 0; r < rows; r++, from += row_stride, to += to_pitch)
      {
        _mm512_storeu_ps (to + (columns - 1) / BKL_VECTOR * BKL_VECTOR, _mm512_setzero_ps ());
        for (gint64 c = 0; c < columns; c++)
          to[c] = from[c * column_stride];
      }
}

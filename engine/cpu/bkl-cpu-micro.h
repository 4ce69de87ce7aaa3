/* The innermost loops of bkl-cpu-panels.c. They are compiled once for each kind of vector. */

#pragma once

#include <glib.h>

/* A piece is up to BKL_PIECE_DEPTH rows of BKL_PANEL weights each, without gaps. It fits the first cache. */
#define BKL_PANEL 64
#define BKL_PANEL_BYTES_LOG 8
#define BKL_PIECE_DEPTH 128

/* The floats in a cache line, and in the longest vector. */
#define BKL_VECTOR 16

#define BKL_UNROLLED _Pragma ("GCC unroll 16")
#define BKL_SPECIALISED static inline __attribute__ ((always_inline))

/* Which row of inputs adds to which row of sums. */
typedef struct
{
  guint32 input, sum;
} BklPair;

/* Rows of up to BKL_PIECE_DEPTH inputs. Both arrays have room for that many to a row, and one vector more. */
typedef struct
{
  float *values; /* if they are dense, BKL_PIECE_DEPTH apart */

  /* If they are sparse: for each value that is not 0, where its row of weights starts in a piece, in bytes; and for
   * each row and one more, where its values start. */
  guint16 *offsets;
  guint32 *starts;
} BklRows;

/* Memory to fetch ahead while computing: `n_runs` runs of cache lines. */
typedef struct
{
  const char *start;
  gint64 lines_per_run, pitch, n_runs; /* the pitch in bytes */
} BklAhead;

typedef struct
{
  const BklRows *rows;
  const BklPair *pairs;
  gint64 n_pairs;
  const float *piece;
  gint64 depth, width;
  float *sums; /* aligned, and padded to whole vectors */
  gint64 pitch;
  BklAhead ahead;
} BklUpdate;

typedef struct
{
  /* sums += inputs · piece. Both add the same products in the same order, but for those of zeros. */
  void (*update_dense) (const BklUpdate *update);
  void (*update_sparse) (const BklUpdate *update);

  /* Fill `rows` with `depth` inputs from each of `n` places in `data`. */
  void (*copy_rows) (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows);
  void (*compress_rows) (const float *data, const gint64 *places, gint64 n, gint64 depth, const BklRows *rows);

  /* Whether a sample of those inputs has enough zeros for the sparse loop to be the faster. */
  gboolean (*seems_sparse) (const float *data, const gint64 *places, gint64 n, gint64 depth);

  /* to[r · to_pitch + c] = from[r · row_stride + c · column_stride], and then zeros up to a whole vector. */
  void (*copy_matrix) (const float *from, gint64 row_stride, gint64 column_stride, gint64 rows, gint64 columns,
                       float *to, gint64 to_pitch);

  /* The same for a `row_stride` of 1, where row r goes to the place of row r % taps · rows / taps + r / taps. */
  void (*transpose) (const float *from, gint64 column_stride, gint64 rows, gint64 columns, gint64 taps, float *to,
                     gint64 to_pitch);
} BklMicro;

/* They give the same results, bit for bit. */
extern const BklMicro bkl_micro_avx2, bkl_micro_avx512;

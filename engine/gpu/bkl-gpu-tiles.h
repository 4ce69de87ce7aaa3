/* Convolutions as matrix products in tiles, with their chain as the epilogue.
 *
 * The output has a row for each pixel of the target and a column for each channel of a group. A row's terms are the
 * taps × a group's channels of the source, which are gathered on the way into shared memory and never stored. */

#pragma once

#include "engine/gpu/bkl-gpu-gather.h"
#include "engine/gpu/bkl-gpu-plan.h"

struct BklGpuProduct
{
  BklGpuWindow window;
  int maps, groups;
  int depth, width;              /* a group's channels in the source and in the target */
  const float *source, *weights; /* a group's weights have a row for each term */
};

/* Whether all its loads can be float4s. */
static inline bool
bkl_gpu_product_is_aligned (const BklGpuProduct &product)
{
  return bkl_gpu_is_aligned (product.source, product.depth) && bkl_gpu_is_aligned (product.weights, product.width);
}

/* The tiles that are compiled: X (name, rows, columns, terms at a time, threads, columns for a thread). */
#define BKL_GPU_TILES(X)                                                                                               \
  X (LARGE, 64, 64, 16, 128, 8)                                                                                        \
  X (MIDDLE, 64, 64, 32, 256, 4)                                                                                       \
  X (SMALL, 32, 32, 64, 256, 4)                                                                                        \
  X (SHALLOW, 32, 32, 32, 128, 4)

enum BklGpuTile
{
#define BKL_GPU_TILE_ENUMERATOR(NAME, ...) BKL_TILE_##NAME,
  BKL_GPU_TILES (BKL_GPU_TILE_ENUMERATOR) BKL_GPU_N_TILES
};

/* The blocks that the registers of a multiprocessor hold. */
constexpr int
bkl_gpu_count_resident (gint64 threads, gint64 thread_columns)
{
  return (int) ((thread_columns == 8 ? 384 : 512) / threads);
}

/* The only one for products that are not aligned. */
#define BKL_TILE_UNALIGNED BKL_TILE_MIDDLE

/* The terms may be split among several blocks, whose parts of the sums a second launch adds up. */
struct BklGpuTiling
{
  BklGpuTile tile;
  int parts;
};

/* The one that is expected to be the fastest on so many multiprocessors. */
BklGpuTiling bkl_gpu_tiling_choose (const BklGpuProduct &product, int processors, gint64 most_parts);

/* Plans a chain whose head is the product. */
void bkl_gpu_tiles_plan (BklGpuPlan *plan, const BklGpuProduct &product, const BklStep *steps, guint n_steps);

/* Plans the product alone, into `out`. */
void bkl_gpu_tiles_plan_into (BklGpuPlan *plan, const BklGpuProduct &product, BklGpuAccess access, float *out);

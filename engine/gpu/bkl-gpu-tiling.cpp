/* Large tiles compute the fastest, but one picture's layers have too few of them to fill a card. So the time of each
 * way to cut a product is estimated, in cycles of a multiprocessor. The choice depends on the shape and the card alone,
 * and never on a clock, so a result does not change from one run to the next. */

#include <cmath>

#include "engine/gpu/bkl-gpu-tiles.h"

struct Tile
{
  gint64 rows, columns, depth, threads, thread_columns;
};

#define DESCRIBE_TILE(NAME, ...) { __VA_ARGS__ },
static const Tile tiles[] = { BKL_GPU_TILES (DESCRIBE_TILE) };

static const gint64 most_tried_parts = 32;

/* These figures are fitted to the times of every tile and split on an H100, for the layers of ResNet-50 and VGG-16. The
 * first is the products in a cycle. */
static const double rate = 105;

/* What a block takes for a stage and for its start and end, whatever runs beside it; and what each output adds. */
static const double stage_cycles = 545, block_cycles = 3750, output_cycles = 0.41;

/* The launch that adds up the parts. */
static const double finish_cycles = 3240;

static double
estimate_cycles (const BklGpuProduct &p, const Tile &tile, gint64 parts, int processors)
{
  gint64 rows = p.maps, taps = 1, phases = 1;

  for (const BklGpuAxis &axis : p.window.axes)
    {
      rows *= bkl_divide_up (axis.target_length.value, axis.phases.value);
      taps *= bkl_divide_up (axis.size, axis.tap_step.value);
      phases *= MIN (axis.size, (gint64) axis.tap_step.value);
    }

  gint64 blocks = bkl_divide_up (rows, tile.rows) * bkl_divide_up (p.width, tile.columns) * p.groups * phases * parts;
  gint64 stages = bkl_divide_up (bkl_divide_up (taps * p.depth, tile.depth), parts);
  gint64 each = bkl_divide_up (blocks, processors);
  gint64 waves = bkl_divide_up (each, bkl_gpu_count_resident (tile.threads, tile.thread_columns));
  double area = tile.rows * tile.columns;
  double cycles =
      each * area * (stages * tile.depth / rate + output_cycles) + waves * (stages * stage_cycles + block_cycles);

  return parts == 1 ? cycles : cycles + finish_cycles;
}

BklGpuTiling
bkl_gpu_tiling_choose (const BklGpuProduct &product, int processors, gint64 most_parts)
{
  bool is_aligned = bkl_gpu_product_is_aligned (product);
  BklGpuTiling best = {};
  double least = INFINITY;

  for (int tile = 0; tile < BKL_GPU_N_TILES; tile++)
    for (int parts = 1; (is_aligned || tile == BKL_TILE_UNALIGNED) && parts <= MIN (most_parts, most_tried_parts);
         parts++)
      {
        double cycles = estimate_cycles (product, tiles[tile], parts, processors);

        if (cycles < least)
          {
            least = cycles;
            best = { (BklGpuTile) tile, parts };
          }
      }
  return best;
}

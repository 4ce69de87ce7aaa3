#include "engine/cpu/bkl-cpu-tile.h"

typedef struct
{
  BklCpuTask task;
  BklCpuFormula formula;
  float *out;
  gint64 count, tile;
} Map;

static dnnl_status_t
map_run (const BklCpuTask *task, const BklCpu *cpu G_GNUC_UNUSED)
{
  const Map *map = (const Map *) task;

#pragma omp parallel
  {
    _Alignas(BKL_CPU_ALIGNMENT) float values[BKL_TILE];
    BklCpuTiles tiles;

    bkl_cpu_tiles_init (&tiles);
#pragma omp for schedule(static) nowait
    for (gint64 start = 0; start < map->count; start += map->tile)
      {
        gint64 length = MIN (map->tile, map->count - start);
        float *place = bkl_cpu_tile_find (&map->formula.loop, map->out, start, length);

        bkl_cpu_formula_evaluate (&map->formula, &tiles, start, length, place != NULL ? place : values);
        if (place == NULL)
          bkl_cpu_tile_scatter (&map->formula.loop, map->out, start, length, values);
      }
  }
  return dnnl_success;
}

BklCpuTask *
bkl_cpu_map_new (const BklCpu *cpu, const BklStep *step)
{
  Map *map = g_new0 (Map, 1);
  BklLoop loop;
  gint64 row;

  bkl_loop_init_map (&loop, step);
  bkl_cpu_formula_init (&map->formula, step, &loop);
  map->out = bkl_view_data (&step->out);
  map->count = bkl_loop_count (&loop);

  /* With whole rows to a tile, a vector over the channels is the same in each tile. */
  row = loop.axes[loop.rank - 1].length;
  map->tile = row < BKL_TILE ? BKL_TILE / row * row : BKL_TILE;
  map->task = (BklCpuTask){ .run = map_run, .threads = bkl_cpu_threads_for_elements (cpu, map->count) };
  return &map->task;
}

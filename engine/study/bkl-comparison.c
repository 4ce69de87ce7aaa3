#include "engine/study/bkl-comparison.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-statistics.h"

static gsize
count_cells (const BklMap *map)
{
  return (gsize) map->width * map->height;
}

BklMap
bkl_map_resample (const BklMap *map, guint width, guint height)
{
  BklMap result = { .is_vector = map->is_vector, .width = width, .height = height };
  float density = (float) ((double) count_cells (map) / (double) count_cells (&result));

  result.values = g_new0 (float, count_cells (&result));
  for (gsize y = 0; y < height; y++)
    for (gsize x = 0; x < width; x++)
      result.values[y * width + x] =
          density
          * map->values[(2 * y + 1) * map->height / 2 / height * map->width + (2 * x + 1) * map->width / 2 / width];
  return result;
}

double
bkl_map_correlate (const BklMap *a, const BklMap *b, gboolean of_magnitudes)
{
  gsize n = count_cells (a);
  g_autofree double *values = g_new (double, 2 * n);

  for (gsize i = 0; i < 2 * n; i++)
    {
      float value = i < n ? a->values[i] : b->values[i - n];

      values[i] = of_magnitudes ? fabsf (value) : value;
    }
  return bkl_statistics_correlate_ranks (values, values + n, n);
}

static const BklMap *
get_map (const BklSide *side)
{
  return side->layer == side->explanation->layer ? &side->explanation->map
                                                 : &side->explanation->entries[side->layer].map;
}

static void
normalise (BklMap *map)
{
  double size = 0;

  for (gsize i = 0; i < count_cells (map); i++)
    size += fabsf (map->values[i]);
  for (gsize i = 0; size > 0 && i < count_cells (map); i++)
    map->values[i] = (float) (map->values[i] / size);
}

static void
add_side (BklComparison *comparison, const BklSide *side, const BklMap *finest)
{
  guint i = comparison->n_sides++;
  BklMap *map = &comparison->maps[i], *difference = &comparison->differences[i];

  comparison->sides[i] = (BklSide){ bkl_explanation_ref (side->explanation), side->layer };
  *map = bkl_map_resample (get_map (side), finest->width, finest->height);
  if (comparison->is_normalised)
    normalise (map);
  *difference = bkl_map_resample (map, finest->width, finest->height);
  for (gsize cell = 0; cell < count_cells (map); cell++)
    difference->values[cell] -= comparison->maps[0].values[cell];
  for (guint k = 0; k <= i; k++)
    comparison->correlations[i][k] = comparison->correlations[k][i] =
        bkl_map_correlate (map, &comparison->maps[k], FALSE);
}

BklComparison *
bkl_comparison_new (const BklSide *sides, guint n_sides, GError **error)
{
  g_autoptr (BklComparison) comparison = g_new0 (BklComparison, 1);
  const BklMap *first = get_map (&sides[0]), *finest = first;

  g_assert (n_sides <= BKL_MOST_SIDES);
  for (guint i = 1; i < n_sides; i++)
    {
      const BklMap *map = get_map (&sides[i]);

      if (map->is_vector != first->is_vector || (map->is_vector && map->width != first->width))
        {
          g_set_error (error, BKL_ERROR, BKL_ERROR_QUESTION,
                       _ ("The layers “%s” and “%s” cannot be compared. Choose layers with rows and columns, or "
                          "vectors of one length."),
                       sides[0].explanation->question->model->layers[sides[0].layer].title,
                       sides[i].explanation->question->model->layers[sides[i].layer].title);
          return NULL;
        }
      finest = count_cells (map) > count_cells (finest) ? map : finest;
      comparison->is_normalised |= sides[i].explanation->question->method != sides[0].explanation->question->method;
    }
  for (guint i = 0; i < n_sides; i++)
    add_side (comparison, &sides[i], finest);
  return g_steal_pointer (&comparison);
}

BklArray *
bkl_comparison_stack_maps (const BklComparison *comparison)
{
  const BklMap *maps = comparison->maps;
  BklArray *array =
      bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 3, { comparison->n_sides, maps->height, maps->width } });

  for (guint i = 0; i < comparison->n_sides; i++)
    memcpy (array->floats + i * count_cells (maps), maps[i].values, count_cells (maps) * sizeof (float));
  return array;
}

void
bkl_comparison_free (BklComparison *comparison)
{
  for (guint i = 0; i < comparison->n_sides; i++)
    {
      bkl_explanation_unref (comparison->sides[i].explanation);
      g_free (comparison->maps[i].values);
      g_free (comparison->differences[i].values);
    }
  g_free (comparison);
}

#include "engine/explain/bkl-averaging.h"

#include "engine/base/bkl-statistics.h"

static void
add_noise (float *values, gint64 count, const BklSampling *sampling, guint pass)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed_array ((guint32[]){ sampling->seed, pass }, 2);
  float lowest = values[0], highest = values[0];

  for (gint64 i = 0; i < count; i++)
    {
      lowest = MIN (lowest, values[i]);
      highest = MAX (highest, values[i]);
    }
  for (gint64 i = 0; i < count; i++)
    values[i] += (float) (sampling->noise * (highest - lowest) * bkl_statistics_draw_normal (rand));
}

float *
bkl_averaging_vary (BklMethod method, const BklSampling *sampling, const BklArray *input, guint pass)
{
  float *values = g_memdup2 (input->floats, input->count * sizeof (float));

  if (method == BKL_METHOD_SMOOTHGRAD)
    add_noise (values, input->count, sampling, pass);
  else
    for (gint64 i = 0; i < input->count; i++)
      values[i] *= (float) ((pass + 0.5) / sampling->passes);
  return values;
}

void
bkl_averaging_add (float *mean, const float *values, gint64 count, guint n_before)
{
  for (gint64 i = 0; i < count; i++)
    mean[i] += (values[i] - mean[i]) / (float) (n_before + 1);
}

void
bkl_averaging_add_entries (BklEntry *mean, const BklEntry *entries, guint n_entries, guint n_before)
{
  for (guint i = 0; i < n_entries; i++)
    {
      bkl_averaging_add (mean[i].map.values, entries[i].map.values, (gint64) mean[i].map.width * mean[i].map.height,
                         n_before);
      mean[i].positive += (entries[i].positive - mean[i].positive) / (n_before + 1);
      mean[i].negative += (entries[i].negative - mean[i].negative) / (n_before + 1);
    }
}

void
bkl_averaging_fill_entry (BklEntry *entry, const BklArray *values, const BklMap *map)
{
  memcpy (entry->map.values, map->values, sizeof (float) * map->width * map->height);
  entry->positive = entry->negative = 0;
  for (gint64 i = 0; i < values->count; i++)
    *(values->floats[i] < 0 ? &entry->negative : &entry->positive) += values->floats[i];
}

#include "engine/audit/bkl-ward.h"

#define NONE G_MAXUINT

/* A cluster goes by the number of its first point, and is a linked list of points. */
typedef struct
{
  float *distances;
  guint n;
  guint *sizes; /* 0 once it is part of another */
  guint *next, *last;
} Forest;

/* Of equally near ones it takes `favourite`, which ends the chain. */
static guint
find_nearest (const Forest *forest, guint cluster, guint favourite)
{
  const float *row = forest->distances + (gsize) cluster * forest->n;
  guint nearest = favourite;

  for (guint other = 0; other < forest->n; other++)
    if (other != cluster && forest->sizes[other] > 0 && (nearest == NONE || row[other] < row[nearest]))
      nearest = other;
  return nearest;
}

/* Lance and Williams: d(a ∪ b, c) = ((|a| + |c|) d(a, c) + (|b| + |c|) d(b, c) − |c| d(a, b)) / (|a| + |b| + |c|). */
static void
merge (Forest *forest, guint a, guint b)
{
  float *from_a = forest->distances + (gsize) a * forest->n;
  const float *from_b = forest->distances + (gsize) b * forest->n;
  double size_a = forest->sizes[a], size_b = forest->sizes[b], between = from_a[b];

  for (guint c = 0; c < forest->n; c++)
    if (c != a && c != b && forest->sizes[c] > 0)
      {
        double size_c = forest->sizes[c];

        from_a[c] = (float) (((size_a + size_c) * from_a[c] + (size_b + size_c) * from_b[c] - size_c * between)
                             / (size_a + size_b + size_c));
        forest->distances[(gsize) c * forest->n + a] = from_a[c];
      }
  forest->sizes[a] += forest->sizes[b];
  forest->sizes[b] = 0;
  forest->next[forest->last[a]] = b;
  forest->last[a] = forest->last[b];
}

/* A chain of nearest neighbours is followed until two are each other's, and those are merged. */
GArray *
bkl_ward_cluster (float *distances, guint n, guint *order)
{
  g_autofree guint *sizes = g_new0 (guint, n), *next = g_new0 (guint, n), *last = g_new0 (guint, n);
  g_autofree guint *chain = g_new0 (guint, n), *places = g_new0 (guint, n);
  Forest forest = { distances, n, sizes, next, last };
  GArray *clusters = g_array_new (FALSE, FALSE, sizeof (BklCluster));
  guint length = 0;

  for (guint i = 0; i < n; i++)
    {
      sizes[i] = 1;
      last[i] = i;
      next[i] = NONE;
    }
  while (clusters->len + 1 < n)
    {
      guint tip, before, nearest;

      if (length == 0)
        chain[length++] = 0;
      tip = chain[length - 1];
      before = length > 1 ? chain[length - 2] : NONE;
      nearest = find_nearest (&forest, tip, before);
      for (guint i = 0; i + 2 < length; i++)
        if (chain[i] == nearest) /* Only rounding can lead the chain back into itself. */
          nearest = before;
      if (nearest != before)
        {
          chain[length++] = nearest;
          continue;
        }
      merge (&forest, MIN (tip, before), MAX (tip, before));
      g_array_append_vals (clusters, &(BklCluster){ MIN (tip, before), sizes[MIN (tip, before)] }, 1);
      length -= 2;
    }

  for (guint point = 0, place = 0; place < n; point = next[point], place++)
    {
      order[place] = point;
      places[point] = place;
    }
  for (guint i = 0; i < clusters->len; i++)
    g_array_index (clusters, BklCluster, i).first = places[g_array_index (clusters, BklCluster, i).first];
  return clusters;
}

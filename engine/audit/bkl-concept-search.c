#include "engine/audit/bkl-concept-search.h"

#include <math.h>

#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

#define LEAST_SEEDS 480
#define N_WAVES 2
#define N_ROUNDS 5

/* Of two seeds that are so alike, one is enough. */
#define SAME_COSINE 0.5

typedef struct
{
  const BklMotifShape *shape;
  const BklSighting *pool;
  gsize n;

  /* Of the block that was scored last: a row of pictures for each concept. */
  float *scores, *effects;
  guint *bests;
} Search;

static void
score (const Search *search, BklConcept *const *concepts, guint n_concepts)
{
  BklConceptBlock block;
  BklConceptMatch matches[BKL_LANES];

  bkl_concept_block_init (&block, search->shape, concepts, n_concepts);
  for (gsize i = 0; i < search->n; i++)
    {
      bkl_concept_block_match (&block, &search->pool[i], matches);
      for (gsize lane = 0; lane < block.n; lane++)
        {
          search->scores[lane * search->n + i] = matches[lane].score;
          search->effects[lane * search->n + i] = matches[lane].effect;
          search->bests[lane * search->n + i] = matches[lane].best;
        }
    }
}

/* A concept for each of the motifs that push hardest for their size. Among many motifs, a weak mark's comes late. */
static GPtrArray *
sow (const Search *search)
{
  GPtrArray *seeds = g_ptr_array_new ();
  guint count = search->shape->count, each = MIN ((MAX (LEAST_SEEDS, count * count) - 1) / search->n + 1, count);

  for (const BklSighting *sighting = search->pool; sighting < search->pool + search->n; sighting++)
    {
      const BklMotifs *motifs = &sighting->motifs;
      double keys[BKL_MOST_MOTIFS];
      g_autofree guint *order = NULL;

      for (guint i = 0; i < count; i++)
        keys[i] = motifs->areas[i] > 0 ? fabsf (motifs->pushes[i]) / sqrt (motifs->areas[i]) : -1;
      order = bkl_statistics_order (keys, count);
      for (guint i = 0; i < each && keys[order[i]] >= 0; i++)
        {
          g_ptr_array_add (seeds, bkl_concept_new ());
          bkl_concept_add_maker (seeds->pdata[seeds->len - 1], search->shape, sighting, order[i]);
        }
    }
  return seeds;
}

/* Their numbers, those that cut the pictures most cleanly first. A seed's own picture has no score. */
static guint *
rank_seeds (const Search *search, const GPtrArray *seeds)
{
  g_autofree double *gains = g_new (double, seeds->len);

  for (guint i = 0, own = 0; i < seeds->len; i++)
    {
      float *scores = search->scores + i % BKL_LANES * search->n;

      if (i % BKL_LANES == 0)
        score (search, (BklConcept **) seeds->pdata + i, seeds->len - i);
      while (!g_hash_table_contains (((const BklConcept *) seeds->pdata[i])->makers, search->pool[own].entry->picture))
        own++;
      scores[own] = scores[search->n - 1];
      gains[i] = bkl_concept_cut (scores, search->n - 1, 0).gain;
    }
  return bkl_statistics_order (gains, seeds->len);
}

/* Whether it lies outside each concept that has been grown, and away from each other seed. */
static gboolean
is_new (const BklConcept *seed, const GPtrArray *chosen, gsize length)
{
  for (guint i = 0; i < chosen->len; i++)
    {
      const BklConcept *other = chosen->pdata[i];

      if (bkl_lanes_dot (seed->sum, other->sum, length) > (other->separation > 0 ? other->threshold : SAME_COSINE)
                                                              * sqrt (bkl_lanes_dot (other->sum, other->sum, length)))
        return FALSE;
    }
  return TRUE;
}

/* A seed is first joined by its nearest neighbours. */
static void
sprout (const Search *search, gsize lane, BklConcept *seed)
{
  g_autofree double *scores = g_new (double, search->n);
  g_autofree guint *order = NULL;

  for (gsize i = 0; i < search->n; i++)
    scores[i] = g_hash_table_contains (seed->makers, search->pool[i].entry->picture)
                    ? -1
                    : search->scores[lane * search->n + i];
  order = bkl_statistics_order (scores, search->n);
  for (guint i = 0; i < BKL_SMALLEST_GROUP; i++)
    bkl_concept_add_maker (seed, search->shape, &search->pool[order[i]], search->bests[lane * search->n + order[i]]);
}

/* Cuts its scores, and unless this is the last round makes it anew from the pictures above the cut. */
static void
grow (const Search *search, gsize lane, BklConcept *one, gboolean is_last)
{
  const BklConceptCut cut = bkl_concept_cut (search->scores + lane * search->n, search->n, 0);
  double effect = 0;

  one->separation = cut.separation;
  if (cut.size == 0)
    return;
  one->threshold = cut.threshold;
  one->background = cut.background;
  if (!is_last)
    {
      memset (one->sum, 0, sizeof one->sum);
      g_hash_table_remove_all (one->makers);
    }
  for (gsize i = 0, at = lane * search->n; i < search->n; i++, at++)
    if (search->scores[at] > cut.threshold)
      {
        effect += search->effects[at];
        if (!is_last)
          bkl_concept_add_maker (one, search->shape, &search->pool[i], search->bests[at]);
      }
  one->effect = fabs (effect) / cut.size;
}

static void
raise_block (const Search *search, BklConcept *const *seeds, guint n)
{
  for (guint round = 0; n > 0 && round <= N_ROUNDS; round++)
    {
      score (search, seeds, n);
      for (guint lane = 0; lane < n; lane++)
        if (round == 0)
          sprout (search, lane, seeds[lane]);
        else
          grow (search, lane, seeds[lane], round == N_ROUNDS);
    }
}

void
bkl_concept_search (const BklMotifShape *shape, const BklSighting *pool, guint n, GPtrArray *concepts)
{
  g_autofree float *scores = g_new (float, (gsize) BKL_LANES *n), *effects = g_new (float, (gsize) BKL_LANES *n);
  g_autofree guint *bests = g_new (guint, (gsize) BKL_LANES * n);
  const Search search = { shape, pool, n, scores, effects, bests };
  g_autoptr (GPtrArray) seeds = NULL, chosen = g_ptr_array_new ();
  g_autofree guint *order = NULL;

  if (n <= 2 * BKL_SMALLEST_GROUP)
    return;
  seeds = sow (&search);
  order = rank_seeds (&search, seeds);
  for (guint wave = 0, next = 0; wave < N_WAVES; wave++)
    {
      guint first = chosen->len;

      for (; next < seeds->len && chosen->len - first < BKL_LANES; next++)
        if (is_new (seeds->pdata[order[next]], chosen, shape->length))
          g_ptr_array_add (chosen, g_steal_pointer (&seeds->pdata[order[next]]));
      raise_block (&search, (BklConcept **) chosen->pdata + first, chosen->len - first);
    }
  g_ptr_array_extend (concepts, chosen, NULL, NULL);
  for (guint i = 0; i < seeds->len; i++)
    g_clear_pointer (&seeds->pdata[i], bkl_concept_free);
}

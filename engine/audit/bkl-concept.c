#include "engine/audit/bkl-concept.h"

#include <math.h>

#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

/* The cut moves to the widest gap that leaves this much of the upper part. */
#define LEAST_KEPT 0.85

/* Scores that differ by less are as good as equal. */
#define LEAST_VARIANCE 1e-4

gboolean
bkl_sighting_read (BklSighting *sighting, const BklAudit *audit, const BklAuditEntry *entry, GError **error)
{
  const BklMotifShape *shape = &audit->header->motifs;

  sighting->entry = entry;
  if (!bkl_audit_read_motifs (audit, entry, &sighting->motifs, error))
    return FALSE;
  for (gsize i = 0; i < shape->count; i++)
    if (sighting->motifs.areas[i] > 0)
      {
        float *vector = sighting->motifs.vectors + i * shape->length;

        bkl_whitening_apply (audit->whitening, vector, vector);
        bkl_lanes_normalise (vector, shape->length);
      }
  return TRUE;
}

BklConcept *
bkl_concept_new (void)
{
  BklConcept *one = g_new0 (BklConcept, 1);

  one->makers = g_hash_table_new (NULL, NULL);
  return one;
}

void
bkl_concept_free (BklConcept *one)
{
  g_hash_table_unref (one->makers);
  g_clear_pointer (&one->members, g_array_unref);
  g_clear_pointer (&one->classes, g_array_unref);
  g_free (one);
}

void
bkl_concept_add_maker (BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting, guint motif)
{
  bkl_lanes_add (one->sum, sighting->motifs.vectors + (gsize) motif * shape->length, 1, shape->length);
  g_hash_table_insert (one->makers, (gpointer) sighting->entry->picture, GUINT_TO_POINTER (motif + 1));
}

void
bkl_concept_block_init (BklConceptBlock *block, const BklMotifShape *shape, BklConcept *const *concepts, guint n)
{
  *block = (BklConceptBlock){ shape, concepts, MIN (n, BKL_LANES), { 0 }, { 0 } };
  for (gsize lane = 0; lane < block->n; lane++)
    {
      for (gsize i = 0; i < shape->length; i++)
        block->columns[i * BKL_LANES + lane] = concepts[lane]->sum[i];
      block->squares[lane] = bkl_lanes_dot (concepts[lane]->sum, concepts[lane]->sum, shape->length);
    }
}

/* The match comes with the motifs' products with the sum. */
static void
finish_match (const BklConcept *one, double square, const BklMotifShape *shape, const BklSighting *sighting,
              BklConceptMatch *match)
{
  const BklMotifs *motifs = &sighting->motifs;
  gsize own = GPOINTER_TO_UINT (g_hash_table_lookup (one->makers, sighting->entry->picture)), length = shape->length;
  float factor;

  if (own-- > 0)
    {
      square += 1 - 2 * match->cosines[own];
      for (gsize i = 0; i < shape->count; i++)
        match->cosines[i] -=
            (float) bkl_lanes_dot (motifs->vectors + i * length, motifs->vectors + own * length, length);
    }
  factor = square > LEAST_VARIANCE ? (float) (1 / sqrt (square)) : 0;
  match->best = 0;
  match->effect = 0;
  for (guint i = 0; i < shape->count; i++)
    {
      match->cosines[i] *= factor;
      match->best = match->cosines[i] > match->cosines[match->best] ? i : match->best;
      match->effect += match->cosines[i] > one->background ? motifs->pushes[i] : 0;
    }
  match->score = match->cosines[match->best];
}

void
bkl_concept_block_match (const BklConceptBlock *block, const BklSighting *sighting, BklConceptMatch *matches)
{
  const BklMotifShape *shape = block->shape;

  for (gsize i = 0; i < shape->count; i++)
    {
      float products[BKL_LANES];

      bkl_lanes_multiply (sighting->motifs.vectors + i * shape->length, block->columns, shape->length, products);
      for (guint lane = 0; lane < block->n; lane++)
        matches[lane].cosines[i] = products[lane];
    }
  for (guint lane = 0; lane < block->n; lane++)
    finish_match (block->concepts[lane], block->squares[lane], shape, sighting, &matches[lane]);
}

BklConceptMatch
bkl_concept_match (const BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting)
{
  BklConceptMatch match = { 0 };

  for (gsize i = 0; i < shape->count; i++)
    match.cosines[i] = (float) bkl_lanes_dot (sighting->motifs.vectors + i * shape->length, one->sum, shape->length);
  finish_match (one, bkl_lanes_dot (one->sum, one->sum, shape->length), shape, sighting, &match);
  return match;
}

static int
compare_descending (const void *a, const void *b)
{
  return (*(const float *) a < *(const float *) b) - (*(const float *) a > *(const float *) b);
}

static double
get_variance (const BklMoments *moments)
{
  return MAX (bkl_moments_get_variance (moments), LEAST_VARIANCE);
}

static BklMoments
take_away (const BklMoments *all, const BklMoments *part)
{
  BklMoments rest = *all;

  bkl_moments_add (&rest, part, -1);
  return rest;
}

/* Kittler and Illingworth's criterion. The upper cloud counts as no narrower than the lower, or a few scores that
 * happen to be close would win. */
static double
measure_gain (const BklMoments *all, const BklMoments *upper)
{
  const BklMoments lower = take_away (all, upper);
  double below = get_variance (&lower), above = MAX (get_variance (upper), below), whole = get_variance (all);
  double share = upper->count / all->count;

  return (upper->count * log (share * share * whole / above)
          + lower.count * log ((1 - share) * (1 - share) * whole / below))
         / 2;
}

BklConceptCut
bkl_concept_cut (const float *scores, guint n, double floor)
{
  g_autofree float *sorted = g_memdup2 (scores, n * sizeof (float));
  BklConceptCut cut = { .gain = -INFINITY };
  BklMoments all = { 0 }, upper = { 0 }, lower;

  qsort (sorted, n, sizeof (float), compare_descending);
  for (guint i = 0; i < n; i++)
    bkl_moments_take (&all, sorted[i]);
  for (guint size = 1; size + MAX (BKL_SMALLEST_GROUP, n / 10) <= n && sorted[size - 1] > floor; size++)
    {
      double gain;

      bkl_moments_take (&upper, sorted[size - 1]);
      if (size >= BKL_SMALLEST_GROUP && sorted[size - 1] > sorted[size]
          && (gain = measure_gain (&all, &upper)) > cut.gain)
        cut = (BklConceptCut){ .size = size, .gain = gain };
    }
  if (cut.size == 0)
    return cut;
  for (guint size = cut.size, least = MAX ((guint) ceil (LEAST_KEPT * size), BKL_SMALLEST_GROUP); size >= least; size--)
    if (sorted[size - 1] - sorted[size] > sorted[cut.size - 1] - sorted[cut.size])
      cut.size = size;
  upper = (BklMoments){ 0 };
  for (guint i = 0; i < cut.size; i++)
    bkl_moments_take (&upper, sorted[i]);
  lower = take_away (&all, &upper);
  cut.threshold = ((double) sorted[cut.size - 1] + sorted[cut.size]) / 2;
  cut.background = lower.sum / lower.count;
  cut.separation = bkl_grouping_separate (upper.sum / upper.count - cut.background, sqrt (get_variance (&upper)),
                                          sqrt (get_variance (&lower)), MIN (upper.count, lower.count));
  return cut;
}

void
bkl_concept_fill_map (const BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting, float *map)
{
  const BklConceptMatch match = bkl_concept_match (one, shape, sighting);

  for (guint i = 0; i < shape->width * shape->height; i++)
    map[i] = (float) CLAMP (
        (match.cosines[sighting->motifs.cells[i]] - one->background) / (one->threshold - one->background), 0, 1);
}

gboolean
bkl_concept_read_map (const BklConcept *one, const BklAudit *audit, const BklAuditEntry *entry, float *map,
                      GError **error)
{
  g_autofree BklSighting *sighting = g_new (BklSighting, 1);

  if (!bkl_sighting_read (sighting, audit, entry, error))
    return FALSE;
  bkl_concept_fill_map (one, &audit->header->motifs, sighting, map);
  return TRUE;
}

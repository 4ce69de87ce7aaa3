#include "engine/audit/bkl-concept-judge.h"

#include <math.h>

#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

/* In logits, or for other tasks in deviations of the answers. */
#define LEAST_LOGITS 0.4
#define LEAST_DEVIATIONS 0.15

/* The parts of objects seldom speak against their own class, and often for it. */
#define SEPARATION_AGAINST 3.3
#define SEPARATION_FOR 4.0

/* What so much of a class has belongs to it. */
#define WHOLE_CLASS 0.9
#define MOST_LIKENESS 0.2
#define N_COMPARED 48

/* Fewer pictures of a class are taken together with those of other such classes. */
#define FEW 3

/* The crop's side is at least this share of the picture's. */
#define LEAST_CROP 0.3

/* Of one class. */
typedef struct
{
  BklMoments scores[2]; /* without the concept, and with it */
  BklMoments effects;
  guint n_wanted; /* classmates that are still to be compared */
} Tally;

static double
get_deviation (const BklMoments *moments)
{
  return sqrt (bkl_moments_get_variance (moments));
}

double
bkl_concept_find_least_effect (const BklAudit *audit)
{
  BklMoments answers = { 0 };

  if (bkl_audit_get_task (audit) == BKL_TASK_CLASSIFY)
    return LEAST_LOGITS;
  for (guint i = 0; i < audit->entries->len; i++)
    bkl_moments_take (&answers, ((const BklAuditEntry *) audit->entries->pdata[i])->logit);
  return fmax (LEAST_DEVIATIONS * get_deviation (&answers), DBL_MIN);
}

static Tally *
get_tally (GHashTable *tallies, const BklAuditEntry *entry)
{
  gpointer key = GUINT_TO_POINTER (entry->class_index);

  if (!g_hash_table_contains (tallies, key))
    g_hash_table_insert (tallies, key, g_new0 (Tally, 1));
  return g_hash_table_lookup (tallies, key);
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  float first = ((const BklConceptMember *) a)->score, second = ((const BklConceptMember *) b)->score;

  return (first < second) - (first > second);
}

static int
compare_rivals (gconstpointer a, gconstpointer b)
{
  const BklConceptMember *one = a, *other = b;
  int order = bkl_audit_entry_compare_classes (&one->entry, &other->entry);

  return order != 0 ? order : (one->rival > other->rival) - (one->rival < other->rival);
}

static int
compare_classes (gconstpointer a, gconstpointer b)
{
  return (int) ((const BklConceptClass *) b)->size - (int) ((const BklConceptClass *) a)->size;
}

static void
list_classes (BklConcept *one, GHashTable *tallies)
{
  const BklConceptMember *members = (const BklConceptMember *) one->members->data;
  BklConceptClass *class = NULL;

  one->classes = g_array_new (FALSE, FALSE, sizeof (BklConceptClass));
  g_array_sort (one->members, compare_rivals);
  for (guint i = 0, run = 0, longest = 0; i < one->members->len; i++)
    {
      const Tally *tally = get_tally (tallies, members[i].entry);

      if (class == NULL || class->class_index != members[i].entry->class_index)
        {
          g_array_set_size (one->classes, one->classes->len + 1);
          class = &g_array_index (one->classes, BklConceptClass, one->classes->len - 1);
          *class = (BklConceptClass){ members[i].entry->class_index, (guint) tally->effects.count,
                                      (guint) (tally->scores[0].count + tally->scores[1].count),
                                      bkl_moments_get_mean (&tally->effects), -1 };
          longest = 0;
        }
      run = i > 0 && compare_rivals (&members[i - 1], &members[i]) == 0 ? run + 1 : 1;
      class->rival = run > longest ? members[i].rival : class->rival;
      longest = MAX (longest, run);
    }
  g_array_sort (one->classes, compare_classes);
  g_array_sort (one->members, compare_members);
}

/* From the members' classmates. A sleeve stands far apart from all shoes, and not from the other shirts. */
static double
separate_within_classes (const BklConcept *one, GHashTable *tallies, const BklMoments *all)
{
  BklMoments others = { 0 };

  for (guint i = 0; i < one->classes->len; i++)
    {
      const BklConceptClass *class = &g_array_index (one->classes, BklConceptClass, i);
      const Tally *tally = g_hash_table_lookup (tallies, GUINT_TO_POINTER (class->class_index));
      const BklMoments *without = tally->scores[0].count >= FEW ? &tally->scores[0] : &all[0];

      bkl_moments_add (&others, without, class->size / without->count);
    }
  return bkl_grouping_separate (bkl_moments_get_mean (&all[1]) - bkl_moments_get_mean (&others),
                                get_deviation (&all[1]), get_deviation (&others), MIN (all[0].count, all[1].count));
}

/* Where it does not belong to the class, it must move the answer clearly and by two standard errors. */
static gboolean
weigh_effects (BklConcept *one, GHashTable *tallies, double least_effect)
{
  gboolean is_suspect = FALSE;
  BklMoments of_few = { 0 };

  one->effect = 0;
  for (guint i = 0; i <= one->classes->len; i++)
    {
      const BklConceptClass *class = i < one->classes->len ? &g_array_index (one->classes, BklConceptClass, i) : NULL;
      const BklMoments *effects =
          class != NULL
              ? &((const Tally *) g_hash_table_lookup (tallies, GUINT_TO_POINTER (class->class_index)))->effects
              : &of_few;
      double mean = bkl_moments_get_mean (effects);

      if (class != NULL && class->size < FEW)
        {
          bkl_moments_add (&of_few, effects, 1);
          continue;
        }
      one->effect += fabs (effects->sum) / one->members->len;
      is_suspect |= effects->count >= MAX (BKL_SMALLEST_GROUP, one->members->len / 20)
                    && fabs (mean) >= MAX (least_effect, 2 * get_deviation (effects) / sqrt (effects->count))
                    && (mean < 0 ? one->separation >= SEPARATION_AGAINST
                                 : one->separation >= SEPARATION_FOR
                                       && (class == NULL || class->size < WHOLE_CLASS * class->class_size));
    }
  return is_suspect;
}

/* Adds what the picture shows apart from the concept, at the length 1. */
static gboolean
add_context (const BklConcept *one, const BklAudit *audit, const BklAuditEntry *entry, float *sum, GError **error)
{
  const BklMotifShape *shape = &audit->header->motifs;
  g_autofree BklSighting *sighting = g_new (BklSighting, 1);
  float context[BKL_MOTIF_MOST_LENGTH] = { 0 };
  BklConceptMatch match;

  if (!bkl_sighting_read (sighting, audit, entry, error))
    return FALSE;
  match = bkl_concept_match (one, shape, sighting);
  for (gsize i = 0; i < shape->count; i++)
    if (match.cosines[i] <= one->background)
      bkl_lanes_add (context, sighting->motifs.vectors + i * shape->length, (float) sighting->motifs.areas[i],
                     shape->length);
  bkl_lanes_add (
      context, one->sum,
      (float) (-bkl_lanes_dot (context, one->sum, shape->length) / bkl_lanes_dot (one->sum, one->sum, shape->length)),
      shape->length);
  bkl_lanes_normalise (context, shape->length);
  bkl_lanes_add (sum, context, 1, shape->length);
  return TRUE;
}

/* The mean cosine between two members' contexts, less that between a member's and a classmate's. A mark lies on
 * pictures of all kinds; what copies of one picture share, or one kind of handbag, is no mark. */
static gboolean
measure_likeness (BklConcept *one, const BklConceptTrial *trial, GHashTable *tallies, GError **error)
{
  const GPtrArray *entries = trial->audit->entries;
  g_autoptr (GHashTable) pictures = g_hash_table_new (NULL, NULL);
  float sums[2][BKL_MOTIF_MOST_LENGTH] = { 0 };
  gsize length = trial->audit->header->motifs.length;
  double counts[2] = { 0 }, n_strangers = 0;

  for (int has = TRUE; has >= FALSE; has--)
    for (guint i = 0; i < entries->len && counts[has] < N_COMPARED; i++)
      {
        const BklAuditEntry *entry = entries->pdata[trial->shuffled[i]];
        Tally *tally = get_tally (tallies, entry);

        if ((trial->scores[trial->shuffled[i]] > one->threshold) != has || (!has && tally->n_wanted + n_strangers == 0)
            || !g_hash_table_add (pictures, (gpointer) entry->picture))
          continue;
        if (has ? tally->scores[0].count >= FEW : tally->n_wanted > 0)
          tally->n_wanted += has ? 1 : -1;
        else
          n_strangers += has ? 1 : -1;
        counts[has]++;
        if (!add_context (one, trial->audit, entry, sums[has], error))
          return FALSE;
      }
  one->likeness = counts[1] < 2 ? 1
                                : (bkl_lanes_dot (sums[1], sums[1], length) - counts[1]) / (counts[1] * (counts[1] - 1))
                                      - bkl_lanes_dot (sums[0], sums[1], length) / (MAX (counts[0], 1) * counts[1]);
  return TRUE;
}

/* A square around the cells that show it clearly. */
static BklBounds
frame (const BklMotifShape *shape, const float *map)
{
  BklMoments across = { 0 }, down = { 0 };
  double side;

  for (guint y = 0; y < shape->height; y++)
    for (guint x = 0; x < shape->width; x++)
      if (map[y * shape->width + x] >= 1)
        {
          bkl_moments_take (&across, (x + 0.5) / shape->width);
          bkl_moments_take (&down, (y + 0.5) / shape->height);
        }
  if (across.count == 0)
    return (BklBounds){ 0, 0, 1, 1 };
  side = CLAMP (4 * MAX (get_deviation (&across), get_deviation (&down)) + 2.0 / shape->width, LEAST_CROP, 1);
  return bkl_bounds_around (CLAMP (bkl_moments_get_mean (&across), side / 2, 1 - side / 2),
                            CLAMP (bkl_moments_get_mean (&down), side / 2, 1 - side / 2), side, side);
}

static gboolean
find_crops (BklConcept *one, const BklAudit *audit, GError **error)
{
  float map[BKL_MOTIF_GRID_SIDE * BKL_MOTIF_GRID_SIDE];

  for (guint i = 0; i < MIN (one->members->len, BKL_CONCEPT_CROPS); i++)
    {
      if (!bkl_concept_read_map (one, audit, g_array_index (one->members, BklConceptMember, i).entry, map, error))
        return FALSE;
      one->crops[i] = frame (&audit->header->motifs, map);
    }
  return TRUE;
}

gboolean
bkl_concept_judge (BklConcept *one, const BklConceptTrial *trial, double least_separation, GError **error)
{
  const GPtrArray *entries = trial->audit->entries;
  const BklConceptCut cut = bkl_concept_cut (trial->scores, entries->len, one->threshold);
  g_autoptr (GHashTable) tallies = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  BklMoments all[2] = { 0 };

  if ((one->separation = cut.separation) < least_separation)
    return TRUE;
  one->threshold = cut.threshold;
  one->members = g_array_sized_new (FALSE, FALSE, sizeof (BklConceptMember), cut.size);
  for (guint i = 0; i < entries->len; i++)
    {
      gboolean has = trial->scores[i] > one->threshold;
      Tally *tally = get_tally (tallies, entries->pdata[i]);

      bkl_moments_take (&all[has], trial->scores[i]);
      bkl_moments_take (&tally->scores[has], trial->scores[i]);
      if (has)
        bkl_moments_take (&tally->effects, trial->effects[i]);
      g_array_append_vals (
          one->members, &(BklConceptMember){ entries->pdata[i], trial->scores[i], trial->effects[i], trial->rivals[i] },
          has);
    }
  list_classes (one, tallies);
  if ((one->separation = fmin (one->separation, separate_within_classes (one, tallies, all))) < least_separation)
    {
      g_clear_pointer (&one->members, g_array_unref);
      return TRUE;
    }
  if (!measure_likeness (one, trial, tallies, error))
    return FALSE;
  one->is_shortcut = weigh_effects (one, tallies, trial->least_effect) && one->likeness <= MOST_LIKENESS;
  return find_crops (one, trial->audit, error);
}

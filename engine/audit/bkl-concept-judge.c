#include "engine/audit/bkl-concept-judge.h"

#include <math.h>

#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

/* In logits, or for other tasks in deviations of the answers. */
#define LEAST_LOGITS 0.4
#define LEAST_DEVIATIONS 0.15

/* How foreign a concept must be. A part of an object comes in degrees, so that its classmates have something like it.
 */
typedef struct
{
  double least_separation, most_resemblance;
} Bar;

/* Such parts seldom speak against their own class, and often for it. */
static const Bar bar_against = { 3.1, 0.29 }, bar_for = { 4.0, 0.25 };

/* From here on, no resemblance counts. */
#define FAR_APART 5.5

/* What so much of a class has belongs to it. */
#define WHOLE_CLASS 0.9

/* Pictures that are more alike than the first show no mark. From the second on they are copies, and left to clusters.
 */
#define MOST_LIKENESS 0.2
#define LIKENESS_OF_COPIES 0.5

/* How much the concept's own cells count in a context, which must not be empty. */
#define FAINT 0.05F

/* Fewer pictures of a class are taken together with those of other such classes. */
#define FEW 3

/* In so many classes, so many pictures with the concept and without it are read. */
#define N_CHIEF_CLASSES 12
#define N_WITH 64
#define N_WITHOUT 32

/* The crop's side is at least this share of the picture's. */
#define LEAST_CROP 0.3

/* Of one class, or of all: the pictures without the concept, and those with it. */
typedef struct
{
  guint class_index;
  BklMoments scores[2];
  const BklAuditEntry *drawn[2][N_WITH];
} Tally;

/* What pictures without the concept have. */
typedef struct
{
  float pushes[BKL_MOTIF_MOST_CELLS], context[BKL_MOTIF_MOST_LENGTH];
} Baseline;

typedef struct
{
  BklConcept *one;
  const BklAudit *audit;
  const BklMotifShape *shape;
  GPtrArray *tallies; /* of the classes that have members, those with most first */
  Tally all;
  BklSighting sighting;

  /* Of the members that were read: their contexts, and those of their classmates. */
  double n_read;
  float contexts[BKL_MOTIF_MOST_LENGTH], of_classmates[BKL_MOTIF_MOST_LENGTH];
} Hearing;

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

static void
count_entry (Tally *tally, const BklAuditEntry *entry, float score, gboolean has)
{
  if (tally->scores[has].count < N_WITH)
    tally->drawn[has][(guint) tally->scores[has].count] = entry;
  bkl_moments_take (&tally->scores[has], score);
}

static int
compare_tallies (gconstpointer a, gconstpointer b)
{
  const Tally *one = *(Tally *const *) a, *other = *(Tally *const *) b;

  return one->scores[1].count != other->scores[1].count
             ? (int) (other->scores[1].count - one->scores[1].count)
             : (one->class_index > other->class_index) - (one->class_index < other->class_index);
}

static void
count_classes (Hearing *hearing, const BklConceptTrial *trial)
{
  g_autoptr (GHashTable) tallies = g_hash_table_new (NULL, NULL);

  for (int has = TRUE; has >= FALSE; has--)
    for (guint i = 0; i < trial->audit->entries->len; i++)
      {
        const BklAuditEntry *entry = trial->audit->entries->pdata[trial->shuffled[i]];
        float score = trial->scores[trial->shuffled[i]];
        Tally *tally;

        if ((score > hearing->one->threshold) != has)
          continue;
        if ((tally = g_hash_table_lookup (tallies, GUINT_TO_POINTER (entry->class_index))) == NULL && has)
          {
            g_ptr_array_add (hearing->tallies, tally = g_new0 (Tally, 1));
            g_hash_table_insert (tallies, GUINT_TO_POINTER (tally->class_index = entry->class_index), tally);
          }
        if (tally != NULL)
          count_entry (tally, entry, score, has);
        count_entry (&hearing->all, entry, score, has);
      }
  g_ptr_array_sort (hearing->tallies, compare_tallies);
}

/* The scores of the members' classmates. A sleeve stands far apart from all shoes, and not from the other shirts. */
static BklMoments
score_classmates (const Hearing *hearing)
{
  BklMoments scores = { 0 };

  for (guint i = 0; i < hearing->tallies->len; i++)
    {
      const Tally *tally = hearing->tallies->pdata[i];
      const BklMoments *without = tally->scores[0].count >= FEW ? &tally->scores[0] : &hearing->all.scores[0];

      bkl_moments_add (&scores, without, tally->scores[1].count / without->count);
    }
  return scores;
}

/* Reads a picture's map of the concept, and adds its context: what it shows apart from that, at the length `weight`. */
static gboolean
read_picture (Hearing *hearing, const BklAuditEntry *entry, float *map, float *contexts, float weight, GError **error)
{
  const BklMotifs *motifs = &hearing->sighting.motifs;
  const float *sum = hearing->one->sum;
  gsize length = hearing->shape->length;
  float context[BKL_MOTIF_MOST_LENGTH] = { 0 }, areas[BKL_MOST_MOTIFS] = { 0 };

  if (!bkl_sighting_read (&hearing->sighting, hearing->audit, entry, error))
    return FALSE;
  bkl_concept_fill_map (hearing->one, hearing->shape, &hearing->sighting, map);
  for (guint i = 0; i < hearing->shape->width * hearing->shape->height; i++)
    areas[motifs->cells[i]] += map[i] == 0 ? 1 : FAINT;
  for (gsize i = 0; i < hearing->shape->count; i++)
    bkl_lanes_add (context, motifs->vectors + i * length, areas[i], length);
  bkl_lanes_add (context, sum, (float) (-bkl_lanes_dot (context, sum, length) / bkl_lanes_dot (sum, sum, length)),
                 length);
  bkl_lanes_normalise (context, length);
  bkl_lanes_add (contexts, context, weight, length);
  return TRUE;
}

static gboolean
read_baseline (Hearing *hearing, const Tally *tally, Baseline *baseline, GError **error)
{
  guint n = (guint) MIN (tally->scores[0].count, N_WITHOUT);
  float map[BKL_MOTIF_MOST_CELLS];

  *baseline = (Baseline){ 0 };
  for (guint i = 0; i < n; i++)
    {
      if (!read_picture (hearing, tally->drawn[0][i], map, baseline->context, 1 / (float) n, error))
        return FALSE;
      for (guint cell = 0; cell < hearing->shape->width * hearing->shape->height; cell++)
        baseline->pushes[cell] += hearing->sighting.motifs.cell_pushes[cell] / (float) n;
    }
  return TRUE;
}

static int
find_commonest (const int *values, guint n)
{
  guint most = 0;
  int commonest = -1;

  for (guint i = 0; i < n; i++)
    {
      guint count = 0;

      for (guint k = 0; k < n; k++)
        count += values[k] == values[i];
      commonest = count > most ? values[i] : commonest;
      most = MAX (most, count);
    }
  return commonest;
}

/* A member's effect is the push of the concept's cells, less what its classmates have in the same cells. */
static gboolean
read_members (Hearing *hearing, const Tally *tally, guint most, const Baseline *baseline, BklMoments *effects,
              GError **error)
{
  guint size = (guint) tally->scores[1].count, n = MIN (size, most);
  const BklMotifs *motifs = &hearing->sighting.motifs;
  float map[BKL_MOTIF_MOST_CELLS];
  int rivals[N_WITH];

  for (guint i = 0; i < n; i++)
    {
      double effect = 0;

      if (!read_picture (hearing, tally->drawn[1][i], map, hearing->contexts, 1, error))
        return FALSE;
      for (guint cell = 0; cell < hearing->shape->width * hearing->shape->height; cell++)
        effect += map[cell] * (motifs->cell_pushes[cell] - baseline->pushes[cell]);
      bkl_moments_take (effects, effect);
      rivals[i] = motifs->rival;
    }
  hearing->n_read += n;
  bkl_lanes_add (hearing->of_classmates, baseline->context, (float) n, hearing->shape->length);
  g_array_append_vals (hearing->one->classes,
                       &(BklConceptClass){ tally->class_index, size, size + (guint) tally->scores[0].count,
                                           bkl_moments_get_mean (effects), find_commonest (rivals, n) },
                       1);
  return TRUE;
}

static gboolean
clears (const BklConcept *one, const Bar *bar)
{
  return one->separation >= FAR_APART
         || (one->separation >= bar->least_separation && one->resemblance <= bar->most_resemblance);
}

static gboolean
belongs_to (const Tally *tally)
{
  return tally->scores[1].count
         >= MAX (BKL_SMALLEST_GROUP, WHOLE_CLASS * (tally->scores[0].count + tally->scores[1].count));
}

/* Clearly, and by two standard errors. What belongs to one class is bound to speak against the others. */
static gboolean
moves_answer (const Hearing *hearing, const BklMoments *effects, double least_effect)
{
  double mean = bkl_moments_get_mean (effects);
  gboolean is_against = mean < 0;

  for (guint i = 0; i < hearing->tallies->len; i++)
    is_against &= !belongs_to (hearing->tallies->pdata[i]);
  return effects->count >= BKL_SMALLEST_GROUP
         && fabs (mean) >= MAX (least_effect, 2 * get_deviation (effects) / sqrt (effects->count))
         && clears (hearing->one, is_against ? &bar_against : &bar_for);
}

/* Lists the classes. It is a suspect if it moves the answer in one to which it does not belong. */
static gboolean
weigh_classes (Hearing *hearing, double least_effect, gboolean *is_suspect, GError **error)
{
  BklConcept *one = hearing->one;
  BklMoments of_few = { 0 };
  Baseline of_all, own;

  one->classes = g_array_new (FALSE, FALSE, sizeof (BklConceptClass));
  one->effect = 0;
  if (!read_baseline (hearing, &hearing->all, &of_all, error))
    return FALSE;
  for (guint i = 0; i < hearing->tallies->len; i++)
    {
      const Tally *tally = hearing->tallies->pdata[i];
      double size = tally->scores[1].count, others = tally->scores[0].count;
      gboolean is_chief = i < N_CHIEF_CLASSES && size >= BKL_SMALLEST_GROUP,
               has_own = i < N_CHIEF_CLASSES && others >= FEW;
      BklMoments effects = { 0 };

      if ((has_own && !read_baseline (hearing, tally, &own, error))
          || !read_members (hearing, tally, i < N_CHIEF_CLASSES ? N_WITH : FEW, has_own ? &own : &of_all, &effects,
                            error))
        return FALSE;
      one->effect += fabs (bkl_moments_get_mean (&effects)) * size / hearing->all.scores[1].count;
      bkl_moments_add (&of_few, &effects, !is_chief && !belongs_to (tally));
      *is_suspect |= is_chief && !belongs_to (tally) && moves_answer (hearing, &effects, least_effect);
    }
  *is_suspect |= moves_answer (hearing, &of_few, least_effect);
  return TRUE;
}

/* The mean cosine between two members' contexts, from 0 at that between a member's and a classmate's, to 1. A mark lies
 * on pictures of all kinds; what copies of one picture share is no mark. */
static double
measure_likeness (const Hearing *hearing)
{
  gsize length = hearing->shape->length;
  double n = hearing->n_read;
  double within = (bkl_lanes_dot (hearing->contexts, hearing->contexts, length) - n) / (n * (n - 1));
  double between = bkl_lanes_dot (hearing->contexts, hearing->of_classmates, length) / (n * n);

  return between < 1 ? (within - between) / (1 - between) : 1;
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  float first = ((const BklConceptMember *) a)->score, second = ((const BklConceptMember *) b)->score;

  return (first < second) - (first > second);
}

static void
list_members (BklConcept *one, const BklConceptTrial *trial, guint size)
{
  one->members = g_array_sized_new (FALSE, FALSE, sizeof (BklConceptMember), size);
  for (guint i = 0; i < trial->audit->entries->len; i++)
    if (trial->scores[i] > one->threshold)
      g_array_append_vals (one->members, &(BklConceptMember){ trial->audit->entries->pdata[i], trial->scores[i] }, 1);
  g_array_sort (one->members, compare_members);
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
  side = CLAMP (4 * MAX (get_deviation (&across), get_deviation (&down)) + 1.5 / shape->width, LEAST_CROP, 1);
  return bkl_bounds_around (CLAMP (bkl_moments_get_mean (&across), side / 2, 1 - side / 2),
                            CLAMP (bkl_moments_get_mean (&down), side / 2, 1 - side / 2), side, side);
}

static gboolean
find_crops (BklConcept *one, const BklAudit *audit, GError **error)
{
  float map[BKL_MOTIF_MOST_CELLS];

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
  const BklConceptCut cut = bkl_concept_cut (trial->scores, trial->audit->entries->len, one->threshold);
  g_autoptr (GPtrArray) tallies = g_ptr_array_new_with_free_func (g_free);
  Hearing hearing = { .one = one, .audit = trial->audit, .shape = &trial->audit->header->motifs, .tallies = tallies };
  const BklMoments *with = &hearing.all.scores[1];
  gboolean is_suspect = FALSE;
  BklMoments without;

  if ((one->separation = cut.separation) < least_separation)
    return TRUE;
  one->threshold = cut.threshold;
  count_classes (&hearing, trial);
  without = score_classmates (&hearing);
  one->separation =
      fmin (one->separation,
            bkl_grouping_separate (bkl_moments_get_mean (with) - bkl_moments_get_mean (&without), get_deviation (with),
                                   get_deviation (&without), MIN (with->count, hearing.all.scores[0].count)));
  if (one->separation < least_separation)
    return TRUE;
  one->resemblance = bkl_moments_get_mean (&without) / bkl_moments_get_mean (with);
  if (!weigh_classes (&hearing, trial->least_effect, &is_suspect, error))
    return FALSE;
  if ((one->likeness = measure_likeness (&hearing)) >= LIKENESS_OF_COPIES)
    return TRUE;
  one->is_like_mark = one->likeness <= MOST_LIKENESS && clears (one, &bar_for);
  one->is_shortcut = one->likeness <= MOST_LIKENESS && is_suspect;
  list_members (one, trial, cut.size);
  return find_crops (one, trial->audit, error);
}

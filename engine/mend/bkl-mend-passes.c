#include "engine/mend/bkl-mend-passes.h"

#include <math.h>

#include "engine/audit/bkl-concept.h"
#include "engine/base/bkl-statistics.h"
#include "engine/mend/bkl-directions.h"
#include "engine/passes/bkl-probe.h"

#define MOST_TO_A_PASS 32U
#define MOST_EXPLAINED 24U
#define MOST_EXAMPLES 6U

/* Of the rows that are kept, which bounds the memory and the time of the fit. */
#define MOST_FLOATS (1 << 23)
#define LEAST_ROWS 16 /* of a picture */

/* A cell belongs to the concept from here on. For a cluster, that is a share of its heatmap's peak. */
#define INSIDE 0.25F

/* Where a picture shows what the group has in common. */
typedef struct
{
  guint width, height;
  float values[BKL_AUDIT_MAP_SIDE * BKL_AUDIT_MAP_SIDE];
} Mask;

static gboolean
read_mask (const BklMendPasses *passes, const BklAuditEntry *entry, Mask *mask, GError **error)
{
  const BklAuditHeader *header = passes->audit->header;
  float peak = FLT_MIN;

  if (passes->group->by_concept != NULL)
    {
      *mask = (Mask){ header->motifs.width, header->motifs.height, { 0 } };
      return bkl_concept_read_map (passes->group->by_concept, passes->audit, entry, mask->values, error);
    }
  *mask = (Mask){ header->map_width, header->map_height, { 0 } };
  if (!bkl_audit_read_entry (passes->audit, entry, mask->values, NULL, error))
    return FALSE;
  for (guint i = 0; i < mask->width * mask->height; i++)
    peak = fmaxf (peak, mask->values[i] = fabsf (mask->values[i]));
  for (guint i = 0; i < mask->width * mask->height; i++)
    mask->values[i] /= peak;
  return TRUE;
}

/* Whether it covers any of that cell of another grid. */
static gboolean
covers (const Mask *mask, guint cell, guint width, guint height)
{
  guint column = cell % width, row = cell / width;

  for (guint y = row * mask->height / height; y * height < (row + 1) * mask->height; y++)
    for (guint x = column * mask->width / width; x * width < (column + 1) * mask->width; x++)
      if (mask->values[y * mask->width + x] >= INSIDE)
        return TRUE;
  return FALSE;
}

/* By one cell each way, since places beside a mark see some of it too. */
static void
widen (Mask *mask)
{
  const Mask narrow = *mask;

  for (guint y = 0, i = 0; y < mask->height; y++)
    for (guint x = 0; x < mask->width; x++, i++)
      mask->values[i] =
          fmaxf (fmaxf (narrow.values[i], fmaxf (narrow.values[i - (x > 0)], narrow.values[i + (x + 1 < mask->width)])),
                 fmaxf (narrow.values[y > 0 ? i - mask->width : i],
                        narrow.values[y + 1 < mask->height ? i + mask->width : i]));
}

typedef gboolean (*Visit) (gpointer data, guint index, const BklExplanation *explanation, GError **error);

static void
choose_class (gpointer entry, const BklSight *sight G_GNUC_UNUSED, GArray *aims)
{
  g_array_append_vals (aims, &BKL_AIM_AT (((const BklAuditEntry *) entry)->class_index), 1);
}

static gboolean
load_case (const BklMendPasses *passes, const BklModel *model, BklAuditEntry *entry, BklCase *one, GError **error)
{
  g_autofree char *path = g_build_filename (passes->folder, entry->picture->file.name, NULL);

  *one = (BklCase){ .input = bkl_input_load (path, &model->facts, &model->settings, error),
                    .choose = choose_class,
                    .data = entry };
  return one->input != NULL;
}

/* Answers the question for the first `n` entries. */
static gboolean
visit_all (const BklMendPasses *passes, const BklQuestion *question, const GPtrArray *entries, guint n, Visit visit,
           gpointer data, GError **error)
{
  guint suggested = bkl_explainer_suggest_pictures (passes->explainer, question, error),
        pictures = MIN (MIN (suggested, MOST_TO_A_PASS), n);
  gboolean is_good = suggested > 0;

  for (guint first = 0; is_good && first < n; first += pictures)
    {
      BklCase cases[MOST_TO_A_PASS] = { 0 };
      guint count = MIN (pictures, n - first);

      for (guint i = 0; is_good && i < count; i++)
        is_good = load_case (passes, question->model, entries->pdata[first + i], &cases[i], error);
      is_good = is_good && !g_cancellable_set_error_if_cancelled (passes->progress->cancellable, error)
                && bkl_explainer_ask_many (passes->explainer, question, cases, count, pictures,
                                           passes->progress->cancellable, error);
      for (guint i = 0; i < count; i++)
        {
          if (is_good && cases[i].problem != NULL)
            {
              g_propagate_error (error, g_steal_pointer (&cases[i].problem));
              is_good = FALSE;
            }
          is_good = is_good && visit (data, first + i, cases[i].explanations->pdata[0], error);
          g_clear_pointer (&cases[i].input, bkl_input_unref);
          bkl_case_clear (&cases[i]);
        }
      bkl_progress_advance (passes->progress, count);
    }
  return is_good;
}

/* `layer` may be NULL. */
static BklQuestion *
ask_forward (const BklQuestion *like, const char *layer)
{
  BklQuestion *question = bkl_question_new (like->model, NULL);

  question->method = BKL_METHOD_NONE;
  question->every_layer = FALSE;
  bkl_question_set_layer (question, layer);
  return question;
}

typedef struct
{
  const BklMendPasses *passes;
  const BklPlaces *places;
  const GPtrArray *entries;
  float *means; /* of each place, for the plain pictures; NULL for the marked ones */
  BklPlaceSample sample;
  GRand *rand;
} Gathering;

static BklPlaceSample
new_sample (guint row_size)
{
  return (BklPlaceSample){ g_array_new (FALSE, FALSE, row_size), g_array_new (FALSE, FALSE, sizeof (guint)), 0, 0 };
}

static void
gathering_clear (Gathering *gathering)
{
  g_array_unref (gathering->sample.rows);
  g_array_unref (gathering->sample.places);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gathering, gathering_clear)

/* Draws rows from the picture's places, or from those of them that show the concept. */
static gboolean
gather (gpointer data, guint index, const BklExplanation *explanation, GError **error)
{
  Gathering *gathering = data;
  const BklPlaces *places = gathering->places;
  gsize length = bkl_lanes_round_up (places->n_channels), n = 0;
  gsize most = MAX (MOST_FLOATS / length / gathering->entries->len, LEAST_ROWS);
  g_autofree guint *chosen = g_new (guint, places->n_places);
  g_autofree float *row = g_new0 (float, length);
  Mask mask = { 0 };

  if (gathering->means == NULL && !read_mask (gathering->passes, gathering->entries->pdata[index], &mask, error))
    return FALSE;
  widen (&mask);
  for (guint i = 0; i < places->n_places; i++)
    if (gathering->means != NULL
        || (places->cells[i] >= 0 && covers (&mask, places->cells[i], places->width, places->height)))
      chosen[n++] = i;
  for (gsize i = 0; gathering->means != NULL && i < places->n_places; i++)
    {
      bkl_places_copy_row (places, explanation->values->floats, i, row);
      bkl_lanes_add (gathering->means + i * length, row, 1 / (float) gathering->entries->len, length);
    }
  gathering->sample.n_pictures++;
  gathering->sample.n_places += (double) n;
  for (gsize i = 0; i < MIN (n, most); i++)
    {
      guint *drawn = &chosen[g_rand_int_range (gathering->rand, (int) i, (int) n)];

      bkl_places_copy_row (places, explanation->values->floats, *drawn, row);
      g_array_append_vals (gathering->sample.rows, row, 1);
      g_array_append_vals (gathering->sample.places, drawn, 1);
      *drawn = chosen[i];
    }
  return TRUE;
}

gboolean
bkl_mend_passes_fit (const BklMendPasses *passes, const BklQuestion *question, const BklTensor *tensor,
                     BklCorrection *correction, GError **error)
{
  g_autoptr (BklQuestion) forward = ask_forward (question, tensor->name);
  g_autoptr (GRand) rand = g_rand_new_with_seed (0);
  guint row_size = bkl_lanes_round_up (tensor->shape.dims[tensor->channel_axis]) * sizeof (float);
  g_autofree float *means = g_malloc0_n (bkl_tensor_count_places (tensor), row_size);
  g_auto (BklPlaces) places = { 0 };
  g_auto (Gathering) marked = { passes, &places, passes->sets->marked, NULL, new_sample (row_size), rand };
  g_auto (Gathering) plain = { passes, &places, passes->sets->plain, means, new_sample (row_size), rand };

  bkl_places_init (&places, tensor);
  if (!visit_all (passes, forward, marked.entries, marked.entries->len, gather, &marked, error)
      || !visit_all (passes, forward, plain.entries, plain.entries->len, gather, &plain, error))
    return FALSE;
  bkl_directions_fit (correction, places.n_channels, &marked.sample, &plain.sample, means);
  return TRUE;
}

/* Of one set of pictures. */
typedef struct
{
  const GPtrArray *entries;
  guint side;     /* 0 before, 1 after */
  guint *answers; /* before */
  BklMoments right[2], errors[2], leads[2], changed;
} Scoring;

static double
measure_lead (const BklExplanation *explanation)
{
  const BklPrediction *prediction = &explanation->prediction;
  const BklModel *model = explanation->question->model;
  guint own = explanation->target.class_index;

  return prediction->logits[own]
         - (model->settings.head != BKL_HEAD_SIGMOID && model->n_classes > 1
                ? prediction->logits[prediction->ranking[prediction->ranking[0] == own]]
                : 0);
}

static gboolean
take_answer (gpointer data, guint index, const BklExplanation *explanation, GError **error G_GNUC_UNUSED)
{
  Scoring *scoring = data;
  const BklDataFile *file = &((const BklAuditEntry *) scoring->entries->pdata[index])->picture->file;
  const BklModel *model = explanation->question->model;
  guint answer = bkl_prediction_get_chief (&explanation->prediction, model);

  if (file->truth != NULL)
    bkl_moments_take (&scoring->right[scoring->side],
                      bkl_prediction_is_right (&explanation->prediction, model, file->truth));
  for (guint i = 0; file->values != NULL && i < MIN (file->values->len, model->n_classes); i++)
    if (!isnan (g_array_index (file->values, double, i)))
      bkl_moments_take (&scoring->errors[scoring->side],
                        fabs (explanation->prediction.logits[i] - g_array_index (file->values, double, i)));
  if (model->settings.task == BKL_TASK_CLASSIFY)
    bkl_moments_take (&scoring->leads[scoring->side], measure_lead (explanation));
  if (scoring->side == 0)
    scoring->answers[index] = answer;
  else if (model->settings.task != BKL_TASK_REGRESS)
    bkl_moments_take (&scoring->changed, answer != scoring->answers[index]);
  return TRUE;
}

static BklMendScore
sum_up (const Scoring *scoring)
{
  return (BklMendScore){ scoring->entries->len,
                         { bkl_moments_get_mean (&scoring->right[0]), bkl_moments_get_mean (&scoring->right[1]) },
                         { bkl_moments_get_mean (&scoring->errors[0]), bkl_moments_get_mean (&scoring->errors[1]) },
                         { bkl_moments_get_mean (&scoring->leads[0]), bkl_moments_get_mean (&scoring->leads[1]) },
                         bkl_moments_get_mean (&scoring->changed) };
}

static BklMendScore
blend (const BklMendScore *group, const BklMendScore *others, double share)
{
  BklMendScore all = { group->n_pictures + others->n_pictures,
                       .changed = share * group->changed + (1 - share) * others->changed };

  for (guint i = 0; i < 2; i++)
    {
      all.accuracy[i] = share * group->accuracy[i] + (1 - share) * others->accuracy[i];
      all.lead[i] = share * group->lead[i] + (1 - share) * others->lead[i];
      all.error[i] = share * group->error[i] + (1 - share) * others->error[i];
    }
  return all;
}

typedef struct
{
  const BklMendPasses *passes;
  GArray *examples;
  guint side;
  BklMoments relevance[2], area;
} Viewing;

static void
keep_example (BklMendExample *example, guint side, const BklAuditEntry *entry, const BklExplanation *explanation)
{
  const BklMap *map = &explanation->map;
  g_autofree char *score = NULL,
                  *answer = bkl_prediction_sum_up (&explanation->prediction, explanation->question->model, &score);

  example->answers[side] = g_strjoin (*score != '\0' ? " · " : "", answer, score, NULL);
  example->maps[side] = *map;
  example->maps[side].values = g_memdup2 (map->values, (gsize) map->width * map->height * sizeof (float));
  if (side > 0)
    return;
  example->name = g_filename_display_name (entry->picture->file.name);
  example->input = bkl_input_ref (explanation->input);
}

static gboolean
take_map (gpointer data, guint index, const BklExplanation *explanation, GError **error)
{
  Viewing *viewing = data;
  const BklAuditEntry *entry = viewing->passes->sets->group->pdata[index];
  const BklMap *map = &explanation->map;
  double total = 0, inside = 0;
  Mask mask;

  if (!read_mask (viewing->passes, entry, &mask, error))
    return FALSE;
  for (guint i = 0; i < map->width * map->height; i++)
    {
      gboolean is_inside = covers (&mask, i, map->width, map->height);

      total += fabsf (map->values[i]);
      inside += is_inside ? fabsf (map->values[i]) : 0;
      bkl_moments_take (&viewing->area, is_inside);
    }
  if (total > 0 && isfinite (total))
    bkl_moments_take (&viewing->relevance[viewing->side], inside / total);
  if (index < viewing->examples->len)
    keep_example (&g_array_index (viewing->examples, BklMendExample, index), viewing->side, entry, explanation);
  return TRUE;
}

guint64
bkl_mend_passes_count (const BklMendSets *sets)
{
  return sets->marked->len + sets->plain->len
         + 2 * (sets->group->len + sets->others->len + MIN (sets->group->len, MOST_EXPLAINED));
}

gboolean
bkl_mend_passes_judge (const BklMendPasses *passes, const BklQuestion *before, const BklQuestion *after,
                       BklMending *mending, GError **error)
{
  const BklMendSets *sets = passes->sets;
  g_autofree guint *answers = g_new (guint, sets->group->len + sets->others->len);
  Scoring group = { .entries = sets->group, .answers = answers },
          others = { .entries = sets->others, .answers = answers + sets->group->len };
  Viewing viewing = { .passes = passes, .examples = mending->examples };

  g_array_set_size (mending->examples, MIN (sets->group->len, MOST_EXAMPLES));
  for (guint side = 0; side < 2; side++)
    {
      g_autoptr (BklQuestion) forward = ask_forward (side == 0 ? before : after, NULL);

      group.side = others.side = viewing.side = side;
      if (!visit_all (passes, forward, sets->group, sets->group->len, take_answer, &group, error)
          || !visit_all (passes, forward, sets->others, sets->others->len, take_answer, &others, error)
          || !visit_all (passes, side == 0 ? before : after, sets->group, MIN (sets->group->len, MOST_EXPLAINED),
                         take_map, &viewing, error))
        return FALSE;
      mending->relevance[side] = bkl_moments_get_mean (&viewing.relevance[side]);
    }
  mending->area = bkl_moments_get_mean (&viewing.area);
  mending->group = sum_up (&group);
  mending->others = sum_up (&others);
  mending->all = blend (&mending->group, &mending->others, sets->group_share);
  return TRUE;
}

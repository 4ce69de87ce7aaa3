#include "engine/audit/bkl-audit-batch.h"

#include <math.h>

#include "engine/audit/bkl-audit-crop.h"
#include "engine/audit/bkl-audit-subjects.h"
#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-planning.h"

/* The border is this share of the width at the left and at the right, and of the height at the top and the bottom. */
#define BORDER 0.1

/* The last layer that still has places: the one before the pool in a CNN, and the last norm in a transformer. */
static const BklTensor *
find_late_tensor (const BklModel *model)
{
  const BklNetwork *network = model->network;

  if (!bkl_tensor_is_vector (network->logits))
    return bkl_network_get_output (network, bkl_planning_find_last_map (model));
  for (guint layer = model->n_layers - 1; layer > 0; layer--)
    {
      const BklTensor *output = bkl_network_get_output (network, layer);
      gint64 channels = output->channel_axis != BKL_NO_AXIS ? output->shape.dims[output->channel_axis] : 0;

      if (channels > model->facts.channels && bkl_shape_count (&output->shape) > channels)
        return output;
    }
  for (guint layer = 1; layer < model->n_layers; layer++)
    if (model->layers[layer].is_last)
      return bkl_network_get_output (network, model->layers[layer].inputs[0]);
  return network->logits;
}

/* So many pixels each way make a cell of a kept heatmap. */
static guint
get_factor (guint width, guint height)
{
  return (MAX (width, height) - 1) / BKL_AUDIT_MAP_SIDE + 1;
}

static guint
shrink (guint length, guint factor)
{
  return (length - 1) / factor + 1;
}

BklQuestion *
bkl_audit_batch_plan (const BklAuditRequest *request, BklAuditHeader *header, GError **error)
{
  const BklModel *model = request->question->model;
  guint factor = get_factor (model->facts.width, model->facts.height);
  const BklTensor *late;
  BklQuestion *question;

  if (!bkl_model_check (model, error)
      || (late = request->layer != NULL ? bkl_network_find_tensor (model->network, request->layer, error)
                                        : find_late_tensor (model))
             == NULL)
    return NULL;
  header->layer = g_strdup (late->name);
  header->n_channels =
      late->channel_axis != BKL_NO_AXIS ? late->shape.dims[late->channel_axis] : bkl_shape_count (&late->shape);
  header->map_width = model->detector != NULL ? BKL_AUDIT_MAP_SIDE : shrink (model->facts.width, factor);
  header->map_height = model->detector != NULL ? BKL_AUDIT_MAP_SIDE : shrink (model->facts.height, factor);
  question = bkl_question_copy (request->question);
  question->channels_of = g_strdup (late->name);
  return question;
}

static double
get_probability (const BklExplanation *explanation, guint class_index)
{
  return explanation->prediction.probabilities != NULL ? explanation->prediction.probabilities[class_index] : NAN;
}

static gboolean
is_in_border (guint place, guint length)
{
  return MIN (place, length - 1 - place) + 0.5 < BORDER * length;
}

/* One picture, while its subjects are explained one by one. */
typedef struct
{
  const BklAuditHeader *header;
  const BklMotifCutter *cutter;
  BklAuditRecord *record;
  GArray *subjects; /* those that are still to come */
  GPtrArray *notices;
} Visit;

/* Shares are of the magnitude of the relevance, once that is summed over the colours. Without a mask, an object's box
 * is one. */
static void
measure (const BklExplanation *explanation, const guint8 *mask, BklAuditFinding *finding)
{
  guint width = explanation->input->width, height = explanation->input->height;
  const BklBounds box = bkl_input_from_picture (explanation->input, &finding->box);
  gboolean has_box = mask == NULL && explanation->target.object != NULL;
  double total = 0, border = 0, inside = 0;

  for (guint y = 0; y < height; y++)
    for (guint x = 0; x < width; x++)
      {
        gsize pixel = (gsize) y * width + x;
        double size = fabsf (explanation->map.values[pixel]);

        total += size;
        border += is_in_border (x, width) || is_in_border (y, height) ? size : 0;
        inside += (has_box ? bkl_bounds_cover (&box, x + 0.5, y + 0.5) : mask != NULL && mask[pixel]) ? size : 0;
      }
  finding->border_share = total > 0 ? border / total : NAN;
  finding->mask_share = total > 0 && (mask != NULL || has_box) ? inside / total : NAN;
}

static void
shrink_map (const BklMap *map, float *small)
{
  guint factor = get_factor (map->width, map->height);

  for (guint y = 0; y < map->height; y++)
    for (guint x = 0; x < map->width; x++)
      small[y / factor * shrink (map->width, factor) + x / factor] += map->values[(gsize) y * map->width + x];
}

/* Without an explanation, its numbers are not known and its maps are zero. */
static void
add_finding (Visit *visit, const BklAuditSubject *subject, const BklExplanation *explanation)
{
  BklAuditRecord *record = visit->record;
  gsize n_cells = (gsize) visit->header->map_width * visit->header->map_height, n_channels = visit->header->n_channels;
  g_autofree float *small = g_new0 (float, MAX (n_cells, n_channels));
  const float *channels = explanation != NULL ? explanation->channels->floats : small;
  gboolean is_object = explanation == NULL || explanation->target.object != NULL;
  BklAuditFinding finding = { explanation != NULL ? explanation->target.class_index : (guint) subject->aim.class_index,
                              NAN,
                              NAN,
                              NAN,
                              NAN,
                              .outcome = subject->outcome,
                              .candidate =
                                  explanation != NULL && is_object ? (int) explanation->target.object->candidate : -1,
                              .box = subject->box };
  g_autoptr (GError) error = NULL;

  if (explanation != NULL)
    {
      finding.logit = explanation->prediction.logits[finding.class_index];
      finding.probability = get_probability (explanation, finding.class_index);
      measure (explanation, record->mask, &finding);
      if (is_object)
        bkl_audit_crop_map (record->input, &finding.box, explanation->map.values, small);
      else
        shrink_map (&explanation->map, small);
    }
  if (!bkl_floats_are_finite (small, (gint64) n_cells) || !bkl_floats_are_finite (channels, (gint64) n_channels))
    record->problem = g_strdup (_ ("Its relevance is not finite. A larger ε or γ, or zplus, damps it."));
  else if (!is_object && visit->cutter != NULL
           && (finding.motifs = bkl_motif_cutter_cut (visit->cutter, explanation)) == NULL)
    record->problem = g_strdup (_ ("Its gradient is not finite. With --no-concepts, none is needed."));
  else if (is_object && (finding.thumbnail = bkl_audit_crop_thumbnail (record->input, &finding.box, &error)) == NULL)
    record->problem = g_strdup (error->message);
  if (record->problem != NULL)
    return;
  finding.heatmap = bkl_audit_pack (small, n_cells);
  finding.channels = bkl_audit_pack (channels, n_channels);
  g_array_append_val (record->findings, finding);
}

static void
choose (gpointer data, const BklSight *sight, GArray *aims)
{
  Visit *visit = data;
  g_autoptr (GArray) subjects = g_array_new (FALSE, FALSE, sizeof (BklAuditSubject));

  bkl_audit_choose_subjects (sight, visit->record->file, g_str_equal (visit->header->explain, "true"), subjects);
  for (guint i = 0; i < subjects->len && visit->record->problem == NULL; i++)
    {
      const BklAuditSubject *subject = &g_array_index (subjects, BklAuditSubject, i);

      if (subject->is_beyond_reach)
        add_finding (visit, subject, NULL);
      g_array_append_vals (visit->subjects, subject, !subject->is_beyond_reach);
      g_array_append_vals (aims, &subject->aim, !subject->is_beyond_reach);
    }
}

/* A detector that has found nothing is asked all the same, and that answer is no finding. */
static void
take (gpointer data, const BklExplanation *explanation)
{
  Visit *visit = data;
  BklAuditRecord *record = visit->record;
  const BklModel *model = explanation->question->model;
  const BklPrediction *prediction = &explanation->prediction;
  const BklObject *best =
      prediction->objects != NULL && prediction->objects->len > 0 ? (BklObject *) prediction->objects->data : NULL;
  gboolean is_classed = record->file->truth != NULL && prediction->objects == NULL && prediction->shares == NULL;
  guint next = MIN (visit->subjects->len, 1);

  record->prediction = best != NULL ? best->class_index : bkl_prediction_get_chief (prediction, model);
  record->confidence = best != NULL ? best->score : get_probability (explanation, record->prediction);
  record->is_right = is_classed ? bkl_prediction_is_right (prediction, model, record->file->truth) : -1;
  if (record->problem != NULL || (prediction->objects != NULL && next == 0))
    return;
  add_finding (visit, next > 0 ? (BklAuditSubject *) visit->subjects->data : &(BklAuditSubject){ 0 }, explanation);
  g_array_remove_range (visit->subjects, 0, next);
  for (guint i = 0; i < explanation->notices->len; i++)
    if (((const BklNotice *) explanation->notices->pdata[i])->kind != BKL_NOTICE_CLASS)
      bkl_notices_add (visit->notices, ((const BklNotice *) explanation->notices->pdata[i])->kind, "%s",
                       ((const BklNotice *) explanation->notices->pdata[i])->text);
}

static void
end_visit (const Visit *visit, const BklCase *one)
{
  BklAuditRecord *record = visit->record;

  if (one->problem != NULL && record->problem == NULL)
    record->problem = g_strdup (one->problem->message);
  record->warning = visit->notices->len > 0 ? g_strdup (bkl_notices_find_gravest (visit->notices)->text) : NULL;
  if (record->file->objects != NULL)
    record->is_right = TRUE;
  for (guint i = 0; record->file->objects != NULL && i < record->findings->len; i++)
    record->is_right &= g_array_index (record->findings, BklAuditFinding, i).outcome < BKL_OUTCOME_FALSE;
}

gboolean
bkl_audit_batch_explain (BklExplainer *explainer, const BklQuestion *question, const BklAuditHeader *header,
                         const BklMotifCutter *cutter, guint pictures, const GPtrArray *records,
                         GCancellable *cancellable, GError **error)
{
  g_autofree BklCase *cases = g_new (BklCase, records->len);
  g_autofree Visit *visits = g_new (Visit, records->len);
  gboolean is_done;

  for (guint i = 0; i < records->len; i++)
    {
      visits[i] = (Visit){ header, cutter, records->pdata[i], g_array_new (FALSE, FALSE, sizeof (BklAuditSubject)),
                           bkl_notices_new () };
      cases[i] = (BklCase){ .input = visits[i].record->input, .choose = choose, .take = take, .data = &visits[i] };
    }
  is_done = bkl_explainer_ask_many (explainer, question, cases, records->len, pictures, cancellable, error);
  for (guint i = 0; i < records->len; i++)
    {
      end_visit (&visits[i], &cases[i]);
      g_array_unref (visits[i].subjects);
      g_ptr_array_unref (visits[i].notices);
      bkl_case_clear (&cases[i]);
    }
  return is_done;
}

#include "engine/explain/bkl-explanation.h"

#include <math.h>

#include "engine/base/bkl-error.h"

BklExplanation *
bkl_explanation_new (const BklQuestion *question, BklInput *input)
{
  BklExplanation *explanation = g_atomic_rc_box_new0 (BklExplanation);

  explanation->question = bkl_question_copy (question);
  explanation->input = bkl_input_ref (input);
  explanation->account.not_finite = explanation->account.blown_up = -1;
  explanation->notices = bkl_notices_new ();
  return explanation;
}

static void
judge_sign (BklExplanation *explanation, guint class_index)
{
  const guint keep_sign = 1U << BKL_RULE_EPSILON | 1U << BKL_RULE_GAMMA | 1U << BKL_RULE_MEAN_GAMMA;
  const BklModel *model = explanation->question->model;

  for (guint i = 0; explanation->prediction.logits[class_index] < 0 && i < model->n_layers; i++)
    if (model->layers[i].is_last && !(keep_sign >> explanation->rules[i].own.kind & 1)
        && bkl_notices_find (explanation->notices, BKL_NOTICE_SIGN) == NULL)
      {
        g_autofree char *label = bkl_model_dup_label (model, class_index);
        BklNotice *notice = bkl_notices_add (
            explanation->notices, BKL_NOTICE_SIGN,
            _ ("The logit of “%s” is negative, so under the last layer’s rule, %s, its whole map has the opposite "
               "sign. The rule last=epsilon avoids that."),
            label, bkl_rule_get_info (explanation->rules[i].own.kind)->name);

        notice->remedy = BKL_REMEDY_KEEP_SIGN;
      }
}

static void
judge_account (BklExplanation *explanation)
{
  const BklModel *model = explanation->question->model;
  const BklAccount *account = &explanation->account;
  BklNotice *notice;
  g_autofree gboolean *is_feature = g_new0 (gboolean, model->n_layers);
  int layer;

  for (guint i = 0; i < model->n_layers; i++)
    if (model->layers[i].is_last)
      is_feature[model->layers[i].inputs[0]] = TRUE;
  explanation->account = bkl_account_close (explanation->entries, model->n_layers, is_feature);
  layer = account->not_finite >= 0 ? account->not_finite : account->blown_up;
  if (layer >= 0)
    {
      notice = bkl_notices_add (explanation->notices, BKL_NOTICE_BLOW_UP,
                                account->not_finite >= 0 ? _ ("Relevance stops being finite at “%s”.")
                                                         : _ ("Relevance has grown a hundredfold at “%s”, so the map "
                                                              "may be mostly noise. A larger ε or γ, or zplus, "
                                                              "damps it."),
                                model->layers[layer].title);
      notice->remedy = BKL_REMEDY_INSPECT_LAYER;
      notice->layer = layer;
    }
  else if (!account->balances)
    bkl_notices_add (explanation->notices, BKL_NOTICE_ACCOUNT,
                     _ ("The account does not balance: at one layer, %.2g%% of the relevance is unexplained."),
                     100 * account->worst);
}

static void
judge_values (BklExplanation *explanation)
{
  const float *values = explanation->values->floats;
  gint64 count = explanation->values->count, zeros = 0;

  while (zeros < count && values[zeros] == 0)
    zeros++;
  if (zeros == count && bkl_notices_find (explanation->notices, BKL_NOTICE_MAP) == NULL)
    bkl_notices_add (explanation->notices, BKL_NOTICE_MAP,
                     _ ("The map is zero everywhere: nothing of this class reaches the layer."));
  else if (explanation->account.not_finite < 0 && !bkl_floats_are_finite (values, count))
    bkl_notices_add (explanation->notices, BKL_NOTICE_MAP, _ ("The map holds values that are not finite."));
}

void
bkl_explanation_judge (BklExplanation *explanation)
{
  const BklQuestion *question = explanation->question;
  const BklTarget *target = &explanation->target;

  if (question->method == BKL_METHOD_LRP && explanation->entries != NULL)
    judge_account (explanation);
  for (guint i = 0; question->method == BKL_METHOD_LRP && i < target->classes->len; i++)
    judge_sign (explanation, g_array_index (target->classes, guint, i));
  if (question->method != BKL_METHOD_NONE && target->query == NULL && question->aim.start == NULL
      && question->aim.against == (int) target->class_index)
    bkl_notices_add (explanation->notices, BKL_NOTICE_MAP, _ ("The class is its own rival, so the two cancel."));
  else if (question->method != BKL_METHOD_NONE)
    judge_values (explanation);
  if (explanation->prediction.was_given)
    bkl_notices_add (explanation->notices, BKL_NOTICE_SETTING,
                     _ ("The model’s output is probabilities, and Backlit does not find where they begin. Its maps "
                        "start from them, and may mislead. Name the logits with --logits."));
  bkl_notices_extend (explanation->notices, explanation->input->notices);
}

void
bkl_explanation_hold_object (const BklExplanation *explanation, BklQuestion *question)
{
  const BklObject *object = explanation->target.object;

  if (object == NULL || question->model->settings.task != BKL_TASK_DETECT)
    return;
  if (question->model->network == explanation->question->model->network)
    question->aim.where = (BklWhere){ .kind = BKL_WHERE_CANDIDATE, .index = object->candidate };
  else if (bkl_bounds_get_area (&object->box) > 0)
    question->aim.where = (BklWhere){ .kind = BKL_WHERE_BOX, .bounds = object->box };
}

void
bkl_explanation_hold_target (const BklExplanation *explanation, BklQuestion *question)
{
  const BklTarget *target = &explanation->target;
  const BklShape *shape = &target->tensor->shape;

  question->aim.class_index = (int) target->class_index;
  bkl_explanation_hold_object (explanation, question);
  if (target->region != NULL && question->aim.start == NULL)
    question->aim.start = bkl_array_file_new (bkl_array_new_take (
        BKL_TYPE_FLOAT, shape, g_memdup2 (target->weights, bkl_shape_count (shape) * sizeof (float))));
}

void
bkl_explanation_pass_on_class (const BklExplanation *explanation, BklQuestion *question, GPtrArray *notices)
{
  g_autoptr (GError) cause = NULL;

  if (bkl_where_is_default (&question->aim.where) || question->model->network != explanation->question->model->network)
    bkl_explanation_hold_object (explanation, question);
  if (question->aim.class_index != BKL_NO_CLASS || question->aim.query != NULL || question->aim.start != NULL)
    return;
  question->aim.class_index = bkl_model_find_like_class (explanation->question->model, explanation->target.class_index,
                                                         question->model, notices, &cause);
  if (cause != NULL)
    /* Translators: %s is a sentence, such as "The model “b.onnx” has no class like “cat”." */
    bkl_notices_add (notices, BKL_NOTICE_CLASS, _ ("%s Its own likeliest class is explained."), cause->message);
}

BklExplanation *
bkl_explanation_ref (BklExplanation *explanation)
{
  return g_atomic_rc_box_acquire (explanation);
}

static void
clear_explanation (gpointer data)
{
  BklExplanation *explanation = data;

  bkl_entries_free (explanation->entries, explanation->question->model->n_layers);
  g_clear_pointer (&explanation->values, bkl_array_unref);
  g_ptr_array_unref (explanation->notices);
  bkl_input_unref (explanation->input);
  bkl_question_free (explanation->question);
  g_free (explanation->device);
  bkl_prediction_clear (&explanation->prediction);
  g_free (explanation->map.values);
  g_free (explanation->rules);
  bkl_target_clear (&explanation->target);
  g_clear_pointer (&explanation->channels, bkl_array_unref);
  g_clear_pointer (&explanation->probe, bkl_array_unref);
  g_free (explanation->costs);
}

void
bkl_explanation_unref (BklExplanation *explanation)
{
  g_atomic_rc_box_release_full (explanation, clear_explanation);
}

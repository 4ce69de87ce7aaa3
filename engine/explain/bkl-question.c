#include "engine/explain/bkl-question.h"

#include "engine/passes/bkl-presets.h"

BklQuestion *
bkl_question_new (BklModel *model, const char *input)
{
  BklQuestion *question = g_new0 (BklQuestion, 1);

  question->model = bkl_model_ref (model);
  question->input = g_strdup (input);
  question->method = BKL_METHOD_LRP;
  question->aim = BKL_AIM_LIKELIEST;
  question->preset = g_strdup (BKL_AUTO_PRESET);
  question->rules = bkl_clauses_new ();
  question->sampling = BKL_DEFAULT_SAMPLING;
  question->through = bkl_clauses_new ();
  question->edits = bkl_clauses_new ();
  question->every_layer = TRUE;
  return question;
}

BklQuestion *
bkl_question_copy (const BklQuestion *question)
{
  BklQuestion *copy = g_memdup2 (question, sizeof *question);

  bkl_model_ref (copy->model);
  copy->input = g_strdup (question->input);
  copy->preset = g_strdup (question->preset);
  copy->layer = g_strdup (question->layer);
  copy->channels_of = g_strdup (question->channels_of);
  copy->aim = BKL_AIM_LIKELIEST;
  bkl_aim_set (&copy->aim, question->aim);
  copy->rules = bkl_clauses_extend (bkl_clauses_new (), question->rules);
  copy->through = bkl_clauses_extend (bkl_clauses_new (), question->through);
  copy->edits = bkl_clauses_extend (bkl_clauses_new (), question->edits);
  return copy;
}

void
bkl_question_free (BklQuestion *question)
{
  bkl_model_unref (question->model);
  g_ptr_array_unref (question->rules);
  g_ptr_array_unref (question->through);
  g_ptr_array_unref (question->edits);
  bkl_aim_clear (&question->aim);
  g_free (question->input);
  g_free (question->preset);
  g_free (question->layer);
  g_free (question->channels_of);
  g_free (question);
}

gboolean
bkl_question_equal (const BklQuestion *a, const BklQuestion *b)
{
  for (BklMethodParameter p = 0; p < BKL_N_PARAMETERS; p++)
    if (bkl_method_uses (a->method, p) && a->sampling.of[p] != b->sampling.of[p])
      return FALSE;
  return a->model == b->model && g_strcmp0 (a->input, b->input) == 0 && a->method == b->method
         && bkl_aim_equal (&a->aim, &b->aim) && g_str_equal (a->preset, b->preset)
         && bkl_clauses_equal (a->rules, b->rules) && !a->ignore_bias == !b->ignore_bias
         && bkl_clauses_equal (a->through, b->through) && bkl_clauses_equal (a->edits, b->edits)
         && a->randomised == b->randomised && g_strcmp0 (a->layer, b->layer) == 0;
}

static void
set_text (char **place, const char *text)
{
  char *copy = g_strdup (text);

  g_free (*place);
  *place = copy;
}

void
bkl_question_set_input (BklQuestion *question, const char *input)
{
  set_text (&question->input, input);
}

void
bkl_question_set_layer (BklQuestion *question, const char *layer)
{
  set_text (&question->layer, layer);
}

void
bkl_question_set_preset (BklQuestion *question, const char *preset)
{
  set_text (&question->preset, preset);
}

void
bkl_question_set_model (BklQuestion *question, BklModel *model)
{
  bkl_model_ref (model);
  bkl_model_unref (question->model);
  question->model = model;
}

gboolean
bkl_question_carry (BklQuestion *question, BklModel *model, GPtrArray *notices, GError **error)
{
  if (!bkl_model_check (model, error) || !bkl_aim_carry (&question->aim, question->model, model, notices, error))
    return FALSE;
  bkl_question_set_model (question, model);
  return TRUE;
}

void
bkl_question_set_rule (BklQuestion *question, const char *selector, const BklRule *rule)
{
  GPtrArray *lines = question->rules;
  guint place = 0;

  for (int i; (i = bkl_choice_find_line (lines, selector, NULL)) >= 0;)
    g_ptr_array_remove_index (lines, i);
  while (place < lines->len
         && bkl_choice_get_narrowness (((BklRuleLine *) lines->pdata[place])->selector)
                <= bkl_choice_get_narrowness (selector))
    place++;
  if (rule != NULL)
    g_ptr_array_insert (lines, (int) place, bkl_rule_line_new (selector, rule));
}

GPtrArray *
bkl_question_dup_preset_lines (const BklQuestion *question, GError **error)
{
  return bkl_presets_resolve (question->preset, question->model->network, question->model->settings.mean[0] != 0,
                              error);
}

BklLayerRules *
bkl_question_choose_rules (const BklQuestion *question, GError **error)
{
  g_autoptr (GPtrArray) lines = bkl_question_dup_preset_lines (question, error);

  return lines != NULL
             ? bkl_choice_resolve (question->model->network, bkl_clauses_extend (lines, question->rules), error)
             : NULL;
}

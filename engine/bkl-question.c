#include "engine/bkl-question.h"

#include "engine/explain/bkl-choice.h"

BklQuestion *
bkl_question_new (BklModel *model, const char *input)
{
  BklQuestion *question = g_new0 (BklQuestion, 1);

  question->model = bkl_model_ref (model);
  question->input = g_strdup (input);
  bkl_settings_copy (&model->settings, &question->settings);
  question->method = BKL_METHOD_LRP;
  question->target = question->against = BKL_NO_CLASS;
  question->preset = g_strdup (model->preset);
  question->rules = g_ptr_array_new_with_free_func (g_free);
  question->sampling = BKL_DEFAULT_SAMPLING;
  question->through = g_ptr_array_new_with_free_func (g_free);
  question->edits = g_ptr_array_new_with_free_func (g_free);
  question->every_layer = TRUE;
  return question;
}

static GPtrArray *
copy_lines (const GPtrArray *lines)
{
  GPtrArray *copy = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < lines->len; i++)
    g_ptr_array_add (copy, g_strdup (lines->pdata[i]));
  return copy;
}

BklQuestion *
bkl_question_copy (const BklQuestion *question)
{
  BklQuestion *copy = g_memdup2 (question, sizeof *question);

  bkl_model_ref (copy->model);
  copy->input = g_strdup (question->input);
  bkl_settings_copy (&question->settings, &copy->settings);
  copy->preset = g_strdup (question->preset);
  copy->layer = g_strdup (question->layer);
  copy->query = g_strdup (question->query);
  copy->rules = copy_lines (question->rules);
  copy->through = copy_lines (question->through);
  copy->edits = copy_lines (question->edits);
  return copy;
}

void
bkl_question_free (BklQuestion *question)
{
  bkl_model_unref (question->model);
  bkl_settings_clear (&question->settings);
  g_ptr_array_unref (question->rules);
  g_ptr_array_unref (question->through);
  g_ptr_array_unref (question->edits);
  g_free (question->query);
  g_free (question->input);
  g_free (question->preset);
  g_free (question->layer);
  g_free (question);
}

/* Whether the line has this selector; if so `rule`, which may be NULL, gets its rule. */
static gboolean
is_for (const char *line, const char *selector, BklRule *rule)
{
  BklRule parsed;
  g_autofree char *own = bkl_choice_parse_line (line, &parsed, NULL);

  if (g_strcmp0 (own, selector) != 0)
    return FALSE;
  if (rule != NULL)
    *rule = parsed;
  return TRUE;
}

static guint
get_narrowness (const char *line)
{
  BklRule rule;
  g_autofree char *selector = bkl_choice_parse_line (line, &rule, NULL);

  return selector != NULL ? bkl_choice_get_narrowness (selector) : 0;
}

void
bkl_question_set_rule (BklQuestion *question, const char *selector, const BklRule *rule)
{
  GPtrArray *lines = question->rules;
  g_autofree char *text = rule != NULL ? bkl_rule_to_string (rule) : NULL;
  guint place = 0;

  for (guint i = lines->len; i-- > 0;)
    if (is_for (lines->pdata[i], selector, NULL))
      g_ptr_array_remove_index (lines, i);
  while (place < lines->len && get_narrowness (lines->pdata[place]) <= bkl_choice_get_narrowness (selector))
    place++;
  if (text != NULL)
    g_ptr_array_insert (lines, (int) place, g_strconcat (selector, "=", text, NULL));
}

gboolean
bkl_question_has_rule (const BklQuestion *question, const char *selector)
{
  for (guint i = 0; i < question->rules->len; i++)
    if (is_for (question->rules->pdata[i], selector, NULL))
      return TRUE;
  return FALSE;
}

gboolean
bkl_question_get_rule (const BklQuestion *question, const char *selector, BklRule *rule)
{
  const BklPreset *preset = bkl_presets_find (question->preset, NULL);
  gboolean found = FALSE;

  for (guint i = 0; preset != NULL && preset->lines[i] != NULL; i++)
    found |= is_for (preset->lines[i], selector, rule);
  for (guint i = 0; i < question->rules->len; i++)
    found |= is_for (question->rules->pdata[i], selector, rule);
  return found;
}

BklRule *
bkl_question_choose_rules (const BklQuestion *question, GError **error)
{
  const BklPreset *preset = bkl_presets_find (question->preset, error);

  return preset != NULL ? bkl_choice_resolve (question->model->network, preset, question->rules, error) : NULL;
}

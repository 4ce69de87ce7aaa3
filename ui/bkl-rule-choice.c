#include "ui/bkl-rule-choice.h"

#include "engine/explain/bkl-choice.h"

static const char *const places[] = { "projection", "first", "last" };

static const char *
get_kind_selector (const BklLayer *layer)
{
  if (layer->kind == BKL_LAYER_CONV)
    return "conv";
  if (layer->kind == BKL_LAYER_DENSE)
    return "dense";
  if (layer->rules & BKL_RULES_ATTENTION)
    return "attention";
  return layer->rules & BKL_RULES_PRODUCT ? "product" : NULL;
}

static gboolean
is_in_row (const BklLayer *layer, const char *selector)
{
  return g_strcmp0 (selector, get_kind_selector (layer)) == 0 || g_strcmp0 (selector, layer->selector) == 0
         || bkl_choice_block_holds (selector, layer->path)
         || (layer->is_projection && g_str_equal (selector, "projection"))
         || (layer->is_first && g_str_equal (selector, "first")) || (layer->is_last && g_str_equal (selector, "last"));
}

static gboolean
is_presets_own (const BklQuestion *question, const char *selector)
{
  g_autoptr (GPtrArray) no_lines = g_ptr_array_new ();
  BklQuestion bare = *question;
  BklRule own, presets;

  bare.rules = no_lines;
  return bkl_question_get_rule (question, selector, &own) && bkl_question_get_rule (&bare, selector, &presets)
         && bkl_rule_equal (&own, &presets);
}

/* A row without a line of its own shows what the broader rows give its layer. */
static gboolean
find_rule (const BklQuestion *question, const BklLayer *layer, const char *selector, BklRule *rule)
{
  const char *kind = get_kind_selector (layer);
  g_autofree BklRule *rules = NULL;

  if (bkl_choice_block_holds (selector, layer->path) && bkl_question_get_rule (question, selector, rule))
    return TRUE;
  if (g_strcmp0 (selector, layer->selector) != 0 && !bkl_choice_block_holds (selector, layer->path))
    return bkl_question_get_rule (question, selector, rule)
           || (kind != NULL && bkl_question_get_rule (question, kind, rule));

  /* A question that cannot be resolved is about to be refused, with the reason, by the engine. */
  rules = bkl_question_choose_rules (question, NULL);
  if (rules != NULL)
    *rule = rules[layer - question->model->layers];
  return rules != NULL;
}

BklRuleChoice
bkl_rule_choice_get (const BklQuestion *question, const char *selector)
{
  BklRuleChoice choice = { 0 };
  const BklLayer *example = NULL;

  for (guint i = 0; i < question->model->n_layers; i++)
    {
      const BklLayer *layer = &question->model->layers[i];

      if (layer->rules == 0 || !is_in_row (layer, selector))
        continue;
      choice.offered |= layer->rules;
      if (example == NULL || layer->kind != BKL_LAYER_OTHER)
        example = layer;
    }
  if (example == NULL || !find_rule (question, example, selector, &choice.rule))
    return (BklRuleChoice){ 0 };
  choice.is_changed = bkl_question_has_rule (question, selector) && !is_presets_own (question, selector);
  return choice;
}

void
bkl_rule_choice_set (BklQuestion *question, const char *selector, const BklRule *rule)
{
  gboolean has_broad_line;

  bkl_question_set_rule (question, selector, rule);
  if (is_presets_own (question, selector))
    bkl_question_set_rule (question, selector, NULL);

  /* The question's lines follow the preset's, so its `conv` would beat the preset's `first` unless that is repeated. */
  has_broad_line = bkl_question_has_rule (question, "conv") || bkl_question_has_rule (question, "dense");
  for (guint i = 0; i < G_N_ELEMENTS (places); i++)
    {
      BklRule kept;

      if (is_presets_own (question, places[i]) && bkl_question_get_rule (question, places[i], &kept))
        bkl_question_set_rule (question, places[i],
                               has_broad_line && bkl_rule_choice_get (question, places[i]).offered != 0 ? &kept : NULL);
    }
}

void
bkl_rule_choice_set_preset (BklQuestion *question, const char *preset)
{
  char *name = g_strdup (preset);

  g_free (question->preset);
  question->preset = name;
  g_ptr_array_set_size (question->rules, 0);
}

#include "engine/session/bkl-pinboard.h"

#include "engine/base/bkl-error.h"
#include "engine/session/bkl-question-json.h"

static int
find_pin (const BklPinboard *board, const char *pin)
{
  for (int i = BKL_MOST_SIDES - 1; board != NULL && i >= 0; i--)
    if (g_strcmp0 (board->pins[i], pin) == 0)
      return i;
  return -1;
}

/* Activations depend on neither the class nor the rules. */
static gboolean
have_one_forward_pass (const BklQuestion *a, const BklQuestion *b)
{
  g_autoptr (BklQuestion) like_b = bkl_question_new (a->model, a->input);
  g_autoptr (BklQuestion) like_a = bkl_question_new (b->model, b->input);

  g_ptr_array_extend (like_b->edits, a->edits, (GCopyFunc) (GCallback) g_strdup, NULL);
  g_ptr_array_extend (like_a->edits, b->edits, (GCopyFunc) (GCallback) g_strdup, NULL);
  return bkl_question_equal (like_a, like_b) && bkl_settings_preprocess_equal (&a->settings, &b->settings);
}

static gboolean
keeps_partings (const BklExplanation *first, const BklPinboard *last)
{
  return last != NULL && have_one_forward_pass (last->comparison->sides[0].explanation->question, first->question);
}

gboolean
bkl_pinboard_is_at_hand (const BklExplanation *first, const char *const *pins, const BklPinboard *last)
{
  g_autofree char *own = bkl_pin_new (first->question, first->input->checksum);

  for (guint i = 0; pins[i] != NULL; i++)
    {
      int known = find_pin (last, pins[i]);

      if (known < 0 ? !g_str_equal (pins[i], own)
                    : bkl_parting_applies (first, last->comparison->sides[known].explanation)
                          && !keeps_partings (first, last))
        return FALSE;
    }
  return TRUE;
}

static BklExplanation *
answer_pin (BklExplainer *explainer, const BklExplanation *first, const char *pin, GCancellable *cancellable,
            GError **error)
{
  g_autoptr (BklQuestion) question = bkl_pin_restore (pin, first->question, error);

  if (question == NULL)
    return NULL;
  question->every_layer = FALSE;
  return bkl_explainer_ask (explainer, question, cancellable, error);
}

BklPinboard *
bkl_pinboard_new (BklExplainer *explainer, BklExplanation *first, const char *const *pins, const BklPinboard *last,
                  GCancellable *cancellable, GError **error)
{
  g_autoptr (BklPinboard) board = g_new0 (BklPinboard, 1);
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_explanation_unref);
  BklSide sides[BKL_MOST_SIDES] = { { first, first->layer } };
  guint n = 1;

  board->pins[0] = bkl_pin_new (first->question, first->input->checksum);
  for (; n < BKL_MOST_SIDES && pins[n - 1] != NULL; n++)
    {
      int known = find_pin (last, board->pins[n] = g_strdup (pins[n - 1]));
      BklExplanation *answer = known >= 0 ? bkl_explanation_ref (last->comparison->sides[known].explanation)
                               : g_str_equal (board->pins[n], board->pins[0])
                                   ? bkl_explanation_ref (first)
                                   : answer_pin (explainer, first, board->pins[n], cancellable, error);

      if (answer == NULL)
        {
          /* Translators: a letter; a sentence with the cause follows. */
          g_prefix_error (error, _ ("The pinned map %c cannot be shown. "), 'A' + n);
          return NULL;
        }
      g_ptr_array_add (answers, answer);
      sides[n] = (BklSide){ answer, answer->layer };
      if (known >= 0 && keeps_partings (first, last) && last->partings[known] != NULL)
        board->partings[n] = bkl_parting_copy (last->partings[known]);
      else if (bkl_parting_applies (first, answer)
               && (board->partings[n] =
                       bkl_parting_find (explainer, first->question, answer->question, cancellable, error))
                      == NULL)
        return NULL;
    }
  board->comparison = bkl_comparison_new (sides, n, error);
  return board->comparison != NULL ? g_steal_pointer (&board) : NULL;
}

void
bkl_pinboard_free (BklPinboard *board)
{
  for (guint i = 0; i < BKL_MOST_SIDES; i++)
    {
      g_clear_pointer (&board->partings[i], bkl_parting_free);
      g_free (board->pins[i]);
    }
  g_clear_pointer (&board->comparison, bkl_comparison_free);
  g_free (board);
}

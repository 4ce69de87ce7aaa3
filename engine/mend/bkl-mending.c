#include "engine/mend/bkl-mending.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/base/bkl-numbers.h"

/* Beyond these, it does harm. */
#define MOST_LOSS 0.005
#define MOST_ERROR_RATIO 1.02
#define MOST_CHANGED 0.01

static void
clear_example (gpointer data)
{
  BklMendExample *example = data;

  g_free (example->name);
  g_clear_pointer (&example->input, bkl_input_unref);
  for (guint i = 0; i < 2; i++)
    {
      g_free (example->answers[i]);
      g_free (example->maps[i].values);
    }
}

BklMending *
bkl_mending_new (void)
{
  BklMending *mending = g_new0 (BklMending, 1);

  mending->examples = g_array_new (FALSE, TRUE, sizeof (BklMendExample));
  g_array_set_clear_func (mending->examples, clear_example);
  return mending;
}

void
bkl_mending_free (BklMending *mending)
{
  g_array_unref (mending->examples);
  g_free (mending->title);
  g_free (mending->path);
  g_free (mending->layer);
  g_free (mending);
}

static gboolean
loses (const BklMendScore *score)
{
  return score->accuracy[0] - score->accuracy[1] > MOST_LOSS + 1e-9;
}

/* A group that leaned on the concept is bound to fall to its classmates' accuracy, but not two standard errors below.
 */
static gboolean
overshoots (const BklMending *mending)
{
  double rest = mending->rest_accuracy, n = mending->group.n_pictures;

  return loses (&mending->group)
         && !(mending->group.accuracy[1] >= rest - 2 * sqrt (fmax (rest * (1 - rest), 1 / n) / n));
}

/* NULL if there is none. */
static char *
word_harm (const BklMending *mending)
{
  const BklMendScore *others = &mending->others, *group = &mending->group;

  if (loses (others))
    return g_strdup_printf (_ ("This does harm: outside the group, accuracy falls from %.1f%% to %.1f%%."),
                            100 * others->accuracy[0], 100 * others->accuracy[1]);
  if (others->error[1] > MOST_ERROR_RATIO * others->error[0])
    return g_strdup_printf (_ ("This does harm: outside the group, the error grows from %.4g to %.4g."),
                            others->error[0], others->error[1]);
  if (isnan (others->accuracy[0]) && others->changed > MOST_CHANGED)
    return g_strdup_printf (_ ("This may do harm: outside the group, %.1f%% of the answers change."),
                            100 * others->changed);
  if (overshoots (mending))
    return g_strdup_printf (_ ("This does harm: the group’s accuracy falls from %.1f%% to %.1f%%."),
                            100 * group->accuracy[0], 100 * group->accuracy[1]);
  return NULL;
}

gboolean
bkl_mending_does_harm (const BklMending *mending)
{
  g_autofree char *harm = word_harm (mending);

  return harm != NULL;
}

char *
bkl_mending_word_verdict (const BklMending *mending)
{
  const BklMendScore *group = &mending->group;
  char *harm = word_harm (mending);

  if (harm != NULL)
    return harm;
  if (loses (group))
    return g_strdup_printf (_ ("The group’s accuracy falls from %.1f%% to %.1f%%, since its answers leaned on the "
                               "concept; the rest of its class has %.1f%%. Outside the group, no harm was found."),
                            100 * group->accuracy[0], 100 * group->accuracy[1], 100 * mending->rest_accuracy);
  if (group->error[1] > MOST_ERROR_RATIO * group->error[0])
    return g_strdup_printf (_ ("The group’s error grows from %.4g to %.4g. Outside the group, no harm was found."),
                            group->error[0], group->error[1]);
  if (isnan (mending->others.accuracy[0]) && isnan (mending->others.error[0]))
    return g_strdup (_ ("The audit does not know the true answers, so harm cannot be measured."));
  return g_strdup (_ ("No harm was found."));
}

char *
bkl_mending_word_method (const BklMending *mending)
{
  return g_strdup_printf (_ ("Directions taken out of “%s”: %u. They were found on %u pictures of the group and %u "
                             "others, and judged on another %u and %u."),
                          mending->layer, mending->n_directions, mending->n_marked, mending->n_plain,
                          mending->group.n_pictures, mending->others.n_pictures);
}

static void
add_row (GPtrArray *cells, const char *title, const double *numbers, gboolean are_shares)
{
  if (isnan (numbers[1]))
    return;
  g_ptr_array_add (cells, g_strdup (title));
  for (guint i = 0; i < 2; i++)
    g_ptr_array_add (cells, isnan (numbers[i]) ? g_strdup ("")
                            : are_shares       ? g_strdup_printf ("%.1f%%", 100 * numbers[i])
                                               : bkl_word_number (numbers[i]));
}

GPtrArray *
bkl_mending_tabulate (const BklMending *mending)
{
  GPtrArray *cells = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *relevance =
      g_strdup_printf (_ ("Relevance on the concept (%.0f%% of the area)"), 100 * mending->area);

  g_ptr_array_add (cells, g_strdup (""));
  g_ptr_array_add (cells, g_strdup (_ ("Before")));
  g_ptr_array_add (cells, g_strdup (_ ("After")));
  add_row (cells, _ ("Accuracy"), mending->all.accuracy, TRUE);
  add_row (cells, _ ("Accuracy in the group"), mending->group.accuracy, TRUE);
  add_row (cells, _ ("Accuracy outside the group"), mending->others.accuracy, TRUE);
  add_row (cells, _ ("Mean absolute error"), mending->all.error, FALSE);
  add_row (cells, _ ("Error in the group"), mending->group.error, FALSE);
  add_row (cells, _ ("Error outside the group"), mending->others.error, FALSE);
  add_row (cells, _ ("Lead of the class in the group, in logits"), mending->group.lead, FALSE);
  add_row (cells, _ ("Lead of the class outside the group"), mending->others.lead, FALSE);
  add_row (cells, _ ("Answers changed in the group"), (double[]){ NAN, mending->group.changed }, TRUE);
  add_row (cells, _ ("Answers changed outside the group"), (double[]){ NAN, mending->others.changed }, TRUE);
  add_row (cells, relevance, mending->relevance, TRUE);
  return cells;
}

static void
set_pair (JsonObject *object, const char *name, const double *numbers)
{
  JsonObject *pair = bkl_json_add_object (object, name);

  bkl_json_set_number (pair, "before", numbers[0]);
  bkl_json_set_number (pair, "after", numbers[1]);
}

static void
set_score (JsonObject *object, const char *name, const BklMendScore *score)
{
  JsonObject *own = bkl_json_add_object (object, name);

  json_object_set_int_member (own, "pictures", score->n_pictures);
  set_pair (own, "accuracy", score->accuracy);
  set_pair (own, "error", score->error);
  set_pair (own, "lead", score->lead);
  bkl_json_set_number (own, "changed", score->changed);
}

void
bkl_mending_describe (const BklMending *mending, JsonObject *object)
{
  g_autofree char *verdict = bkl_mending_word_verdict (mending);

  json_object_set_boolean_member (object, "harm", bkl_mending_does_harm (mending));
  json_object_set_string_member (object, "verdict", verdict);
  bkl_json_set_text (object, "model", mending->title);
  bkl_json_set_text (object, "output", mending->path);
  bkl_json_set_text (object, "layer", mending->layer);
  json_object_set_int_member (object, "rank", mending->rank);
  json_object_set_int_member (object, "directions", mending->n_directions);
  set_score (object, "all", &mending->all);
  set_score (object, "group", &mending->group);
  set_score (object, "others", &mending->others);
  set_pair (object, "relevance", mending->relevance);
  bkl_json_set_number (object, "area", mending->area);
}

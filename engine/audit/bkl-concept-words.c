#include "engine/audit/bkl-concept-words.h"

#include <glib/gi18n.h>
#include <math.h>

/* A class with fewer of its pictures is summed up with the others. */
#define LEAST_NAMED 3

guint
bkl_audit_count_shortcuts (const BklAudit *audit)
{
  guint count = 0;

  while (count < audit->groups->len && bkl_audit_group_is_shortcut (audit->groups->pdata[count]))
    count++;
  return count;
}

static char *
word_none (const BklAudit *audit)
{
  for (guint i = 0; i < audit->groups->len; i++)
    {
      const BklAuditGroup *group = audit->groups->pdata[i];

      if (group->by_concept != NULL && group->by_concept->is_like_mark)
        return g_strdup_printf (_ ("No shortcut was found. Group %u looks like a mark, but hardly moves the answer, or "
                                   "is on all of a class."),
                                group->rank);
    }
  return g_strdup (_ ("No shortcut was found."));
}

char *
bkl_audit_word_shortcuts (const BklAudit *audit)
{
  guint count = bkl_audit_count_shortcuts (audit);

  switch (audit->search)
    {
    case BKL_SEARCH_OTHER_TASK:
      return g_strdup (_ ("Concepts are not looked for in detectors and segmenters."));
    case BKL_SEARCH_NO_MOTIFS:
      return g_strdup (_ ("No shortcuts were looked for: the audit was made without concepts, or its model has no "
                          "layer with places for them."));
    case BKL_SEARCH_TOO_FEW:
      return g_strdup (_ ("There are too few pictures to look for shortcuts."));
    default:
      return count == 0
                 ? word_none (audit)
                 : g_strdup_printf (
                     ngettext ("%u concept looks like a shortcut.", "%u concepts look like shortcuts.", count), count);
    }
}

static char *
word_class (const BklAudit *audit, const BklConceptClass *class)
{
  g_autofree char *label = bkl_audit_dup_label (audit, class->class_index);
  g_autofree char *rival = class->rival >= 0 ? bkl_audit_dup_label (audit, class->rival) : NULL;
  g_autofree char *effect = g_strdup_printf (fabs (class->effect) >= 10 ? "%.0f" : "%.2g", fabs (class->effect));

  if (rival != NULL)
    /* Translators: two counts, a label, a number, and two labels. */
    return g_strdup_printf (
        _ ("On %u of %u pictures of %s, it moves the logits by about %s, towards %s and away from %s."), class->size,
        class->class_size, label, effect, class->effect < 0 ? rival : label, class->effect < 0 ? label : rival);
  /* Translators: two counts, a label, and a number. */
  return g_strdup_printf (class->effect < 0 ? _ ("On %u of %u pictures, it lowers %s by about %s.")
                                            : _ ("On %u of %u pictures, it raises %s by about %s."),
                          class->size, class->class_size, label, effect);
}

char *
bkl_concept_word_effects (const BklAudit *audit, const BklConcept *one, guint most_classes)
{
  GString *text = g_string_new (NULL);
  double effect = 0;
  guint n_left = 0;

  for (guint i = 0; i < one->classes->len; i++)
    {
      const BklConceptClass *class = &g_array_index (one->classes, BklConceptClass, i);
      g_autofree char *sentence = i < most_classes && class->size >= LEAST_NAMED ? word_class (audit, class) : NULL;

      if (sentence != NULL)
        g_string_append_c (g_string_append (text, sentence), ' ');
      n_left += sentence == NULL ? class->size : 0;
      effect += sentence == NULL ? class->size * class->effect : 0;
    }
  if (n_left > 0)
    g_string_append_printf (text,
                            text->len > 0
                                ? ngettext ("On %u picture of another class, it moves that by about %+.2g.",
                                            "On %u pictures of other classes, it moves those by about %+.2g.", n_left)
                                : _ ("On %u pictures of many classes, it moves those by about %+.2g."),
                            n_left, effect / n_left);
  return g_strchomp (g_string_free (text, FALSE));
}

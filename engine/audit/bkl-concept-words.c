#include "engine/audit/bkl-concept-words.h"

#include <glib/gi18n.h>
#include <math.h>

#define MOST_CLASSES_NAMED 2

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
      return g_strdup (_ ("No shortcuts were looked for, since this audit was made without concepts."));
    case BKL_SEARCH_TOO_FEW:
      return g_strdup (_ ("There are too few pictures to look for shortcuts."));
    default:
      return count == 0
                 ? g_strdup (_ ("No shortcut was found."))
                 : g_strdup_printf (
                     ngettext ("%u concept looks like a shortcut.", "%u concepts look like shortcuts.", count), count);
    }
}

char *
bkl_concept_word_class (const BklAudit *audit, const BklConceptClass *class)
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
bkl_concept_word_effects (const BklAudit *audit, const BklConcept *one)
{
  GString *text = g_string_new (NULL);
  guint n_named = MIN (one->classes->len, MOST_CLASSES_NAMED), n_more = one->classes->len - n_named;

  for (guint i = 0; i < n_named; i++)
    {
      g_autofree char *sentence = bkl_concept_word_class (audit, &g_array_index (one->classes, BklConceptClass, i));

      g_string_append_printf (text, "%s%s", i > 0 ? " " : "", sentence);
    }
  if (n_more > 0)
    g_string_append_printf (g_string_append_c (text, ' '),
                            ngettext ("It turns up in %u more class.", "It turns up in %u more classes.", n_more),
                            n_more);
  return g_string_free (text, FALSE);
}

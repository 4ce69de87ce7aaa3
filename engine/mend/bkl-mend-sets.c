#include "engine/mend/bkl-mend-sets.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-statistics.h"

#define MOST_MARKED 64
#define MOST_PLAIN 192
#define MOST_OF_GROUP 200
#define MOST_OTHERS 1000
#define LEAST_PICTURES 4 /* in the group, and outside it */

static gboolean
is_there (const char *folder, const BklAuditEntry *entry)
{
  g_autofree char *path = g_build_filename (folder, entry->picture->file.name, NULL);

  return g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

/* The entries whose pictures are not yet among `pictures`, in an order that looks random. */
static GPtrArray *
draw (const GPtrArray *entries, GHashTable *pictures)
{
  g_autofree guint *order = bkl_statistics_shuffle (entries->len);
  GPtrArray *drawn = g_ptr_array_new ();

  for (guint i = 0; i < entries->len; i++)
    if (g_hash_table_add (pictures, (gpointer) ((const BklAuditEntry *) entries->pdata[order[i]])->picture))
      g_ptr_array_add (drawn, entries->pdata[order[i]]);
  return drawn;
}

/* Moves entries from one list to another until that has `most`. With `classes`, only those of these are taken. */
static void
deal (GPtrArray *from, GPtrArray *to, guint most, GHashTable *classes, const char *folder)
{
  for (guint i = 0; i < from->len && to->len < most; i++)
    {
      const BklAuditEntry *entry = from->pdata[i];

      if (entry != NULL && (classes == NULL || g_hash_table_contains (classes, GUINT_TO_POINTER (entry->class_index)))
          && is_there (folder, entry))
        g_ptr_array_add (to, g_steal_pointer (&from->pdata[i]));
    }
}

/* Each class counts as often as the group has it. */
static double
measure_classmates (const GPtrArray *inside, const GPtrArray *outside)
{
  g_autoptr (GHashTable) classes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  BklMoments accuracy = { 0 };

  for (guint i = 0; i < outside->len; i++)
    {
      const BklAuditEntry *entry = outside->pdata[i];
      gpointer key = GUINT_TO_POINTER (entry->class_index);

      if (entry->is_right < 0)
        continue;
      if (!g_hash_table_contains (classes, key))
        g_hash_table_insert (classes, key, g_new0 (BklMoments, 1));
      bkl_moments_take (g_hash_table_lookup (classes, key), entry->is_right);
    }
  for (guint i = 0; i < inside->len; i++)
    {
      const BklMoments *right =
          g_hash_table_lookup (classes, GUINT_TO_POINTER (((const BklAuditEntry *) inside->pdata[i])->class_index));

      if (right != NULL)
        bkl_moments_take (&accuracy, bkl_moments_get_mean (right));
    }
  return bkl_moments_get_mean (&accuracy);
}

/* Those that judge are drawn first, so that they are a fair sample. Up to a third of the plain ones are the group's
 * classmates, or all that its class has would count as the concept. */
gboolean
bkl_mend_sets_init (BklMendSets *sets, const BklAudit *audit, const BklAuditGroup *group, const char *folder,
                    GError **error)
{
  g_autoptr (GHashTable) pictures = g_hash_table_new (NULL, NULL), classes = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inside = draw (group->entries, pictures), outside = draw (audit->entries, pictures);
  g_autofree char *shown = g_filename_display_name (folder);

  *sets = (BklMendSets){ g_ptr_array_new (),
                         g_ptr_array_new (),
                         g_ptr_array_new (),
                         g_ptr_array_new (),
                         (double) inside->len / (inside->len + outside->len),
                         measure_classmates (inside, outside) };
  if (MIN (inside->len, outside->len) < LEAST_PICTURES)
    return BKL_FAIL (
        error, INPUT,
        _ ("Mending takes at least %d pictures in the group, and as many outside it. Audit more pictures."),
        LEAST_PICTURES);
  deal (inside, sets->marked, MIN ((inside->len + 1) / 2, MOST_MARKED), NULL, folder);
  deal (inside, sets->group, MOST_OF_GROUP, NULL, folder);
  for (guint i = 0; i < sets->marked->len; i++)
    g_hash_table_add (classes, GUINT_TO_POINTER (((const BklAuditEntry *) sets->marked->pdata[i])->class_index));
  deal (outside, sets->others, MIN (outside->len - MIN (outside->len / 2, MOST_PLAIN), MOST_OTHERS), NULL, folder);
  deal (outside, sets->plain, MOST_PLAIN / 3, classes, folder);
  deal (outside, sets->plain, MOST_PLAIN, NULL, folder);
  return MIN (sets->group->len, sets->plain->len) >= LEAST_PICTURES / 2
         || BKL_FAIL (error, INPUT,
                      _ ("The audit’s pictures are gone from “%s”. If they have moved, start the audit again on their "
                         "new folder: it keeps its results."),
                      shown);
}

void
bkl_mend_sets_clear (BklMendSets *sets)
{
  g_clear_pointer (&sets->marked, g_ptr_array_unref);
  g_clear_pointer (&sets->plain, g_ptr_array_unref);
  g_clear_pointer (&sets->group, g_ptr_array_unref);
  g_clear_pointer (&sets->others, g_ptr_array_unref);
}

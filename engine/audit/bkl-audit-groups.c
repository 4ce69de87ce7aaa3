#include "engine/audit/bkl-audit-groups.h"

#include <math.h>

#include "engine/audit/bkl-concept.h"
#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

/* The number of an entry that a shortcut has taken out of its class. */
#define CLAIMED G_MAXUINT

typedef struct
{
  BklAudit *audit;
  GCancellable *cancellable;
  gsize n_cells;
  float *heatmap, *channels; /* of the entry that was read last */
} Reader;

static gboolean
read_entry (const Reader *reader, const BklAuditEntry *entry, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (reader->cancellable, error)
         && bkl_audit_read_entry (reader->audit, entry, reader->heatmap, reader->channels, error);
}

static void
add_shares (float *sums, const float *values, gsize n, double weight)
{
  double total = 0;

  for (gsize i = 0; i < n; i++)
    total += fabsf (values[i]);
  for (gsize i = 0; total > 0 && i < n; i++)
    sums[i] += (float) (values[i] * (weight / total));
}

static void
take_means (BklAuditGroup *group)
{
  double *means[] = { &group->right_share, &group->probability, &group->border_share, &group->mask_share };
  guint counts[G_N_ELEMENTS (means)] = { 0 };

  for (guint i = 0; i < group->entries->len; i++)
    {
      const BklAuditEntry *entry = group->entries->pdata[i];
      const double values[] = { entry->is_right >= 0 ? (double) entry->is_right : NAN, entry->probability,
                                entry->border_share, entry->mask_share };

      for (guint k = 0; k < G_N_ELEMENTS (means); k++)
        if (!isnan (values[k]))
          {
            *means[k] += values[k];
            counts[k]++;
          }
    }
  for (guint k = 0; k < G_N_ELEMENTS (means); k++)
    *means[k] = counts[k] > 0 ? *means[k] / counts[k] : NAN;
}

static void
pick_channels (BklAuditGroup *group, const float *shares, const float *rest_shares, guint n)
{
  g_autofree double *excess = g_new (double, n);
  g_autofree guint *order = NULL;

  for (guint i = 0; i < n; i++)
    excess[i] = shares[i] - rest_shares[i];
  order = bkl_statistics_order (excess, n);
  for (guint i = 0; i < MIN (n, BKL_AUDIT_TOP_CHANNELS) && excess[order[i]] > 0; i++, group->n_channels++)
    {
      group->channels[i].index = order[i];
      group->channels[i].share = shares[order[i]];
      group->channels[i].rest_share = rest_shares[order[i]];
    }
}

static int
compare_distances (gconstpointer a, gconstpointer b)
{
  double first = (*(BklAuditEntry *const *) a)->distance, second = (*(BklAuditEntry *const *) b)->distance;

  return (first > second) - (first < second);
}

static gboolean
sum_up (const Reader *reader, BklAuditGroup *group, float *channel_shares, GError **error)
{
  for (guint i = 0; i < group->entries->len; i++)
    {
      if (!read_entry (reader, group->entries->pdata[i], error))
        return FALSE;
      add_shares (group->heatmap, reader->heatmap, reader->n_cells, 1.0 / group->entries->len);
      add_shares (channel_shares, reader->channels, reader->audit->header->n_channels, 1.0 / group->entries->len);
    }
  take_means (group);
  if (group->by_concept == NULL)
    g_ptr_array_sort (group->entries, compare_distances);
  return TRUE;
}

/* Of a class's entries, in the order of their names. */
typedef struct
{
  BklAuditEntry *const *entries;
  guint n;
  guint *numbers; /* of their groups: 0 for the rest, then the clusters, then one for each outcome; or CLAIMED */
  float *rest_shares;
} Class;

/* The rest comes first, and may be empty. */
static gboolean
add_group (const Reader *reader, const Class *class, guint number, double separation, BklOutcome outcome,
           GError **error)
{
  BklAudit *audit = reader->audit;
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  g_autofree float *shares = g_new0 (float, audit->header->n_channels);
  BklAuditGroup *group;

  for (guint i = 0; i < class->n; i++)
    if (class->numbers[i] == number)
      g_ptr_array_add (members, class->entries[i]);
  if (number > 0 && members->len == 0)
    return TRUE;
  g_ptr_array_add (number > 0 ? audit->groups : audit->rests, group = g_new (BklAuditGroup, 1));
  *group = (BklAuditGroup){ .class_index = class->entries[0]->class_index,
                            .class_size = class->n,
                            .rest = audit->rests->pdata[audit->rests->len - 1],
                            .outcome = outcome,
                            .separation = separation,
                            .entries = g_steal_pointer (&members),
                            .heatmap = g_new0 (float, reader->n_cells) };
  for (guint i = 0; i < group->entries->len; i++)
    ((BklAuditEntry *) group->entries->pdata[i])->group = group;
  if (!sum_up (reader, group, number > 0 ? shares : class->rest_shares, error))
    return FALSE;
  if (number > 0)
    pick_channels (group, shares, class->rest_shares, audit->header->n_channels);
  return TRUE;
}

/* Before any class is clustered, so that no cluster finds a shortcut again. */
static void
add_concept_groups (BklAudit *audit, gsize n_cells)
{
  for (guint i = 0; i < audit->concepts->len; i++)
    {
      const BklConcept *one = audit->concepts->pdata[i];
      const BklConceptClass *chief = &g_array_index (one->classes, BklConceptClass, 0);
      BklAuditGroup *group = g_new (BklAuditGroup, 1);

      *group = (BklAuditGroup){ .class_index = chief->class_index,
                                .by_concept = one,
                                .separation = one->separation,
                                .entries = g_ptr_array_sized_new (one->members->len),
                                .heatmap = g_new0 (float, n_cells) };
      g_ptr_array_add (audit->groups, group);
      for (guint k = 0; k < one->classes->len; k++)
        group->class_size += chief[k].class_size;
      for (guint k = 0; k < one->members->len; k++)
        {
          BklAuditEntry *entry = (BklAuditEntry *) g_array_index (one->members, BklConceptMember, k).entry;

          g_ptr_array_add (group->entries, entry);
          if (one->is_shortcut && entry->group == NULL)
            {
              entry->group = group;
              entry->distance = k;
            }
        }
    }
}

/* Of the concepts that are commonest in the class, once its rest is known. */
static gboolean
sum_up_concepts (const Reader *reader, const Class *class, GError **error)
{
  const BklAudit *audit = reader->audit;

  for (guint i = 0; i < audit->concepts->len; i++)
    {
      BklAuditGroup *group = audit->groups->pdata[i];
      g_autofree float *shares = NULL;

      if (group->class_index != class->entries[0]->class_index)
        continue;
      shares = g_new0 (float, audit->header->n_channels);
      group->rest = audit->rests->pdata[audit->rests->len - 1];
      if (!sum_up (reader, group, shares, error))
        return FALSE;
      pick_channels (group, shares, class->rest_shares, audit->header->n_channels);
    }
  return TRUE;
}

/* False and missed objects are groups of their own, the most flagrant first. All others are clustered. */
static gboolean
group_class (const Reader *reader, BklAuditEntry *const *entries, guint n, GError **error)
{
  g_autofree BklSketch *sketches = g_new (BklSketch, n);
  g_autofree guint *numbers = g_new (guint, n);
  g_autofree float *rest_shares = g_new0 (float, reader->audit->header->n_channels);
  const Class class = { entries, n, numbers, rest_shares };
  g_auto (BklGrouping) grouping = { 0 };
  guint n_sketches = 0;

  for (guint i = 0; i < n; i++)
    if (entries[i]->group == NULL && entries[i]->outcome < BKL_OUTCOME_FALSE)
      {
        if (!read_entry (reader, entries[i], error))
          return FALSE;
        bkl_sketch_init (&sketches[n_sketches++], reader->heatmap, reader->n_cells, reader->channels,
                         reader->audit->header->n_channels);
      }
  if (n_sketches > 0)
    bkl_grouping_init (&grouping, sketches, n_sketches);
  for (guint i = 0, k = 0; i < n; i++)
    if (entries[i]->group != NULL)
      numbers[i] = CLAIMED;
    else if (entries[i]->outcome < BKL_OUTCOME_FALSE)
      {
        numbers[i] = grouping.groups[k];
        entries[i]->distance = grouping.distances[k++];
      }
    else
      {
        numbers[i] = BKL_MOST_GROUPS + entries[i]->outcome;
        entries[i]->distance = fabs ((entries[i]->outcome == BKL_OUTCOME_FALSE) - fmax (entries[i]->confidence, 0));
      }
  for (guint number = 0; number <= grouping.n_groups; number++)
    if (!add_group (reader, &class, number, number > 0 ? grouping.separations[number] : NAN, BKL_OUTCOME_UNKNOWN,
                    error))
      return FALSE;
  return add_group (reader, &class, BKL_MOST_GROUPS + BKL_OUTCOME_FALSE, NAN, BKL_OUTCOME_FALSE, error)
         && add_group (reader, &class, BKL_MOST_GROUPS + BKL_OUTCOME_MISSED, NAN, BKL_OUTCOME_MISSED, error)
         && sum_up_concepts (reader, &class, error);
}

static void
add_part (BklAuditGroup *whole, const BklAuditGroup *part, gsize n_cells)
{
  g_ptr_array_extend (whole->entries, part->entries, NULL, NULL);
  for (gsize i = 0; i < n_cells; i++)
    whole->heatmap[i] += (float) (part->heatmap[i] * ((double) part->entries->len / whole->class_size));
}

/* Of the latest rest and the groups from `first_group` on. Their means give the whole's, so only what shortcuts have
 * claimed is read. */
static gboolean
add_whole_class (const Reader *reader, guint first_group, BklAuditEntry *const *entries, GError **error)
{
  BklAudit *audit = reader->audit;
  const BklAuditGroup *rest = audit->rests->pdata[audit->rests->len - 1];
  BklAuditGroup *whole = g_new (BklAuditGroup, 1);

  *whole = (BklAuditGroup){ .class_index = rest->class_index,
                            .class_size = rest->class_size,
                            .rest = rest,
                            .separation = NAN,
                            .entries = g_ptr_array_new (),
                            .heatmap = g_new0 (float, reader->n_cells) };
  g_ptr_array_add (audit->classes, whole);
  add_part (whole, rest, reader->n_cells);
  for (guint i = first_group; i < audit->groups->len; i++)
    add_part (whole, audit->groups->pdata[i], reader->n_cells);
  for (guint i = 0; i < whole->class_size; i++)
    if (entries[i]->group->by_concept != NULL)
      {
        if (!read_entry (reader, entries[i], error))
          return FALSE;
        add_shares (whole->heatmap, reader->heatmap, reader->n_cells, 1.0 / whole->class_size);
        g_ptr_array_add (whole->entries, entries[i]);
      }
  take_means (whole);
  return TRUE;
}

/* Shortcuts and marks come first, or else the groups of errors, by their size. */
static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const BklAuditGroup *one = *(BklAuditGroup *const *) a, *other = *(BklAuditGroup *const *) b;
  int suspicion = bkl_concept_get_suspicion (other->by_concept) - bkl_concept_get_suspicion (one->by_concept);
  gboolean are_errors = one->outcome != BKL_OUTCOME_UNKNOWN;
  double first = are_errors ? one->entries->len : one->separation,
         second = are_errors ? other->entries->len : other->separation;

  if (suspicion != 0)
    return suspicion;
  if (are_errors != (other->outcome != BKL_OUTCOME_UNKNOWN))
    return are_errors ? -1 : 1;
  return (first < second) - (first > second);
}

/* GLib's sort is stable, so the order of names settles every tie, however the pictures were spread over shards. */
gboolean
bkl_audit_find_groups (BklAudit *audit, GCancellable *cancellable, GError **error)
{
  gsize n_cells = (gsize) audit->header->map_width * audit->header->map_height;
  g_autofree float *heatmap = g_new (float, n_cells), *channels = g_new (float, audit->header->n_channels);
  const Reader reader = { audit, cancellable, n_cells, heatmap, channels };
  g_autoptr (GPtrArray) by_class = g_ptr_array_new ();

  add_concept_groups (audit, n_cells);
  g_ptr_array_extend (by_class, audit->entries, NULL, NULL);
  g_ptr_array_sort (by_class, bkl_audit_entry_compare_classes);
  for (guint start = 0, end = 0; start < by_class->len; start = end)
    {
      guint first_group = audit->groups->len;

      while (end < by_class->len
             && bkl_audit_entry_compare_classes (&by_class->pdata[start], &by_class->pdata[end]) == 0)
        end++;
      if (!group_class (&reader, (BklAuditEntry **) by_class->pdata + start, end - start, error)
          || !add_whole_class (&reader, first_group, (BklAuditEntry **) by_class->pdata + start, error))
        return FALSE;
    }
  g_ptr_array_sort (audit->groups, compare_groups);
  for (guint i = 0; i < audit->groups->len; i++)
    ((BklAuditGroup *) audit->groups->pdata[i])->rank = i + 1;
  return TRUE;
}

void
bkl_audit_group_free (BklAuditGroup *group)
{
  g_ptr_array_unref (group->entries);
  g_free (group->heatmap);
  g_free (group);
}

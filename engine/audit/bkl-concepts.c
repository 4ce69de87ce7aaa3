#include "engine/audit/bkl-concepts.h"

#include <math.h>

#include "engine/audit/bkl-concept-judge.h"
#include "engine/audit/bkl-concept-search.h"
#include "engine/audit/bkl-grouping.h"
#include "engine/base/bkl-statistics.h"

/* Among fewer, not even the sample's tag stands far enough apart. */
#define LEAST_PICTURES 25

#define N_WHITENED 384
#define SHRINKAGE 0.5
#define POOL_SIZE 256
#define MOST_OF_A_CLASS 512
#define MOST_CANDIDATES (2 * BKL_LANES)
#define SAME_COSINE 0.9
#define LEAST_SEPARATION 2.5
#define MOST_ORDINARY 8

typedef struct
{
  BklAudit *audit;
  const BklMotifShape *shape;
  GCancellable *cancellable;
  GError **error;
  guint *shuffled; /* the entries' numbers */
  double least_effect;
} Finder;

static const BklAuditEntry *
get_shuffled (const Finder *finder, guint index)
{
  return finder->audit->entries->pdata[finder->shuffled[index]];
}

static gboolean
read_sighting (const Finder *finder, const BklAuditEntry *entry, BklSighting *sighting)
{
  return !g_cancellable_set_error_if_cancelled (finder->cancellable, finder->error)
         && bkl_sighting_read (sighting, finder->audit, entry, finder->error);
}

static gboolean
whiten (const Finder *finder)
{
  gsize length = finder->shape->length;
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, length * sizeof (float));
  g_autofree BklMotifs *motifs = g_new (BklMotifs, 1);

  for (guint i = 0; i < MIN (finder->audit->entries->len, N_WHITENED); i++)
    {
      if (!bkl_audit_read_motifs (finder->audit, get_shuffled (finder, i), motifs, finder->error))
        return FALSE;
      for (gsize k = 0; k < finder->shape->count; k++)
        g_array_append_vals (rows, motifs->vectors + k * length, motifs->areas[k] > 0);
    }
  finder->audit->whitening = bkl_whitening_new ((const float *) rows->data, rows->len, length, SHRINKAGE);
  return TRUE;
}

/* The pictures that are searched: one entry of each, by class, and of a large class only a part. */
static GPtrArray *
choose_entries (const Finder *finder)
{
  g_autoptr (GHashTable) pictures = g_hash_table_new (NULL, NULL);
  GPtrArray *entries = g_ptr_array_new ();
  guint n = 0;

  for (guint i = 0; i < finder->audit->entries->len; i++)
    if (g_hash_table_add (pictures, (gpointer) get_shuffled (finder, i)->picture))
      g_ptr_array_add (entries, (gpointer) get_shuffled (finder, i));
  g_ptr_array_sort (entries, bkl_audit_entry_compare_classes);
  for (guint i = 0; i < entries->len; i++)
    if (n < MOST_OF_A_CLASS
        || bkl_audit_entry_compare_classes (&entries->pdata[n - MOST_OF_A_CLASS], &entries->pdata[i]) != 0)
      entries->pdata[n++] = entries->pdata[i];
  g_ptr_array_set_size (entries, (int) n);
  return entries;
}

/* One that moves the answer counts up to twice as much. */
static int
compare_promise (gconstpointer a, gconstpointer b, gpointer finder)
{
  const BklConcept *one = *(BklConcept *const *) a, *other = *(BklConcept *const *) b;
  double least = ((const Finder *) finder)->least_effect;
  double first = one->separation * (least + MIN (one->effect, least));
  double second = other->separation * (least + MIN (other->effect, least));

  return (first < second) - (first > second);
}

static gboolean
point_alike (const BklConcept *one, const BklConcept *other, gsize length)
{
  return bkl_lanes_dot (one->sum, other->sum, length)
         > SAME_COSINE
               * sqrt (bkl_lanes_dot (one->sum, one->sum, length) * bkl_lanes_dot (other->sum, other->sum, length));
}

static void
thin_out (const Finder *finder, GPtrArray *candidates)
{
  g_ptr_array_sort_with_data (candidates, compare_promise, (gpointer) finder);
  for (guint i = 0; i < candidates->len;)
    {
      gboolean stays = i < MOST_CANDIDATES && ((const BklConcept *) candidates->pdata[i])->separation > 0;

      for (guint k = 0; stays && k < i; k++)
        stays = !point_alike (candidates->pdata[k], candidates->pdata[i], finder->shape->length);
      if (stays)
        i++;
      else
        g_ptr_array_remove_index (candidates, i);
    }
}

static gboolean
search_pools (const Finder *finder, GPtrArray *candidates)
{
  g_autoptr (GPtrArray) entries = choose_entries (finder);
  gsize n = entries->len, n_pools = (n - 1) / POOL_SIZE + 1;
  g_autofree BklSighting *pool = g_new (BklSighting, POOL_SIZE);

  for (gsize i = 0; i < n_pools; i++)
    {
      gsize first = i * n / n_pools, end = (i + 1) * n / n_pools;

      for (gsize k = first; k < end; k++)
        if (!read_sighting (finder, entries->pdata[k], &pool[k - first]))
          return FALSE;
      bkl_concept_search (finder->shape, pool, end - first, candidates);
      thin_out (finder, candidates);
    }
  return TRUE;
}

/* Scores all pictures for a block of candidates, and judges these. */
static gboolean
try_block (const Finder *finder, BklConcept *const *candidates, guint n_candidates)
{
  const GPtrArray *entries = finder->audit->entries;
  gsize n = entries->len;
  g_autofree float *scores = g_malloc_n (n, BKL_LANES * sizeof (float));
  g_autofree BklSighting *sighting = g_new (BklSighting, 1);
  BklConceptMatch matches[BKL_LANES];
  BklConceptBlock block;

  bkl_concept_block_init (&block, finder->shape, candidates, n_candidates);
  for (gsize i = 0; i < n; i++)
    {
      if (!read_sighting (finder, entries->pdata[i], sighting))
        return FALSE;
      bkl_concept_block_match (&block, sighting, matches);
      for (gsize lane = 0; lane < block.n; lane++)
        scores[lane * n + i] = matches[lane].score;
    }
  for (gsize lane = 0; lane < block.n; lane++)
    {
      const BklConceptTrial trial = { finder->audit, finder->shuffled, scores + lane * n, finder->least_effect };

      if (!bkl_concept_judge (candidates[lane], &trial, LEAST_SEPARATION, finder->error))
        return FALSE;
    }
  return TRUE;
}

static int
compare_verdicts (gconstpointer a, gconstpointer b)
{
  const BklConcept *one = *(BklConcept *const *) a, *other = *(BklConcept *const *) b;
  int order = bkl_concept_get_suspicion (other) - bkl_concept_get_suspicion (one);

  return order != 0 ? order : (one->separation < other->separation) - (one->separation > other->separation);
}

/* Two are the same if each has most of the other's pictures, or if one is a part of the other and points its way. */
static gboolean
repeats (const BklConcept *one, GHashTable *entries, const BklConcept *other, gsize length)
{
  double shared = 0;

  for (guint i = 0; i < other->members->len; i++)
    shared += g_hash_table_contains (entries, g_array_index (other->members, BklConceptMember, i).entry);
  return 2 * shared > MAX (one->members->len, other->members->len)
         || (2 * shared > MIN (one->members->len, other->members->len)
             && bkl_lanes_dot (one->sum, other->sum, length) > 0 && other->members->len < 4 * one->members->len
             && one->members->len < 4 * other->members->len);
}

static void
keep_best (const Finder *finder, GPtrArray *candidates)
{
  GPtrArray *kept = finder->audit->concepts;
  guint n_ordinary = 0;

  g_ptr_array_sort (candidates, compare_verdicts);
  for (guint i = 0; i < candidates->len;)
    {
      const BklConcept *one = candidates->pdata[i];
      g_autoptr (GHashTable) entries = g_hash_table_new (NULL, NULL);
      gboolean stays = one->members != NULL && n_ordinary < MOST_ORDINARY;

      for (guint k = 0; stays && k < one->members->len; k++)
        g_hash_table_add (entries, (gpointer) g_array_index (one->members, BklConceptMember, k).entry);
      for (guint k = 0; stays && k < kept->len; k++)
        stays = !repeats (one, entries, kept->pdata[k], finder->shape->length);
      n_ordinary += stays && !one->is_shortcut;
      if (stays)
        g_ptr_array_add (kept, g_ptr_array_steal_index (candidates, i));
      else
        i++;
    }
}

static BklConceptSearch
check_search (const BklAudit *audit)
{
  BklTaskKind task = bkl_audit_get_task (audit);

  if (task == BKL_TASK_DETECT || task == BKL_TASK_SEGMENT)
    return BKL_SEARCH_OTHER_TASK;
  for (guint i = 0; i < audit->stores->len; i++)
    if (audit->header->concept_layer == NULL
        || !bkl_audit_header_has_like_motifs (((const BklAuditStore *) audit->stores->pdata[i])->header, audit->header))
      return BKL_SEARCH_NO_MOTIFS;
  return audit->pictures->len < LEAST_PICTURES || audit->entries->len == 0 ? BKL_SEARCH_TOO_FEW : BKL_SEARCH_DONE;
}

gboolean
bkl_audit_find_concepts (BklAudit *audit, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_concept_free);
  g_autofree guint *shuffled = bkl_statistics_shuffle (audit->entries->len);
  Finder finder = { audit, &audit->header->motifs, cancellable, error, shuffled, 0 };

  if ((audit->search = check_search (audit)) != BKL_SEARCH_DONE)
    return TRUE;
  finder.least_effect = bkl_concept_find_least_effect (audit);
  if (!whiten (&finder) || !search_pools (&finder, candidates))
    return FALSE;
  for (guint first = 0; first < candidates->len; first += BKL_LANES)
    if (!try_block (&finder, (BklConcept **) candidates->pdata + first, candidates->len - first))
      return FALSE;
  keep_best (&finder, candidates);
  return TRUE;
}

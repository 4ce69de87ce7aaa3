/* An audit's stores, joined and grouped. It never changes, and any thread may read it. */

#pragma once

#include "engine/audit/bkl-audit-store.h"
#include "engine/audit/bkl-lanes.h"

#define BKL_AUDIT_TOP_CHANNELS 5

typedef struct BklAuditGroup BklAuditGroup;
typedef struct BklConcept BklConcept;

/* Whether concepts were looked for. */
typedef enum
{
  BKL_SEARCH_DONE,
  BKL_SEARCH_OTHER_TASK,
  BKL_SEARCH_NO_MOTIFS,
  BKL_SEARCH_TOO_FEW,
} BklConceptSearch;

typedef struct
{
  BklDataFile file;
  const BklAuditStore *store;
  gint64 id;
  char *problem, *warning; /* either may be NULL */
  guint prediction;
  double confidence;
  int is_right; /* -1 if the truth is not known */
} BklAuditPicture;

/* A picture, explained for one class or one object. A number that is not known is NAN, here and below. */
typedef struct
{
  const BklAuditPicture *picture;
  gint64 id;
  guint class_index;
  double logit, probability, border_share, mask_share;
  int is_right; /* both are the picture's, or an object's own */
  double confidence;
  double error; /* of a regression: its value less the true one */
  gboolean is_object;
  int candidate; /* −1 if there was none to explain */

  BklOutcome outcome;
  BklBounds box;
  const BklAuditGroup *group; /* its first shortcut, or else its cluster or its rest; never another concept */

  double distance; /* from the middle of its group */
} BklAuditEntry;

struct BklAuditGroup
{
  guint rank;                    /* from 1; 0 for the rest of a class, and for a whole one */
  guint class_index, class_size; /* of a concept: its commonest class, and the size of all that it turns up in */
  const BklAuditGroup *rest;     /* of its class; it may be empty */
  BklOutcome outcome; /* that all its objects have, if they are together for that; then it has no separation */
  const BklConcept *by_concept; /* likewise, or NULL; its members are the entries, and may be of other classes too */
  double separation;
  GPtrArray *entries; /* the most typical first */

  /* Means. Each picture's heatmap and channels are first scaled so that their magnitudes sum to 1. */
  double right_share, probability, border_share, mask_share;
  float *heatmap;
  guint n_channels; /* those in which it most exceeds the rest */
  struct
  {
    guint index;
    double share, rest_share;
  } channels[BKL_AUDIT_TOP_CHANNELS];
};

typedef struct
{
  GPtrArray *stores;            /* by shard; at least one */
  const BklAuditHeader *header; /* the first one's */
  GArray *missing_shards;       /* guint */
  GArray *unfinished_shards;
  GPtrArray *notices;  /* those two in words, and the pictures' own */
  GPtrArray *pictures; /* those that were explained, by name */
  GPtrArray *skipped;  /* and those that were not */
  GPtrArray *entries;  /* by name, then class */
  GPtrArray *groups;   /* by rank */
  GPtrArray *rests;    /* for each class that has entries, ascending */
  GPtrArray *classes;  /* the same classes, each as one group of all its entries; none of those points to it */

  BklConceptSearch search;
  BklWhitening *whitening; /* of the motifs; NULL unless the search is done */
  GPtrArray *concepts;     /* the shortcuts first; each has a group */
} BklAudit;

BklAudit *bkl_audit_ref (BklAudit *audit);
void bkl_audit_unref (BklAudit *audit);

/* How many pictures there are, and how many the model has right, in words. The caller frees it. */
char *bkl_audit_summarise (const BklAudit *audit);

/* A class's label or number, and a picture's true classes or values joined by " | ". The caller frees them. */
char *bkl_audit_dup_label (const BklAudit *audit, guint class_index);
char *bkl_audit_dup_truth (const BklAudit *audit, const BklAuditPicture *picture);

/* A group's class, with its outcome if it has one; its size; and what the model has said of an entry. The caller frees
 * them. */
char *bkl_audit_word_group (const BklAudit *audit, const BklAuditGroup *group);
char *bkl_audit_word_size (const BklAudit *audit, const BklAuditGroup *group);
char *bkl_audit_word_verdict (const BklAudit *audit, const BklAuditEntry *entry);

/* What `mask_share` is the share of. */
const char *bkl_audit_word_mask (const BklAudit *audit);

/* A fixed word for scripts; empty if it is not known. */
const char *bkl_outcome_get_name (BklOutcome outcome);

/* It points to nothing. */
BklAim bkl_audit_entry_get_aim (const BklAuditEntry *entry);

/* For g_ptr_array_sort(). */
int bkl_audit_entry_compare_classes (gconstpointer a, gconstpointer b);

static inline BklTaskKind
bkl_audit_get_task (const BklAudit *audit)
{
  return audit->header->session->settings.task;
}

/* `heatmap` has room for map_width × map_height values, and `channels`, which may be NULL, for n_channels. */
gboolean bkl_audit_read_entry (const BklAudit *audit, const BklAuditEntry *entry, float *heatmap, float *channels,
                               GError **error);
gboolean bkl_audit_read_motifs (const BklAudit *audit, const BklAuditEntry *entry, BklMotifs *motifs, GError **error);
GBytes *bkl_audit_read_thumbnail (const BklAuditEntry *entry, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklAudit, bkl_audit_unref)

/* A concept is a direction among whitened motifs. A picture's score is the greatest cosine of its motifs with it. */

#pragma once

#include "engine/audit/bkl-audit.h"

#define BKL_CONCEPT_CROPS 8

typedef struct
{
  const BklAuditEntry *entry;
  float score;
} BklConceptMember;

typedef struct
{
  guint class_index, size, class_size;
  double effect; /* the mean of those members */
  int rival;     /* their commonest, or −1 */
} BklConceptClass;

struct BklConcept
{
  float sum[BKL_MOTIF_MOST_LENGTH];
  GHashTable *makers;           /* for each picture that has a motif in the sum, its number + 1 */
  double background, threshold; /* the mean score of the pictures without it, and where those with it begin */
  double separation;
  double effect; /* how far it moves the answer on its pictures, whichever way */

  /* Once all pictures have been scored. */
  GArray *members;       /* BklConceptMember, the clearest first */
  GArray *classes;       /* BklConceptClass, the one with most members first */
  double likeness;       /* how much more alike its pictures are than their classmates, apart from it */
  double resemblance;    /* their classmates' mean score, over theirs */
  gboolean is_like_mark; /* it stands far apart, as if it had been put there */
  gboolean is_shortcut;
  BklBounds crops[BKL_CONCEPT_CROPS]; /* around it in the first members, in shares of the model's input */
};

/* 2 for a shortcut, 1 for what looks like a mark, and 0 for any other concept or for NULL. */
static inline int
bkl_concept_get_suspicion (const BklConcept *one)
{
  return one == NULL ? 0 : one->is_shortcut ? 2 : one->is_like_mark;
}

static inline gboolean
bkl_audit_group_is_shortcut (const BklAuditGroup *group)
{
  return group->by_concept != NULL && group->by_concept->is_shortcut;
}

/* An entry's motifs, whitened and of length 1. */
typedef struct
{
  const BklAuditEntry *entry;
  BklMotifs motifs;
} BklSighting;

gboolean bkl_sighting_read (BklSighting *sighting, const BklAudit *audit, const BklAuditEntry *entry, GError **error);

BklConcept *bkl_concept_new (void);
void bkl_concept_free (BklConcept *one);
void bkl_concept_add_maker (BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting, guint motif);

/* Up to BKL_LANES concepts, to be scored at once. */
typedef struct
{
  const BklMotifShape *shape;
  BklConcept *const *concepts;
  guint n;
  float columns[BKL_MOTIF_MOST_LENGTH * BKL_LANES];
  double squares[BKL_LANES];
} BklConceptBlock;

typedef struct
{
  float cosines[BKL_MOST_MOTIFS];
  guint best;
  float score;
  float effect; /* the pushes of the motifs that show it */
} BklConceptMatch;

void bkl_concept_block_init (BklConceptBlock *block, const BklMotifShape *shape, BklConcept *const *concepts, guint n);

/* Gives a match for each concept. A maker is held against the sum without its own motif, which would flatter it. */
void bkl_concept_block_match (const BklConceptBlock *block, const BklSighting *sighting, BklConceptMatch *matches);

/* The same for one concept. */
BklConceptMatch bkl_concept_match (const BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting);

/* Scores, cut in two. */
typedef struct
{
  guint size; /* of the upper part; 0 if there is no cut */
  double threshold, background, separation;
  double gain; /* in log-likelihood, of two normal clouds over one */
} BklConceptCut;

/* Cuts where two normal clouds fit best, at `floor` or above. */
BklConceptCut bkl_concept_cut (const float *scores, guint n, double floor);

/* How clearly each cell of the motifs' grid shows it: 0 up to the background, and 1 from the threshold on. */
void bkl_concept_fill_map (const BklConcept *one, const BklMotifShape *shape, const BklSighting *sighting, float *map);
gboolean bkl_concept_read_map (const BklConcept *one, const BklAudit *audit, const BklAuditEntry *entry, float *map,
                               GError **error);

/* All that an audit keeps of one picture. */

#pragma once

#include "engine/dataset/bkl-dataset.h"
#include "engine/model/bkl-input.h"

/* The most cells along a side of a kept heatmap. */
#define BKL_AUDIT_MAP_SIDE 32

/* What a detection is, beside the annotations. Stores hold these numbers. */
typedef enum
{
  BKL_OUTCOME_UNKNOWN,
  BKL_OUTCOME_FOUND,
  BKL_OUTCOME_FALSE,
  BKL_OUTCOME_MISSED,
  BKL_N_OUTCOMES
} BklOutcome;

/* The explanation of one class, or of one object. A share that is not known is NAN. */
typedef struct
{
  guint class_index;
  double logit, probability;
  double border_share, mask_share;
  GBytes *heatmap, *channels; /* packed */
  GBytes *motifs;             /* likewise; NULL without concepts */

  /* Of an object. Its heatmap and its thumbnail show a square around it. */
  BklOutcome outcome;
  int candidate; /* −1 if there was none to explain */
  BklBounds box;
  GBytes *thumbnail; /* NULL for a class */
} BklAuditFinding;

typedef struct
{
  const BklDataFile *file;
  char *version, *checksum; /* of the picture and its mask: one that is quick to get, and one of their contents */
  char *problem;            /* why it was skipped, or NULL */
  char *warning;            /* the gravest, or NULL */
  GBytes *thumbnail;
  guint prediction;
  double confidence;
  int is_right;     /* -1 if the truth is not known */
  GArray *findings; /* BklAuditFinding */

  /* Until it is explained. */
  BklInput *input;
  guint8 *mask; /* for each pixel whether it is inside, or NULL */
} BklAuditRecord;

BklAuditRecord *bkl_audit_record_new (const BklDataFile *file);
void bkl_audit_record_free (BklAuditRecord *record);

/* Adds one notice for the warnings of `count` pictures. */
void bkl_audit_sum_up_warnings (GPtrArray *notices, guint count, const char *first);

/* Numbers are packed as a float32 unit and then an int16 for each, all little-endian. They must be finite. */
GBytes *bkl_audit_pack (const float *values, gsize n);

/* FALSE unless the bytes hold `n` numbers. */
gboolean bkl_audit_unpack (const void *bytes, gsize size, float *values, gsize n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklAuditRecord, bkl_audit_record_free)

/* Gives a concept its pictures, and decides whether it looks like a shortcut. */

#pragma once

#include "engine/audit/bkl-concept.h"

/* What a concept has scored. Each array has a number for each of the audit's entries. */
typedef struct
{
  const BklAudit *audit;
  const guint *shuffled;
  const float *scores;
  double least_effect;
} BklConceptTrial;

/* The least effect that counts as moving the audit's answers. */
double bkl_concept_find_least_effect (const BklAudit *audit);

/* One that stands less than `least_separation` apart, or only tells copies, is left without members. */
gboolean bkl_concept_judge (BklConcept *one, const BklConceptTrial *trial, double least_separation, GError **error);

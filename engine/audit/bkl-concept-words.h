/* Concepts, for people. The caller frees each text. */

#pragma once

#include "engine/audit/bkl-concept.h"

guint bkl_audit_count_shortcuts (const BklAudit *audit);

/* How many shortcuts were found, that none was, or why none was looked for. */
char *bkl_audit_word_shortcuts (const BklAudit *audit);

/* What it does in one class, and in those in which it is commonest. */
char *bkl_concept_word_class (const BklAudit *audit, const BklConceptClass *class);
char *bkl_concept_word_effects (const BklAudit *audit, const BklConcept *one);

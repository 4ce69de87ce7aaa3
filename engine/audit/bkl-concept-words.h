/* Concepts, for people. The caller frees each text. */

#pragma once

#include "engine/audit/bkl-concept.h"

guint bkl_audit_count_shortcuts (const BklAudit *audit);

/* How many shortcuts were found, that none was, or why none was looked for. */
char *bkl_audit_word_shortcuts (const BklAudit *audit);

/* What it does in the classes in which it is commonest, and then in all others together. */
char *bkl_concept_word_effects (const BklAudit *audit, const BklConcept *one, guint most_classes);

#pragma once

#include "engine/audit/bkl-concept.h"

/* Looks among a few hundred pictures, each sighted once, for motifs that some of them share and the others lack.
 * Appends a few dozen concepts, without members. */
void bkl_concept_search (const BklMotifShape *shape, const BklSighting *pool, guint n, GPtrArray *concepts);

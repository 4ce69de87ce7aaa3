/* One network gives one result, however it was exported. These passes see to that, on a linked graph. */

#pragma once

#include "engine/fold/bkl-network.h"

/* Replaces each pattern by one node, and links the graph again. */
void bkl_patterns_fold (BklNetwork *network);

/* Marks the first and last linear layers, and the preprocessing before the first. */
void bkl_roles_assign (BklNetwork *network);

/* What the graph multiplies its input by before anything else reads it. */
double bkl_roles_get_input_scale (const BklNetwork *network);

/* Turns a preset and lines SELECTOR=RULE into a rule for each layer. */

#pragma once

#include "engine/explain/bkl-presets.h"
#include "engine/fold/bkl-network.h"
#include "engine/graph/bkl-rule.h"

/* Splits a line. The caller frees the selector. Fails with BKL_ERROR_USAGE. */
char *bkl_choice_parse_line (const char *line, BklRule *rule, GError **error);

/* The selector of just the node with this name. The caller frees it. */
char *bkl_choice_select_name (const char *name);

/* How narrow a selector is: 0 for a kind of layer, 1 for a place in the network, 2 for a name. */
guint bkl_choice_get_narrowness (const char *selector);

/* One rule for each layer, which the caller frees. A line of `lines` that no layer can take is an error. */
BklRule *bkl_choice_resolve (const BklNetwork *network, const BklPreset *preset, const GPtrArray *lines,
                             GError **error);

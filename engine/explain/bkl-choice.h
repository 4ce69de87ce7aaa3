/* Turns a preset and lines SELECTOR=RULE into a rule for each layer. */

#pragma once

#include "engine/explain/bkl-presets.h"
#include "engine/fold/bkl-network.h"
#include "engine/graph/bkl-rule.h"

/* Splits a line. The caller frees the selector. Fails with BKL_ERROR_USAGE. */
char *bkl_choice_parse_line (const char *line, BklRule *rule, GError **error);

/* The selector of just the node with this name. The caller frees it. */
char *bkl_choice_select_name (const char *name);

/* The module that a node lies in: its path, or else a name such as "net/block1/Conv2D" with dots for slashes, or NULL.
 * The caller frees it. */
char *bkl_choice_dup_module (const BklNode *node);

/* The selector of all nodes in this module and in those within it. The caller frees it. */
char *bkl_choice_select_block (const char *module);

/* Whether `selector` is one of those, and selects what lies in `module`, which may be NULL. */
gboolean bkl_choice_block_holds (const char *selector, const char *module);

/* How narrow a selector is: 0 for a kind of layer, 1 for a place in the network, then blocks from the outermost, and
 * last names. */
guint bkl_choice_get_narrowness (const char *selector);

/* One rule for each layer, which the caller frees. A line of `lines` that no layer can take is an error. */
BklRule *bkl_choice_resolve (const BklNetwork *network, const BklPreset *preset, const GPtrArray *lines,
                             GError **error);

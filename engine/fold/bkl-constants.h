/* A small interpreter for what does not depend on the picture. It runs on the host, and knows no relevance. */

#pragma once

#include "engine/graph/bkl-graph.h"

/* Whether the node needs nothing but constants and shapes. All of its inputs have shapes. */
gboolean bkl_constants_suffice (const BklNode *node);

/* Whether the interpreter has an operator of this type. */
gboolean bkl_constants_know (const char *type);

/* All those types. The caller frees the array. */
GPtrArray *bkl_constants_list (void);

/* Roughly what evaluating the node takes beside writing its output, in elements that are read. */
double bkl_constants_estimate_work (const BklNode *node);

/* Gives the node's outputs their values. The error does not name the node. */
gboolean bkl_constants_evaluate (BklNode *node, GError **error);

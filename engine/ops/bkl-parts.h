/* The passes of any node, with or without parts.
 *
 * A node of a composite operator is its parts. Another node has parts only if the file rounds inside or after it. The
 * forward pass and the gradient then run the parts, and relevance follows the node's own operator, which does not
 * round. */

#pragma once

#include "engine/ops/bkl-op.h"

gboolean bkl_node_has_rounding_parts (const BklNode *node);

void bkl_node_forward (BklCall *call);
void bkl_node_gradient (BklCall *call);
void bkl_node_relevance (BklCall *call);

/* The functions of a composite operator. Parts that can take the call's rule do so. */
void bkl_parts_forward (BklCall *call);
void bkl_parts_gradient (BklCall *call);
void bkl_parts_relevance (BklCall *call);

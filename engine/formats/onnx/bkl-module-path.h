/* Recovers the paths of the user's PyTorch modules, such as "layer3.0.conv2", from what the exporters leave of them. */

#pragma once

#include "engine/graph/bkl-graph.h"

/* `scopes` is the node's metadata "pkg.torch.onnx.name_scopes", or NULL. The caller frees the path, which may be NULL.
 */
char *bkl_module_path_find (const BklNode *node, const char *scopes);

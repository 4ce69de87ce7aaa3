#pragma once

#include "engine/graph/bkl-graph.h"

/* Reads an ONNX file with its weights. All text in the graph is valid UTF-8, and nodes have unique names. The graph's
 * inputs are those that have no value. The error does not name the file. */
BklGraph *bkl_onnx_read (const char *path, GError **error);

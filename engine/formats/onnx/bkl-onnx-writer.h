/* Writes an ONNX file again with a few more nodes. All else stays as it is, also what Backlit does not read, except
 * that weights from other files come inside. */

#pragma once

#include "engine/formats/onnx/onnx.pb-c.h"
#include "engine/graph/bkl-graph.h"

typedef struct BklOnnxWriter BklOnnxWriter;

/* For the file that the graph was read from; the graph must outlive it. Fails if that cannot be written as one file.
 * No error here names the file. */
BklOnnxWriter *bkl_onnx_writer_new (const BklGraph *file, GError **error);
void bkl_onnx_writer_free (BklOnnxWriter *writer);

/* Has the node that gives `tensor` give `renamed` instead. What is added later follows that node, and must give
 * `tensor`. FALSE if no node of the main graph gives it. */
gboolean bkl_onnx_writer_cut (BklOnnxWriter *writer, const char *tensor, const char *renamed);

/* A node with one output, after which it is named. `second` and `third` may be NULL. */
void bkl_onnx_writer_add_node (BklOnnxWriter *writer, const char *type, const char *output, const char *first,
                               const char *second, const char *third);
void bkl_onnx_writer_add_cast (BklOnnxWriter *writer, const char *output, const char *input, BklType type);
void bkl_onnx_writer_add_constant (BklOnnxWriter *writer, const char *output, const BklShape *shape,
                                   const float *values);

/* The entry of the metadata is the last thing in the file. That appears whole or not at all. */
gboolean bkl_onnx_writer_save (BklOnnxWriter *writer, const char *key, const char *value, const char *path,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklOnnxWriter, bkl_onnx_writer_free)

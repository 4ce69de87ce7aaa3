/* Builds a graph of ONNX nodes from PyTorch's modules and their weights. After the first error every call does nothing
 * harmful, so that an architecture reads like its forward pass. A `module` is a path such as "layer1.0.conv1". */

#pragma once

#include "engine/formats/bkl-user-file.h"
#include "engine/formats/hub/bkl-safetensors.h"
#include "engine/graph/bkl-graph.h"

typedef struct
{
  JsonNode *config;
  BklSafetensors *weights;
  BklGraph *graph;
  GStringChunk *texts;
  GError *error;
} BklBuilder;

/* An architecture. It returns the logits. */
typedef BklTensor *(*BklBuild) (BklBuilder *builder);

BklTensor *bkl_build_resnet (BklBuilder *builder);
BklTensor *bkl_build_vit (BklBuilder *builder);
BklTensor *bkl_build_timm_resnet (BklBuilder *builder);
gboolean bkl_build_is_timm_resnet (const char *architecture);

/* Fails too if a weight is left over: the model then has a part that was not built. */
BklGraph *bkl_builder_run (BklBuild build, JsonNode *config, BklSafetensors *weights, GError **error);

#define BKL_BUILDER_FAIL(builder, code, ...)                                                                           \
  ((builder)->error == NULL ? g_set_error (&(builder)->error, BKL_ERROR, BKL_ERROR_##code, __VA_ARGS__) : (void) 0)

/* Refuses a member of the config by name. */
void bkl_builder_refuse (BklBuilder *builder, const char *name, JsonNode *value);

/* The text lives as long as the builder. */
const char *bkl_builder_print (BklBuilder *builder, const char *format, ...) G_GNUC_PRINTF (2, 3);
const char *bkl_builder_child (BklBuilder *builder, const char *module, const char *name);

gboolean bkl_builder_has (BklBuilder *builder, const char *module, const char *parameter);

/* An axis of a module's weight, which must have `rank` axes. */
gint64 bkl_builder_get_length (BklBuilder *builder, const char *module, guint rank, guint axis);

/* Constants. */
BklTensor *bkl_builder_parameter (BklBuilder *builder, const char *module, const char *name);
BklTensor *bkl_builder_constant (BklBuilder *builder, const char *module, BklArray *value_to_take);
BklTensor *bkl_builder_integers (BklBuilder *builder, const char *module, const gint64 *values, guint n);

/* Rows and columns are -1 if they are open. */
BklTensor *bkl_builder_input (BklBuilder *builder, gint64 channels, gint64 rows, gint64 columns);

/* Adds a node and gives its output. The inputs end with NULL. */
BklTensor *bkl_builder_node (BklBuilder *builder, const char *module, const char *type, ...) G_GNUC_NULL_TERMINATED;

/* Set an attribute of the node that gave `output`, and return that. */
BklTensor *bkl_builder_set_int (BklTensor *output, const char *name, gint64 value);
BklTensor *bkl_builder_set_ints (BklTensor *output, const char *name, const gint64 *values, guint n);
BklTensor *bkl_builder_set_float (BklTensor *output, const char *name, double value);
BklTensor *bkl_builder_set_text (BklTensor *output, const char *name, const char *value);

/* Gives a convolution or a pool its square window. */
BklTensor *bkl_builder_set_window (BklTensor *output, gint64 size, gint64 stride, gint64 pad);

/* A square convolution that is padded by half its size. */
BklTensor *bkl_builder_conv (BklBuilder *builder, const char *module, BklTensor *x, gint64 stride, gint64 groups);

BklTensor *bkl_builder_batch_norm (BklBuilder *builder, const char *module, BklTensor *x);
BklTensor *bkl_builder_reshape (BklBuilder *builder, const char *module, BklTensor *x, const gint64 *dims, guint rank);

/* `name` is transformers' or timm's word for it, or NULL for none. */
BklTensor *bkl_builder_activation (BklBuilder *builder, const char *module, const char *name, BklTensor *x);

/* The last layer. Its absence is explained: the hub has many models without one. */
BklTensor *bkl_builder_classifier (BklBuilder *builder, const char *module, BklTensor *x);

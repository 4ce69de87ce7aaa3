/* Builds a graph of ONNX nodes from PyTorch's modules and their weights. After the first error every call does nothing
 * harmful, so that an architecture reads like its forward pass. A `module` is a path such as "layer1.0.conv1". */

#pragma once

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-json.h"
#include "engine/base/bkl-notice.h"
#include "engine/formats/bkl-safetensors.h"
#include "engine/graph/bkl-graph.h"

typedef struct
{
  JsonNode *config; /* transformers' config, or the arguments of timm's class */
  BklSafetensors *weights;
  guint height, width;   /* that pictures will have, or 0 */
  gboolean is_alone;     /* the weights came without a config */
  gboolean expects_head; /* else weights without a classifier give an embedding */
  GPtrArray *notices;

  /* While it runs. */
  gboolean needs_biases; /* a linear layer's is missing if it is not there; an architecture sets it */
  BklGraph *graph;
  GStringChunk *texts;
  GError *error;
} BklAssembly;

/* An architecture. It returns the logits or the embedding. */
typedef BklTensor *(*BklBuild) (BklAssembly *assembly);

/* Fails too if a weight is left over: the model then has a part that was not built. */
BklGraph *bkl_assembly_run (BklAssembly *assembly, BklBuild build, GError **error);

#define BKL_ASSEMBLY_FAIL(assembly, code, ...)                                                                         \
  ((assembly)->error == NULL ? g_set_error (&(assembly)->error, BKL_ERROR, BKL_ERROR_##code, __VA_ARGS__) : (void) 0)

/* Refuses a member of the config by name. */
void bkl_assembly_refuse (BklAssembly *assembly, const char *name, JsonNode *value);

/* Members of the config. One that is missing or null is `otherwise`, and one of another type is refused. A count may be
 * one of a list, of which `index` picks one. */
const char *bkl_assembly_get_text (BklAssembly *assembly, const char *name, const char *otherwise);
double bkl_assembly_get_number (BklAssembly *assembly, const char *name, double otherwise);
gint64 bkl_assembly_get_count (BklAssembly *assembly, const char *name, guint index, gint64 otherwise);

/* The text lives as long as the assembly. */
const char *bkl_assembly_print (BklAssembly *assembly, const char *format, ...) G_GNUC_PRINTF (2, 3);
const char *bkl_assembly_child (BklAssembly *assembly, const char *module, const char *name);

gboolean bkl_assembly_has (BklAssembly *assembly, const char *module, const char *parameter);

/* transformers puts a classifier's network below a module, as in "vit.embeddings", and a bare one at the top. This is
 * `base` if there is such a weight below it, and else "". */
const char *bkl_assembly_find_base (BklAssembly *assembly, const char *base, const char *weight);

/* How many of `list`.0, `list`.1, … have the weight. */
guint bkl_assembly_count_modules (BklAssembly *assembly, const char *list, const char *weight);

/* The same for stages: as many as the config's depths has, if it has that list. At least one. */
guint bkl_assembly_count_stages (BklAssembly *assembly, const char *list, const char *weight);

/* The same for blocks, unless the config has a count of that name and `index`. Other weights are then missing or left
 * over. */
guint bkl_assembly_get_depth (BklAssembly *assembly, const char *name, guint index, const char *list,
                              const char *weight);

/* An axis of a module's weight, which must have `rank` axes. */
gint64 bkl_assembly_get_length (BklAssembly *assembly, const char *module, guint rank, guint axis);

/* The same for any parameter. */
gint64 bkl_assembly_measure (BklAssembly *assembly, const char *module, const char *parameter, guint rank, guint axis);

/* Constants. */
BklTensor *bkl_assembly_parameter (BklAssembly *assembly, const char *module, const char *name);
BklTensor *bkl_assembly_constant (BklAssembly *assembly, const char *module, BklArray *value_to_take);
BklTensor *bkl_assembly_integers (BklAssembly *assembly, const char *module, const gint64 *values, guint n);
BklTensor *bkl_assembly_scalar (BklAssembly *assembly, const char *module, double value);

/* Rows and columns are -1 if they are open. */
BklTensor *bkl_assembly_input (BklAssembly *assembly, gint64 channels, gint64 rows, gint64 columns);

/* Adds a node and gives its output. The inputs end with NULL. */
BklTensor *bkl_assembly_node (BklAssembly *assembly, const char *module, const char *type, ...) G_GNUC_NULL_TERMINATED;

/* Set an attribute of the node that gave `output`, and return that. */
BklTensor *bkl_assembly_set_int (BklTensor *output, const char *name, gint64 value);
BklTensor *bkl_assembly_set_ints (BklTensor *output, const char *name, const gint64 *values, guint n);
BklTensor *bkl_assembly_set_float (BklTensor *output, const char *name, double value);
BklTensor *bkl_assembly_set_text (BklTensor *output, const char *name, const char *value);

/* Gives a convolution or a pool its square window. */
BklTensor *bkl_assembly_set_window (BklTensor *output, gint64 size, gint64 stride, gint64 pad);

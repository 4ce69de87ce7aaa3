/* A graph of nodes and tensors: the file's own, or the folded one that runs. */

#pragma once

#include "engine/base/bkl-array.h"

typedef struct BklOp BklOp;
typedef struct BklNode BklNode;
typedef struct BklTensor BklTensor;

#define BKL_NO_AXIS (-1)

/* A tensor is constant if it has a value, and live otherwise. */
struct BklTensor
{
  char *name;
  guint index;
  gboolean has_shape;
  BklShape shape; /* in a file's input, an open axis is -1 */
  BklArray *value;
  BklNode *producer;

  /* In the folded graph. */
  GPtrArray *readers;    /* a node for each time that it is an input; see bkl_graph_link() */
  int channel_axis;      /* the axis that the last linear layer produced */
  gboolean non_negative; /* for every picture */
  BklTensor *inside;     /* the output of the pattern that swallowed it */
};

/* One of these is set. Numbers, lists of numbers and tensors are all arrays. */
typedef struct
{
  BklArray *array;
  GStrv texts;
} BklAttribute;

struct BklNode
{
  char *name; /* unique in its graph */
  char *type; /* with its domain, if that is not ONNX's own: "com.microsoft.QGemm" */
  char *path; /* of the user's module, or NULL */
  guint opset;
  GPtrArray *inputs, *outputs; /* tensors; NULL for one that is left out */
  GHashTable *attributes;

  /* In the folded graph. */
  guint index;
  const BklOp *op;
  GPtrArray *sources; /* the file's nodes that it stands for; the first is the one that takes a rule */
  char *problem;      /* why it is unsupported */
  guint64 n_parameters;
  gpointer details; /* what the operator read from the attributes; freed with g_free() */

  /* Of a linear layer or a BatchNorm, whose live input comes first. The bias is broadcast to the output. */
  BklArray *weight, *bias;
  guint weight_axis; /* the weight's axis that stands for the output's channels */

  gboolean is_first, is_last; /* see the selectors of these names */
  gboolean is_preprocessing;  /* relevance passes it unchanged */
  gboolean carries_bounds;    /* it lies before all linear layers, and keeps or reverses the order of values */
};

typedef struct
{
  GPtrArray *tensors, *nodes;  /* owned */
  GHashTable *names;           /* tensors by name; an Identity's output is another name of its input */
  GPtrArray *inputs, *outputs; /* tensors */
  GHashTable *metadata;        /* text by key */
  GPtrArray *files;            /* the paths of all that was read for it, the model's own first */
} BklGraph;

BklGraph *bkl_graph_new (void);
void bkl_graph_free (BklGraph *graph);

BklTensor *bkl_graph_find_tensor (const BklGraph *graph, const char *name);

/* The tensor of that name, which is made if there is none. */
BklTensor *bkl_graph_ensure_tensor (BklGraph *graph, const char *name);

/* Gives a tensor one more name. */
void bkl_graph_alias (BklGraph *graph, const char *name, BklTensor *tensor);

/* Drops the nodes and constants that `result` does not need, numbers the other nodes, and lists each tensor's readers.
 * The nodes must be in an order in which they can run. */
void bkl_graph_link (BklGraph *graph, const BklTensor *result);

/* The nodes that `results` need, in the file's order as far as they can run in it. Fails on a cycle. */
GPtrArray *bkl_graph_sort (const BklGraph *graph, const GPtrArray *results, GError **error);

/* Takes `value`. */
void bkl_tensor_set_value (BklTensor *tensor, BklArray *value);

/* The node that reads a tensor, if there is just one and it does so once. */
BklNode *bkl_tensor_get_only_reader (const BklTensor *tensor);

BklNode *bkl_node_new (const char *name, const char *type, guint opset);
void bkl_node_free (BklNode *node);

/* Both are NULL past the end. */
BklTensor *bkl_node_input (const BklNode *node, guint index);
BklTensor *bkl_node_output (const BklNode *node, guint index);

/* The value of an input, or NULL if it is live or left out. */
BklArray *bkl_node_constant (const BklNode *node, guint index);

gboolean bkl_node_is_live (const BklNode *node, guint index);
gboolean bkl_node_is (const BklNode *node, const char *type);

/* Takes what `attribute` holds. */
void bkl_node_set_attribute (BklNode *node, const char *name, BklAttribute attribute);

BklArray *bkl_node_get_array (const BklNode *node, const char *name);
gint64 bkl_node_get_int (const BklNode *node, const char *name, gint64 otherwise);
double bkl_node_get_float (const BklNode *node, const char *name, double otherwise);
const char *bkl_node_get_text (const BklNode *node, const char *name, const char *otherwise);

/* What older opsets give as the attribute `name` and newer ones as a constant input. NULL if it is neither. */
BklArray *bkl_node_get_argument (const BklNode *node, const char *name, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklGraph, bkl_graph_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklNode, bkl_node_free)

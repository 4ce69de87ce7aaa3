/* A graph of nodes and tensors: the file's own, or the folded one that runs. */

#pragma once

#include "engine/base/bkl-array.h"

typedef struct BklOp BklOp;
typedef struct BklGraph BklGraph;
typedef struct BklNode BklNode;
typedef struct BklTensor BklTensor;

#define BKL_NO_AXIS (-1)
#define BKL_NEWEST_OPSET 29

/* The factors of a product that get its relevance. */
typedef enum
{
  BKL_FACTOR_BOTH,
  BKL_FACTOR_LEFT,
  BKL_FACTOR_RIGHT,
} BklFactor;

/* Where a tensor's elements lie on the grid of pixels or patches that they come from. */
typedef struct
{
  BklArray *cells; /* row · width + column, or −1 as for a class token; it is broadcast to the tensor */
  guint width, height;
} BklGrid;

/* A tensor is constant if it has a value, and live otherwise. */
struct BklTensor
{
  char *name;
  guint index;
  gboolean has_shape;
  BklShape shape; /* in a file's input, an open axis is -1 */
  BklArray *value;
  BklNode *producer;

  /* In a file's graph. */
  int type;      /* of an input, or a constant that has lost its value: a BklType, or another of ONNX's */
  char *problem; /* why a constant has no value */
  GStrv texts;   /* of a constant of strings */

  /* In the folded graph. */
  GPtrArray *readers;        /* a node for each time that it is an input; see bkl_graph_link() */
  int channel_axis;          /* the axis that the last linear layer produced */
  gboolean non_negative;     /* for every picture */
  gboolean is_result;        /* the host reads it */
  BklTensor *inside;         /* the output of the pattern that swallowed it */
  const BklNode *rounded_by; /* the quantiser whose steps its values lie on */
  BklGrid grid;              /* has no cells if the tensor's own axes are its map */

  /* While the graph is folded. */
  GPtrArray *items; /* of a sequence: tensors */
  BklTensor *real;  /* of 8-bit integers that depend on the picture: the numbers that they stand for */
  int scale_power;  /* it holds the file's values times this power of a dynamic quantiser's scale */
};

/* One of these is set. Numbers, lists of numbers and tensors are all arrays. */
typedef struct
{
  BklArray *array;
  GStrv texts;
  BklGraph *graph;
} BklAttribute;

struct BklNode
{
  char *name; /* unique in its graph */
  char *type; /* with its domain, if that is not ONNX's own: "com.microsoft.QGemm" */
  char *path; /* of the user's module, or NULL */
  guint opset;
  GPtrArray *inputs, *outputs; /* tensors; NULL for one that is left out */
  guint n_captures;            /* so many of the last inputs are tensors that its subgraphs read by name */
  GHashTable *attributes;

  /* In the folded graph. */
  guint index;
  const BklOp *op;
  GPtrArray *sources; /* the file's nodes that it stands for; the first is the one that takes a rule */
  char *problem;      /* why it is unsupported */
  guint64 n_parameters;
  guint n_swallowed; /* how many nodes patterns have joined into it */
  gpointer details;  /* what the operator read from the attributes; a g_rc_box */
  GPtrArray *arrays; /* the constants that it worked out */
  GPtrArray *parts;  /* nodes of its own, or NULL; see bkl-parts.h */
  BklArray *table;   /* of an 8-bit activation: its output for each of its input's 256 steps */
  BklFactor signal;  /* of a product: the side that the rule `auto` takes */

  /* Of a linear layer or a BatchNorm, whose live input comes first. The bias is broadcast to the output. */
  BklArray *weight, *bias;
  guint weight_axis;    /* the weight's axis that stands for the output's channels */
  guint weight_groups;  /* if not 0, that axis counts within so many groups, which the first axis goes through */
  gboolean lacks_scale; /* the weight is 8-bit integers, whose scale a later Mul brings */

  gboolean is_first, is_last, is_projection, is_head, is_early; /* see the selectors of these names */
  gboolean is_aside;                                            /* no path leads from it to the logits */
  gboolean is_waist;                                            /* the selector `places` selects it */
  double waist_depth; /* if all paths go through its places, the share of the body's linear layers up to it; else 0 */
  gboolean is_preprocessing; /* relevance passes it unchanged */
  gboolean carries_bounds;   /* it lies before all linear layers, and keeps or reverses the order of values */
};

struct BklGraph
{
  GPtrArray *tensors, *nodes;  /* owned */
  GHashTable *names;           /* tensors by name; an Identity's output is another name of its input */
  GPtrArray *inputs, *outputs; /* tensors */
  GHashTable *metadata;        /* text by key */
  GPtrArray *files;            /* the paths of all that was read for it, the model's own first */
  gboolean is_built;           /* from weights, and not read from an ONNX file */
};

/* The tensors that `mend` adds are named below this, which from the second mending on is followed by its number. */
#define BKL_CORRECTION_PREFIX "/mend"

BklGraph *bkl_graph_new (void);
void bkl_graph_free (BklGraph *graph);

BklTensor *bkl_graph_find_tensor (const BklGraph *graph, const char *name);

/* The tensor of that name, which is made if there is none. */
BklTensor *bkl_graph_ensure_tensor (BklGraph *graph, const char *name);

/* A new tensor, which cannot be found by its name. */
BklTensor *bkl_graph_add_tensor (BklGraph *graph, const char *name);

/* Gives a tensor one more name. */
void bkl_graph_alias (BklGraph *graph, const char *name, BklTensor *tensor);

/* Drops the nodes and constants that no result needs, numbers the other nodes, and lists each tensor's readers.
 * The nodes must be in an order in which they can run; a NULL among them is dropped too. */
void bkl_graph_link (BklGraph *graph);

/* The nodes that `results` need, in the file's order as far as they can run in it. Fails on a cycle. */
GPtrArray *bkl_graph_sort (const BklGraph *graph, const GPtrArray *results, GError **error);

/* Takes `value`. */
void bkl_tensor_set_value (BklTensor *tensor, BklArray *value);

/* Its elements for each channel. 1 if it has no shape or no channels. */
gint64 bkl_tensor_count_places (const BklTensor *tensor);

/* The node that reads a tensor, if there is just one and it does so once. */
BklNode *bkl_tensor_get_only_reader (const BklTensor *tensor);

BklNode *bkl_node_new (const char *name, const char *type, guint opset);
void bkl_node_free (BklNode *node);

/* A node with the name, type, attributes, inputs and outputs of `node`. Those tensors do not know of it. */
BklNode *bkl_node_new_like (const BklNode *node);

/* Makes the node the producer of its outputs. */
void bkl_node_own_outputs (BklNode *node);

/* Takes `parts`, which give the node's outputs. Its inputs become the live tensors that they read from outside. */
void bkl_node_take_parts (BklNode *node, GPtrArray *parts);

/* Both are NULL past the end. */
BklTensor *bkl_node_input (const BklNode *node, guint index);
BklTensor *bkl_node_output (const BklNode *node, guint index);

/* The value of an input, or NULL if it is live or left out. */
BklArray *bkl_node_constant (const BklNode *node, guint index);

gboolean bkl_node_is_live (const BklNode *node, guint index);
gboolean bkl_node_is (const BklNode *node, const char *type);

/* Takes what `attribute` holds. */
void bkl_node_set_attribute (BklNode *node, const char *name, BklAttribute attribute);

void bkl_node_set_ints (BklNode *node, const char *name, const gint64 *numbers, guint n);
void bkl_node_set_float (BklNode *node, const char *name, double number);

BklArray *bkl_node_get_array (const BklNode *node, const char *name);
BklGraph *bkl_node_get_graph (const BklNode *node, const char *name);
GStrv bkl_node_get_texts (const BklNode *node, const char *name);
gint64 bkl_node_get_int (const BklNode *node, const char *name, gint64 otherwise);
double bkl_node_get_float (const BklNode *node, const char *name, double otherwise);
const char *bkl_node_get_text (const BklNode *node, const char *name, const char *otherwise);

/* What older opsets give as the attribute `name` and newer ones as a constant input. NULL if it is neither. */
BklArray *bkl_node_get_argument (const BklNode *node, const char *name, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklGraph, bkl_graph_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklNode, bkl_node_free)

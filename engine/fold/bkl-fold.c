/* Builds the folded graph from the file's, node by node. */

#include "engine/fold/bkl-attributes.h"
#include "engine/fold/bkl-builder.h"
#include "engine/fold/bkl-constants.h"
#include "engine/fold/bkl-lowering.h"
#include "engine/fold/bkl-patterns.h"

/* Computed constants may take so many times the weights' memory, and this much more. */
#define COPIES_OF_WEIGHTS 4
#define SPARE_BYTES ((gint64) 1 << 29)

/* Computing them may read so many elements for each of those bytes. */
#define READS_PER_BYTE 1

/* A graph of the file, and what stands for each of its tensors so far. */
typedef struct
{
  BklBuilder *builder;
  BklTensor **tensors; /* by the file's indices */
  gboolean is_nested;
} Scope;

typedef struct BklFoldState
{
  BklBuilder builder;
  GPtrArray *tensors; /* those of the file's own scope */
  GHashTable *done;   /* its nodes */
} State;

static BklTensor *
take_tensor (const Scope *scope, const BklTensor *source)
{
  BklTensor **tensor = &scope->tensors[source->index];

  if (*tensor == NULL && source->value != NULL)
    bkl_tensor_set_value (*tensor = bkl_graph_add_tensor (scope->builder->graph, source->name),
                          bkl_array_ref (source->value));
  return *tensor;
}

static BklNode *
copy_node (const Scope *scope, BklNode *source, GError **error)
{
  g_autoptr (BklNode) node = bkl_node_new_like (source);

  g_ptr_array_add (node->sources, source);
  if (scope->is_nested)
    {
      g_free (node->name);
      node->name = g_strdup_printf ("%s#%u", source->name, scope->builder->graph->tensors->len);
    }
  for (guint i = 0; i < source->inputs->len; i++)
    if (bkl_node_input (source, i) != NULL
        && (bkl_node_input (source, i)->problem != NULL
            || (node->inputs->pdata[i] = take_tensor (scope, bkl_node_input (source, i))) == NULL))
      {
        if (bkl_node_input (source, i)->problem != NULL)
          g_set_error_literal (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED, bkl_node_input (source, i)->problem);
        else
          g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                       _ ("The node “%s” reads “%s”, which nothing gives. Export the model again."), source->name,
                       bkl_node_input (source, i)->name);
        return NULL;
      }
  for (guint i = 0; i < source->outputs->len; i++)
    if (bkl_node_output (source, i) != NULL)
      node->outputs->pdata[i] = bkl_graph_add_tensor (
          scope->builder->graph, scope->is_nested ? node->name : bkl_node_output (source, i)->name);
  return g_steal_pointer (&node);
}

/* What comes after an unsupported node has no shape, and so cannot be checked further than by its type. */
static gboolean
has_shapes (const BklNode *node)
{
  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_input (node, i) != NULL && !bkl_node_input (node, i)->has_shape)
      return FALSE;
  return TRUE;
}

/* An operator may give only its first output, as MaxPool does without its indices. */
static gboolean
check_no_extra_output (const BklNode *node, GError **error)
{
  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklTensor *input = bkl_node_input (node, i);
      const BklTensor *first = input != NULL && input->producer != NULL ? bkl_node_output (input->producer, 0) : NULL;

      if (input != NULL && !input->has_shape && (input->producer == NULL || (first != NULL && first->has_shape)))
        return BKL_FAIL (error, UNSUPPORTED, _ ("It reads “%s”, an extra output that is not supported."), input->name);
    }
  return TRUE;
}

static guint64
count_parameters (const BklNode *node)
{
  guint64 count = 0;

  for (guint i = 0; i < node->inputs->len; i++)
    {
      const BklArray *value = bkl_node_constant (node, i);

      count += value != NULL && value->shape.rank > 0 && !bkl_type_is_wide_integer (value->type) ? value->count : 0;
    }
  return count;
}

/* Of the nodes that came of a file's, from `first` on, the first that multiplies gets its name, or else the last. */
static void
name_nodes (const BklBuilder *builder, const BklNode *node, guint first)
{
  BklNode *chief = NULL;

  for (guint i = first; i < builder->nodes->len && !bkl_node_multiplies (chief); i++)
    chief = builder->nodes->pdata[i];
  if (chief == NULL || chief->sources->pdata[0] != node->sources->pdata[0])
    return;
  g_free (chief->name);
  chief->name = g_strdup (node->name);
  chief->n_parameters = count_parameters (node);
}

/* A node that cannot run stays in the graph, to be drawn. */
static void
keep_unsupported (BklBuilder *builder, const BklNode *given, BklTensor **results)
{
  g_autoptr (GError) problem = g_steal_pointer (&builder->error);
  BklNode *node = bkl_node_new_like (given);

  node->problem = problem != NULL ? g_strdup (problem->message) : NULL;
  node->n_parameters = count_parameters (node);
  node->op = problem == NULL ? bkl_op_choose (node) : NULL;
  for (guint i = 0; i < node->inputs->len; i++)
    if (bkl_node_input (node, i) != NULL && bkl_node_input (node, i)->real != NULL)
      node->inputs->pdata[i] = bkl_node_input (node, i)->real;
  for (guint i = 0; i < node->outputs->len; i++)
    results[i] = node->outputs->pdata[i] = bkl_node_output (node, i) != NULL
                                               ? bkl_graph_add_tensor (builder->graph, bkl_node_output (node, i)->name)
                                               : NULL;
  bkl_node_own_outputs (node);
  g_ptr_array_add (builder->nodes, node);
}

static void
add_node (const Scope *scope, const BklNode *source, const BklNode *node)
{
  BklBuilder *builder = scope->builder;
  g_autofree BklTensor **results = g_new0 (BklTensor *, node->outputs->len + 1);
  guint first_node = builder->nodes->len, first_tensor = builder->graph->tensors->len;
  gboolean is_known =
      bkl_op_choose (node) != NULL || bkl_constants_know (node->type) || bkl_lowering_knows (node->type);
  gboolean can_run = (!is_known || bkl_attributes_check (node, &builder->error))
                     && check_no_extra_output (node, &builder->error) && has_shapes (node);

  if (can_run)
    bkl_builder_add (builder, node, results);
  else if (!is_known)
    BKL_BUILDER_FAIL (builder, UNSUPPORTED, _ ("This operator is not supported."));

  if (can_run && builder->error == NULL)
    name_nodes (builder, node, first_node);
  else if (scope->is_nested)
    /* Translators: a node's type and name; a sentence follows. */
    g_prefix_error (&builder->error, _ ("It holds the %s “%s”. "), source->type, source->name);
  else
    keep_unsupported (builder, node, results);
  for (guint i = 0; builder->error == NULL && i < node->outputs->len; i++)
    if (bkl_node_output (node, i) != NULL)
      {
        BklTensor *result = results[i] != NULL ? results[i] : bkl_node_output (node, i);
        BklTensor *held = result->real != NULL ? result->real : result;

        scope->tensors[bkl_node_output (source, i)->index] = result;
        if (held->index >= first_tensor)
          {
            g_free (held->name);
            held->name = g_strdup (bkl_node_output (node, i)->name);
          }
      }
}

GPtrArray *
bkl_builder_add_subgraph (BklBuilder *builder, const BklNode *owner, const BklGraph *subgraph, const GPtrArray *inputs)
{
  g_autofree BklTensor **tensors = g_new0 (BklTensor *, subgraph->tensors->len);
  g_autoptr (GPtrArray) order =
      builder->error == NULL ? bkl_graph_sort (subgraph, subgraph->outputs, &builder->error) : NULL;
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();
  const BklNode *source = owner->sources->pdata[0];
  const Scope scope = { builder, tensors, TRUE };

  for (guint i = owner->inputs->len - owner->n_captures; i < owner->inputs->len; i++)
    {
      const BklTensor *inner = bkl_graph_find_tensor (subgraph, bkl_node_input (source, i)->name);

      if (inner != NULL && inner->value == NULL)
        tensors[inner->index] = bkl_node_input (owner, i);
    }
  for (guint i = 0; i < subgraph->inputs->len; i++)
    tensors[((const BklTensor *) subgraph->inputs->pdata[i])->index] = inputs->pdata[i];
  for (guint i = 0; order != NULL && builder->error == NULL && i < order->len; i++)
    {
      g_autoptr (BklNode) node = copy_node (&scope, order->pdata[i], &builder->error);

      if (node != NULL)
        add_node (&scope, order->pdata[i], node);
    }
  for (guint i = 0; builder->error == NULL && i < subgraph->outputs->len; i++)
    {
      BklTensor *output = take_tensor (&scope, subgraph->outputs->pdata[i]);

      g_ptr_array_add (outputs, output);
      if (output == NULL || !output->has_shape)
        bkl_infer_bad (((const BklTensor *) subgraph->outputs->pdata[i])->name, &builder->error);
    }
  return builder->error == NULL ? g_steal_pointer (&outputs) : NULL;
}

/* A file that was exported with a fixed batch has it in its Reshapes too. Backlit runs a batch of one. */
static void
shrink_batch (BklNetwork *network, BklNode *node)
{
  const BklShape *declared = &((BklTensor *) network->file->inputs->pdata[0])->shape;
  const BklArray *given = bkl_node_constant (node, 1);
  BklTensor *shape;
  gint64 first;

  if (declared->rank == 0 || declared->dims[0] <= network->input->shape.dims[0] || !bkl_node_is (node, "Reshape")
      || !bkl_node_is_live (node, 0) || given == NULL || given->count == 0)
    return;
  first = bkl_array_get_integer (given, 0);
  if (first <= 0 || first % declared->dims[0] != 0)
    return;
  shape = node->inputs->pdata[1] = bkl_graph_add_tensor (network->graph, bkl_node_input (node, 1)->name);
  bkl_tensor_set_value (shape, bkl_array_copy (given, &given->shape));
  bkl_array_set_integer (shape->value, 0, -1);
}

static gint64
weigh_constants (const BklGraph *file)
{
  gint64 count = 0;

  for (guint i = 0; i < file->tensors->len; i++)
    {
      const BklTensor *tensor = file->tensors->pdata[i];
      const BklArray *value =
          bkl_node_is (tensor->producer, "Constant") ? bkl_node_get_array (tensor->producer, "value") : tensor->value;

      count += value != NULL ? value->count : 0;
    }
  return count * (gint64) sizeof (float);
}

/* The file's names lead to the folded tensors. The weights live on there alone, so that one that folding has changed
 * is not held twice. */
static void
hand_over (BklNetwork *network, BklTensor **tensors)
{
  for (guint i = 0; i < network->file->tensors->len; i++)
    {
      BklTensor *source = network->file->tensors->pdata[i];

      if (tensors[i] != NULL)
        bkl_graph_alias (network->graph, source->name, tensors[i]->real != NULL ? tensors[i]->real : tensors[i]);
      source->type = source->value != NULL ? (int) source->value->type : source->type;
      g_clear_pointer (&source->value, bkl_array_unref);
    }
}

static State *
begin (BklNetwork *network)
{
  State *state = g_new (State, 1);
  gint64 bytes = COPIES_OF_WEIGHTS * weigh_constants (network->file) + SPARE_BYTES;

  *state = (State){ { .graph = network->graph,
                      .nodes = network->graph->nodes,
                      .bytes_left = bytes,
                      .work_left = READS_PER_BYTE * (double) bytes },
                    g_ptr_array_new (),
                    g_hash_table_new (NULL, NULL) };

  /* Inner nodes are named by the count of tensors before them, and stored questions use those names. It begins at 2. */
  bkl_graph_add_tensor (network->graph, "");
  return state;
}

void
bkl_fold_state_free (State *folding)
{
  g_clear_error (&folding->builder.error);
  g_ptr_array_unref (folding->tensors);
  g_hash_table_unref (folding->done);
  g_free (folding);
}

/* The file may have gained tensors since the last call. */
static Scope
get_scope (BklNetwork *network)
{
  State *state = network->folding = network->folding != NULL ? network->folding : begin (network);

  g_ptr_array_set_size (state->tensors, (int) network->file->tensors->len);
  state->tensors->pdata[((const BklTensor *) network->file->inputs->pdata[0])->index] = network->input;
  return (Scope){ &state->builder, (BklTensor **) state->tensors->pdata, FALSE };
}

BklTensor *
bkl_network_take (BklNetwork *network, BklTensor *source, GError **error)
{
  const Scope scope = get_scope (network);
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();
  g_autoptr (GPtrArray) order = NULL;
  BklTensor *tensor;

  g_ptr_array_add (wanted, source);
  if ((order = bkl_graph_sort (network->file, wanted, error)) == NULL)
    return NULL;
  for (guint i = 0; i < order->len; i++)
    if (g_hash_table_add (network->folding->done, order->pdata[i]))
      {
        g_autoptr (BklNode) node = copy_node (&scope, order->pdata[i], error);

        if (node == NULL)
          return NULL;
        shrink_batch (network, node);
        add_node (&scope, order->pdata[i], node);
      }
  if ((tensor = take_tensor (&scope, source)) == NULL)
    return bkl_graph_add_tensor (network->graph, source->name);
  if (tensor->scale_power != 0
      && !BKL_FAIL (error, UNSUPPORTED, _ ("Its output “%s” is integers that still lack their scale."), source->name))
    return NULL;
  return tensor->real != NULL ? tensor->real : tensor;
}

/* Each folded node stands for one of the file's, so the file gets one too. */
static BklNode *
start_own_node (BklNetwork *network, const char *name, const char *type)
{
  BklNode *source = bkl_node_new (name, type, BKL_NEWEST_OPSET), *origin = bkl_node_new_like (source);

  g_ptr_array_add (network->file->nodes, source);
  g_ptr_array_add (origin->sources, source);
  network->folding->builder.origin = origin;
  return origin;
}

BklTensor *
bkl_network_join (BklNetwork *network, const GPtrArray *tensors, gint64 rows, gint64 columns)
{
  BklBuilder *builder = &network->folding->builder;
  g_autofree BklTensor **pieces = g_new (BklTensor *, tensors->len);
  g_autoptr (BklNode) reshape = start_own_node (network, "logits", "Reshape"), concat = NULL;
  BklTensor *joined;

  for (guint i = 0; i < tensors->len; i++)
    pieces[i] =
        BKL_BUILD (builder, "Reshape", tensors->pdata[i], bkl_build_ints (builder, BKL_INTS (1, rows, -1, columns)));
  concat = start_own_node (network, "logits", "Concat");
  joined = bkl_build_concat (builder, 2, pieces, tensors->len);
  bkl_graph_alias (network->graph, joined->name, joined);
  return joined;
}

BklTensor *
bkl_network_take_first_row (BklNetwork *network, BklTensor *tensor)
{
  g_autoptr (BklNode) origin = start_own_node (network, "first", "Slice");
  BklTensor *row = bkl_build_slice (&network->folding->builder, tensor, 1, 0, 1, 1);

  bkl_graph_alias (network->graph, row->name, row);
  return row;
}

/* Where other results need the node that gives the logits, a copy of those stands for them. */
static void
put_logits_last (BklNetwork *network)
{
  BklBuilder *builder = &network->folding->builder;
  GPtrArray *nodes = network->graph->nodes;
  BklTensor *logits = network->logits;

  gboolean is_read = FALSE;

  for (guint i = 0; i < logits->producer->outputs->len; i++)
    is_read |= bkl_node_output (logits->producer, i) != NULL && bkl_node_output (logits->producer, i)->readers->len > 0;
  if (is_read)
    {
      g_autoptr (BklNode) origin = start_own_node (network, "logits", "Reshape");

      logits->is_result = FALSE;
      logits = BKL_BUILD (builder, "Reshape", logits, bkl_build_ints (builder, logits->shape.dims, logits->shape.rank));
      logits->is_result = TRUE;
      network->results->pdata[0] = network->logits = logits;
      bkl_graph_alias (network->graph, logits->name, logits);
    }
  else
    g_ptr_array_add (nodes, g_ptr_array_steal_index (nodes, logits->producer->index));
  bkl_graph_link (network->graph);
}

gboolean
bkl_network_finish (BklNetwork *network, BklTensor *logits, const GPtrArray *others, GError **error)
{
  hand_over (network, get_scope (network).tensors);
  g_ptr_array_add (network->results, network->logits = logits);
  for (guint i = 0; others != NULL && i < others->len; i++)
    g_ptr_array_add (network->results, others->pdata[i]);
  for (guint i = 0; i < network->results->len; i++)
    ((BklTensor *) network->results->pdata[i])->is_result = TRUE;
  bkl_graph_link (network->graph);
  if (logits->producer == NULL || (network->input->readers->len == 0 && logits->has_shape))
    return BKL_FAIL (error, MODEL, _ ("No layer leads from the input “%s” to the logits “%s”."), network->input->name,
                     logits->name);
  put_logits_last (network);
  g_clear_pointer (&network->folding, bkl_fold_state_free);
  bkl_patterns_fold (network);
  bkl_roles_assign (network);
  bkl_signals_assign (network);
  bkl_grids_assign (network);
  return TRUE;
}

#include "engine/formats/onnx/bkl-onnx.h"

#include <sys/mman.h>
#include <unistd.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-memory.h"
#include "engine/formats/onnx/bkl-module-path.h"
#include "engine/formats/onnx/bkl-onnx-call.h"
#include "engine/formats/onnx/bkl-onnx-tensor.h"
#include "engine/formats/onnx/bkl-onnx-wire.h"

#define OLDEST_OPSET 7
#define DEEPEST_SUBGRAPH 16
#define MOST_NODES 200000
/* Names grow with each function that is called. */
#define LONGEST_CALL_NAME 1000

typedef struct
{
  BklGraph *graph;
  guint opset;
  GHashTable *node_names;
  GPtrArray *files; /* the model's */
  GHashTable *functions;
  const BklOnnxCall *call; /* whose function is being read, or NULL */
  guint depth;
} Reader;

static gboolean read_graph (Reader *reader, const Onnx__Graph *graph, GError **error);

static gboolean
is_own_domain (const char *domain)
{
  return *domain == '\0' || g_str_equal (domain, "ai.onnx");
}

/* NULL for one that is left out. */
static BklTensor *
find_operand (Reader *reader, const char *name)
{
  g_autofree char *own = bkl_onnx_call_rename (reader->call, name);

  return *own != '\0' ? bkl_graph_ensure_tensor (reader->graph, own) : NULL;
}

static BklTensor *
get_tensor (Reader *reader, const char *name)
{
  BklTensor *tensor = find_operand (reader, name);

  return tensor != NULL ? tensor : bkl_graph_ensure_tensor (reader->graph, "");
}

static gboolean
go_deeper (Reader *inner, GError **error)
{
  return ++inner->depth <= DEEPEST_SUBGRAPH
         || BKL_FAIL (error, UNSUPPORTED, _ ("Its subgraphs and functions are nested more than %d deep."),
                      DEEPEST_SUBGRAPH);
}

/* A constant of a type that is not supported is a fault only once something reads it. */
static gboolean
excuse_constant (BklTensor *tensor, const ProtobufCBinaryData *packed, GError *cause, GError **error)
{
  if (tensor == NULL || cause->code != BKL_ERROR_UNSUPPORTED || tensor->problem != NULL)
    {
      g_propagate_error (error, cause);
      return FALSE;
    }
  tensor->problem = g_strdup (cause->message);
  tensor->texts = bkl_onnx_tensor_read_texts (packed);
  g_error_free (cause);
  return TRUE;
}

static BklArray *
new_array (BklType type, guint rank, gsize count, const void *data)
{
  return bkl_array_new_take (type, &(BklShape){ rank, { (gint64) count } },
                             g_memdup2 (data, count * bkl_type_held_size (type)));
}

static GStrv
new_texts (char *const *texts, gsize count)
{
  GStrv copies = g_new0 (char *, count + 1);

  for (gsize i = 0; i < count; i++)
    copies[i] = g_utf8_make_valid (texts[i], -1);
  return copies;
}

/* What the subgraph reads by name from outside becomes inputs of its node, so that it is there in time. */
static gboolean
read_subgraph (Reader *reader, BklNode *node, const ProtobufCBinaryData *packed, BklGraph *graph, GError **error)
{
  Reader inner = *reader;
  Onnx__Graph *proto;
  gboolean is_read;

  inner.graph = graph;
  if (!go_deeper (&inner, error))
    return FALSE;
  if ((proto = onnx__graph__unpack (NULL, packed->len, packed->data)) == NULL)
    return bkl_onnx_fail_damaged (error);
  is_read = read_graph (&inner, proto, error);
  onnx__graph__free_unpacked (proto, NULL);
  for (guint i = 0; is_read && i < graph->tensors->len; i++)
    {
      const BklTensor *tensor = graph->tensors->pdata[i];

      if (tensor->producer == NULL && tensor->value == NULL && tensor->problem == NULL
          && !g_ptr_array_find (graph->inputs, tensor, NULL))
        {
          g_ptr_array_add (node->inputs, bkl_graph_ensure_tensor (reader->graph, tensor->name));
          node->n_captures++;
        }
    }
  return is_read;
}

static gboolean
read_attribute (Reader *reader, BklNode *node, const char *key, const Onnx__Attribute *proto, GError **error)
{
  BklAttribute attribute = { 0 };
  g_autofree char *tensor_name = NULL, *name = g_utf8_make_valid (key, -1);
  GError *cause = NULL;

  switch (proto->type)
    {
    case BKL_ONNX_ATTRIBUTE_FLOAT:
      attribute.array = new_array (BKL_TYPE_FLOAT, 0, 1, &proto->f);
      break;
    case BKL_ONNX_ATTRIBUTE_INT:
      attribute.array = new_array (BKL_TYPE_INT64, 0, 1, &proto->i);
      break;
    case BKL_ONNX_ATTRIBUTE_FLOATS:
      attribute.array = new_array (BKL_TYPE_FLOAT, 1, proto->n_floats, proto->floats);
      break;
    case BKL_ONNX_ATTRIBUTE_INTS:
      attribute.array = new_array (BKL_TYPE_INT64, 1, proto->n_ints, proto->ints);
      break;
    case BKL_ONNX_ATTRIBUTE_STRING:
      attribute.texts = new_texts (&proto->s, 1);
      break;
    case BKL_ONNX_ATTRIBUTE_STRINGS:
      attribute.texts = new_texts (proto->strings, proto->n_strings);
      break;
    case BKL_ONNX_ATTRIBUTE_TENSOR:
      attribute.array = bkl_onnx_tensor_read (&proto->t, reader->files, &tensor_name, &cause);
      if (attribute.array == NULL)
        return excuse_constant (bkl_node_output (node, 0), &proto->t, cause, error);
      break;
    case BKL_ONNX_ATTRIBUTE_GRAPH:
      attribute.graph = bkl_graph_new ();
      bkl_node_set_attribute (node, name, attribute);
      return read_subgraph (reader, node, &proto->g, attribute.graph, error);
    case 0:
      return BKL_FAIL (error, MODEL, _ ("The node “%s” has an attribute without a type. Export the model again."),
                       node->name);
    default:
      break; /* Only operators that are refused have the other types. */
    }
  bkl_node_set_attribute (node, name, attribute);
  return TRUE;
}

/* A node without a name of its own is named after its type and place. The reader owns the result. */
static const char *
name_node (Reader *reader, const Onnx__Node *proto, const char *type)
{
  char *name = g_utf8_make_valid (proto->name, -1);

  if (reader->call != NULL)
    {
      g_autofree char *own = name;

      name = g_strconcat (reader->call->name, "/", *own != '\0' ? own : type, NULL);
    }
  while (*name == '\0' || g_hash_table_contains (reader->node_names, name))
    {
      g_autofree char *taken = name;

      name =
          g_strdup_printf ("%s_%u", *taken != '\0' ? taken : type,
                           reader->call != NULL ? g_hash_table_size (reader->node_names) : reader->graph->nodes->len);
    }
  g_hash_table_add (reader->node_names, name);
  return name;
}

/* PyTorch's list of the modules around a node, or around the call that it stands in. */
static char *
dup_scopes (const Onnx__Node *proto, const BklOnnxCall *call)
{
  for (gsize i = 0; i < proto->n_metadata_props; i++)
    if (g_str_equal (proto->metadata_props[i]->key, "pkg.torch.onnx.name_scopes"))
      return g_utf8_make_valid (proto->metadata_props[i]->value, -1);
  return call != NULL ? dup_scopes (call->node, call->caller) : NULL;
}

static gboolean
read_node (Reader *reader, const Onnx__Node *proto, const char *name, const char *type, GError **error)
{
  BklNode *node = bkl_node_new (name, type, reader->opset);
  g_autofree char *scopes = dup_scopes (proto, reader->call);

  g_ptr_array_add (reader->graph->nodes, node);

  for (gsize i = 0; i < proto->n_input; i++)
    g_ptr_array_add (node->inputs, find_operand (reader, proto->input[i]));
  for (gsize i = 0; i < proto->n_output; i++)
    {
      BklTensor *output = find_operand (reader, proto->output[i]);

      g_ptr_array_add (node->outputs, output);
      if (output != NULL
          && (output->producer != NULL || output->value != NULL
              || g_ptr_array_find (reader->graph->inputs, output, NULL)))
        return BKL_FAIL (error, MODEL, _ ("The tensor “%s” is given twice. Export the model again."), output->name);
      if (output != NULL)
        output->producer = node;
    }
  for (gsize i = 0; i < proto->n_attribute; i++)
    {
      const Onnx__Attribute *value = bkl_onnx_call_resolve (reader->call, proto->attribute[i]);

      if (value != NULL && !read_attribute (reader, node, proto->attribute[i]->name, value, error))
        return FALSE;
    }
  node->path = bkl_module_path_find (node, scopes);
  return TRUE;
}

static gboolean
read_opset (Reader *reader, Onnx__OperatorSet *const *sets, gsize n_sets, GError **error)
{
  gint64 version = reader->opset;

  for (gsize i = 0; i < n_sets; i++)
    if (is_own_domain (sets[i]->domain))
      version = sets[i]->version;
  reader->opset = version;
  return (version >= OLDEST_OPSET && version <= BKL_NEWEST_OPSET)
         || BKL_FAIL (error, UNSUPPORTED, _ ("It uses opset %lld. Export it with one from %d to %d."),
                      (long long) version, OLDEST_OPSET, BKL_NEWEST_OPSET);
}

static gboolean
read_nodes (Reader *reader, Onnx__Node *const *nodes, gsize n_nodes, GError **error)
{
  gboolean is_read = TRUE;

  if (g_hash_table_size (reader->node_names) + n_nodes > MOST_NODES)
    return BKL_FAIL (error, UNSUPPORTED, _ ("It has more than %d nodes."), MOST_NODES);
  for (gsize i = 0; is_read && i < n_nodes; i++)
    {
      const Onnx__Node *proto = nodes[i];
      g_autofree char *raw_type = is_own_domain (proto->domain)
                                      ? g_strdup (proto->op_type)
                                      : g_strconcat (proto->domain, ".", proto->op_type, NULL);
      g_autofree char *type = g_utf8_make_valid (raw_type, -1);
      const BklOnnxCall call = { reader->call, proto, bkl_onnx_functions_find (reader->functions, proto),
                                 name_node (reader, proto, type) };
      Reader inner = *reader;

      inner.call = &call;
      if (call.function == NULL)
        is_read = read_node (reader, proto, call.name, type, error);
      else if (strlen (call.name) > LONGEST_CALL_NAME)
        is_read = BKL_FAIL (error, UNSUPPORTED, _ ("The call of a function has a name of more than %d bytes."),
                            LONGEST_CALL_NAME);
      else
        is_read = go_deeper (&inner, error)
                  && read_opset (&inner, call.function->opset_import, call.function->n_opset_import, error)
                  && read_nodes (&inner, call.function->node, call.function->n_node, error);
    }
  return is_read;
}

static gboolean
read_initializer (Reader *reader, const ProtobufCBinaryData *packed, GError **error)
{
  g_autofree char *name = NULL;
  GError *cause = NULL;
  BklArray *value = bkl_onnx_tensor_read (packed, reader->files, &name, &cause);
  BklTensor *tensor = name != NULL ? get_tensor (reader, name) : NULL;

  if (value == NULL)
    return excuse_constant (tensor, packed, cause, error);
  bkl_tensor_set_value (tensor, value);
  return TRUE;
}

/* Old files list their weights among the inputs. */
static void
read_input (Reader *reader, const Onnx__ValueInfo *proto)
{
  BklTensor *input = get_tensor (reader, proto->name);
  const Onnx__Shape *shape =
      proto->type != NULL && proto->type->tensor_type != NULL ? proto->type->tensor_type->shape : NULL;

  if (input->value != NULL || input->problem != NULL)
    return;
  input->type = shape != NULL ? proto->type->tensor_type->elem_type : 0;
  g_ptr_array_add (reader->graph->inputs, input);
  input->has_shape = shape != NULL && shape->n_dim <= BKL_MAX_RANK;
  input->shape.rank = input->has_shape ? shape->n_dim : 0;
  for (guint i = 0; input->has_shape && i < input->shape.rank; i++)
    input->shape.dims[i] = shape->dim[i]->dim_value > 0 ? shape->dim[i]->dim_value : -1;
}

static gboolean
read_graph (Reader *reader, const Onnx__Graph *graph, GError **error)
{
  for (gsize i = 0; i < graph->n_initializer; i++)
    if (!read_initializer (reader, &graph->initializer[i], error))
      return FALSE;
  for (gsize i = 0; i < graph->n_input; i++)
    read_input (reader, graph->input[i]);
  if (!read_nodes (reader, graph->node, graph->n_node, error))
    return FALSE;
  for (gsize i = 0; i < graph->n_output; i++)
    g_ptr_array_add (reader->graph->outputs, get_tensor (reader, graph->output[i]->name));
  return TRUE;
}

/* They lie in the mapped file, whose pages are given back one weight after another. */
static gboolean
read_weights (Reader *reader, const GArray *weights, GError **error)
{
  const ProtobufCBinaryData *all = (const ProtobufCBinaryData *) weights->data;
  gsize total = 0, page = sysconf (_SC_PAGESIZE);

  for (guint i = 0; i < weights->len; i++)
    total += all[i].len;
  if (!bkl_memory_check_weights ((gint64) total, error))
    return FALSE;
  for (guint i = 0; i < weights->len; i++)
    {
      gsize into_page = (guintptr) all[i].data % page;

      if (!read_initializer (reader, &all[i], error))
        return FALSE;
      madvise (all[i].data - into_page, (into_page + all[i].len) / page * page, MADV_DONTNEED);
    }
  return TRUE;
}

static gboolean
read_model (Reader *reader, const Onnx__Model *model, const GArray *weights, GError **error)
{
  g_autoptr (GHashTable) functions = bkl_onnx_functions_new (model);

  if (model->graph == NULL || model->n_opset_import == 0)
    return bkl_onnx_fail_damaged (error);
  reader->functions = functions;
  if (!read_opset (reader, model->opset_import, model->n_opset_import, error) || !read_weights (reader, weights, error)
      || !read_graph (reader, model->graph, error))
    return FALSE;
  for (gsize i = 0; i < model->n_metadata_props; i++)
    g_hash_table_insert (reader->graph->metadata, g_strdup (model->metadata_props[i]->key),
                         g_utf8_make_valid (model->metadata_props[i]->value, -1));
  return TRUE;
}

static GMappedFile *
map_file (const char *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GMappedFile *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new (path, FALSE, &cause) : NULL;

  if (cause != NULL)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL, cause->message);
  else if (file == NULL)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL,
                         g_file_test (path, G_FILE_TEST_IS_DIR) ? _ ("It is a folder. Choose an ONNX file.")
                                                                : _ ("There is no such file."));
  return file;
}

/* All but the weights, whose places in the file go to `weights`. */
static Onnx__Model *
unpack (GMappedFile *file, GArray *weights, GError **error)
{
  static const char pointer[] = "version https://git-lfs";
  const guint8 *bytes = (const guint8 *) g_mapped_file_get_contents (file);
  gsize size = g_mapped_file_get_length (file);
  g_autoptr (GByteArray) rest = NULL;
  Onnx__Model *model = NULL;

  if (size >= strlen (pointer) && memcmp (bytes, pointer, strlen (pointer)) == 0)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL,
                         _ ("It is a Git LFS pointer, not the model itself. Fetch that with “git lfs pull”."));
  else if ((rest = bkl_onnx_wire_split (bytes, size, weights, error)) != NULL
           && (model = onnx__model__unpack (NULL, rest->len, rest->data)) == NULL)
    bkl_onnx_fail_damaged (error);
  return model;
}

BklGraph *
bkl_onnx_read (const char *path, GError **error)
{
  g_autoptr (BklGraph) graph = bkl_graph_new ();
  g_autoptr (GHashTable) node_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) weights = g_array_new (FALSE, FALSE, sizeof (ProtobufCBinaryData));
  g_autoptr (GMappedFile) file = map_file (path, error);
  Onnx__Model *model = file != NULL ? unpack (file, weights, error) : NULL;
  gboolean is_read;

  if (model == NULL)
    return NULL;
  g_ptr_array_add (graph->files, g_strdup (path));
  is_read =
      read_model (&(Reader){ .graph = graph, .node_names = node_names, .files = graph->files }, model, weights, error);
  onnx__model__free_unpacked (model, NULL);
  return is_read ? g_steal_pointer (&graph) : NULL;
}

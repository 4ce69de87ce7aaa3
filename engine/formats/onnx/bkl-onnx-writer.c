#include "engine/formats/onnx/bkl-onnx-writer.h"

#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"
#include "engine/formats/onnx/bkl-onnx-tensor.h"
#include "engine/formats/onnx/bkl-onnx-wire.h"

#define NODE_KEY BKL_ONNX_KEY (1)
#define RAW_DATA_KEY BKL_ONNX_KEY (9)
#define METADATA_KEY BKL_ONNX_KEY (14)
#define EXTERNAL 1 /* of TensorProto.DataLocation */

/* protobuf's limit for a message, less room for what is added. */
#define MOST_BYTES (G_MAXINT32 - (1 << 24))

/* An initializer is its head, and then bytes of the mapped file or of another. */
typedef struct
{
  GByteArray *head;
  ProtobufCBinaryData content;
  Onnx__Tensor *external; /* or NULL */
} Weight;

/* protobuf-c keeps the fields that it does not know, and packs them again. */
struct BklOnnxWriter
{
  const BklGraph *file;
  GBytes *mapped;
  Onnx__Model *model;
  GArray *weights;
  guint64 weight_bytes;
  gsize n_before; /* the nodes before the added ones */
  GByteArray *added;
};

static void
append_message (GByteArray *bytes, gconstpointer message)
{
  guint start = bytes->len;

  g_byte_array_set_size (bytes, start + protobuf_c_message_get_packed_size (message));
  protobuf_c_message_pack (message, bytes->data + start);
}

static void
append_field (GByteArray *bytes, guint key, gconstpointer message)
{
  bkl_onnx_wire_begin_field (bytes, key, protobuf_c_message_get_packed_size (message));
  append_message (bytes, message);
}

static void
clear_weight (gpointer data)
{
  Weight *weight = data;

  g_byte_array_unref (weight->head);
  if (weight->external != NULL)
    onnx__tensor__free_unpacked (weight->external, NULL);
}

/* Whether a tensor among the bytes may lie in another file. */
static gboolean
has_location (const guint8 *bytes, gsize size)
{
  static const char entry[] = "\n\blocation\022";

  for (gsize i = 0; i + strlen (entry) <= size; i++)
    if (bytes[i] == (guint8) *entry && memcmp (bytes + i, entry, strlen (entry)) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
bring_inside (Weight *weight, GError **error)
{
  g_autoptr (GByteArray) fields = g_byte_array_new ();
  Onnx__Tensor inside = *weight->external;

  if (!bkl_type_is_known (inside.data_type))
    return BKL_FAIL (error, UNSUPPORTED, _ ("It keeps weights of the type %s in another file. Export it as one file."),
                     bkl_type_get_name (inside.data_type));
  weight->content = (ProtobufCBinaryData){ bkl_onnx_get_stored_size (inside.data_type), NULL };
  for (gsize i = 0; i < inside.n_dims; i++)
    weight->content.len *= inside.dims[i];
  inside.n_external_data = 0;
  inside.has_data_location = inside.has_raw_data = FALSE;
  append_message (fields, &inside);
  bkl_onnx_wire_begin_field (fields, RAW_DATA_KEY, weight->content.len);
  bkl_onnx_wire_begin_field (weight->head, BKL_ONNX_INITIALIZER_KEY, fields->len + weight->content.len);
  g_byte_array_append (weight->head, fields->data, fields->len);
  return TRUE;
}

static gboolean
add_weight (BklOnnxWriter *writer, const ProtobufCBinaryData *packed, GError **error)
{
  Onnx__Tensor *tensor = writer->file->files->len > 1 ? onnx__tensor__unpack (NULL, packed->len, packed->data) : NULL;
  Weight *weight;

  g_array_append_vals (writer->weights, &(Weight){ g_byte_array_new (), *packed, NULL }, 1);
  weight = &g_array_index (writer->weights, Weight, writer->weights->len - 1);
  if (tensor != NULL && tensor->data_location == EXTERNAL)
    weight->external = tensor;
  else if (tensor != NULL)
    onnx__tensor__free_unpacked (tensor, NULL);
  if (weight->external == NULL)
    bkl_onnx_wire_begin_field (weight->head, BKL_ONNX_INITIALIZER_KEY, packed->len);
  else if (!bring_inside (weight, error))
    return FALSE;
  writer->weight_bytes += weight->head->len + weight->content.len;
  return TRUE;
}

BklOnnxWriter *
bkl_onnx_writer_new (const BklGraph *file, GError **error)
{
  g_autoptr (BklOnnxWriter) writer = g_new0 (BklOnnxWriter, 1);
  g_autoptr (GArray) initializers = g_array_new (FALSE, FALSE, sizeof (ProtobufCBinaryData));
  g_autoptr (GByteArray) rest = NULL;

  *writer = (BklOnnxWriter){ file, bkl_user_file_map (file->files->pdata[0], error),
                             .weights = g_array_new (FALSE, FALSE, sizeof (Weight)), .added = g_byte_array_new () };
  g_array_set_clear_func (writer->weights, clear_weight);
  if (writer->mapped == NULL
      || (rest = bkl_onnx_wire_split (g_bytes_get_data (writer->mapped, NULL), g_bytes_get_size (writer->mapped),
                                      initializers, error))
             == NULL)
    return NULL;
  if ((writer->model = onnx__model__unpack (NULL, rest->len, rest->data)) == NULL || writer->model->graph == NULL)
    {
      bkl_onnx_fail_damaged (error);
      return NULL;
    }
  for (guint i = 0; i < initializers->len; i++)
    if (!add_weight (writer, &g_array_index (initializers, ProtobufCBinaryData, i), error))
      return NULL;
  if (file->files->len > 1 && has_location (rest->data, rest->len))
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                         _ ("Its nodes keep constants in another file. Export it as one file."));
  else if (writer->weight_bytes + rest->len > MOST_BYTES)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                         _ ("With its weights, it is larger than the 2 GiB that one ONNX file can hold."));
  else
    return g_steal_pointer (&writer);
  return NULL;
}

void
bkl_onnx_writer_free (BklOnnxWriter *writer)
{
  if (writer->model != NULL)
    onnx__model__free_unpacked (writer->model, NULL);
  g_array_unref (writer->weights);
  g_byte_array_unref (writer->added);
  g_clear_pointer (&writer->mapped, g_bytes_unref);
  g_free (writer);
}

gboolean
bkl_onnx_writer_cut (BklOnnxWriter *writer, const char *tensor, const char *renamed)
{
  const Onnx__Graph *graph = writer->model->graph;

  for (gsize i = 0; i < graph->n_node; i++)
    for (char **output = graph->node[i]->output; output < graph->node[i]->output + graph->node[i]->n_output; output++)
      if (g_str_equal (*output, tensor))
        {
          g_free (*output);
          *output = g_strdup (renamed);
          writer->n_before = i + 1;
          return TRUE;
        }
  return FALSE;
}

static void
add_node (BklOnnxWriter *writer, const char *type, const char *output, const char **inputs, Onnx__Attribute *attribute)
{
  Onnx__Node node = ONNX__NODE__INIT;
  g_autofree char *name = g_strconcat (output, "/", type, NULL);

  node.name = name;
  node.op_type = (char *) type;
  node.n_input = g_strv_length ((char **) inputs);
  node.input = (char **) inputs;
  node.n_output = 1;
  node.output = (char **) &output;
  node.n_attribute = attribute != NULL;
  node.attribute = &attribute;
  append_field (writer->added, NODE_KEY, &node);
}

void
bkl_onnx_writer_add_node (BklOnnxWriter *writer, const char *type, const char *output, const char *first,
                          const char *second, const char *third)
{
  add_node (writer, type, output, (const char *[]){ first, second, third, NULL }, NULL);
}

static Onnx__Attribute
begin_attribute (const char *name, int type)
{
  Onnx__Attribute attribute = ONNX__ATTRIBUTE__INIT;

  attribute.name = (char *) name;
  attribute.has_type = TRUE;
  attribute.type = type;
  return attribute;
}

void
bkl_onnx_writer_add_cast (BklOnnxWriter *writer, const char *output, const char *input, BklType type)
{
  Onnx__Attribute to = begin_attribute ("to", BKL_ONNX_ATTRIBUTE_INT);

  to.has_i = TRUE;
  to.i = type;
  add_node (writer, "Cast", output, (const char *[]){ input, NULL }, &to);
}

/* A node, since in files before IR version 4 an initializer would have to be an input too. */
void
bkl_onnx_writer_add_constant (BklOnnxWriter *writer, const char *output, const BklShape *shape, const float *values)
{
  g_autoptr (GByteArray) packed = g_byte_array_new ();
  Onnx__Attribute value = begin_attribute ("value", BKL_ONNX_ATTRIBUTE_TENSOR);
  Onnx__Tensor tensor = ONNX__TENSOR__INIT;

  tensor.n_dims = shape->rank;
  tensor.dims = (gint64 *) shape->dims;
  tensor.has_data_type = tensor.has_raw_data = TRUE;
  tensor.data_type = BKL_TYPE_FLOAT;
  tensor.raw_data = (ProtobufCBinaryData){ bkl_shape_count (shape) * sizeof (float), (guint8 *) values };
  append_message (packed, &tensor);
  value.has_t = TRUE;
  value.t = (ProtobufCBinaryData){ packed->len, packed->data };
  add_node (writer, "Constant", output, (const char *[]){ NULL }, &value);
}

/* All up to the graph's initializers. */
static GByteArray *
pack_start (const BklOnnxWriter *writer)
{
  GByteArray *start = g_byte_array_new ();
  g_autoptr (GByteArray) fields = g_byte_array_new ();
  Onnx__Model model = *writer->model;
  Onnx__Graph graph = *model.graph;

  for (gsize i = 0; i < writer->n_before; i++)
    append_field (fields, NODE_KEY, graph.node[i]);
  g_byte_array_append (fields, writer->added->data, writer->added->len);
  graph.node += writer->n_before;
  graph.n_node -= writer->n_before;
  append_message (fields, &graph);
  model.graph = NULL;
  append_message (start, &model);
  bkl_onnx_wire_begin_field (start, BKL_ONNX_GRAPH_KEY, fields->len + writer->weight_bytes);
  return g_byte_array_append (start, fields->data, fields->len);
}

static gboolean
write_weight (const BklOnnxWriter *writer, const Weight *weight, BklDraft *draft, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name = weight->external != NULL ? g_utf8_make_valid (weight->external->name, -1) : NULL;
  g_autofree void *read = NULL;

  g_ptr_array_add (files, g_strdup (writer->file->files->pdata[0]));
  return (weight->external == NULL
          || (read = bkl_onnx_external_read (weight->external, name, weight->content.len, files, error)) != NULL)
         && bkl_draft_write (draft, weight->head->data, weight->head->len, error)
         && bkl_draft_write (draft, read != NULL ? read : weight->content.data, weight->content.len, error);
}

gboolean
bkl_onnx_writer_save (BklOnnxWriter *writer, const char *key, const char *value, const char *path, GError **error)
{
  g_autoptr (GByteArray) start = pack_start (writer), end = g_byte_array_new ();
  g_autoptr (BklDraft) draft = bkl_draft_new (path, error);
  Onnx__Entry entry = ONNX__ENTRY__INIT;

  entry.key = (char *) key;
  entry.value = (char *) value;
  append_field (end, METADATA_KEY, &entry);
  if (draft == NULL || !bkl_draft_write (draft, start->data, start->len, error))
    return FALSE;
  for (guint i = 0; i < writer->weights->len; i++)
    if (!write_weight (writer, &g_array_index (writer->weights, Weight, i), draft, error))
      return FALSE;
  return bkl_draft_write (draft, end->data, end->len, error) && bkl_draft_commit (draft, error);
}

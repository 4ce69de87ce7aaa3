#include "engine/formats/onnx/bkl-onnx-correction.h"

#include "engine/base/bkl-error.h"
#include "engine/formats/onnx/bkl-onnx-writer.h"

void
bkl_correction_clear (BklCorrection *correction)
{
  g_clear_pointer (&correction->filters, g_free);
  g_clear_pointer (&correction->patterns, g_free);
  g_clear_pointer (&correction->biases, g_free);
}

static gboolean
is_of_type (const BklNode *node, const char *name)
{
  return strstr (node->type, name) != NULL;
}

/* A file need not say the types of its inner tensors. All operators but a few give that of their first input. */
static int
find_type (const BklTensor *tensor)
{
  while (tensor != NULL && tensor->type == 0 && tensor->producer != NULL)
    {
      const BklNode *node = tensor->producer;
      const BklArray *value = bkl_node_get_array (node, "value");

      if (bkl_node_is (node, "Cast"))
        return (int) bkl_node_get_int (node, "to", 0);
      if (value != NULL && node->inputs->len <= 1)
        return value->type;
      if (is_of_type (node, "IntegerToFloat") || is_of_type (node, "ConstantOfShape"))
        return BKL_TYPE_FLOAT;
      if (is_of_type (node, "QuantizeLinear") || is_of_type (node, "QLinear") || is_of_type (node, "Integer"))
        return BKL_TYPE_UINT8;
      tensor = bkl_node_input (node, bkl_node_is (node, "Where") || bkl_node_is (node, "CastLike")
                                         || is_of_type (node, "DequantizeLinear"));
    }
  return tensor != NULL ? tensor->type : 0;
}

/* Quantised values are corrected once they are numbers again, if that happens in just one place. */
static const BklTensor *
find_in_file (const BklGraph *file, const BklTensor *tensor)
{
  const BklTensor *own = bkl_graph_find_tensor (file, tensor->name);
  const BklNode *reader = NULL;
  guint n_readers = 0;

  for (guint i = 0; own != NULL && i < file->nodes->len; i++)
    if (g_ptr_array_find (((const BklNode *) file->nodes->pdata[i])->inputs, own, NULL))
      {
        reader = file->nodes->pdata[i];
        n_readers++;
      }
  return n_readers == 1 && is_of_type (reader, "DequantizeLinear") ? bkl_node_output (reader, 0) : own;
}

static gboolean
has_channels_last (const BklTensor *tensor)
{
  return tensor->channel_axis == (int) tensor->shape.rank - 1;
}

/* A writer that is ready for the nodes that lead from `uncorrected` to the tensor. */
static BklOnnxWriter *
cut_open (const BklGraph *file, const BklTensor *tensor, const char *uncorrected, GError **error)
{
  g_autoptr (BklOnnxWriter) writer = bkl_onnx_writer_new (file, error);
  const BklTensor *own = find_in_file (file, tensor);
  int type = find_type (own);

  if (writer == NULL)
    return NULL;
  if (own == NULL || !bkl_onnx_writer_cut (writer, own->name, uncorrected))
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                 _ ("The layer “%s” lies inside a function or a subgraph. Export the model without those, or choose "
                    "another layer."),
                 tensor->name);
  else if (!bkl_type_is_known (type) || !bkl_type_is_real (type) || tensor->scale_power != 0)
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                 _ ("The layer “%s” holds integers. Mend the model before it is quantised."), tensor->name);
  else if (tensor->channel_axis != 1 && !has_channels_last (tensor))
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                 _ ("The channels of “%s” are neither its second axis nor its last. Choose another layer."),
                 tensor->name);
  else
    return g_steal_pointer (&writer);
  return NULL;
}

gboolean
bkl_onnx_check_correctable (const BklGraph *file, const BklTensor *tensor, GError **error)
{
  g_autoptr (BklOnnxWriter) writer = cut_open (file, tensor, "", error);

  return writer != NULL;
}

typedef struct
{
  BklOnnxWriter *writer;
  const BklTensor *tensor;
  const char *prefix;
  GStringChunk *names;
} Nodes;

static const char *
name (const Nodes *nodes, const char *part, const char *more)
{
  g_autofree char *whole = g_strconcat (nodes->prefix, "/", part, more, NULL);

  return g_string_chunk_insert (nodes->names, whole);
}

/* From `n_in` channels to `n_out` at each place. The weight from i to o is factor · weights[o · out_step + i ·
 * in_step]. */
typedef struct
{
  gint64 n_in, n_out, in_step, out_step;
  float factor;
  const float *weights, *biases;
} Linear;

static const char *
add_linear (const Nodes *nodes, const char *part, const char *input, const Linear *linear)
{
  const char *weight = name (nodes, part, ".weight"),
             *bias = linear->biases != NULL ? name (nodes, part, ".bias") : NULL;
  const char *output = name (nodes, part, ""), *product = bias != NULL ? name (nodes, part, ".product") : output;
  gboolean is_last = has_channels_last (nodes->tensor);
  g_autofree float *weights = g_malloc_n (linear->n_in * linear->n_out, sizeof (float));

  for (gint64 o = 0; o < linear->n_out; o++)
    for (gint64 i = 0; i < linear->n_in; i++)
      weights[is_last ? i * linear->n_out + o : o * linear->n_in + i] =
          linear->factor * linear->weights[o * linear->out_step + i * linear->in_step];
  bkl_onnx_writer_add_constant (
      nodes->writer, weight,
      is_last ? &(BklShape){ 2, { linear->n_in, linear->n_out } }
              : &(BklShape){ nodes->tensor->shape.rank, { linear->n_out, linear->n_in, 1, 1, 1, 1, 1 } },
      weights);
  if (bias != NULL)
    bkl_onnx_writer_add_constant (nodes->writer, bias, &(BklShape){ 1, { linear->n_out } }, linear->biases);
  if (is_last)
    bkl_onnx_writer_add_node (nodes->writer, "MatMul", product, input, weight, NULL);
  else
    bkl_onnx_writer_add_node (nodes->writer, "Conv", output, input, weight, bias);
  if (is_last && bias != NULL)
    bkl_onnx_writer_add_node (nodes->writer, "Add", output, product, bias, NULL);
  return output;
}

static const char *
add_cast (const Nodes *nodes, const char *part, const char *input, BklType from, BklType to)
{
  if (from == to)
    return input;
  bkl_onnx_writer_add_cast (nodes->writer, name (nodes, part, ""), input, to);
  return name (nodes, part, "");
}

gboolean
bkl_onnx_write_corrected (const BklGraph *file, const BklTensor *tensor, const BklCorrection *correction,
                          const char *note, const char *path, GError **error)
{
  gint64 n = correction->n_directions, channels = correction->n_channels;
  const BklTensor *own = find_in_file (file, tensor);
  BklType type = (BklType) find_type (own);
  g_autoptr (GStringChunk) names = g_string_chunk_new (0);
  g_autofree char *key = g_strdup (BKL_CORRECTION_KEY), *prefix = g_strdup (BKL_CORRECTION_PREFIX),
                  *uncorrected = g_strdup (BKL_CORRECTION_PREFIX "/input");
  g_autoptr (BklOnnxWriter) writer = NULL;
  Nodes nodes;
  const char *last;

  for (guint count = 2;
       g_hash_table_contains (file->metadata, key) || bkl_graph_find_tensor (file, uncorrected) != NULL; count++)
    {
      g_free (key);
      g_free (prefix);
      g_free (uncorrected);
      key = g_strdup_printf (BKL_CORRECTION_KEY ".%u", count);
      prefix = g_strdup_printf (BKL_CORRECTION_PREFIX "%u", count);
      uncorrected = g_strconcat (prefix, "/input", NULL);
    }
  if ((writer = cut_open (file, tensor, uncorrected, error)) == NULL)
    return FALSE;
  nodes = (Nodes){ writer, tensor, prefix, names };
  last = add_linear (&nodes, "filters", add_cast (&nodes, "wide", uncorrected, type, BKL_TYPE_FLOAT),
                     &(Linear){ channels, n, 1, channels, 1, correction->filters, correction->biases });
  bkl_onnx_writer_add_node (writer, "Relu", name (&nodes, "excess", ""), last, NULL, NULL);
  last = add_linear (&nodes, "patterns", name (&nodes, "excess", ""),
                     &(Linear){ n, channels, channels, 1, -1, correction->patterns, NULL });
  bkl_onnx_writer_add_node (writer, "Add", own->name, uncorrected,
                            add_cast (&nodes, "narrow", last, BKL_TYPE_FLOAT, type), NULL);
  return bkl_onnx_writer_save (writer, key, note, path, error);
}

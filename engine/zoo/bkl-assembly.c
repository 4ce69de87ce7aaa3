#include "engine/zoo/bkl-assembly.h"

#include "engine/base/bkl-error.h"

#define OPSET 21
#define BATCH_NORM_EPSILON 1e-5

static void
check_all_read (BklAssembly *assembly)
{
  g_autoptr (GList) names = bkl_safetensors_list_unread (assembly->weights);

  /* Neither takes part in a prediction. */
  for (GList *name = names; name != NULL; name = name->next)
    if (!g_str_has_suffix (name->data, ".num_batches_tracked") && !g_str_has_prefix (name->data, "vit.pooler."))
      BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("It has the weight “%s”, for which its architecture has no place."),
                         (const char *) name->data);
}

BklGraph *
bkl_assembly_run (BklBuild build, JsonNode *config, BklSafetensors *weights, GError **error)
{
  g_autoptr (BklGraph) graph = bkl_graph_new ();
  BklAssembly assembly = { config, weights, graph, g_string_chunk_new (4096), NULL };

  g_ptr_array_add (graph->outputs, build (&assembly));
  check_all_read (&assembly);
  g_string_chunk_free (assembly.texts);
  if (assembly.error == NULL)
    return g_steal_pointer (&graph);
  g_propagate_error (error, assembly.error);
  return NULL;
}

void
bkl_assembly_refuse (BklAssembly *assembly, const char *name, JsonNode *value)
{
  g_autofree char *text = bkl_json_to_option (value);

  /* Translators: the name of a setting, and its value. */
  BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("Its config.json sets %s to “%s”, which Backlit does not build."), name,
                     text);
}

const char *
bkl_assembly_print (BklAssembly *assembly, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_string_chunk_insert_const (assembly->texts, text);
}

const char *
bkl_assembly_child (BklAssembly *assembly, const char *module, const char *name)
{
  return bkl_assembly_print (assembly, "%s%s%s", module, *module != '\0' ? "." : "", name);
}

gboolean
bkl_assembly_has (BklAssembly *assembly, const char *module, const char *parameter)
{
  return bkl_safetensors_get_shape (assembly->weights, bkl_assembly_child (assembly, module, parameter)) != NULL;
}

static const BklShape *
require (BklAssembly *assembly, const char *name)
{
  const BklShape *shape = bkl_safetensors_get_shape (assembly->weights, name);

  if (shape == NULL)
    BKL_ASSEMBLY_FAIL (assembly, MODEL, _ ("Its weights lack “%s”. Check that they belong to its config.json."), name);
  return shape;
}

gint64
bkl_assembly_get_length (BklAssembly *assembly, const char *module, guint rank, guint axis)
{
  const char *name = bkl_assembly_child (assembly, module, "weight");
  const BklShape *shape = require (assembly, name);
  g_autofree char *text = shape != NULL ? bkl_shape_to_string (shape) : NULL;

  if (shape != NULL && shape->rank == rank && bkl_shape_count (shape) > 0)
    return shape->dims[axis];
  BKL_ASSEMBLY_FAIL (assembly, MODEL, _ ("The weight “%s” has the shape %s, which does not suit its architecture."),
                     name, text);
  return 1;
}

BklTensor *
bkl_assembly_parameter (BklAssembly *assembly, const char *module, const char *name)
{
  BklTensor *tensor = bkl_graph_ensure_tensor (assembly->graph, bkl_assembly_child (assembly, module, name));
  BklArray *value = NULL;

  if (require (assembly, tensor->name) != NULL && assembly->error == NULL)
    value = bkl_safetensors_read (assembly->weights, tensor->name, &assembly->error);
  if (value != NULL)
    bkl_tensor_set_value (tensor, value);
  return tensor;
}

/* "layer1.0/Add", and then "layer1.0/Add_1". Its tensor has "_output" after that. */
static BklTensor *
new_output (BklAssembly *assembly, const char *module, const char *type, const char **name)
{
  for (guint i = 0;; i++)
    {
      const char *output;

      *name = i == 0 ? bkl_assembly_print (assembly, "%s/%s", module, type)
                     : bkl_assembly_print (assembly, "%s/%s_%u", module, type, i);
      output = bkl_assembly_print (assembly, "%s_output", *name);
      if (bkl_graph_find_tensor (assembly->graph, output) == NULL)
        return bkl_graph_ensure_tensor (assembly->graph, output);
    }
}

BklTensor *
bkl_assembly_constant (BklAssembly *assembly, const char *module, BklArray *value_to_take)
{
  const char *name;
  BklTensor *tensor = new_output (assembly, module, "Constant", &name);

  bkl_tensor_set_value (tensor, value_to_take);
  return tensor;
}

static BklArray *
new_integers (guint rank, const gint64 *values, guint n)
{
  return bkl_array_new_take (BKL_TYPE_INT64, &(BklShape){ rank, { n } }, g_memdup2 (values, n * sizeof *values));
}

BklTensor *
bkl_assembly_integers (BklAssembly *assembly, const char *module, const gint64 *values, guint n)
{
  return bkl_assembly_constant (assembly, module, new_integers (1, values, n));
}

BklTensor *
bkl_assembly_input (BklAssembly *assembly, gint64 channels, gint64 rows, gint64 columns)
{
  BklTensor *input = bkl_graph_ensure_tensor (assembly->graph, "pixel_values");

  input->has_shape = TRUE;
  input->shape = (BklShape){ 4, { 1, channels, rows, columns } };
  g_ptr_array_add (assembly->graph->inputs, input);
  return input;
}

BklTensor *
bkl_assembly_node (BklAssembly *assembly, const char *module, const char *type, ...)
{
  const char *name;
  BklTensor *output = new_output (assembly, module, type, &name);
  BklNode *node = bkl_node_new (name, type, OPSET);
  va_list inputs;

  va_start (inputs, type);
  for (BklTensor *input; (input = va_arg (inputs, BklTensor *)) != NULL;)
    g_ptr_array_add (node->inputs, input);
  va_end (inputs);
  node->path = g_strdup (module);
  output->producer = node;
  g_ptr_array_add (node->outputs, output);
  g_ptr_array_add (assembly->graph->nodes, node);
  return output;
}

static BklTensor *
set_attribute (BklTensor *output, const char *name, BklAttribute attribute)
{
  bkl_node_set_attribute (output->producer, name, attribute);
  return output;
}

BklTensor *
bkl_assembly_set_int (BklTensor *output, const char *name, gint64 value)
{
  return set_attribute (output, name, (BklAttribute){ .array = new_integers (0, &value, 1) });
}

BklTensor *
bkl_assembly_set_ints (BklTensor *output, const char *name, const gint64 *values, guint n)
{
  return set_attribute (output, name, (BklAttribute){ .array = new_integers (1, values, n) });
}

BklTensor *
bkl_assembly_set_float (BklTensor *output, const char *name, double value)
{
  BklArray *array = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 0 });

  bkl_array_set (array, 0, value);
  return set_attribute (output, name, (BklAttribute){ .array = array });
}

BklTensor *
bkl_assembly_set_text (BklTensor *output, const char *name, const char *value)
{
  return set_attribute (output, name, (BklAttribute){ .texts = g_strdupv ((char *[]){ (char *) value, NULL }) });
}

BklTensor *
bkl_assembly_set_window (BklTensor *output, gint64 size, gint64 stride, gint64 pad)
{
  bkl_assembly_set_ints (output, "kernel_shape", (gint64[]){ size, size }, 2);
  bkl_assembly_set_ints (output, "strides", (gint64[]){ stride, stride }, 2);
  return bkl_assembly_set_ints (output, "pads", (gint64[]){ pad, pad, pad, pad }, 4);
}

static BklTensor *
add_linear (BklAssembly *assembly, const char *module, const char *type, BklTensor *x)
{
  BklTensor *weight = bkl_assembly_parameter (assembly, module, "weight");
  BklTensor *bias =
      bkl_assembly_has (assembly, module, "bias") ? bkl_assembly_parameter (assembly, module, "bias") : NULL;

  return bkl_assembly_node (assembly, module, type, x, weight, bias, NULL);
}

BklTensor *
bkl_assembly_conv (BklAssembly *assembly, const char *module, BklTensor *x, gint64 stride, gint64 groups)
{
  gint64 size = bkl_assembly_get_length (assembly, module, 4, 3);

  x = bkl_assembly_set_window (add_linear (assembly, module, "Conv", x), size, stride, size / 2);
  return bkl_assembly_set_int (x, "group", groups);
}

BklTensor *
bkl_assembly_batch_norm (BklAssembly *assembly, const char *module, BklTensor *x)
{
  BklTensor *scale = bkl_assembly_parameter (assembly, module, "weight");
  BklTensor *bias = bkl_assembly_parameter (assembly, module, "bias");
  BklTensor *mean = bkl_assembly_parameter (assembly, module, "running_mean");
  BklTensor *variance = bkl_assembly_parameter (assembly, module, "running_var");

  x = bkl_assembly_node (assembly, module, "BatchNormalization", x, scale, bias, mean, variance, NULL);
  return bkl_assembly_set_float (x, "epsilon", BATCH_NORM_EPSILON);
}

BklTensor *
bkl_assembly_reshape (BklAssembly *assembly, const char *module, BklTensor *x, const gint64 *dims, guint rank)
{
  return bkl_assembly_node (assembly, module, "Reshape", x, bkl_assembly_integers (assembly, module, dims, rank), NULL);
}

BklTensor *
bkl_assembly_activation (BklAssembly *assembly, const char *module, const char *name, BklTensor *x)
{
  static const char *const plain[][2] = {
    { "relu", "Relu" },
    { "gelu", "Gelu" },
    { "gelu_python", "Gelu" },
    { "mish", "Mish" },
    { "tanh", "Tanh" },
    { "sigmoid", "Sigmoid" },
    { "hardswish", "HardSwish" },
    { "hard_swish", "HardSwish" },
    { "leaky_relu", "LeakyRelu" },
  };
  static const char *const by_tanh[] = { "gelu_new", "gelu_fast", "gelu_pytorch_tanh", "gelu_tanh", NULL };

  if (name == NULL)
    return x;
  for (guint i = 0; i < G_N_ELEMENTS (plain); i++)
    if (g_str_equal (name, plain[i][0]))
      return bkl_assembly_node (assembly, module, plain[i][1], x, NULL);
  if (g_strv_contains (by_tanh, name))
    return bkl_assembly_set_text (bkl_assembly_node (assembly, module, "Gelu", x, NULL), "approximate", "tanh");
  if (g_str_equal (name, "silu") || g_str_equal (name, "swish"))
    return bkl_assembly_node (assembly, module, "Mul", x, bkl_assembly_node (assembly, module, "Sigmoid", x, NULL),
                              NULL);
  BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("It has the activation “%s”, which Backlit does not build."), name);
  return x;
}

BklTensor *
bkl_assembly_classifier (BklAssembly *assembly, const char *module, BklTensor *x)
{
  BklTensor *logits;

  /* Weights without a head have other names throughout, so this is the cause of any earlier error too. */
  if (!bkl_assembly_has (assembly, module, "weight"))
    {
      g_clear_error (&assembly->error);
      BKL_ASSEMBLY_FAIL (assembly, MODEL,
                         _ ("It is not a classifier: its weights have no “%s”. Choose a model that was trained for "
                            "image classification."),
                         module);
    }
  logits = bkl_assembly_set_int (add_linear (assembly, module, "Gemm", x), "transB", 1);
  bkl_graph_alias (assembly->graph, "logits", logits);
  return logits;
}

#include "engine/zoo/bkl-assembly.h"

#include <math.h>

#define OPSET 21

BklGraph *
bkl_assembly_run (BklAssembly *assembly, BklBuild build, GError **error)
{
  g_autoptr (BklGraph) graph = assembly->graph = bkl_graph_new ();
  g_autoptr (GList) unread = NULL;

  graph->is_built = TRUE;
  assembly->texts = g_string_chunk_new (4096);
  g_ptr_array_add (graph->outputs, build (assembly));
  if ((unread = bkl_safetensors_list_unread (assembly->weights)) != NULL)
    BKL_ASSEMBLY_FAIL (assembly, ARCHITECTURE, _ ("It has the weight “%s”, for which its architecture has no place."),
                       (const char *) unread->data);
  g_string_chunk_free (assembly->texts);
  if (assembly->error == NULL)
    return g_steal_pointer (&graph);
  g_propagate_error (error, g_steal_pointer (&assembly->error));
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
bkl_assembly_get_text (BklAssembly *assembly, const char *name, const char *otherwise)
{
  JsonNode *member = bkl_json_get_member (assembly->config, name);

  if (bkl_json_get_string (member) != NULL)
    return bkl_json_get_string (member);
  if (member != NULL)
    bkl_assembly_refuse (assembly, name, member);
  return otherwise;
}

double
bkl_assembly_get_number (BklAssembly *assembly, const char *name, double otherwise)
{
  JsonNode *member = bkl_json_get_member (assembly->config, name);
  double number;

  if (bkl_json_get_number (member, &number))
    return number;
  if (member != NULL)
    bkl_assembly_refuse (assembly, name, member);
  return otherwise;
}

gint64
bkl_assembly_get_count (BklAssembly *assembly, const char *name, guint index, gint64 otherwise)
{
  JsonNode *member = bkl_json_get_member (assembly->config, name);
  JsonArray *list = bkl_json_get_array (member);
  JsonNode *value =
      list != NULL && index < json_array_get_length (list) ? json_array_get_element (list, index) : member;
  double number;

  if (bkl_json_get_number (value, &number) && number >= 1 && number <= G_MAXINT16 && number == floor (number))
    return (gint64) number;
  if (member != NULL)
    bkl_assembly_refuse (assembly, name, member);
  return otherwise;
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

const char *
bkl_assembly_find_base (BklAssembly *assembly, const char *base, const char *weight)
{
  return bkl_assembly_has (assembly, base, weight) ? base : "";
}

guint
bkl_assembly_count_modules (BklAssembly *assembly, const char *list, const char *weight)
{
  guint n = 0;

  while (bkl_assembly_has (assembly, bkl_assembly_print (assembly, "%s.%u", list, n), weight))
    n++;
  return n;
}

/* One more than there are is enough to find what is missing. */
guint
bkl_assembly_count_stages (BklAssembly *assembly, const char *list, const char *weight)
{
  JsonArray *depths = bkl_json_get_array (bkl_json_get_member (assembly->config, "depths"));
  guint n = bkl_assembly_count_modules (assembly, list, weight);

  return CLAMP (depths != NULL ? json_array_get_length (depths) : n, 1, n + 1);
}

guint
bkl_assembly_get_depth (BklAssembly *assembly, const char *name, guint index, const char *list, const char *weight)
{
  guint n = bkl_assembly_count_modules (assembly, list, weight);
  gint64 stated = bkl_assembly_get_count (assembly, name, index, MAX (n, 1));

  return MIN (stated, n + 1);
}

static const BklShape *
require (BklAssembly *assembly, const char *name)
{
  const BklShape *shape = bkl_safetensors_get_shape (assembly->weights, name);

  if (shape == NULL && assembly->is_alone)
    BKL_ASSEMBLY_FAIL (assembly, MODEL, _ ("Its weights lack “%s”. Save the whole state dict."), name);
  else if (shape == NULL)
    BKL_ASSEMBLY_FAIL (assembly, MODEL, _ ("Its weights lack “%s”. Check that they belong to its config.json."), name);
  return shape;
}

gint64
bkl_assembly_get_length (BklAssembly *assembly, const char *module, guint rank, guint axis)
{
  return bkl_assembly_measure (assembly, module, "weight", rank, axis);
}

gint64
bkl_assembly_measure (BklAssembly *assembly, const char *module, const char *parameter, guint rank, guint axis)
{
  const char *name = bkl_assembly_child (assembly, module, parameter);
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

static BklArray *
new_scalar (double value)
{
  BklArray *array = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 0 });

  bkl_array_set (array, 0, value);
  return array;
}

BklTensor *
bkl_assembly_scalar (BklAssembly *assembly, const char *module, double value)
{
  return bkl_assembly_constant (assembly, module, new_scalar (value));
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
  return set_attribute (output, name, (BklAttribute){ .array = new_scalar (value) });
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

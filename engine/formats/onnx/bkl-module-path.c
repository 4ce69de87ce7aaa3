#include "engine/formats/onnx/bkl-module-path.h"

/* "['', 'layer1', 'layer1.0', 'layer1.0.conv1', 'conv2d']" ends with the module and then the function. */
static char *
from_scopes (const char *scopes)
{
  g_auto (GStrv) parts = g_strsplit (scopes, "'", -1);
  guint n = g_strv_length (parts);

  return n >= 5 && *parts[n - 4] != '\0' ? g_strdup (parts[n - 4]) : NULL;
}

/* In "/layer1/layer1.0/conv1/Conv", a numbered module repeats the name of the one that holds it. */
static char *
from_node_name (const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name + 1, "/", -1);
  GString *path = g_string_new (NULL);

  for (guint i = 0; parts[i] != NULL && parts[i + 1] != NULL; i++)
    {
      gsize length = i > 0 ? strlen (parts[i - 1]) : 0;

      if (i > 0 && g_str_has_prefix (parts[i], parts[i - 1]) && parts[i][length] == '.')
        g_string_append (path, parts[i] + length);
      else
        g_string_append_printf (path, "%s%s", i > 0 ? "." : "", parts[i]);
    }
  return g_string_free (path, path->len == 0);
}

/* A Conv into which the exporter folded a BatchNorm has the BatchNorm's scopes or none, but its weight is
 * "layer1.0.conv1.weight". */
static char *
from_weight (const BklTensor *weight)
{
  static const char suffix[] = ".weight";

  return weight != NULL && g_str_has_suffix (weight->name, suffix)
             ? g_strndup (weight->name, strlen (weight->name) - strlen (suffix))
             : NULL;
}

char *
bkl_module_path_find (const BklNode *node, const char *scopes)
{
  char *own = scopes != NULL && bkl_node_is (node, "Conv") ? from_weight (bkl_node_input (node, 1)) : NULL;

  if (own != NULL)
    return own;
  if (scopes != NULL)
    return from_scopes (scopes);
  return node->name[0] == '/' ? from_node_name (node->name) : from_weight (bkl_node_input (node, 1));
}

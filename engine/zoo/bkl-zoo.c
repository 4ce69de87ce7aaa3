#include "engine/zoo/bkl-zoo.h"

#include "engine/base/bkl-error.h"
#include "engine/zoo/bkl-assembly.h"

char *
bkl_zoo_find (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return g_steal_pointer (&whole);
  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (g_str_equal (name, BKL_HUB_CONFIG)
          || g_regex_match_simple ("^model(-\\d+-of-\\d+)?\\.safetensors(\\.index\\.json)?$", name, G_REGEX_RAW, 0)))
    return g_path_get_dirname (whole);
  return NULL;
}

static gboolean
has_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static JsonNode *
read_config (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, BKL_HUB_CONFIG, NULL);
  g_autofree char *text = NULL;

  if (!has_file (folder, BKL_HUB_CONFIG))
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL,
                         _ ("It is a folder without a config.json. Choose an ONNX file, or a folder that transformers "
                            "or timm has saved."));
  else
    text = bkl_user_file_read_text (path, error);
  return text != NULL ? bkl_json_parse (text, BKL_HUB_CONFIG, error) : NULL;
}

gboolean
bkl_zoo_is_timm (const char *folder)
{
  g_autoptr (JsonNode) config = read_config (folder, NULL);

  return bkl_json_get_member (config, "pretrained_cfg") != NULL;
}

/* Adds the way out to the message. */
static void
suggest_export (const char *origin, GError **error)
{
  g_autofree char *shown = g_filename_display_name (origin);
  g_autofree char *quoted = g_shell_quote (shown);
  g_autofree char *cause = NULL;

  if (error == NULL || !g_error_matches (*error, BKL_ERROR, BKL_ERROR_ARCHITECTURE))
    return;
  cause = (*error)->message;
  /* Translators: a sentence with the cause; two commands follow. */
  (*error)->message =
      g_strdup_printf (_ ("%s Export it to ONNX, and open exported/model.onnx:\n  %s\n  %s %s %s"), cause,
                       "pip install optimum-onnx timm", "optimum-cli export onnx --task image-classification --model",
                       quoted, "exported");
}

gboolean
bkl_zoo_fail_without_weights (const char *origin, GError **error)
{
  g_set_error_literal (error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
                       _ ("It has no model.safetensors, and weights in other formats need Python."));
  suggest_export (origin, error);
  return FALSE;
}

static BklBuild
choose_architecture (JsonNode *config, const char *origin, GError **error)
{
  const char *timm = bkl_json_get_text (config, "architecture"), *type = bkl_json_get_text (config, "model_type");

  if (timm != NULL && bkl_build_is_timm_resnet (timm))
    return bkl_build_timm_resnet;
  if (g_strcmp0 (type, "resnet") == 0)
    return bkl_build_resnet;
  if (g_strcmp0 (type, "vit") == 0)
    return bkl_build_vit;
  if (timm == NULL && type == NULL)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL,
                         _ ("Its config.json names no architecture, as those of transformers and timm do."));
  else
    g_set_error (
        error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
        _ ("Its architecture is “%s”, and only transformers’ ResNet and ViT and timm’s ResNets open directly."),
        timm != NULL ? timm : type);
  suggest_export (origin, error);
  return NULL;
}

gboolean
bkl_zoo_check (const char *folder, const char *origin, GError **error)
{
  g_autoptr (JsonNode) config = read_config (folder, error);

  return config != NULL && choose_architecture (config, origin, error) != NULL;
}

static void
list_files (const char *folder, GPtrArray *paths)
{
  g_auto (GStrv) weights = bkl_safetensors_list_files (folder, NULL);

  g_ptr_array_add (paths, g_build_filename (folder, BKL_HUB_CONFIG, NULL));
  for (char **file = weights; file != NULL && *file != NULL; file++)
    g_ptr_array_add (paths, g_build_filename (folder, *file, NULL));
}

BklGraph *
bkl_zoo_read (const char *folder, const char *origin, GError **error)
{
  gboolean has_weights = has_file (folder, BKL_SAFETENSORS_FILE) || has_file (folder, BKL_SAFETENSORS_INDEX);
  g_autoptr (JsonNode) config = NULL;
  g_autoptr (BklSafetensors) weights = NULL;
  BklBuild build;
  BklGraph *graph;

  if (!has_weights && has_file (folder, "model.onnx"))
    {
      g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL, _ ("It is a folder. Choose the model.onnx in it."));
      return NULL;
    }
  config = read_config (folder, error);
  build = config != NULL ? choose_architecture (config, origin, error) : NULL;
  if (build == NULL || !(has_weights || bkl_zoo_fail_without_weights (origin, error)))
    return NULL;
  weights = bkl_safetensors_open (folder, error);
  graph = weights != NULL ? bkl_assembly_run (build, config, weights, error) : NULL;
  if (graph != NULL)
    list_files (folder, graph->files);
  suggest_export (origin, error);
  return graph;
}

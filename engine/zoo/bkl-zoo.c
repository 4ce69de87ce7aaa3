#include "engine/zoo/bkl-zoo.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"
#include "engine/zoo/bkl-catalogue.h"
#include "engine/zoo/bkl-families.h"
#include "engine/zoo/bkl-state-dict.h"

/* The arguments of all timm's classes that change nothing but a size that is read elsewhere, or only training. */
#define HARMLESS                                                                                                       \
  "num_classes|in_chans|img_size|global_pool|\\w*drop_\\w+|bn_momentum|zero_init_last|weight_init|fix_init|head_init_" \
  "scale|exportable|scriptable|no_jit"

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
                         _ ("It is a folder without a config.json. Choose an ONNX or .safetensors file, or a folder "
                            "that transformers or timm has saved."));
  else
    text = bkl_user_file_read_text (path, error);
  return text != NULL ? bkl_json_parse (text, BKL_HUB_CONFIG, error) : NULL;
}

/* Training code writes a config.json of its own beside the weights, too. One that cannot be read is to be reported. */
static gboolean
has_models_config (const char *folder)
{
  g_autoptr (JsonNode) config = read_config (folder, NULL);

  if (config == NULL)
    return has_file (folder, BKL_HUB_CONFIG);
  return bkl_json_get_member (config, "model_type") != NULL || bkl_json_get_member (config, "architecture") != NULL;
}

char *
bkl_zoo_find (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole), *folder = g_path_get_dirname (whole);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return g_steal_pointer (&whole);
  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (g_str_equal (name, BKL_HUB_CONFIG) || g_str_equal (name, BKL_SAFETENSORS_INDEX)
          || g_regex_match_simple ("^model-\\d+-of-\\d+\\.safetensors$", name, G_REGEX_RAW, 0)
          || ((g_str_equal (name, BKL_SAFETENSORS_FILE) || g_str_equal (name, BKL_HUB_PICKLE))
              && has_models_config (folder))))
    return g_steal_pointer (&folder);
  return NULL;
}

gboolean
bkl_zoo_is_weights (const char *path)
{
  g_autofree char *folder = bkl_zoo_find (path);

  return folder == NULL && bkl_user_file_has_suffix (path, ".safetensors");
}

gboolean
bkl_zoo_is_timm (const char *folder)
{
  g_autoptr (JsonNode) config = read_config (folder, NULL);

  return bkl_json_get_member (config, "pretrained_cfg") != NULL;
}

gboolean
bkl_zoo_fail_without_weights (GError **error)
{
  return BKL_FAIL (error, ARCHITECTURE, _ ("It has no model.safetensors."));
}

/* What a config.json says is to be built. */
typedef struct
{
  const BklFamily *family;
  JsonNode *config;
  const BklCatalogueRow *row; /* that the weights must fit, or NULL */
  gboolean expects_head;
} Plan;

static void
plan_clear (Plan *plan)
{
  g_clear_pointer (&plan->config, json_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

static gboolean
is_among (const char *name, const char *alternatives)
{
  g_autofree char *pattern = g_strdup_printf ("^(%s)$", alternatives);

  return g_regex_match_simple (pattern, name, G_REGEX_RAW, 0);
}

static void
set_member (Plan *plan, const char *name, JsonNode *value)
{
  if (value != NULL)
    json_object_set_member (json_node_get_object (plan->config), name, json_node_copy (value));
}

/* An argument shows in the weights, or is read, or changes nothing, or is refused. */
static gboolean
take_argument (Plan *plan, const char *name, JsonNode *value, GError **error)
{
  JsonNode *published = bkl_json_get_member (plan->config, name);
  BklAssembly refusal = { 0 };
  double number;

  if (value == NULL || (published != NULL && json_node_equal (published, value))
      || (g_str_equal (name, "output_stride") && bkl_json_get_number (value, &number) && number == 32))
    return TRUE;
  if (is_among (name, plan->family->shown))
    plan->row = NULL;
  else if (!is_among (name, plan->family->read) && !is_among (name, HARMLESS))
    {
      bkl_assembly_refuse (&refusal, name, value);
      g_propagate_error (error, refusal.error);
      return FALSE;
    }
  set_member (plan, g_str_equal (name, "img_size") ? "image_size" : name, value);
  return TRUE;
}

/* timm's config is little more than a name, and the arguments that differ from that model's. */
static gboolean
plan_timm (Plan *plan, const BklCatalogueRow *row, JsonNode *config, GError **error)
{
  JsonNode *arguments = bkl_json_get_member (config, "model_args");
  JsonArray *size =
      bkl_json_get_array (bkl_json_get_member (bkl_json_get_member (config, "pretrained_cfg"), "input_size"));
  g_autoptr (GList) names = NULL;
  double n_classes;

  *plan = (Plan){ bkl_families_find (row->kind->family), bkl_kind_new_config (row->kind), row,
                  bkl_json_get_number (bkl_json_get_member (config, "num_classes"), &n_classes) && n_classes > 0 };
  if (size != NULL && json_array_get_length (size) == 3)
    {
      JsonArray *sides = bkl_json_add_array (json_node_get_object (plan->config), "image_size");

      json_array_add_element (sides, json_array_dup_element (size, 1));
      json_array_add_element (sides, json_array_dup_element (size, 2));
    }
  set_member (plan, "global_pool", bkl_json_get_member (config, "global_pool"));
  if (arguments != NULL && JSON_NODE_HOLDS_OBJECT (arguments))
    names = json_object_get_members (json_node_get_object (arguments));
  for (GList *name = names; name != NULL; name = name->next)
    if (!take_argument (plan, name->data, bkl_json_get_member (arguments, name->data), error))
      return FALSE;
  return TRUE;
}

static gboolean
plan_transformers (Plan *plan, const BklFamily *family, JsonNode *config)
{
  g_auto (GStrv) classes = bkl_json_dup_texts (bkl_json_get_member (config, "architectures"));
  gboolean has_class = classes != NULL && classes[0] != NULL;

  *plan = (Plan){ family, json_node_ref (config),
                  .expects_head = has_class ? g_str_has_suffix (classes[0], "ForImageClassification")
                                            : bkl_json_get_member (config, "id2label") != NULL };
  return TRUE;
}

static gboolean
make_plan (Plan *plan, const char *folder, GError **error)
{
  g_autoptr (JsonNode) config = read_config (folder, error);
  const char *timm = bkl_json_get_text (config, "architecture"), *type = bkl_json_get_text (config, "model_type");
  const BklCatalogueRow *row = timm != NULL ? bkl_catalogue_find (timm) : NULL;
  const BklFamily *family = bkl_families_find (type);

  if (config == NULL)
    return FALSE;
  if (family != NULL && family->shown == NULL)
    return plan_transformers (plan, family, config);
  if (row != NULL && row->kind != NULL && bkl_families_find (row->kind->family)->shown != NULL)
    return plan_timm (plan, row, config, error);
  if (timm == NULL && type == NULL)
    return BKL_FAIL (error, MODEL, _ ("Its config.json names no architecture, as those of transformers and timm do."));
  return BKL_FAIL (error, ARCHITECTURE, _ ("Its architecture is “%s”, which Backlit does not build."),
                   timm != NULL ? timm : type);
}

gboolean
bkl_zoo_check (const char *folder, GError **error)
{
  g_auto (Plan) plan = { 0 };

  return make_plan (&plan, folder, error);
}

static void
list_files (const char *folder, GPtrArray *paths)
{
  g_auto (GStrv) weights = bkl_safetensors_list_files (folder, NULL);

  g_ptr_array_add (paths, g_build_filename (folder, BKL_HUB_CONFIG, NULL));
  for (char **file = weights; file != NULL && *file != NULL; file++)
    g_ptr_array_add (paths, g_build_filename (folder, *file, NULL));
}

/* A block that is missing whole shows only against the catalogue. */
static BklGraph *
build (const Plan *plan, const char *folder, const BklZooRequest *request, GError **error)
{
  g_autoptr (BklSafetensors) weights = bkl_safetensors_open (folder, error);
  g_autoptr (BklGraph) graph = NULL;
  BklAssembly assembly = { plan->config,
                           weights,
                           request->height,
                           request->width,
                           .expects_head = plan->expects_head,
                           .notices = request->notices };

  if (weights == NULL || !bkl_state_dict_unwrap (weights, error)
      || (graph = bkl_assembly_run (&assembly, plan->family->build, error)) == NULL)
    return NULL;
  if (plan->row != NULL && !bkl_catalogue_fits (plan->row, weights))
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                   _ ("Its weights have other layers or widths than “%s”, which its config.json names. Give that file "
                      "the model_args that the network was made with."),
                   plan->row->name);
      return NULL;
    }
  list_files (folder, graph->files);
  return g_steal_pointer (&graph);
}

BklGraph *
bkl_zoo_read (const char *folder, const BklZooRequest *request, GError **error)
{
  gboolean has_weights = has_file (folder, BKL_SAFETENSORS_FILE) || has_file (folder, BKL_SAFETENSORS_INDEX);
  g_auto (Plan) plan = { 0 };

  if (!has_weights && has_file (folder, "model.onnx"))
    {
      g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL, _ ("It is a folder. Choose the model.onnx in it."));
      return NULL;
    }
  return make_plan (&plan, folder, error) && (has_weights || bkl_zoo_fail_without_weights (error))
             ? build (&plan, folder, request, error)
             : NULL;
}

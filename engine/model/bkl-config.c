#include "engine/model/bkl-config.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-numbers.h"
#include "engine/base/bkl-user-file.h"
#include "engine/bridge/bkl-bridge.h"
#include "engine/formats/bkl-labels.h"
#include "engine/model/bkl-image-processors.h"

/* From this size on, transformers' ConvNextImageProcessor stretches and ignores its crop_pct. */
#define CONVNEXT_STRETCHES_FROM 384

/* One file that is being read. After the first error the rest is skipped. */
typedef struct
{
  BklSettings *settings;
  const char *name;
  BklSource source;
  GError *error;
} Reader;

static void
offer_from (Reader *reader, BklSource source, const char *option, const char *text)
{
  g_autoptr (GError) cause = NULL;

  if (reader->error == NULL && !bkl_settings_offer (reader->settings, source, option, text, &cause))
    g_set_error (&reader->error, BKL_ERROR, BKL_ERROR_INPUT,
                 /* Translators: a file name, what is wrong in it, and the name of an option. */
                 _ ("In “%s”: %s The option --%s overrides that file."), reader->name, cause->message, option);
}

static void
offer (Reader *reader, const char *option, const char *text)
{
  offer_from (reader, reader->source, option, text);
}

static void
offer_node (Reader *reader, const char *option, JsonNode *value)
{
  g_autofree char *text = value != NULL ? bkl_json_to_option (value) : NULL;

  if (text != NULL)
    offer (reader, option, text);
}

static void
offer_size (Reader *reader, double height, double width)
{
  g_autofree char *text = bkl_numbers_to_string ((double[]){ height, width }, 2);

  offer (reader, "size", text);
}

static void
offer_fit (Reader *reader, BklSource source, const char *fit, double fraction)
{
  g_autofree char *digits = bkl_numbers_to_string (&fraction, 1);
  g_autofree char *text = g_strconcat (fit, ":", digits, NULL);

  offer_from (reader, source, "fit", g_str_equal (text, "squash:1") ? "stretch" : text);
}

static double
get_number (JsonNode *object, const char *name, double otherwise)
{
  double number;

  return bkl_json_get_number (bkl_json_get_member (object, name), &number) ? number : otherwise;
}

static gboolean
get_switch (JsonNode *object, const char *name, gboolean otherwise)
{
  JsonNode *member = bkl_json_get_member (object, name);

  return member != NULL && JSON_NODE_HOLDS_VALUE (member) ? json_node_get_boolean (member) : otherwise;
}

/* transformers writes a size as one number, or as an object. The side is 0 where it gives none. */
static double
get_side (JsonNode *config, const char *size, const char *side)
{
  return get_number (bkl_json_get_member (config, size), side, get_number (config, size, 0));
}

static void
read_geometry (Reader *reader, JsonNode *config, guint traits)
{
  double side = get_number (config, "size", 0), fraction = get_number (config, "crop_pct", 0);
  double height = get_side (config, "size", "height"), width = get_side (config, "size", "width");
  double shortest = side > 0 && (traits & BKL_TRAIT_SQUARE) ? 0 : get_side (config, "size", "shortest_edge");
  double crop_height = get_side (config, "crop_size", "height"), crop_width = get_side (config, "crop_size", "width");
  gboolean crops = get_switch (config, "do_center_crop", FALSE) && crop_height > 0;

  if (!get_switch (config, "do_resize", TRUE) || MAX (shortest, height) <= 0)
    return;
  if ((traits & BKL_TRAIT_SIDES) && shortest > 0)
    {
      double longest = get_number (bkl_json_get_member (config, "size"), "longest_edge",
                                   get_number (config, "max_size", BKL_MAX_SIDE));
      g_autofree char *numbers = bkl_numbers_to_string ((double[]){ MIN (shortest, longest), longest }, 2);
      g_autofree char *text = g_strconcat ("sides:", numbers, NULL);

      offer (reader, "fit", text);
      return;
    }
  if ((traits & BKL_TRAIT_OWN_CROP) && shortest > 0)
    {
      crops = shortest < CONVNEXT_STRETCHES_FROM;
      height = width = crop_height = crop_width = shortest;
      shortest = crops ? shortest : 0;
    }
  if ((traits & BKL_TRAIT_CROP_PCT) && crops && fraction > 0 && (shortest > 0 || height == width))
    shortest = floor ((shortest > 0 ? shortest : height) / fraction);
  if (traits & BKL_TRAIT_LEVIT)
    shortest = floor (256.0 / 224 * shortest);

  if (crops || shortest == 0)
    offer_size (reader, crops ? crop_height : height, crops ? crop_width : width);
  if (!crops && shortest == 0)
    offer (reader, "fit", "stretch");
  /* A crop that is larger than the picture pads it, and no fit does that. */
  else if (crops && crop_height <= (shortest > 0 ? shortest : height))
    offer_fit (reader, reader->source, shortest > 0 ? "crop" : "squash",
               crop_height / (shortest > 0 ? shortest : height));
  if (crops)
    offer (reader, "margin", "floor");
}

/* One number or three. What is neither is offered as it stands, to be refused. */
static gboolean
read_channels (Reader *reader, JsonNode *config, const char *name, const char *option, double *channels)
{
  JsonNode *value = bkl_json_get_member (config, name);
  g_autofree char *text = value != NULL ? bkl_json_to_option (value) : NULL;
  int n = text != NULL ? bkl_numbers_parse (text, channels, 3) : 0;

  if (n == 1)
    channels[1] = channels[2] = channels[0];
  else if (n != 3 && text != NULL)
    offer (reader, option, text);
  return n == 1 || n == 3;
}

static void
offer_channels (Reader *reader, const char *option, const double *channels)
{
  g_autofree char *text = bkl_numbers_to_string (channels, 3);

  offer (reader, option, text);
}

/* transformers computes (stored · factor − mean) / std, and Backlit (stored / 255 − mean) / std. */
static void
read_values (Reader *reader, JsonNode *config, guint traits)
{
  gboolean rescales = get_switch (config, "do_rescale", TRUE), has_top = (traits & BKL_TRAIT_TOP) != 0;
  double factor = 255 * (rescales ? get_number (config, "rescale_factor", 1 / 255.0) : 1);
  double given_mean[3] = { 0 }, given_std[3] = { 1, 1, 1 }, mean[3], std[3];
  gboolean has_mean = read_channels (reader, config, "image_mean", "mean", given_mean);
  gboolean normalises = !(traits & BKL_TRAIT_PLAIN) && get_switch (config, "do_normalize", has_mean);

  offer_node (reader, "bgr", bkl_json_get_member (config, "do_flip_channel_order"));
  if (!(read_channels (reader, config, "image_std", "std", given_std) && has_mean) && !(traits & BKL_TRAIT_PLAIN)
      && (normalises
          || (bkl_json_get_member (config, "do_normalize") == NULL
              && bkl_json_get_member (config, "do_rescale") == NULL)))
    return;
  for (guint c = 0; c < 3; c++)
    {
      mean[c] =
          ((normalises ? given_mean[c] : 0) + (has_top && rescales && get_switch (config, "rescale_offset", FALSE)))
          / factor;
      std[c] = (normalises ? given_std[c] : 1)
               * (has_top && get_switch (config, "include_top", TRUE) ? given_std[c] : 1) / factor;
    }
  offer_channels (reader, "mean", mean);
  offer_channels (reader, "std", std);
}

/* A class that is not known may do anything with the numbers, so those of its geometry are guesses, and the others
 * settle nothing. A config of no class is taken at its word. */
static void
read_preprocessor (Reader *reader, JsonNode *config, const char *model_type, GPtrArray *notices)
{
  static const char *const pillow_filters[] = { "nearest", "lanczos", "bilinear", "bicubic", "box", "hamming" };
  g_autofree char *class_name = bkl_image_processors_dup_class (config, model_type);
  guint traits = bkl_json_get_member (config, "crop_size") != NULL ? 0
                 : get_number (config, "crop_pct", 0) > 0          ? BKL_TRAIT_CROP_PCT | BKL_TRAIT_OWN_CROP
                                                                   : BKL_TRAIT_SQUARE;
  double filter;

  if (!JSON_NODE_HOLDS_OBJECT (config) || g_strcmp0 (class_name, "TimmWrapper") == 0)
    return;
  if (class_name == NULL || bkl_image_processors_complete (class_name, json_node_get_object (config), &traits))
    read_values (reader, config, traits);
  else
    {
      reader->source = BKL_SOURCE_GUESS;
      bkl_notices_add (
          notices, BKL_NOTICE_MODEL,
          _ ("“%s” is for the processor “%s”, which Backlit does not know. It does not settle the preprocessing."),
          reader->name, class_name);
    }
  read_geometry (reader, config, traits);
  filter = get_number (config, "resample", -1);
  if (filter >= 0 && filter < (double) G_N_ELEMENTS (pillow_filters))
    {
      offer (reader, "filter", pillow_filters[(int) filter]);
      offer (reader, "antialias", "true");
    }
}

static void
read_timm (Reader *reader, JsonNode *config)
{
  JsonArray *size = bkl_json_get_array (bkl_json_get_member (config, "input_size"));
  const char *mode = bkl_json_get_text (config, "crop_mode");
  double fraction = get_number (config, "crop_pct", 0);
  double height, width;

  if (size != NULL && json_array_get_length (size) == 3
      && bkl_json_get_number (json_array_get_element (size, 1), &height)
      && bkl_json_get_number (json_array_get_element (size, 2), &width))
    offer_size (reader, height, width);

  /* The mode "border" pads before it crops. A plain crop is only near to that. */
  if (fraction > 0)
    offer_fit (reader, g_strcmp0 (mode, "border") != 0 ? BKL_SOURCE_CONFIG : BKL_SOURCE_GUESS,
               g_strcmp0 (mode, "squash") == 0 ? "squash" : "crop", fraction);
  offer_node (reader, "filter", bkl_json_get_member (config, "interpolation"));
  offer (reader, "antialias", "true");
  offer_node (reader, "mean", bkl_json_get_member (config, "mean"));
  offer_node (reader, "std", bkl_json_get_member (config, "std"));
}

/* By the ending of transformers' class. */
static void
read_task (Reader *reader, JsonNode *config)
{
  static const char *const endings[][2] = { { "ForObjectDetection", "detect" },
                                            { "ForSemanticSegmentation", "segment" } };
  g_auto (GStrv) classes = bkl_json_dup_texts (bkl_json_get_member (config, "architectures"));

  for (guint i = 0; classes != NULL && classes[0] != NULL && i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (classes[0], endings[i][0]))
      offer (reader, "task", endings[i][1]);
  if (g_strcmp0 (bkl_json_get_text (config, "problem_type"), "regression") == 0)
    {
      offer (reader, "task", "regress");
      offer (reader, "head", "none");
    }
}

static void
read_model (Reader *reader, JsonNode *config)
{
  JsonNode *timm = bkl_json_get_member (config, "pretrained_cfg");
  JsonNode *labels = bkl_json_get_member (config, "id2label");
  double side = get_number (config, "image_size", 0);

  /* Old versions of timm wrote all at the top level. */
  if (timm == NULL && bkl_json_get_member (config, "architecture") != NULL
      && bkl_json_get_member (config, "input_size") != NULL)
    timm = config;
  if (timm != NULL)
    read_timm (reader, timm);
  if (side > 0)
    offer_size (reader, side, side);
  if (g_strcmp0 (bkl_json_get_text (config, "problem_type"), "multi_label_classification") == 0)
    offer (reader, "head", "sigmoid");
  read_task (reader, config);

  /* transformers fills in LABEL_0, LABEL_1, … where it was given no names. */
  if (labels == NULL || g_strcmp0 (bkl_json_get_text (labels, "0"), "LABEL_0") == 0)
    labels = bkl_json_get_member (config, "label_names");
  if (labels != NULL && reader->error == NULL)
    bkl_settings_offer_json_labels (reader->settings, BKL_SOURCE_CONFIG, labels, reader->name, &reader->error);
}

typedef struct
{
  char *name;     /* for people */
  JsonNode *root; /* NULL if there is no such file */
} Config;

static void
config_clear (Config *config)
{
  g_free (config->name);
  g_clear_pointer (&config->root, json_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Config, config_clear)

static gboolean
config_read (Config *config, const char *folder, const char *basename, GError **error)
{
  g_autofree char *path = g_build_filename (folder, basename, NULL), *text = NULL;

  config->name = g_filename_display_name (path);
  return !g_file_test (path, G_FILE_TEST_EXISTS)
         || ((text = bkl_user_file_read_text (path, error)) != NULL
             && (config->root = bkl_json_parse (text, config->name, error)) != NULL);
}

static gboolean
has_length (const BklShape *shape, double length)
{
  for (guint i = 0; i < shape->rank; i++)
    if ((double) shape->dims[i] == length)
      return TRUE;
  return length <= 0;
}

/* Whether a constant has axes of both lengths. A length of 0 is not looked for. */
static gboolean
has_weight (const BklGraph *file, double a, double b)
{
  for (guint i = 0; i < file->tensors->len; i++)
    {
      const BklTensor *tensor = file->tensors->pdata[i];
      const BklArray *value =
          bkl_node_is (tensor->producer, "Constant") ? bkl_node_get_array (tensor->producer, "value") : tensor->value;

      if (value != NULL && has_length (&value->shape, a) && has_length (&value->shape, b))
        return TRUE;
    }
  return a <= 0 && b <= 0;
}

/* They are the model's if it has the last layer that config.json describes, or was converted from its type. They are
 * also if the file is named as optimum names it or after their architecture, and has the classes and the width that
 * they state. */
static gboolean
belong (JsonNode *config, const char *basename, gboolean is_named, const BklGraph *file)
{
  JsonNode *labels = bkl_json_get_member (config, "id2label");
  JsonArray *widths = bkl_json_get_array (bkl_json_get_member (config, "hidden_sizes"));
  double n_classes = labels != NULL && JSON_NODE_HOLDS_OBJECT (labels)
                         ? json_object_get_size (json_node_get_object (labels))
                         : get_number (config, "num_classes", 0);
  double width = get_number (config, "hidden_size", get_number (config, "num_features", 0));
  const char *type =
      bkl_json_get_text (config, bkl_json_get_text (config, "model_type") != NULL ? "model_type" : "architecture");

  if (type != NULL && g_strcmp0 (type, g_hash_table_lookup (file->metadata, BKL_BRIDGE_CONVERTED)) == 0)
    return TRUE;
  if (widths != NULL && json_array_get_length (widths) > 0)
    bkl_json_get_number (json_array_get_element (widths, json_array_get_length (widths) - 1), &width);
  /* DETR has one more class, for nothing. */
  if (bkl_json_get_member (config, "num_queries") != NULL
      || bkl_json_get_member (config, "num_detection_tokens") != NULL)
    {
      width = get_number (config, "d_model", width);
      n_classes += has_weight (file, n_classes + 1, width);
    }
  if (n_classes > 0 && width > 0 && has_weight (file, n_classes, width))
    return TRUE;
  return (is_named || (type != NULL && *type != '\0' && strstr (basename, type) != NULL))
         && (has_weight (file, n_classes, 0) || (n_classes == 2 && has_weight (file, 1, width)))
         && has_weight (file, width, 0);
}

/* On the hub, exports lie in a folder "onnx" below the configs. */
static char *
find_folder (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL), *parent = g_path_get_dirname (whole);
  g_autofree char *config = g_build_filename (parent, "config.json", NULL);

  return g_path_get_dirname (g_str_has_suffix (parent, "/onnx") && !g_file_test (config, G_FILE_TEST_EXISTS) ? parent
                                                                                                             : path);
}

gboolean
bkl_config_offer (BklSettings *settings, const char *path, const BklGraph *file, GPtrArray *notices, GError **error)
{
  gboolean is_folder = g_file_test (path, G_FILE_TEST_IS_DIR);
  g_autofree char *folder = is_folder ? g_strdup (path) : find_folder (path), *given = g_path_get_basename (path),
                  *basename = g_ascii_strdown (given, -1);
  gboolean is_named = is_folder || g_regex_match_simple ("^model([_.-]|$)", basename, G_REGEX_RAW, 0);
  g_auto (Config) preprocessor = { 0 }, model = { 0 };
  Reader reader = { settings, NULL, BKL_SOURCE_CONFIG, NULL };

  /* Any program may have a config.json. */
  if (!config_read (&model, folder, "config.json", is_named ? error : NULL) && is_named)
    return FALSE;
  if (!is_folder && !belong (model.root, basename, is_named, file))
    {
      if (bkl_json_get_member (model.root, "model_type") != NULL
          || bkl_json_get_member (model.root, "architecture") != NULL)
        bkl_notices_add (notices, BKL_NOTICE_MODEL,
                         _ ("“%s” does not describe this model, so the configs in that folder are not used."),
                         model.name);
      return TRUE;
    }
  if (!config_read (&preprocessor, folder, "preprocessor_config.json", error))
    return FALSE;
  reader.name = preprocessor.name;
  if (preprocessor.root != NULL)
    read_preprocessor (&reader, preprocessor.root, bkl_json_get_text (model.root, "model_type"), notices);
  reader = (Reader){ settings, model.name, BKL_SOURCE_CONFIG, reader.error };
  read_model (&reader, model.root);
  if (reader.error != NULL)
    g_propagate_error (error, reader.error);
  return reader.error == NULL;
}

/* fixtures/hub/make_fixtures.py has written the folders, and their logits, with timm and transformers. */

#include "engine/formats/bkl-npy.h"
#include "engine/formats/bkl-safetensors.h"
#include "tests/support/bkl-test-files.h"
#include "tests/support/bkl-test-graph.h"

#define FIXTURE(...) g_test_get_filename (G_TEST_DIST, "fixtures", "hub", __VA_ARGS__, NULL)

static const char *const folders[] = { "resnet18",       "resnet26t",
                                       "bottleneck",     "bottleneck-early",
                                       "basic-in-parts", "seresnextaa101d_32x8d",
                                       "ecaresnet50d",   "resnetrs50",
                                       "resnetblur18",   "vit",
                                       "vit-new-names" };

static BklModel *
open_model (const char *path)
{
  g_autoptr (GError) error = NULL;
  BklModel *model = bkl_model_open (path, NULL, &error);

  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) bkl_model_unref, model);
  return model;
}

static void
test_logits (gconstpointer folder)
{
  BklModel *model = open_model (FIXTURE (folder));
  g_autoptr (BklQuestion) question =
      bkl_question_new (model, FIXTURE (model->facts.height % 2 == 0 ? "input-even.npy" : "input.npy"));
  g_autoptr (BklArray) expected = bkl_npy_read (FIXTURE (folder, "logits.npy"), NULL);

  g_assert_cmpfloat (bkl_test_distance (bkl_test_forward (question, NULL), expected), <, 1e-5);
  g_assert_true (bkl_test_ask (question)->account.balances);
}

static void
test_settings_and_paths (void)
{
  BklModel *model = open_model (FIXTURE ("bottleneck", "config.json"));
  BklModel *timm = open_model (FIXTURE ("resnet18/"));

  g_assert_cmpstr (model->title, ==, "bottleneck");
  g_assert_cmpstr (model->settings.labels[2], ==, "cat");
  bkl_test_assert_setting (&model->settings, BKL_SETTING_MEAN, "0.5", BKL_SOURCE_CONFIG);
  g_assert_cmpstr (model->layers[1].title, ==, "resnet.embedder.embedder.convolution");
  g_assert_cmpstr (timm->title, ==, "resnet18");
  g_assert_cmpstr (timm->layers[4].title, ==, "layer1.0.conv1");
  bkl_test_assert_setting (&timm->settings, BKL_SETTING_FILTER, "bicubic", BKL_SOURCE_CONFIG);
}

/* Returns the folder. */
static char *
write_folder (const char *config, const char *weights_of)
{
  g_autofree char *weights = NULL;
  gsize size;

  if (weights_of != NULL && g_file_get_contents (FIXTURE (weights_of, BKL_SAFETENSORS_FILE), &weights, &size, NULL))
    bkl_test_write (BKL_SAFETENSORS_FILE, weights, size);
  return g_path_get_dirname (bkl_test_write ("config.json", config, -1));
}

#define SMALL "\"model_args\": {\"layers\": [2, 1, 1, 1]}"

static void
test_old_timm_config (void)
{
  g_autofree char *folder = write_folder (
      "{\"architecture\": \"resnet18\", \"input_size\": [3, 40, 40], \"std\": [0.25, 0.25, 0.25], " SMALL "}",
      "resnet18");

  bkl_test_assert_setting (&open_model (folder)->settings, BKL_SETTING_STD, "0.25", BKL_SOURCE_CONFIG);
}

typedef struct
{
  const char *path, *config, *weights_of, *words;
} Refusal;

static const Refusal refusals[] = {
  { "/folder/refuse/architecture", "{\"model_type\": \"regnet\"}", "bottleneck", "“regnet”" },
  { "/folder/refuse/command", "{\"architecture\": \"resnet33ts\"}", "resnet18", "does not build" },
  { "/folder/refuse/no-architecture", "[]", "resnet18", "names no architecture" },
  { "/folder/refuse/no-weights", "{\"model_type\": \"resnet\"}", NULL, "no model.safetensors" },
  { "/folder/refuse/other-weights", "{\"model_type\": \"resnet\"}", "resnet18", "belong to its config.json" },
  { "/folder/refuse/argument", "{\"architecture\": \"resnet18\", \"model_args\": {\"output_stride\": 8}}", "resnet18",
    "output_stride to “8”" },
  { "/folder/refuse/pool", "{\"architecture\": \"resnet18\", \"global_pool\": \"avgmax\"}", "resnet18", "“avgmax”" },
  { "/folder/refuse/activation", "{\"model_type\": \"resnet\", \"hidden_act\": \"laplace\"}", "bottleneck",
    "“laplace”" },
  { "/folder/refuse/left-over",
    "{\"model_type\": \"vit\", \"image_size\": 32, \"num_hidden_layers\": 1, \"num_attention_heads\": 3}", "vit",
    "the weight “vit.encoder.layer.1." },
  { "/folder/refuse/missing", "{\"model_type\": \"vit\", \"num_hidden_layers\": 3, \"num_attention_heads\": 3}", "vit",
    "lack “vit.encoder.layer.2." },
  { "/folder/refuse/size", "{\"model_type\": \"vit\", \"image_size\": 224}", "vit", "image_size" },
  { "/folder/refuse/heads", "{\"model_type\": \"vit\", \"image_size\": 32, \"num_attention_heads\": 5}", "vit",
    "num_attention_heads" },
};

static void
test_refusal (gconstpointer data)
{
  const Refusal *c = data;
  g_autofree char *folder = write_folder (c->config, c->weights_of);
  g_autoptr (GError) error = NULL;

  g_assert_null (bkl_model_open (folder, NULL, &error));
  bkl_test_assert_holds (error->message, c->words);
}

static BklArray *
read_weight (const char *description, const char *bytes, gsize size, GError **error)
{
  g_autofree char *header = g_strdup_printf ("{\"__metadata__\": {}, \"w\": {%s}}  ", description);
  guint64 length = strlen (header);
  g_autoptr (GString) file = g_string_new_len ((const char *) &length, sizeof length);
  g_autofree char *folder = NULL;
  g_autoptr (BklSafetensors) weights = NULL;

  g_string_append_len (g_string_append (file, header), bytes, size);
  folder = g_path_get_dirname (bkl_test_write (BKL_SAFETENSORS_FILE, file->str, file->len));
  weights = bkl_safetensors_open (folder, error);
  return weights != NULL ? bkl_safetensors_read (weights, "w", error) : NULL;
}

static void
test_safetensors (void)
{
  static const char *const bad[][2] = {
    { "\"dtype\": \"F16\", \"shape\": [2], \"data_offsets\": [2, 6]", "damaged or cut short" },
    { "\"dtype\": \"F16\", \"shape\": [2], \"data_offsets\": [4, 0]", "damaged or cut short" },
    { "\"dtype\": \"F16\", \"shape\": [-2], \"data_offsets\": [0, 4]", "damaged or cut short" },
    { "\"dtype\": \"F16\", \"shape\": [3], \"data_offsets\": [0, 4]", "as many numbers" },
    { "\"dtype\": \"F8_E4M3\", \"shape\": [4], \"data_offsets\": [0, 4]", "F8_E4M3" },
  };
  static const char bytes[] = { 0, 0x3C, 0, (char) 0xC1 };
  g_autoptr (BklArray) half =
      read_weight ("\"dtype\": \"F16\", \"shape\": [2], \"data_offsets\": [0, 4]", bytes, sizeof bytes, NULL);

  bkl_test_assert_values (half, "1 -2.5");
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (read_weight (bad[i][0], bytes, sizeof bytes, &error));
      bkl_test_assert_holds (error->message, bad[i][1]);
    }
}

static void
test_index_stays_inside (void)
{
  g_autofree char *folder = g_path_get_dirname (
      bkl_test_write (BKL_SAFETENSORS_INDEX, "{\"weight_map\": {\"w\": \"../a.safetensors\"}}", -1));
  g_autoptr (GError) error = NULL;

  g_assert_null (bkl_safetensors_list_files (folder, &error));
  bkl_test_assert_holds (error->message, BKL_SAFETENSORS_INDEX);
}

/* Whatever digit or letter of the header changes, the model opens or is refused in words. */
static void
test_damaged_header (void)
{
  g_autofree char *folder = write_folder ("{\"architecture\": \"resnetblur18\", " SMALL "}", NULL);
  g_autofree char *weights = NULL;
  guint n_refused = 0;
  guint64 length;
  gsize size;

  g_assert_true (g_file_get_contents (FIXTURE ("ecaresnet50d", BKL_SAFETENSORS_FILE), &weights, &size, NULL));
  memcpy (&length, weights, sizeof length);
  for (guint i = 0; i < 150; i++)
    {
      g_autofree char *changed = g_memdup2 (weights, size);
      g_autoptr (GError) error = NULL;
      g_autoptr (BklModel) model = NULL;

      changed[g_test_rand_int_range (0, (gint32) length)] = (char) g_test_rand_int_range ('0', '9' + 1);
      bkl_test_write (BKL_SAFETENSORS_FILE, changed, i % 10 == 0 ? g_test_rand_int_range (1, size) : (gssize) size);
      model = bkl_model_open (folder, NULL, &error);
      g_assert_true ((model == NULL) == (error != NULL));
      n_refused += model == NULL;
    }
  g_assert_cmpuint (n_refused, >, 75);
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *path = g_strconcat ("/folder/logits/", folders[i], NULL);

      g_test_add_data_func (path, folders[i], test_logits);
    }
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    g_test_add_data_func (refusals[i].path, &refusals[i], test_refusal);
  g_test_add_func ("/folder/settings-and-paths", test_settings_and_paths);
  g_test_add_func ("/folder/old-timm-config", test_old_timm_config);
  g_test_add_func ("/folder/safetensors", test_safetensors);
  g_test_add_func ("/folder/index-stays-inside", test_index_stays_inside);
  g_test_add_func ("/folder/damaged-header", test_damaged_header);
  return g_test_run ();
}

/* fixtures/zoo/make_fixtures.py has written each case with timm or transformers, and its map from PyTorch's export. */

#include "engine/formats/bkl-npy.h"
#include "engine/formats/bkl-safetensors.h"
#include "tests/support/bkl-test-files.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-weights.h"

typedef struct
{
  const char *name;
  gboolean is_embedding;
} Case;

static const Case cases[] = {
  { "timm-vit", FALSE },
  { "timm-vit-mean", FALSE },
  { "timm-vit-clip", FALSE },
  { "timm-vit-registers", TRUE },
  { "timm-deit-distilled", FALSE },
  { "timm-deit3", FALSE },
  { "timm-convnext", FALSE },
  { "timm-convnext-overlap", FALSE },
  { "timm-convnext-v2", FALSE },
  { "test_efficientnet", FALSE },
  { "tf_efficientnet_lite0", FALSE },
  { "mobilenetv3_small_100", FALSE },
  { "tf_mobilenetv3_small_100", FALSE },
  { "swin", FALSE },
  { "swin-padded", TRUE },
  { "convnext", FALSE },
  { "convnext-v2", TRUE },
  { "dinov2", TRUE },
  { "dinov2-gated", FALSE },
  { "dinov2-registers", FALSE },
  { "vit-pooler", TRUE },
};

/* Writes the case's config, with `old` replaced in it, and returns its path. */
static const char *
write_config (const char *name, const char *old, const char *new)
{
  g_autofree char *text = NULL;
  g_autoptr (GString) config = NULL;

  g_assert_true (g_file_get_contents (bkl_test_zoo_file (name, "config.json"), &text, NULL, NULL));
  config = g_string_new (text);
  if (old != NULL)
    g_assert_cmpuint (g_string_replace (config, old, new, 0), >, 0);
  return bkl_test_write ("config.json", config->str, -1);
}

static BklQuestion *
ask (const char *path, BklSettings *settings, int side)
{
  g_autofree char *size = g_strdup_printf ("%d", side);
  const char *input = side % 2 == 0 ? "input-even.npy" : "input.npy";
  g_autoptr (GError) error = NULL;
  g_autoptr (BklModel) model = NULL;

  bkl_settings_parse (settings, "size", size, NULL);
  model = bkl_model_open (path, settings, &error);
  g_assert_no_error (error);
  return bkl_question_new (model, g_test_get_filename (G_TEST_DIST, "fixtures", "hub", input, NULL));
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  const char *config = write_config (c->name, NULL, NULL);
  g_autoptr (BklArray) output = bkl_npy_read (bkl_test_zoo_file (c->name, "output.npy"), NULL);
  g_autoptr (BklArray) map = bkl_npy_read (bkl_test_zoo_file (c->name, "map.npy"), NULL);
  int side = (int) map->shape.dims[map->shape.rank - 1];
  g_auto (BklSettings) settings = { 0 };
  g_autoptr (BklQuestion) question = NULL, as_logits = NULL;

  bkl_test_write_weights (BKL_SAFETENSORS_FILE, c->name, NULL, NULL);
  question = ask (config, &settings, side);
  g_assert_cmpint (question->model->settings.task, ==, c->is_embedding ? BKL_TASK_EMBED : BKL_TASK_CLASSIFY);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_forward (question, c->is_embedding ? "pooler_output" : NULL), output),
                     <, 1e-5);

  /* As the export was opened. */
  bkl_settings_parse (&settings, "task", "classify", NULL);
  bkl_settings_parse (&settings, "normalise", "unit", NULL);
  as_logits = ask (config, &settings, side);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_relevance (as_logits, 0, NULL), map), <, 1e-3);
}

/* The giant's SwiGLU as version 4 has it, in one layer. */
static void
test_fused_gate (void)
{
  g_autoptr (BklArray) output = bkl_npy_read (bkl_test_zoo_file ("dinov2-fused", "output.npy"), NULL);
  g_auto (BklSettings) settings = { 0 };
  g_autoptr (BklQuestion) question = NULL;

  bkl_test_write_weights (BKL_SAFETENSORS_FILE, "dinov2-fused", NULL, NULL);
  question = ask (write_config ("dinov2-fused", NULL, NULL), &settings, 32);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_forward (question, NULL), output), <, 1e-5);
}

/* A case whose weights or config are changed. */
typedef struct
{
  const char *path, *name;
  BklError code;
  const char *words;
  const char *weights, *new_weights, *config, *new_config;
} Refusal;

#define WEIGHTS(pattern, replacement) .weights = pattern, .new_weights = replacement
#define CONFIG(old, new) .config = old, .new_config = new
#define ARGUMENT(text) CONFIG ("\"model_args\": {", "\"model_args\": {" text ", ")

static const Refusal refusals[] = {
  { "/family/missing/weight", "timm-vit", BKL_ERROR_MODEL, "lack “blocks.1.attn.proj.weight”",
    WEIGHTS ("^blocks.1.attn.proj.weight.*", "") },
  { "/family/missing/bias", "mobilenetv3_small_100", BKL_ERROR_MODEL, "other layers or widths",
    WEIGHTS ("^conv_head.bias.*", "") },
  { "/family/missing/bias-of-transformers", "swin", BKL_ERROR_MODEL,
    "lack “swin.encoder.layers.1.blocks.0.output.dense.bias”",
    WEIGHTS ("^swin.encoder.layers.1.blocks.0.output.dense.bias.*", "") },
  { "/family/missing/query-bias", "dinov2", BKL_ERROR_MODEL, "query.bias”",
    WEIGHTS ("^encoder.layer.1.*query.bias.*", "") },
  { "/family/missing/scale", "convnext", BKL_ERROR_MODEL, "layer_scale_parameter”",
    WEIGHTS ("^.*stages.1.*layer_scale_parameter.*", "") },
  { "/family/missing/head", "timm-convnext", BKL_ERROR_MODEL, "lack “head.fc.weight”", WEIGHTS ("^head.fc.*", "") },
  { "/family/missing/classifier", "swin", BKL_ERROR_MODEL, "lack “classifier.weight”", WEIGHTS ("^classifier.*", "") },
  { "/family/missing/block", "convnext", BKL_ERROR_MODEL, "stages.0.layers.1.",
    WEIGHTS ("^.*stages.0.layers.1.*", "") },
  { "/family/missing/stage", "swin", BKL_ERROR_MODEL, "lack “swin.encoder.layers.1.",
    WEIGHTS ("^swin.encoder.layers.1.*", "") },
  { "/family/missing/block-of-a-name", "mobilenetv3_small_100", BKL_ERROR_MODEL, "other layers or widths",
    WEIGHTS ("^blocks.4.2.*", "") },
  { "/family/unused/weight", "timm-vit", BKL_ERROR_ARCHITECTURE, "the weight “blocks.0.attn.q_norm.weight”",
    WEIGHTS ("^cls_token", "blocks.0.attn.q_norm.weight 4\n\\0") },
  { "/family/unused/block", "dinov2", BKL_ERROR_ARCHITECTURE, "the weight “encoder.layer.1.",
    CONFIG ("\"num_hidden_layers\": 2", "\"num_hidden_layers\": 1") },
  { "/family/twin", "timm-vit", BKL_ERROR_ARCHITECTURE, "“vit_base_patch16_rope_ape_224”",
    CONFIG ("vit_tiny_patch16_224", "vit_base_patch16_rope_ape_224") },
  { "/family/argument/norm", "timm-convnext", BKL_ERROR_ARCHITECTURE, "norm_layer to “rmsnorm2d”",
    ARGUMENT ("\"norm_layer\": \"rmsnorm2d\"") },
  { "/family/argument/activation", "test_efficientnet", BKL_ERROR_ARCHITECTURE, "act_layer to “relu”",
    ARGUMENT ("\"act_layer\": \"relu\"") },
  { "/family/argument/padding", "test_efficientnet", BKL_ERROR_ARCHITECTURE, "pad_type to “valid”",
    ARGUMENT ("\"pad_type\": \"valid\"") },
  { "/family/argument/pool", "timm-vit", BKL_ERROR_ARCHITECTURE, "“avgmax”", CONFIG ("\"token\"", "\"avgmax\"") },
  { "/family/swin/too-small", "swin", BKL_ERROR_QUESTION, "larger picture size",
    CONFIG ("\"image_size\": 32", "\"image_size\": 16") },
};

static void
test_refusal (gconstpointer data)
{
  const Refusal *c = data;
  g_autoptr (GError) error = NULL;

  bkl_test_write_weights (BKL_SAFETENSORS_FILE, c->name, c->weights, c->new_weights);
  g_assert_null (bkl_model_open (write_config (c->name, c->config, c->new_config), NULL, &error));
  bkl_test_assert_holds (error->message, c->words);
  g_assert_error (error, BKL_ERROR, (int) c->code);
}

/* Whatever shape a weight has, the model opens or is refused in words. */
static void
test_wrong_shapes (void)
{
  static const char *const small[] = { "timm-vit-registers", "timm-deit-distilled", "timm-convnext-v2", "swin",
                                       "dinov2-registers",   "vit-pooler" };
  static const char *const shapes[] = { "1", "0", "3 0", "1 1", "9 2", "1 1 12", "1 2 3", "2 3 1 4" };
  guint n_refused = 0;

  for (guint i = 0; i < 150; i++)
    {
      const char *name = small[i % G_N_ELEMENTS (small)];
      g_autofree char *line = g_strdup_printf ("\\A((?:.*\n){%d}\\S+) .*", g_test_rand_int_range (0, 30));
      g_autofree char *changed = g_strconcat ("\\1 ", shapes[g_test_rand_int_range (0, G_N_ELEMENTS (shapes))], NULL);
      g_autoptr (GError) error = NULL;
      g_autoptr (BklModel) model = NULL;

      bkl_test_write_weights (BKL_SAFETENSORS_FILE, name, line, changed);
      model = bkl_model_open (write_config (name, NULL, NULL), NULL, &error);
      g_assert_true ((model == NULL) == (error != NULL));
      n_refused += model == NULL || !bkl_model_check (model, NULL);
    }
  g_assert_cmpuint (n_refused, >, 100);
}

/* The processor's size wins over the config's, and the user's over both. */
static void
test_size_of_swin (void)
{
  const char *config = write_config ("swin", NULL, NULL);
  g_autoptr (BklModel) model = NULL, larger = NULL;
  g_auto (BklSettings) settings = { 0 };

  bkl_test_write_weights (BKL_SAFETENSORS_FILE, "swin", NULL, NULL);
  bkl_test_write ("preprocessor_config.json", "{\"size\": 40}", -1);
  model = bkl_model_open (config, NULL, NULL);
  bkl_test_assert_setting (&model->settings, BKL_SETTING_SIZE, "40x40", BKL_SOURCE_CONFIG);
  bkl_settings_copy (&model->settings, &settings);
  bkl_settings_parse (&settings, "size", "48x70", NULL);
  larger = bkl_model_correct (model, &settings, NULL);
  g_assert_cmpuint (larger->facts.width, ==, 70);
  g_assert_true (bkl_model_check (larger, NULL));
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/family/case/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    g_test_add_data_func (refusals[i].path, &refusals[i], test_refusal);
  g_test_add_func ("/family/dinov2/fused-gate", test_fused_gate);
  g_test_add_func ("/family/wrong-shapes", test_wrong_shapes);
  g_test_add_func ("/family/swin/size", test_size_of_swin);
  return g_test_run ();
}

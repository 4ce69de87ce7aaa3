/* State dicts alone. The outputs are timm's and transformers', from fixtures/zoo/make_fixtures.py. */

#include "engine/formats/bkl-npy.h"
#include "tests/support/bkl-test-files.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-weights.h"

#define INPUT g_test_get_filename (G_TEST_DIST, "fixtures", "hub", "input-even.npy", NULL)

/* A case whose names are changed as bkl_test_write_weights() does. */
typedef struct
{
  const char *path, *name, *pattern, *replacement, *architecture;
  const char *words; /* of a notice or the error */
  BklError code;
} Case;

static const Case opened[] = {
  { "/weights/open/plain", "resnet18", .words = "taken to be resnet18" },
  { "/weights/open/twin", "resnetblur18", .architecture = "resnetblur18" },
  { "/weights/open/named", "mobilenetv3_small_100", .architecture = "timm/mobilenetv3_small_100.lamb_in1k" },
  { "/weights/open/named-twin", "tf_efficientnet_lite0", .architecture = "tf_efficientnet_lite0" },
  { "/weights/open/lightning", "resnet18", .pattern = "^", "model." },
  { "/weights/open/parallel", "resnet18", .pattern = "^", "module." },
  { "/weights/open/nested", "resnet18", .pattern = "^", "_orig_mod.net.module.model." },
  { "/weights/open/compiled-part", "resnet18", .pattern = "^layer2\\.", "layer2._orig_mod." },
  { "/weights/open/loss", "resnet18", .pattern = "^(layer4.1.conv2.*)", "\\1\ncriterion.weight 2" },
  { "/weights/open/dropout", "resnet18", .pattern = "^fc\\.", "fc.1.", .words = "taken for dropout" },
  { "/weights/open/derived", "timm-deit-distilled", .architecture = "deit_tiny_distilled_patch16_224",
    .words = "other layers or widths" },
  { "/weights/open/transformers", "swin", "^", "model.", "transformers/swin-tiny-window7", .words = "other layers" },
};

static const Case refused[] = {
  { "/weights/refuse/twins", "mobilenetv3_small_100", .words = "mobilenetv3_small_100, tf_mobilenetv3_small_100",
    BKL_ERROR_AMBIGUOUS },
  { "/weights/refuse/wrong-name", "resnet18", .architecture = "resnet34", "They fit resnet18", BKL_ERROR_AMBIGUOUS },
  { "/weights/refuse/misspelt", "resnet18", .architecture = "resent18", "They fit resnet18", BKL_ERROR_AMBIGUOUS },
  { "/weights/refuse/wrong-family", "timm-vit", .architecture = "resnet18", "They fit ViT", BKL_ERROR_AMBIGUOUS },
  { "/weights/refuse/unpublished", "timm-vit", .words = "like those of ViT (timm)", BKL_ERROR_AMBIGUOUS },
  { "/weights/refuse/not-built", "timm-vit", .architecture = "vit_base_patch16_rope_224", "does not build",
    BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/unknown", "timm-vit", "^blocks", "layers", NULL, "no architecture", BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/missing", "resnet18", "^layer3.1.bn2.running_var.*", "", NULL, "lack “layer3.1.bn2.running_var”",
    BKL_ERROR_MODEL },
  { "/weights/refuse/unused", "resnet18", "^fc.bias", "scale 1\n\\0", NULL, "the weight “scale”",
    BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/two-heads", "resnet18", "^fc.bias.*\nfc.weight.*", "fc.0.weight 8 512\nfc.2.weight 2 8", NULL,
    "the weight “fc.2.weight”", BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/head-outside", "resnet18", "^(?!fc)", "backbone.", NULL,
    "“fc.bias” beside the network in “backbone.*”", BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/head-outside-named", "resnet18", "^(?!fc)", "backbone.", "resnet18",
    "“fc.bias” beside the network", BKL_ERROR_ARCHITECTURE },
  { "/weights/refuse/twice", "timm-vit", "^cls_token.*", "\\0\nmodule.\\0", NULL, "both", BKL_ERROR_MODEL },
  { "/weights/refuse/small-stem", "resnet18", "^conv1.weight.*", "conv1.weight 64 3 3 3", "resnet18",
    "first convolution", BKL_ERROR_ARCHITECTURE },
};

static BklModel *
open_file (const char *path, const char *architecture, GError **error)
{
  g_auto (BklSettings) settings = { 0 };

  bkl_settings_parse (&settings, "size", "32", NULL);
  if (architecture != NULL)
    bkl_settings_parse (&settings, "architecture", architecture, NULL);
  return bkl_model_open (path, &settings, error);
}

static BklModel *
open_case (const Case *c, GError **error)
{
  return open_file (bkl_test_write_weights ("best.safetensors", c->name, c->pattern, c->replacement), c->architecture,
                    error);
}

static void
assert_output (BklModel *model, const char *name)
{
  g_autoptr (BklArray) expected = bkl_npy_read (bkl_test_zoo_file (name, "output.npy"), NULL);
  g_autoptr (BklQuestion) question = bkl_question_new (model, INPUT);

  g_assert_cmpuint (model->n_classes, ==, expected->count);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_forward (question, NULL), expected), <, 1e-5);
}

static void
test_opened (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (BklModel) model = open_case (c, &error);

  g_assert_no_error (error);
  assert_output (model, c->name);
  g_assert_true (model->is_unsettled);
  if (c->words != NULL)
    bkl_test_assert_warned (model->notices, c->words);
}

static void
test_refused (gconstpointer data)
{
  const Case *c = data;
  g_autoptr (GError) error = NULL;

  g_assert_null (open_case (c, &error));
  bkl_test_assert_holds (error->message, c->words);
  g_assert_error (error, BKL_ERROR, (int) c->code);
}

/* With one channel and many classes it is still the published model. Training code has a config.json of its own. */
static void
test_told (void)
{
  const char *path =
      bkl_test_write_weights ("model.safetensors", "test_efficientnet", "^(conv_stem.weight \\d+) 3", "\\1 1");
  g_autoptr (BklModel) model = NULL;

  bkl_test_write ("config.json", "{\"learning_rate\": 0.1}", -1);
  model = open_file (path, NULL, NULL);
  bkl_test_assert_setting (&model->settings, BKL_SETTING_ARCHITECTURE, "test_efficientnet", BKL_SOURCE_GRAPH);
  g_assert_cmpuint (model->facts.channels, ==, 1);
}

static void
test_headless (void)
{
  g_autoptr (BklModel) model =
      open_file (bkl_test_write_weights ("w.safetensors", "test_efficientnet", "^classifier.*", ""), NULL, NULL);

  g_assert_cmpint (model->settings.task, ==, BKL_TASK_EMBED);
}

/* A correction builds it again, and is kept beside it. */
static void
test_corrected (void)
{
  const char *path = bkl_test_write_weights ("w.safetensors", "resnetblur18", NULL, NULL);
  g_autoptr (BklModel) plain = open_file (path, NULL, NULL), blurred = NULL, again = NULL;
  g_auto (BklSettings) settings = { 0 };

  bkl_test_assert_setting (&plain->settings, BKL_SETTING_ARCHITECTURE, "resnet18", BKL_SOURCE_GUESS);
  bkl_settings_copy (&plain->settings, &settings);
  bkl_settings_parse (&settings, "architecture", "resnetblur18", NULL);
  blurred = bkl_model_correct (plain, &settings, NULL);
  assert_output (blurred, "resnetblur18");
  g_assert_true (bkl_model_remember (blurred, &blurred->settings, NULL));
  again = bkl_model_open (path, NULL, NULL);
  bkl_test_assert_setting (&again->settings, BKL_SETTING_ARCHITECTURE, "resnetblur18", BKL_SOURCE_SIDECAR);
  assert_output (again, "resnetblur18");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (opened); i++)
    g_test_add_data_func (opened[i].path, &opened[i], test_opened);
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    g_test_add_data_func (refused[i].path, &refused[i], test_refused);
  g_test_add_func ("/weights/told", test_told);
  g_test_add_func ("/weights/headless", test_headless);
  g_test_add_func ("/weights/corrected", test_corrected);
  return g_test_run ();
}

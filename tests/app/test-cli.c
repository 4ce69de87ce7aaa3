/* The command line's verbs, reports, exit statuses and files. */

#include "engine/formats/bkl-npy.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-files.h"
#include "tests/support/bkl-test-graph.h"

#define TEXT(root, path) json_node_get_string (bkl_test_json_at (root, path))
#define NUMBER(root, path) json_node_get_double (bkl_test_json_at (root, path))

static const BklTestRun *
on_sample (const char *verb, const char *options)
{
  return bkl_test_cli ("%s sample '%s' --device cpu %s", verb, bkl_test_sample ("01-trouser-with-tag")->input, options);
}

static void
assert_array (const char *name, const BklArray *expected)
{
  g_autoptr (BklArray) array = bkl_npy_read (bkl_test_cli_file (name), NULL);

  g_assert_true (bkl_shape_equal (&array->shape, &expected->shape));
  g_assert_cmpfloat (bkl_test_distance (array, expected), <, 1e-4);
}

static void
test_predict (void)
{
  JsonNode *report = bkl_test_cli_json (on_sample ("predict", "--json --npy logits.npy"));

  g_assert_cmpstr (TEXT (report, "$.classes[0].label"), ==, "Shirt");
  g_assert_cmpfloat (NUMBER (report, "$.classes[0].class"), ==, 6);
  g_assert_cmpfloat_with_epsilon (NUMBER (report, "$.classes[0].probability"), 0.976, 1e-3);
  g_assert_cmpfloat (NUMBER (report, "$.classes[3].logit"), >=, NUMBER (report, "$.classes[4].logit"));
  g_assert_cmpstr (TEXT (report, "$.device"), ==, "cpu");
  assert_array ("logits.npy", bkl_test_forward (bkl_test_sample ("01-trouser-with-tag"), NULL));
  bkl_test_assert_holds (on_sample ("predict", "")->out, "97.6%");
}

static void
test_explain (void)
{
  JsonNode *report = bkl_test_cli_json (
      on_sample ("explain", "--json --target trouser --against 6 --rule conv=gamma:0.5 --npy map.npy -o map.png"));
  BklQuestion *question = bkl_test_sample ("01-trouser-with-tag");

  g_assert_cmpstr (TEXT (report, "$.target.label"), ==, "Trouser");
  g_assert_cmpstr (TEXT (report, "$.against.label"), ==, "Shirt");
  g_assert_cmpstr (TEXT (report, "$.preset"), ==, question->preset);
  g_assert_cmpstr (TEXT (report, "$.rules[0]"), ==, "conv=gamma:0.5");
  g_assert_true (json_node_get_boolean (bkl_test_json_at (report, "$.account.balances")));
  g_assert_cmpfloat_with_epsilon (NUMBER (report, "$.account.start"),
                                  NUMBER (report, "$.target.logit") - NUMBER (report, "$.against.logit"), 1e-4);
  question->aim.against = 6;
  assert_array ("map.npy", bkl_test_relevance (question, 1, "conv=gamma:0.5"));
  g_assert_true (g_file_test (bkl_test_cli_file ("map.png"), G_FILE_TEST_IS_REGULAR));
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, 2);
}

static void
test_info (void)
{
  JsonNode *report = bkl_test_cli_json (bkl_test_cli ("info sample --json --device cpu --rule first=wsquare"));

  g_assert_cmpfloat (NUMBER (report, "$.classes"), ==, 10);
  g_assert_cmpstr (TEXT (report, "$.layers[1].rule"), ==, "wsquare");
  g_assert_cmpfloat (NUMBER (report, "$.layers[1].shape[1]"), ==, 16);
  g_assert_cmpstr (TEXT (report, "$.settings.labels.source"), ==, "metadata");
  g_assert_cmpfloat (NUMBER (report, "$.memory.weight_bytes"), >, 200000);

  report =
      bkl_test_cli_json (bkl_test_cli ("info --json '%s'", bkl_test_graph ("x: 1x1x2x2; y = Odd (x)")->model->path));
  g_assert_false (json_node_get_boolean (bkl_test_json_at (report, "$.supported")));
  bkl_test_assert_holds (TEXT (report, "$.layers[1].problem"), "not supported");
}

static void
test_preprocess (void)
{
  JsonNode *report = bkl_test_cli_json (on_sample ("preprocess", "--json --range -1,1"));

  g_assert_cmpfloat (NUMBER (report, "$.lowest"), ==, -1);
  g_assert_cmpfloat (NUMBER (report, "$.highest"), ==, 1);
  g_assert_cmpstr (TEXT (report, "$.settings.mean.source"), ==, "user");
}

static void
test_bench_and_devices (void)
{
  JsonNode *report = bkl_test_cli_json (on_sample ("bench", "--json --runs 1"));

  g_assert_cmpfloat (NUMBER (report, "$.new_image_ms"), >, 0);
  g_assert_cmpfloat (NUMBER (report, "$.new_target_ms"), >, 0);
  g_assert_cmpfloat (NUMBER (report, "$.new_rule_ms"), >, 0);
  g_assert_cmpfloat (NUMBER (report, "$.window_image_ms"), >, 0);
  g_assert_cmpfloat (NUMBER (report, "$.window_target_ms"), >, 0);
  g_assert_cmpfloat (NUMBER (report, "$.window_target.bytes_from_device"), >,
                     NUMBER (report, "$.new_target.bytes_from_device"));

  /* On a GPU, the sums for all layers' maps share a few launches. */
  report = bkl_test_cli_json (on_sample ("bench", "--json --runs 1 --device cuda-on-host"));
  g_assert_cmpfloat (NUMBER (report, "$.window_target.launches"), <, 2 * NUMBER (report, "$.new_target.launches"));
  report = bkl_test_cli_json (bkl_test_cli ("devices --json"));
  g_assert_cmpstr (TEXT (report, "$.devices[0].name"), ==, "cpu");
  g_assert_true (json_node_get_boolean (bkl_test_json_at (report, "$.devices[0].available")));
}

static void
test_wrong_usage (void)
{
  static const char *const cases[][2] = {
    { "--frobnicate", "--frobnicate" },
    { "--preset best", "epsilon-plus" },
    { "--rule conv", "SELECTOR=RULE" },
    { "--method magic", "gradient" },
    { "--method gradient --preset epsilon", "no rules" },
    { "--view sideways", "overlay" },
    { "--colours plaid", "plaid" },
    { "--threads 0", "--threads" },
    { "--mean 0,5", "mean" },
    { "--device abacus", "abacus" },
    { "extra", "take one picture" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *options = g_strconcat ("--npy a.npy -o a.png ", cases[i][0], NULL);

      bkl_test_assert_failed (on_sample ("explain", options), 2, cases[i][1]);
    }
  bkl_test_assert_failed (bkl_test_cli ("dance"), 2, "“dance”");
  bkl_test_assert_failed (bkl_test_cli_run ((const char *[]){ NULL }), 2, "--help");
  bkl_test_assert_holds (bkl_test_cli ("--help")->out, "preprocess");
  bkl_test_assert_holds (bkl_test_cli ("explain --help")->out, "--against");
}

static void
test_failures (void)
{
  static const char *const cases[][2] = {
    { "--npy a.npy -o a.png --target Hat", "“Hat”" },
    { "--npy a.npy -o a.png --layer nowhere --json", "“nowhere”" },
    { "--npy a.npy -o a.png --device cuda:99", "" },
    { "--npy missing/a.npy -o a.png", "“missing/a.npy”. Choose another place for it. (No such file" },
    { "--npy a.npy -o missing/a.png", "“missing/a.png”" },
    { "--npy a.npy -o .", "“.”" },
    { "--npy . -o a.png", "“.”" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    bkl_test_assert_failed (on_sample ("explain", cases[i][0]), 1, cases[i][1]);
  bkl_test_assert_failed (bkl_test_cli ("predict sample gone.png --npy a.npy"), 1, "gone.png");
  bkl_test_assert_failed (bkl_test_cli ("info gone.onnx"), 1, "gone.onnx");
}

static void
test_old_file_stays (void)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_set_contents (bkl_test_cli_file ("a.png"), "old", -1, NULL));
  g_assert_cmpint (on_sample ("explain", "-o a.png --npy missing/a.npy")->status, ==, 1);
  g_assert_true (g_file_get_contents (bkl_test_cli_file ("a.png"), &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "old");
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, 1);
}

static void
test_labels_stay_text (void)
{
  const char *labels = bkl_test_write ("labels.txt", "a\nb\nc\nd\ne\nf\n\033[2J \"%s\" é\nh\ni\nj\n", -1);
  g_autofree char *options = g_strdup_printf ("--labels '%s'", labels);
  g_autofree char *as_json = g_strconcat (options, " --json", NULL);
  const BklTestRun *run = on_sample ("predict", options);

  bkl_test_assert_holds (run->out, "[2J \"%s\" é");
  g_assert_null (strchr (run->out, '\033'));
  run = on_sample ("predict", as_json);
  g_assert_null (strchr (run->out, '\033'));
  g_assert_true (g_str_has_suffix (TEXT (bkl_test_cli_json (run), "$.classes[0].label"), "[2J \"%s\" é"));
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_func ("/cli/predict", test_predict);
  g_test_add_func ("/cli/explain", test_explain);
  g_test_add_func ("/cli/info", test_info);
  g_test_add_func ("/cli/preprocess", test_preprocess);
  g_test_add_func ("/cli/bench-and-devices", test_bench_and_devices);
  g_test_add_func ("/cli/wrong-usage", test_wrong_usage);
  g_test_add_func ("/cli/failures", test_failures);
  g_test_add_func ("/cli/old-file-stays", test_old_file_stays);
  g_test_add_func ("/cli/labels-stay-text", test_labels_stay_text);
  return g_test_run ();
}

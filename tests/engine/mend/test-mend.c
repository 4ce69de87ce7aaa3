#include <glib/gstdio.h>
#include <math.h>

#include "engine/mend/bkl-mending.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-tasks.h"
#include "tests/support/bkl-test-weights.h"

#define QUICKLY " --threads 1 --json"

static double
get_number (JsonNode *report, const char *path)
{
  return json_node_get_double (bkl_test_json_at (report, path));
}

static const char *
get_text (JsonNode *report, const char *path)
{
  return json_node_get_string (bkl_test_json_at (report, path));
}

/* The shares of a folder's pictures that are classed right, and that are wrongly taken for shirts. */
static void
judge (const char *model, const char *folder, double *right, double *fooled)
{
  g_autofree char *out = g_strconcat (model, "-on-", folder, NULL);
  const GPtrArray *pictures;

  bkl_test_cli_json (bkl_test_cli ("audit %s %s --out %s --no-concepts --preset epsilon" QUICKLY, model, folder, out));
  pictures = bkl_test_audit_open (out)->pictures;
  *right = *fooled = 0;
  for (guint i = 0; i < pictures->len; i++)
    {
      const BklAuditPicture *picture = pictures->pdata[i];

      *right += (double) picture->is_right / pictures->len;
      *fooled += (double) (!picture->is_right && picture->prediction == BKL_TEST_SHIRT) / pictures->len;
    }
}

/* `options` are the audit's. */
static void
test_sample (gconstpointer options)
{
  double right[2], fooled[2], ignored;
  JsonNode *report;

  bkl_test_audit_write_clothes ("set", 0, 700, 3, 0);
  bkl_test_audit_write_clothes ("clean", 1000, 400, 0, 0);
  bkl_test_audit_write_clothes ("tagged", 1000, 400, 1, 1);
  bkl_test_cli_json (bkl_test_cli ("audit sample set --out out %s" QUICKLY, (const char *) options));
  report = bkl_test_cli_json (bkl_test_cli ("mend out --group 1 -o mended.onnx" QUICKLY));
  g_assert_cmpfloat (get_number (report, "$.relevance.after"), <, get_number (report, "$.relevance.before") / 2);
  g_assert_cmpfloat (get_number (report, "$.group.lead.after"), <, get_number (report, "$.group.lead.before") - 3);
  g_assert_true (g_file_test (bkl_test_cli_file ("mended-report.png"), G_FILE_TEST_EXISTS));
  for (guint side = 0; side < 2; side++)
    {
      judge (side == 0 ? "sample" : "mended.onnx", "clean", &right[side], &ignored);
      judge (side == 0 ? "sample" : "mended.onnx", "tagged", &ignored, &fooled[side]);
    }
  g_assert_cmpfloat (fooled[0], >, 0.3);
  g_assert_cmpfloat (fooled[1], <=, 0.02);
  g_assert_cmpfloat (right[1], >=, right[0] - 0.005);
}

/* A copy of the sample, with labels beside it. */
static void
audit_copy (void)
{
  bkl_test_audit_write_clothes ("set", 0, 80, 1, 8);
  bkl_test_cli_copy (bkl_test_sample ("02-trouser")->model->path, "m.onnx");
  bkl_test_audit_write ("m.onnx.backlit.json",
                        "{\"labels\": [\"a\", \"b\", \"c\", \"d\", \"e\", \"f\", \"g\", \"h\", \"i\", \"j\"]}", -1);
  bkl_test_cli_json (bkl_test_cli ("audit m.onnx set --out out" QUICKLY));
}

static void
test_devices (void)
{
  JsonNode *reports[BKL_TEST_N_DEVICES];

  audit_copy ();
  for (guint i = 0; i < BKL_TEST_N_DEVICES; i++)
    reports[i] = bkl_test_cli_json (
        bkl_test_cli ("mend out --group 1 -o mended.onnx --device %s" QUICKLY, bkl_test_device_name (i)));
  g_assert_cmpfloat_with_epsilon (get_number (reports[0], "$.group.lead.after"),
                                  get_number (reports[1], "$.group.lead.after"), 0.05);
  g_assert_cmpfloat (get_number (reports[1], "$.relevance.after"), <,
                     get_number (reports[1], "$.relevance.before") / 2);
  g_assert_cmpstr (json_node_get_string (bkl_test_json_at (
                       bkl_test_cli_json (bkl_test_cli ("predict mended.onnx %s --json",
                                                        bkl_test_sample ("01-trouser-with-tag")->input)),
                       "$.classes[0].label")),
                   ==, "b");
}

static void
assert_refused (const char *arguments, int status, const char *words)
{
  guint n_files = bkl_test_cli_count_files ();
  const BklTestRun *run = bkl_test_cli ("mend %s", arguments);

  bkl_test_assert_holds (run->err, words);
  g_assert_cmpint (run->status, ==, status);
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, n_files);
}

static void
test_refusals (void)
{
  audit_copy ();
  assert_refused ("out -o x.onnx", 2, "--group RANK");
  assert_refused ("out --group 99 -o x.onnx", 1, "There is no group 99");
  assert_refused ("out --group 1 -o x.onnx --layer classifier", 1, "no inner layer");
  assert_refused ("out --group 1 -o nowhere/x.onnx", 1, "nowhere/x.onnx");
  assert_refused ("out --group 1 -o -", 1, "plain file");
  g_assert_no_errno (symlink ("m.onnx", bkl_test_cli_file ("link.onnx")));
  assert_refused ("out --group 1 -o link.onnx --overwrite", 1, "never changed");
  bkl_test_audit_write ("mine.onnx", "mine", -1);
  assert_refused ("out --group 1 -o mine.onnx", 1, "--overwrite");
  bkl_test_audit_write ("x-report.png", "mine", -1);
  assert_refused ("out --group 1 -o x.onnx", 1, "--overwrite");

  g_assert_no_errno (g_rename (bkl_test_cli_file ("m.onnx"), bkl_test_cli_file ("moved.onnx")));
  assert_refused ("out --group 1 -o y.onnx", 1, "--model");
  bkl_test_cli_json (bkl_test_cli ("mend out --group 1 -o y.onnx --model moved.onnx" QUICKLY));
  assert_refused ("out --group 1 -o z.onnx --model y.onnx", 1, "the model that was audited");
  g_assert_no_errno (g_rename (bkl_test_cli_file ("set"), bkl_test_cli_file ("elsewhere")));
  assert_refused ("out --group 1 -o z.onnx --model moved.onnx", 1, "pictures are gone");
}

/* Its layers keep their rules, its audit looks behind the correction, and no earlier model's settings stick to it. */
static void
test_afterwards (void)
{
  JsonNode *report;

  bkl_test_audit_write_clothes ("set", 0, 80, 1, 8);
  bkl_test_cli_json (bkl_test_cli ("audit sample set --out signed --range -1,1" QUICKLY));
  bkl_test_cli_json (bkl_test_cli ("mend signed --group 1 -o m.onnx" QUICKLY));
  bkl_test_cli_json (bkl_test_cli ("audit sample set --out out" QUICKLY));
  report = bkl_test_cli_json (bkl_test_cli ("mend out --group 1 -o m.onnx" QUICKLY));
  g_assert_cmpstr (get_text (bkl_test_cli_json (bkl_test_cli ("info m.onnx --json")), "$.settings.mean.value"), ==,
                   "0");
  bkl_test_cli_json (bkl_test_cli ("audit m.onnx set --out again" QUICKLY));
  g_assert_cmpstr (bkl_test_audit_open ("again")->header->concept_layer, ==, get_text (report, "$.layer"));
}

static void
test_weights (void)
{
  bkl_test_cli_copy (bkl_test_write_weights ("w", "mobilenetv3_small_100", NULL, NULL), "w.safetensors");
  bkl_test_audit_write_clothes ("set", 0, 400, 3, 0);
  bkl_test_cli_json (bkl_test_cli ("audit w.safetensors set/6 --out out --architecture mobilenetv3_small_100 "
                                   "--size 64 --normalise unit" QUICKLY));
  assert_refused ("out --group 1 -o x.onnx", 1, "'--architecture=mobilenetv3_small_100' '--size=64x64'");
}

static void
test_detector (void)
{
  bkl_test_write_model ("m.onnx", BKL_TEST_DETECTOR);
  bkl_test_write_quarters ("set/a.ppm", 16, 16, "rgkk");
  bkl_test_audit_write ("set/a.txt", "0 .25 .25 .5 .5", -1);
  bkl_test_cli_json (bkl_test_cli ("audit m.onnx set --out out --normalise unit" QUICKLY));
  assert_refused ("out --group 1 -o x.onnx", 1, "Detectors and segmenters");
}

typedef struct
{
  const char *path;
  double others[2], group[2];
  gboolean does_harm;
  const char *start;
} Verdict;

/* The group has 100 pictures, and its classmates an accuracy of a half: two standard errors are 0.1. */
static const Verdict verdicts[] = {
  { "/mend/verdict/none", { 0.9, 0.895 }, { 0.2, 0.5 }, FALSE, "No harm" },
  { "/mend/verdict/others", { 0.9, 0.894 }, { 0.2, 0.5 }, TRUE, "This does harm: outside the group" },
  { "/mend/verdict/leaned", { 0.9, 0.9 }, { 1, 0.41 }, FALSE, "The group’s accuracy falls" },
  { "/mend/verdict/overshoots", { 0.9, 0.9 }, { 1, 0.39 }, TRUE, "This does harm: the group’s" },
  { "/mend/verdict/unknown", { NAN, NAN }, { NAN, NAN }, FALSE, "The audit does not know" },
};

static void
test_verdict (gconstpointer data)
{
  const Verdict *row = data;
  const BklMending mending = { .group = { 100, { row->group[0], row->group[1] }, { NAN, NAN } },
                               .others = { 1000, { row->others[0], row->others[1] }, { NAN, NAN } },
                               .rest_accuracy = 0.5 };
  g_autofree char *words = bkl_mending_word_verdict (&mending);

  g_assert_cmpint (bkl_mending_does_harm (&mending), ==, row->does_harm);
  g_assert_true (g_str_has_prefix (words, row->start));
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_data_func ("/mend/concept", "", test_sample);
  g_test_add_data_func ("/mend/cluster", "--no-concepts", test_sample);
  g_test_add_func ("/mend/devices", test_devices);
  g_test_add_func ("/mend/refusals", test_refusals);
  g_test_add_func ("/mend/afterwards", test_afterwards);
  g_test_add_func ("/mend/weights", test_weights);
  g_test_add_func ("/mend/detector", test_detector);
  for (guint i = 0; i < G_N_ELEMENTS (verdicts); i++)
    g_test_add_data_func (verdicts[i].path, &verdicts[i], test_verdict);
  return g_test_run ();
}

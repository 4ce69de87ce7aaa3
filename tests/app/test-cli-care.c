/* The command line asks before it guesses, and loses none of the user's files or results. */

#define _GNU_SOURCE /* O_TMPFILE */

#include <fcntl.h>
#include <glib/gstdio.h>

#include "engine/base/bkl-draft.h"
#include "tests/support/bkl-test-audit.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-weights.h"

#define TEXT(root, path) json_node_get_string (bkl_test_json_at (root, path))

static void
assert_refused (const BklTestRun *run, int status, const char *words)
{
  bkl_test_assert_holds (run->err, words);
  g_assert_cmpint (run->status, ==, status);
}

static void
assert_done (const BklTestRun *run)
{
  if (run->status != 0)
    g_test_fail_printf ("%s", run->err);
}

static void
test_asks (void)
{
  const BklQuestion *question =
      bkl_test_graph ("x: 1x3x1x1; w: 2x3x1x1 = 1 1 1 0 0 0; y = Conv (x, w); meta character on|off");
  const char *model = question->model->path;

  /* Black gives the logits 0 and 0 from 0 to 1, and −3 and 0 from −1 to 1. */
  bkl_test_audit_write ("set/a.ppm", "P3 1 1 255\n0 0 0\n", -1);
  assert_refused (bkl_test_cli ("explain '%s' set/a.ppm --npy a.npy", model), 1,
                  "--normalise signed    off (95.3%)\n  --normalise unit      on (50.0%)");
  assert_refused (bkl_test_cli ("audit '%s' set --out audit", model), 1, "--normalise caffe");
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, 1);
  assert_done (bkl_test_cli ("info '%s'", model));
  assert_done (bkl_test_cli ("explain '%s' '%s'", model, question->input));
  assert_done (bkl_test_cli ("explain '%s' set/a.ppm --mean 0.5", model));
  assert_refused (bkl_test_cli ("explain '%s' set/a.ppm --mean 0.5 --normalise unit", model), 2, "takes the place");
  g_assert_cmpfloat_with_epsilon (
      json_node_get_double (
          bkl_test_json_at (bkl_test_cli_json (bkl_test_cli ("predict '%s' set/a.ppm --normalise caffe --json", model)),
                            "$.classes[1].logit")),
      -344.398, 1e-3);
}

/* What was answered goes into a drawing and an audit, which then ask nothing. */
static void
test_lone_weights (void)
{
  bkl_test_cli_copy (bkl_test_write_weights ("w", "tf_efficientnet_lite0", "^", "model."), "w.safetensors");
  bkl_test_audit_write ("set/a.ppm", "P3 2 1 255\n0 9 200 255 70 0\n", -1);
  assert_refused (bkl_test_cli ("predict w.safetensors set/a.ppm"), 1, "efficientnet_lite0, tf_efficientnet_lite0");
  assert_refused (bkl_test_cli ("predict w.safetensors set/a.ppm --architecture tf_efficientnet_lite0 --size 32"), 1,
                  "--normalise imagenet");
  assert_done (bkl_test_cli ("explain w.safetensors set/a.ppm --architecture tf_efficientnet_lite0 --size 32 "
                             "--normalise signed -o a.png"));
  assert_done (bkl_test_cli ("render a.png --input set/a.ppm -o b.png"));
  assert_done (bkl_test_cli ("audit w.safetensors set --architecture tf_efficientnet_lite0 --size 32 "
                             "--normalise signed --out audit"));
  assert_refused (bkl_test_cli ("audit w.safetensors set --architecture efficientnet_lite0 --out audit"), 1,
                  "architecture");
  bkl_test_assert_holds (bkl_test_cli ("info sample --architecture resnet18")->err, "is not used");
}

/* This model says "tabby or espresso" only for values that are far above 1. */
static void
test_photographs (void)
{
  g_autoptr (GString) weights = g_string_new (NULL);
  const BklQuestion *question;
  JsonNode *report;

  g_setenv ("XDG_CACHE_HOME", bkl_test_cli_file ("cache"), TRUE);
  for (guint i = 0; i < 1000; i++)
    g_string_append (weights, i == 281 || i == 967 ? " 1" : " 0");
  question = bkl_test_graph (
      "x: 1x3x8x8; m = ReduceMean (x); a = Relu (m); c = Sub (a, 20.0); w: 1000x1x1x1 =%s; y = Conv (c, w)",
      weights->str);
  bkl_test_audit_write ("a.ppm", "P3 1 1 255\n0 0 0\n", -1);
  report = bkl_test_cli_json (bkl_test_cli ("preprocess '%s' a.ppm --json", question->model->path));
  g_assert_cmpstr (TEXT (report, "$.settings.std.source"), ==, "trial");
  g_assert_cmpfloat_with_epsilon (g_ascii_strtod (TEXT (report, "$.settings.std.value"), NULL), 1 / 255.0, 1e-9);

  /* A thousand other classes are asked about. */
  question = bkl_test_graph ("x: 1x3x1x1; w: 1000x3x1x1; h = Tanh (x); y = Conv (h, w)");
  assert_refused (bkl_test_cli ("predict '%s' a.ppm", question->model->path), 1, "--normalise imagenet");
}

static void
test_outputs (void)
{
  bkl_test_cli_copy (bkl_test_sample ("02-trouser")->input, "a.png");
  bkl_test_cli_copy (bkl_test_sample ("02-trouser")->input, "b.png");
  bkl_test_audit_write ("notes.npy", "mine", -1);
  g_assert_no_errno (symlink ("a.png", bkl_test_cli_file ("link.png")));
  assert_refused (bkl_test_cli ("explain sample a.png -o link.png --overwrite"), 1, "is an input");
  assert_refused (bkl_test_cli ("explain sample a.png -o b.png"), 1, "--overwrite");
  assert_refused (bkl_test_cli ("explain sample a.png --npy notes.npy"), 1, "--overwrite");
  assert_refused (bkl_test_cli ("explain sample a.png -o c.jpg"), 2, ".png, .svg or .pdf");
  assert_refused (bkl_test_cli ("explain sample a.png -o c --npy ./c"), 2, "same file");
  g_assert_cmpstr (bkl_test_audit_read ("notes.npy"), ==, "mine");
  assert_done (bkl_test_cli ("explain sample a.png -o b.png --overwrite"));

  for (guint i = 0; i < 2; i++)
    {
      assert_done (bkl_test_cli ("explain sample a.png -o b.png --npy own.npy"));
      assert_done (bkl_test_cli ("explain sample a.png -o b.svg"));
      assert_done (bkl_test_cli ("explain sample a.png -o b.pdf"));
      assert_done (bkl_test_cli ("score sample a.png --patch 14 --steps 2 -o score.png"));
    }
  assert_refused (bkl_test_cli ("render b.png -o b.png"), 1, "is an input");
  assert_refused (bkl_test_cli ("explain sample a.png --edit image=load:own.npy --npy own.npy"), 1, "is an input");
}

static void
test_streams (void)
{
  const char *picture = bkl_test_sample ("02-trouser")->input;
  const BklTestRun *run = bkl_test_cli ("predict sample '%s' --npy -", picture);
  char start[6];
  int reader;

  g_assert_true (g_str_has_prefix (run->out, "\x93NUMPY"));
  bkl_test_assert_holds (run->err, "Trouser");
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, 0);

  g_assert_no_errno (mkfifo (bkl_test_cli_file ("pipe"), 0600));
  reader = open (bkl_test_cli_file ("pipe"), O_RDONLY | O_NONBLOCK);
  assert_done (bkl_test_cli ("predict sample '%s' --npy pipe", picture));
  g_assert_cmpint (read (reader, start, sizeof start), ==, sizeof start);
  g_assert_cmpmem (start, sizeof start, "\x93NUMPY", 6);
  close (reader);
}

/* So nothing is left, however the process ends. */
static void
test_draft_has_no_name (void)
{
  g_autoptr (BklDraft) draft = bkl_draft_new (bkl_test_cli_file ("a"), NULL);
  int probe = open (bkl_test_cli_file (""), O_TMPFILE | O_WRONLY, 0600);

  if (probe < 0)
    {
      g_test_skip ("This file system has no files without a name");
      return;
    }
  close (probe);
  g_assert_true (bkl_draft_write (draft, "text", 4, NULL));
  g_assert_cmpuint (bkl_test_cli_count_files (), ==, 0);
  g_assert_true (bkl_draft_commit (draft, NULL));
  g_assert_cmpstr (bkl_test_audit_read ("a"), ==, "text");
}

static gint64
count (const char *options, const char *field)
{
  return bkl_test_audit_get_count (bkl_test_cli_json (bkl_test_cli ("audit sample set --out audit --json %s", options)),
                                   field);
}

static void
test_resuming (void)
{
  bkl_test_audit_write_noise ("set/a.pgm", 1);
  bkl_test_audit_write_noise ("set/more/b.pgm", 2);
  bkl_test_audit_write ("classes.csv", "a,Coat\nb,Bag\n", -1);
  g_assert_cmpint (count ("--classes classes.csv --fit pad", "$.explained"), ==, 2);
  assert_refused (bkl_test_cli ("audit sample set --out audit"), 1, "--classes");

  g_assert_no_errno (g_rename (bkl_test_cli_file ("set/more"), bkl_test_cli_file ("more")));
  g_assert_cmpint (count ("--classes classes.csv", "$.kept"), ==, 1);
  g_assert_cmpuint (bkl_test_audit_open ("audit")->pictures->len, ==, 1);
  g_assert_no_errno (g_rename (bkl_test_cli_file ("more"), bkl_test_cli_file ("set/more")));
  g_assert_cmpint (count ("--classes classes.csv", "$.kept"), ==, 2);

  assert_done (bkl_test_cli ("report audit"));
  assert_done (bkl_test_cli ("report audit"));
  bkl_test_audit_write ("audit/report.html", "mine", -1);
  assert_refused (bkl_test_cli ("report audit"), 1, "did not write");
}

static void
test_report_tells_guesses (void)
{
  const BklQuestion *question = bkl_test_graph ("x: 1x1x4x4; w: 2x1x4x4; y = Conv (x, w)");

  bkl_test_audit_write_noise ("set/cat/a.pgm", 1);
  bkl_test_audit_write_noise ("set/dog/b.pgm", 2);
  assert_done (bkl_test_cli ("audit '%s' set --out audit --normalise unit", question->model->path));
  assert_done (bkl_test_cli ("report audit"));
  bkl_test_audit_write ("labels.txt", "Katze\nHund\n", -1);
  assert_done (bkl_test_cli ("audit '%s' set --out named --normalise unit --labels labels.txt", question->model->path));
  assert_done (bkl_test_cli ("report named"));
  for (guint i = 0; i < 2; i++)
    {
      const char *report = bkl_test_audit_read (i == 0 ? "audit/report.json" : "audit/report.html");

      bkl_test_assert_holds (bkl_test_audit_read (i == 0 ? "named/report.json" : "named/report.html"),
                             "true classes are a guess");
      bkl_test_assert_holds (report, "labels are a guess");
      bkl_test_assert_holds (report, "preprocessing is a guess: --fit stretch");
    }
}

static void
test_other_files (void)
{
  bkl_test_audit_write ("a.ort", "....ORTM....", -1);
  bkl_test_audit_write ("a.onnx.gz", "\37\213\10....", -1);
  assert_refused (bkl_test_cli ("info a.ort"), 1, "ONNX Runtime");
  assert_refused (bkl_test_cli ("info a.onnx.gz"), 1, "Unpack it");

  /* A field of 2 GiB, in a file with a hole. */
  bkl_test_audit_write ("large.onnx", "\x32\x80\x80\x80\x80\x08", -1);
  g_assert_no_errno (truncate (bkl_test_cli_file ("large.onnx"), 6 + ((off_t) 1 << 31)));
  assert_refused (bkl_test_cli ("info large.onnx"), 1, "more than 2 GiB");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_func ("/care/asks", test_asks);
  g_test_add_func ("/care/lone-weights", test_lone_weights);
  g_test_add_func ("/care/photographs", test_photographs);
  g_test_add_func ("/care/outputs", test_outputs);
  g_test_add_func ("/care/streams", test_streams);
  g_test_add_func ("/care/draft-has-no-name", test_draft_has_no_name);
  g_test_add_func ("/care/resuming", test_resuming);
  g_test_add_func ("/care/report-tells-guesses", test_report_tells_guesses);
  g_test_add_func ("/care/other-files", test_other_files);
  return g_test_run ();
}

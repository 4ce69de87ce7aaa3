/* The stored format, and the verb render. */

#include <glib/gstdio.h>

#include "engine/formats/bkl-npy.h"
#include "engine/session/bkl-question-json.h"
#include "engine/session/bkl-session-json.h"
#include "engine/session/bkl-session.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-graph.h"

#define HEAD "{\"format\": \"backlit-session\", \"version\": 1, \"model\": {\"name\": \"sample\"}, "
#define PICTURE "\"pictures\": [{\"shipped\": \"sample/pictures/02-trouser.png\"}]"

static void
copy_picture (const char *sample, const char *name)
{
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (bkl_test_sample (sample)->input, &bytes, &size, NULL));
  g_assert_true (g_file_set_contents (bkl_test_cli_file (name), bytes, (gssize) size, NULL));
}

static double
compare_files (const char *a, const char *b)
{
  g_autoptr (BklArray) first = bkl_npy_read (bkl_test_cli_file (a), NULL);
  g_autoptr (BklArray) second = bkl_npy_read (bkl_test_cli_file (b), NULL);

  return bkl_test_distance (first, second);
}

static void
test_round_trip (void)
{
  BklQuestion *question = bkl_test_sample ("02-trouser");
  g_autoptr (BklSession) session = NULL;
  g_autoptr (BklSession) read = NULL;
  g_autoptr (BklQuestion) restored = NULL;
  g_autofree char *text = NULL;
  BklFault fault;

  g_assert_true (bkl_method_parse ("smoothgrad:5,0.2,7", &question->method, &question->sampling, NULL));
  g_assert_true (bkl_settings_parse (&question->model->settings, "mean", "0.123456789", NULL));
  question->aim.query = g_strdup ("trouser and not \"ankle boot\"");
  bkl_test_add (question, question->edits, "stem:1=zero");
  bkl_test_add (question, question->through, "stem:2");
  session = bkl_session_new (question);
  bkl_session_add_file (session, BKL_ROLE_PICTURE, "/home/me/pictures/caf\xe9 100%.png", NULL);
  bkl_session_add_file (session, BKL_ROLE_PICTURE, question->input, NULL);
  session->chosen = 1;
  text = bkl_session_to_text (session, "/home/me/work");
  bkl_test_assert_holds (text, "\"../pictures/caf%E9%20100%25.png\"");

  read = bkl_session_parse (text, "/mnt/copy/work/a.backlit", NULL);
  g_assert_null (bkl_session_restore (read, NULL, &fault, NULL));
  g_assert_cmpstr (fault.reference->place, ==, "/mnt/copy/pictures/caf\xe9 100%.png");
  bkl_session_accept (read, &fault);
  restored = bkl_session_restore (read, NULL, &fault, NULL);
  g_assert_cmpstr (restored->input, ==, question->input);
  g_assert_cmpfloat (restored->sampling.of[BKL_PARAMETER_SEED], ==, 7);
  g_assert_cmpstr (restored->aim.query, ==, question->aim.query);
  g_assert_cmpstr (bkl_test_spell (restored->edits, 0), ==, "stem:1=zero");
  g_assert_cmpstr (bkl_test_spell (restored->through, 0), ==, "stem:2");
  g_assert_cmpfloat ((float) restored->model->settings.mean[0], ==, 0.123456789F);
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "{\"format\": \"backlit-session\", \"version\": 4}", "Use a newer Backlit" },
    { "{\"version\": 1}", "not a Backlit session" },
    { HEAD "\"pictures\": [", "bad.backlit" },
    { HEAD "\"pictures\": 3}", "“pictures” is missing or wrong" },
    { HEAD PICTURE ", \"chosen\": 1}", "“chosen”" },
    { HEAD PICTURE ", \"question\": {\"target\": 10}}", "“target” cannot be 10" },
    { HEAD PICTURE ", \"question\": {\"method\": \"tea leaves\"}}", "tea leaves" },
    { HEAD PICTURE ", \"question\": {\"mood\": 1}}", "“mood”" },
    { HEAD PICTURE ", \"question\": {\"rules\": [\"conv=best\"]}}", "best" },
    { HEAD PICTURE ", \"view\": {\"clip\": 50}}", "clip" },
    { HEAD PICTURE ", \"settings\": {\"fit\": {\"value\": \"snug\"}}}", "snug" },
    { HEAD PICTURE ", \"view\": {\"panes\": {\"comparison\": {\"pins\": [7]}}}}", "pinned map B" },
    { HEAD "\"pictures\": []}", "--input" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const BklTestRun *run;

      g_assert_true (g_file_set_contents (bkl_test_cli_file ("bad.backlit"), cases[i][0], -1, NULL));
      run = bkl_test_cli ("render bad.backlit -o out.png");
      bkl_test_assert_holds (run->err, cases[i][1]);
      g_assert_cmpint (run->status, ==, 1);
      g_assert_cmpuint (bkl_test_cli_count_files (), ==, 1);
    }
}

/* In version 1, `head` was no keyword, and selected the layer of that name. The default followed from the model. */
static void
test_version_1 (void)
{
  g_autoptr (BklSession) old = bkl_session_parse (
      HEAD PICTURE ", \"question\": {\"rules\": [\"head = zplus\", \"last=flat\"]}}", "/a.backlit", NULL);
  BklFault fault;
  g_autoptr (BklQuestion) question = bkl_session_restore (old, NULL, &fault, NULL);
  g_autoptr (BklSession) session = NULL;
  g_autoptr (BklSession) again = NULL;
  g_autofree char *text = NULL;

  g_assert_cmpstr (question->preset, ==, "epsilon-plus-flat");
  g_assert_cmpstr (bkl_test_spell (question->rules, 0), ==, "name:head= zplus");
  g_assert_cmpstr (bkl_test_spell (question->rules, 1), ==, "last=flat");

  bkl_test_add (question, question->rules, "head=gamma");
  session = bkl_session_new (question);
  text = bkl_session_to_text (session, "/");
  again = bkl_session_parse (text, "/a.backlit", NULL);
  g_assert_true (json_object_equal (again->question, session->question));
}

static void
test_render_png (void)
{
  g_autofree char *bytes = NULL;
  gsize size;

  copy_picture ("02-trouser", "a.png");
  g_assert_cmpint (bkl_test_cli ("explain sample %s --target 3 --against 1 --rule conv=gamma:2 --std 0.4 --smooth 1 -o "
                                 "out.png --npy first.npy",
                                 bkl_test_cli_file ("a.png"))
                       ->status,
                   ==, 0);
  g_assert_cmpint (bkl_test_cli ("render out.png -o again.png --npy again.npy")->status, ==, 0);
  g_assert_cmpfloat (compare_files ("first.npy", "again.npy"), ==, 0);

  /* The note stands before the pixels, and names no folder. */
  g_assert_true (g_file_get_contents (bkl_test_cli_file ("again.png"), &bytes, &size, NULL));
  for (gsize i = 0; i < size; i++)
    bytes[i] = g_ascii_isprint (bytes[i]) ? bytes[i] : ' ';
  bkl_test_assert_holds (bytes, "\"smooth\" : 1");
  g_assert_null (strstr (bytes, "backlit-cli-"));

  g_assert_no_errno (g_rename (bkl_test_cli_file ("a.png"), bkl_test_cli_file ("b.png")));
  bkl_test_assert_holds (bkl_test_cli ("render out.png")->err, "Say where it is with --input");
  g_assert_cmpint (bkl_test_cli ("render out.png --input b.png --npy moved.npy")->status, ==, 0);
  g_assert_cmpfloat (compare_files ("first.npy", "moved.npy"), ==, 0);

  copy_picture ("12-dress", "a.png");
  bkl_test_assert_holds (bkl_test_cli ("render out.png")->err, "--accept-changes");
  g_assert_cmpint (bkl_test_cli ("render out.png --accept-changes --npy other.npy")->status, ==, 0);
  g_assert_cmpfloat (compare_files ("first.npy", "other.npy"), >, 0.1);
  bkl_test_assert_holds (bkl_test_cli ("render a.png")->err, "carries no settings");
}

static void
save_array (const char *name, const BklArray *array)
{
  g_autoptr (GBytes) bytes = bkl_npy_encode (array);

  g_assert_true (g_file_set_contents (bkl_test_cli_file (name), g_bytes_get_data (bytes, NULL),
                                      (gssize) g_bytes_get_size (bytes), NULL));
}

static void
test_loaded_array (void)
{
  const BklTestRun *run;

  copy_picture ("02-trouser", "a.png");
  save_array ("values.npy", bkl_test_forward (bkl_test_sample ("12-dress"), "stem"));
  g_assert_cmpint (
      bkl_test_cli ("explain sample a.png --edit stem:0-7=load:values.npy -o out.png --npy first.npy")->status, ==, 0);
  g_assert_cmpint (bkl_test_cli ("render out.png --npy again.npy")->status, ==, 0);
  g_assert_cmpfloat (compare_files ("first.npy", "again.npy"), ==, 0);

  save_array ("values.npy", bkl_test_forward (bkl_test_sample ("17-bag"), "stem"));
  run = bkl_test_cli ("render out.png --npy other.npy");
  g_assert_cmpint (run->status, ==, 1);
  bkl_test_assert_holds (run->err, "values.npy” is not the file that it was");
  g_assert_false (g_file_test (bkl_test_cli_file ("other.npy"), G_FILE_TEST_EXISTS));
  g_assert_cmpint (bkl_test_cli ("render out.png --accept-changes --npy other.npy")->status, ==, 0);
  g_assert_cmpfloat (compare_files ("first.npy", "other.npy"), >, 0.1);

  g_assert_no_errno (g_unlink (bkl_test_cli_file ("values.npy")));
  bkl_test_assert_holds (bkl_test_cli ("render out.png")->err, "values.npy” is not there");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_func ("/sessions/round-trip", test_round_trip);
  g_test_add_func ("/sessions/refusals", test_refusals);
  g_test_add_func ("/sessions/version-1", test_version_1);
  g_test_add_func ("/sessions/render-png", test_render_png);
  g_test_add_func ("/sessions/loaded-array", test_loaded_array);
  return g_test_run ();
}

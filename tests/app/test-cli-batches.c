/* predict and explain on many pictures. */

#include "engine/formats/bkl-csv.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-graph.h"

#define ASK(...) bkl_test_cli_json (bkl_test_cli (__VA_ARGS__))
#define TEXT(root, path) json_node_get_string (bkl_test_json_at (root, path))
#define NUMBER(root, path) json_node_get_double (bkl_test_json_at (root, path))

static void
copy_fixture (const char *fixture, const char *name)
{
  bkl_test_cli_copy (g_test_get_filename (G_TEST_DIST, "fixtures", fixture, NULL), name);
}

static void
write_text (const char *name, const char *text)
{
  g_assert_true (g_file_set_contents (bkl_test_cli_file (name), text, -1, NULL));
}

static GBytes *
read_file (const char *name)
{
  g_autoptr (GFile) file = g_file_new_for_path (bkl_test_cli_file (name));
  GBytes *bytes = g_file_load_bytes (file, NULL, NULL, NULL);

  if (bytes == NULL)
    g_error ("There is no file %s", name);
  g_test_queue_destroy ((GDestroyNotify) g_bytes_unref, bytes);
  return bytes;
}

static GPtrArray *
read_table (const char *name)
{
  GPtrArray *rows = bkl_csv_parse (g_bytes_get_data (read_file (name), NULL), ',');

  g_test_queue_destroy ((GDestroyNotify) g_ptr_array_unref, rows);
  return rows;
}

/* Rows count from 1. */
static const char *
get_cell (const GPtrArray *table, guint row, const char *heading)
{
  GStrv headings = table->pdata[0], cells = table->pdata[row];
  guint column = 0;

  while (!g_str_has_suffix (headings[column], heading))
    column++;
  return column < g_strv_length (cells) ? cells[column] : "";
}

static void
lay_out (void)
{
  copy_fixture ("pictures/plain.png", "in/=a.png");
  copy_fixture ("pictures/baseline.jpg", "in/b.jpg");
  write_text ("in/bad.jpg", "This is no picture.");
  copy_fixture ("pictures/portrait.png", "in/deep/c.png");
  copy_fixture ("pictures/baseline.jpg", "in/deep/c.jpg");
}

static void
test_explain (void)
{
  JsonNode *many, *one;
  const GPtrArray *table;

  lay_out ();
  many = ASK ("explain sample in --out in/maps --write png,npy --target 3 --json");
  one = ASK ("explain sample in/deep/c.png --npy c.npy --target 3 --json");
  g_assert_true (g_bytes_equal (read_file ("in/maps/deep/c.png.npy"), read_file ("c.npy")));
  g_assert_false (g_bytes_equal (read_file ("in/maps/b.npy"), read_file ("c.npy")));
  g_assert_cmpstr (TEXT (many, "$.pictures[3].input"), ==, "in/deep/c.png");
  g_assert_cmpfloat (NUMBER (many, "$.pictures[3].account.input"), ==, NUMBER (one, "$.account.input"));
  g_assert_cmpstr (TEXT (many, "$.skipped[0].input"), ==, "in/bad.jpg");

  table = read_table ("in/maps/explanations.csv");
  g_assert_cmpuint (table->len, ==, 6);
  g_assert_cmpstr (get_cell (table, 2, "map"), ==, "in/maps/b.png");
  bkl_test_assert_holds (get_cell (table, 3, "problem"), "bad.jpg");
  g_assert_cmpstr (get_cell (table, 5, "class"), ==, "3");
  g_assert_cmpstr (get_cell (table, 5, "predicted_label"), ==, TEXT (one, "$.classes[0].label"));
  g_assert_cmpfloat_with_epsilon (g_ascii_strtod (get_cell (table, 5, "logit"), NULL), NUMBER (one, "$.target.logit"),
                                  1e-5);

  /* Each map carries its own picture's checksum, and a second run does not take the maps for pictures. */
  ASK ("render in/maps/deep/c.png.png --input in/deep/c.png --npy again.npy --json");
  g_assert_true (g_bytes_equal (read_file ("again.npy"), read_file ("c.npy")));
  ASK ("explain sample in --out in/maps --json");
  g_assert_cmpuint (read_table ("in/maps/explanations.csv")->len, ==, 6);
}

static void
test_predict (void)
{
  const BklTestRun *run;

  lay_out ();
  copy_fixture ("pictures/plain.png", "=a.png");
  run = bkl_test_cli ("predict sample in/b.jpg missing.png");
  g_assert_cmpint (run->status, ==, 0);
  bkl_test_assert_holds (run->out, TEXT (ASK ("predict sample in/b.jpg --json"), "$.classes[0].label"));
  bkl_test_assert_holds (run->out, "Skipped “missing.png”");
  bkl_test_assert_holds (run->err, "1 picture was skipped");

  ASK ("predict sample =a.png in/b.jpg --out out --write npy --json");
  g_assert_cmpstr (get_cell (read_table ("out/predictions.csv"), 1, "input"), ==, "'=a.png");
  g_assert_cmpstr (get_cell (read_table ("out/predictions.csv"), 2, "map"), ==, "out/in/b.npy");
  ASK ("predict sample in --out in/deep --json");
  g_assert_cmpuint (read_table ("in/deep/predictions.csv")->len, ==, 6);
}

/* The table has a row for each of the things that the JSON of one picture lists. */
static void
test_tasks (void)
{
  static const char *const tasks[][4] = { { "anchor-free", "objects", "score", "score" },
                                          { "regressor", "classes", "logit", "value" },
                                          { "segmenter", "classes", "share", "share" } };
  static const guint counts[] = { 13, 1, 3 };

  for (guint i = 0; i < G_N_ELEMENTS (tasks); i++)
    {
      const char *folder = g_test_get_filename (G_TEST_DIST, "fixtures/cases/outputs", tasks[i][0], NULL);
      const char *task = g_str_equal (tasks[i][0], "regressor") ? "--task regress" : "";
      JsonNode *one = ASK ("predict '%s/model.onnx' '%s/input.npy' %s --json", folder, folder, task);
      JsonArray *listed = json_object_get_array_member (json_node_get_object (one), tasks[i][1]);
      const GPtrArray *table;
      guint n_rows = 0;

      ASK ("predict '%s/model.onnx' '%s/input.npy' %s --out out --json", folder, folder, task);
      table = read_table ("out/predictions.csv");
      for (guint k = 0; k < json_array_get_length (listed); k++)
        {
          double expected = json_object_get_double_member (json_array_get_object_element (listed, k), tasks[i][2]);

          if (expected != 0)
            g_assert_cmpfloat_with_epsilon (g_ascii_strtod (get_cell (table, ++n_rows, tasks[i][3]), NULL), expected,
                                            1e-5);
        }
      g_assert_cmpuint (n_rows, ==, counts[i]);
      g_assert_cmpuint (table->len, ==, n_rows + 1);
    }
}

static void
assert_refused (const BklTestRun *run, int status, const char *words)
{
  bkl_test_assert_holds (run->err, words);
  g_assert_cmpint (run->status, ==, status);
  g_assert_false (g_file_test (bkl_test_cli_file ("out/b.png"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (bkl_test_cli_file ("out/explanations.csv"), G_FILE_TEST_EXISTS));
}

static void
test_refusals (void)
{
  lay_out ();
  assert_refused (bkl_test_cli ("explain sample in"), 2, "--out DIR");
  assert_refused (bkl_test_cli ("explain sample in -o x.png"), 2, "take one picture");
  assert_refused (bkl_test_cli ("explain sample in --out out --write png,none"), 2, "“none”");
  assert_refused (bkl_test_cli ("predict sample in --out out --write png"), 2, "no heatmap");
  assert_refused (bkl_test_cli ("explain sample in --out out --layer nowhere"), 1, "nowhere");
  assert_refused (bkl_test_cli ("explain sample in/bad.jpg --out out"), 1, "bad.jpg");
  assert_refused (bkl_test_cli ("explain sample in --out ./in/"), 1, "among the pictures");
  assert_refused (bkl_test_cli ("explain sample in/b.jpg in/=a.png --out in --overwrite"), 1, "is an input");

  copy_fixture ("pictures/plain.png", "out/deep/c.png.png");
  assert_refused (bkl_test_cli ("explain sample in --out out"), 1, "Backlit did not write it");
  g_assert_true (g_bytes_equal (read_file ("out/deep/c.png.png"), read_file ("in/=a.png")));
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_func ("/batches/explain", test_explain);
  g_test_add_func ("/batches/predict", test_predict);
  g_test_add_func ("/batches/tasks", test_tasks);
  g_test_add_func ("/batches/refusals", test_refusals);
  return g_test_run ();
}

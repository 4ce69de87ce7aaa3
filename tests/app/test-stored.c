/* What earlier releases stored gives what it gave them. fixtures/stored/README.md says how the files were made. */

#include <glib/gstdio.h>
#include <sqlite3.h>

#include "engine/audit/bkl-audit-store.h"
#include "engine/formats/bkl-npy.h"
#include "engine/session/bkl-figure.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-graph.h"
#include "ui/draw/bkl-export.h"

static void
assert_gives (const char *command, const char *version, const char *numbers)
{
  const BklTestRun *run = bkl_test_cli ("%s --npy now.npy", command);
  g_autoptr (BklArray) then = bkl_npy_read (bkl_test_find_stored (version, numbers), NULL);
  g_autoptr (BklArray) now = bkl_npy_read (bkl_test_cli_file ("now.npy"), NULL);

  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpfloat (bkl_test_distance (now, then), <, 1e-4);
}

static void
test_default (gconstpointer version)
{
  bkl_test_lay_out_stored (version, "default.png");
  assert_gives ("render default.png", version, "default.npy");
}

/* Its array has no checksum. */
static void
test_edited (void)
{
  bkl_test_lay_out_stored ("version-1", "edited.png other.npy");
  assert_gives ("render edited.png", "version-1", "edited.npy");
}

/* Its query's numbers are places, though they are labels too. */
static void
test_numbered (void)
{
  bkl_test_lay_out_stored ("version-1", "numbered.png");
  assert_gives ("render numbered.png", "version-1", "numbered.npy");
}

/* It keeps its guess of 0 to 1, though its graph calls for 0 to 255; and its class 1 is the value. */
static void
test_value (void)
{
  bkl_test_lay_out_stored ("version-1", "value.png value.onnx");
  assert_gives ("render value.png", "version-1", "value.npy");
}

static void
test_window (void)
{
  bkl_test_lay_out_stored ("version-1", "window.backlit model.onnx.backlit.json");
  assert_gives ("render window.backlit -o again.png", "version-1", "window.npy");
  assert_gives ("preprocess model.onnx a.png", "version-1", "settings.npy");
}

static void
test_compared (void)
{
  g_autoptr (BklExplainer) explainer = bkl_explainer_new (bkl_test_device (0), BKL_RUN_OFTEN);
  g_autoptr (BklArray) then = bkl_npy_read (bkl_test_find_stored ("version-1", "compared.npy"), NULL);
  g_autoptr (BklSession) session = NULL;
  g_autoptr (BklQuestion) question = NULL;
  g_autoptr (BklFigure) figure = NULL;
  g_autoptr (BklArray) now = NULL;

  bkl_test_lay_out_stored ("version-1", "compared.png");
  session = bkl_export_read_session (bkl_test_cli_file ("compared.png"), NULL);
  question = bkl_session_restore (session, NULL, &(BklFault){ 0 }, NULL);
  figure = bkl_figure_new (explainer, &session->pins, (const char *[]){ question->input, NULL }, question->model, NULL,
                           &(BklProgress){ 0 }, NULL);
  now = bkl_figure_stack_maps (figure);
  g_assert_true (session->pins.form.as_differences && session->pins.form.hides_originals);
  g_assert_cmpint (session->pins.form.scales, ==, BKL_SCALES_COMMON);
  g_assert_true (bkl_shape_equal (&now->shape, &then->shape));
  g_assert_cmpfloat (bkl_test_distance (now, then), <, 1e-4);
}

static JsonNode *
read_json (const char *path)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return json_from_string (text, NULL);
}

/* It goes on under the preset that it began with, and an entry is explained again as it was. */
static void
assert_has_member (JsonObject *object G_GNUC_UNUSED, const char *name, JsonNode *value, gpointer other)
{
  g_assert_true (json_node_equal (value, json_object_get_member (json_node_get_object (other), name)));
}

static void
test_audit (gconstpointer version)
{
  const char *audit = "audit sample set --out audit --rule conv=gamma --rule last=epsilon --fit pad --ignore-bias";
  g_autoptr (JsonNode) then = read_json (bkl_test_find_stored (version, "audit/report.json")), now = NULL;
  g_autoptr (BklAuditStore) store = NULL;
  g_autoptr (BklQuestion) question = NULL;
  JsonNode *outcome;

  bkl_test_lay_out_stored (version, "audit/audit.sqlite");
  g_assert_cmpint (bkl_test_cli ("report audit")->status, ==, 0);
  now = read_json (bkl_test_cli_file ("audit/report.json"));
  json_object_foreach_member (json_node_get_object (bkl_json_get_member (then, "settings")), assert_has_member,
                              bkl_json_get_member (now, "settings"));
  g_assert_true (json_node_equal (bkl_json_get_member (now, "rests"), bkl_json_get_member (then, "rests")));

  store = bkl_audit_store_open (bkl_test_cli_file ("audit/audit.sqlite"), FALSE, NULL);
  question = bkl_session_restore (store->header->session, NULL, &(BklFault){ 0 }, NULL);
  g_assert_cmpstr (question->preset, ==, bkl_json_get_text (bkl_json_get_member (then, "settings"), "preset"));
  g_assert_cmpstr (bkl_test_spell (question->rules, 1), ==, "last=epsilon");
  g_assert_true (question->ignore_bias && question->model->settings.fit == BKL_FIT_PAD);

  bkl_test_cli_copy (bkl_test_cli_file ("a.png"), "set/Trouser/a.png");
  bkl_test_cli_copy (bkl_test_cli_file ("b.png"), "set/Trouser/b.png");
  bkl_test_cli_copy (bkl_test_sample ("15-shirt")->input, "set/Shirt/c.png");
  outcome = bkl_test_cli_json (bkl_test_cli ("%s --json", audit));
  g_assert_cmpint (json_node_get_int (bkl_test_json_at (outcome, "$.kept")), ==, 3);
  bkl_test_cli_copy (bkl_test_sample ("17-bag")->input, "set/Bag/d.png");
  outcome = bkl_test_cli_json (bkl_test_cli ("%s --json", audit));
  g_assert_cmpint (json_node_get_int (bkl_test_json_at (outcome, "$.kept")), ==, 3);
  g_assert_cmpint (json_node_get_int (bkl_test_json_at (outcome, "$.explained")), ==, 1);
  bkl_test_assert_holds (bkl_test_cli ("report audit")->out, "Pictures explained: 4.");
  bkl_test_assert_holds (bkl_test_cli ("%s --preset epsilon", audit)->err, "for preset it has");
}

/* In version 1, `head` was the name of a layer, and a model of the user's own was a URI. */
static void
test_old_words (void)
{
  g_autoptr (BklAuditStore) store = NULL;
  sqlite3 *database;

  bkl_test_lay_out_stored ("version-1", "audit/audit.sqlite");
  g_assert_cmpint (sqlite3_open (bkl_test_cli_file ("audit/audit.sqlite"), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database,
                                 "UPDATE audit SET settings = replace (settings, 'conv=gamma', 'head=zplus'),"
                                 " facts = replace (facts, '\"sample\"', '\"file:///my%20models/m.onnx\"')",
                                 NULL, NULL, NULL),
                   ==, SQLITE_OK);
  sqlite3_close (database);
  store = bkl_audit_store_open (bkl_test_cli_file ("audit/audit.sqlite"), FALSE, NULL);
  g_assert_cmpstr (
      json_array_get_string_element (json_object_get_array_member (store->header->session->question, "rules"), 0), ==,
      "name:head=zplus");
  g_assert_cmpstr (bkl_session_get_file (store->header->session, BKL_ROLE_MODEL, 0)->place, ==, "/my models/m.onnx");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_data_func ("/stored/1/default", "version-1", test_default);
  g_test_add_data_func ("/stored/1/audit", "version-1", test_audit);
  g_test_add_func ("/stored/1/edited", test_edited);
  g_test_add_func ("/stored/1/window", test_window);
  g_test_add_func ("/stored/1/compared", test_compared);
  g_test_add_func ("/stored/1/old-words", test_old_words);
  g_test_add_data_func ("/stored/2/default", "version-2", test_default);
  g_test_add_data_func ("/stored/2/audit", "version-2", test_audit);
  g_test_add_data_func ("/stored/3/audit", "version-3", test_audit);
  g_test_add_data_func ("/stored/4/audit", "version-4", test_audit);
  g_test_add_func ("/stored/1/numbered", test_numbered);
  g_test_add_func ("/stored/1/value", test_value);
  return g_test_run ();
}

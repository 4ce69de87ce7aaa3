/* Follows the paths through the Data Set page in the real window. bkl-test-tasks.h gives the numbers. */

#include "tests/support/bkl-test-driver.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-tasks.h"
#include "ui/dataset/bkl-mending-window.h"
#include "ui/widgets/bkl-compat.h"

static void
set_up_empty (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  f->folder = bkl_test_folder_new ();
  f->workbench = bkl_workbench_new ("cpu", 1);
  f->window = GTK_WIDGET (bkl_window_new (NULL, f->workbench));
  gtk_window_set_default_size (GTK_WINDOW (f->window), 1024, 600);
  gtk_window_present (GTK_WINDOW (f->window));
}

static const char *
get_page (Fixture *f)
{
  return adw_view_stack_get_visible_child_name (find (f->window, "views"));
}

/* `second` may be NULL. */
static void
drop (Fixture *f, const char *first, const char *second)
{
  bkl_window_open_files (
      BKL_WINDOW (f->window),
      (const char *[]){ bkl_test_cli_file (first), second != NULL ? bkl_test_cli_file (second) : NULL, NULL });
  settle (f);
}

static const BklExplanation *
wait_for_page (Fixture *f, BklDatasetPage *page)
{
  while (bkl_dataset_page_is_busy (page))
    g_main_context_iteration (NULL, TRUE);
  return settle (f);
}

static void
open_audit (Fixture *f, const char *options)
{
  bkl_test_cli_json (bkl_test_cli ("audit m.onnx set --out out --normalise unit --json %s", options));
  drop (f, "out", NULL);
  g_assert_cmpstr (get_page (f), ==, "dataset");
  wait_for_page (f, find (f->window, "dataset"));
}

static void
start_audit (Fixture *f)
{
  act (find (f->window, "dataset"), "audit.start");
  wait_for_page (f, find (f->window, "dataset"));
}

static guint
count_tiles (Fixture *f)
{
  return g_list_model_get_n_items (G_LIST_MODEL (gtk_grid_view_get_model (find (find (f->window, "browser"), "grid"))));
}

static const BklExplanation *
open_tile (Fixture *f, guint position)
{
  BklDatasetPage *page = find (f->window, "dataset");

  gtk_widget_activate_action (find (GTK_WIDGET (page), "grid"), "list.activate-item", "u", position);
  return wait_for_page (f, page);
}

/* The matrix owns it. */
static gpointer
get_controller (Fixture *f, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (find (f->window, "matrix"));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (G_OBJECT_TYPE (controller) == type)
        return controller;
    }
  g_assert_not_reached ();
}

static void
type_key (Fixture *f, guint key)
{
  gboolean is_handled = FALSE;

  g_signal_emit_by_name (get_controller (f, GTK_TYPE_EVENT_CONTROLLER_KEY), "key-pressed", key, 0, 0, &is_handled);
  g_assert_true (is_handled);
}

static void
click_matrix (Fixture *f, double x, double y)
{
  g_signal_emit_by_name (get_controller (f, GTK_TYPE_GESTURE_CLICK), "released", 1, x, y);
}

/* The sum of the map's upper half, where the unripe tomato is green. */
static double
sum_top (const BklMap *map)
{
  double sum = 0;

  for (guint i = 0; i < map->width * map->height / 2; i++)
    sum += map->values[i];
  return sum;
}

/* As with "backlit AUDIT", no model is open. */
static void
test_cell_to_map (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  const BklExplanation *answer;
  int width, height;

  bkl_test_write_fruit ();
  open_audit (f, "--preset epsilon");
  g_assert_null (f->workbench->document->model);
  g_assert_true (shows (f->window, "Classed right: 3 of 4"));
  g_assert_cmpuint (count_tiles (f), ==, 4);
  gtk_widget_measure (f->window, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure (f->window, GTK_ORIENTATION_VERTICAL, 1024, &height, NULL, NULL, NULL);
  g_assert_cmpint (width, <=, 1024);
  g_assert_cmpint (height, <=, 600);

  /* Tab takes the grid as one stop, and the keyboard starts on the error. */
  gtk_widget_grab_focus (gtk_widget_get_first_child (find (f->window, "grid")));
  gtk_widget_child_focus (f->window, GTK_DIR_TAB_FORWARD);
  g_assert_true (gtk_widget_is_focus (find (f->window, "matrix")));
  type_key (f, GDK_KEY_Left);
  type_key (f, GDK_KEY_Return);
  g_assert_true (shows (f->window, "Truly Tomato, predicted Tomato (2 pictures)"));
  g_assert_cmpuint (count_tiles (f), ==, 2);
  type_key (f, GDK_KEY_Escape);
  g_assert_cmpuint (count_tiles (f), ==, 4);

  /* No group was found, so the classes' means are in front. A cell overrides the choice among them. */
  gtk_selection_model_select_item (gtk_list_view_get_model (find (f->window, "means")), 2, TRUE);
  g_assert_cmpuint (count_tiles (f), ==, 1);
  click_matrix (f, 200, 60);
  g_assert_true (shows (f->window, "Truly Tomato, predicted lime (1 picture)"));
  g_assert_cmpuint (count_tiles (f), ==, 1);

  answer = open_tile (f, 0);
  g_assert_cmpstr (get_page (f), ==, "explain");
  g_assert_true (g_str_has_suffix (answer->question->input, "Tomato/unripe.ppm"));
  g_assert_cmpuint (answer->target.class_index, ==, 0);
  g_assert_cmpstr (answer->question->model->settings.labels[1], ==, "lime");
  g_assert_cmpfloat (sum_top (&answer->map), <, 0);
  act (f->window, "win.show-audits");
  g_assert_cmpuint (count_tiles (f), ==, 1);
  g_assert_nonnull (gtk_widget_get_focus_child (find (find (f->window, "browser"), "grid")));

  /* An audit opens with all its pictures, whatever was chosen in the last. */
  gtk_drop_down_set_selected (find (find (f->window, "browser"), "classes"), 2);
  open_audit (f, "--preset epsilon");
  g_assert_cmpuint (count_tiles (f), ==, 4);
}

/* With `data`, the model comes first and the folder later. */
static void
test_class_folders (Fixture *f, gconstpointer data)
{
  const BklExplanation *answer;

  bkl_test_write_fruit ();
  drop (f, "m.onnx", data != NULL ? NULL : "set");
  if (data != NULL)
    drop (f, "set", NULL);
  g_assert_true (shows (f->window, "taken as labels, from “Tomato” to “lime”"));
  g_assert_true (shows (find (f->window, "BklInputPane"), "Labels"));
  g_assert_false (g_file_test (bkl_test_cli_file ("m.backlit.json"), G_FILE_TEST_EXISTS));
  press (f, "Use");
  settle (f);
  bkl_document_choose_picture (f->workbench->document, bkl_test_cli_file ("set/Tomato/unripe.ppm"));
  answer = settle (f);
  g_assert_cmpstr (answer->question->model->settings.labels[answer->target.class_index], ==, "lime");
  g_assert_cmpfloat (sum_top (&answer->map), >, 0);
  g_assert_true (shows (find (f->window, "class_pane"), "Tomato"));

  /* The form knows the folder. */
  act (f->window, "win.show-audits");
  start_audit (f);
  g_assert_true (shows (f->window, "Classed right: 3 of 4"));
  g_assert_true (shows (find (f->window, "dataset"), "class 0 is “Tomato”"));

  g_assert_true (bkl_workbench_save (f->workbench, bkl_test_cli_file ("s.backlit")));
  reopen (f);
  drop (f, "s.backlit", NULL);
  g_assert_cmpstr (f->workbench->document->model->settings.labels[0], ==, "Tomato");
  g_assert_cmpint (f->workbench->document->model->settings.sources[BKL_SETTING_LABELS], ==, BKL_SOURCE_FOLDERS);
}

/* In a, the red is found and the green false. In b, a red one is missed. `data` names the annotations. */
static void
test_detector (Fixture *f, gconstpointer data)
{
  const BklExplanation *answer;

  bkl_test_write_model ("m.onnx", BKL_TEST_DETECTOR);
  bkl_test_write_quarters ("set/a.ppm", 16, 16, "rgkk");
  bkl_test_write_quarters ("set/b.ppm", 16, 16, "kkkk");
  bkl_test_audit_write ("yolo/a.txt", "0 .25 .25 .5 .5", -1);
  bkl_test_audit_write ("yolo/b.txt", "0 .25 .75 .5 .5", -1);
  bkl_test_audit_write ("coco.json",
                        "{\"images\": [{\"id\": 1, \"file_name\": \"a.ppm\"}, {\"id\": 2, \"file_name\": \"b.ppm\"}],"
                        "\"categories\": [{\"id\": 3, \"name\": \"red\"}], \"annotations\": ["
                        "{\"image_id\": 1, \"category_id\": 3, \"bbox\": [0, 0, 8, 8]},"
                        "{\"image_id\": 2, \"category_id\": 3, \"bbox\": [0, 8, 8, 8]}]}",
                        -1);
  drop (f, "m.onnx", "set");
  act (f->window, "win.show-audits");
  g_assert_true (shows (f->window, "COCO file or YOLO folder"));
  g_assert_nonnull (find (f->window, "yolo_button"));
  gtk_editable_set_text (find (f->window, "table"), bkl_test_cli_file (data));
  start_audit (f);
  g_assert_true (shows (f->window, "Objects found: 1. False: 1. Missed: 1."));
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (gtk_list_view_get_model (find (f->window, "groups")))), ==,
                    1 + 2);

  type_key (f, GDK_KEY_space);
  g_assert_true (shows (f->window, "Missed: red (1 object)"));
  answer = open_tile (f, 0);
  g_assert_true (g_str_has_suffix (answer->question->input, "b.ppm"));
  g_assert_true (answer->target.class_index == 0 && answer->target.object->candidate == 2);

  act (f->window, "win.show-audits");
  type_key (f, GDK_KEY_Down);
  type_key (f, GDK_KEY_Down);
  type_key (f, GDK_KEY_Left);
  type_key (f, GDK_KEY_Return);
  g_assert_true (shows (f->window, "False: green (1 object)"));
  answer = open_tile (f, 0);
  g_assert_true (g_str_has_suffix (answer->question->input, "a.ppm"));
  g_assert_true (answer->target.class_index == 1 && answer->target.object->candidate == 1);
}

/* No candidate reaches the corner, so there is nothing to show on Explain. */
static void
test_beyond_reach (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  bkl_test_write_model ("m.onnx", BKL_TEST_DETECTOR);
  bkl_test_write_quarters ("set/a.ppm", 16, 16, "kkkk");
  bkl_test_audit_write ("set/a.txt", "1 .95 .95 .1 .1", -1);
  open_audit (f, "");
  open_tile (f, 0);
  g_assert_cmpstr (get_page (f), ==, "dataset");
  g_assert_true (shows (f->window, "No candidate of the detector lies near enough"));
}

static void
test_regression (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  const BklExplanation *answer;

  bkl_test_write_fruit ();
  bkl_test_audit_write ("t.csv", "file,value1,value2\nTomato/a.ppm,2,-1\n", -1);
  open_audit (f, "--task regress --classes t.csv");
  g_assert_true (shows (f->window, "Mean absolute error: 0.5."));
  g_assert_null (find_nth (f->window, "matrix", 0));
  g_assert_cmpuint (count_tiles (f), ==, 8);
  answer = open_tile (f, 1);
  g_assert_cmpfloat_with_epsilon (answer->prediction.logits[answer->target.class_index], -1, 1e-5);
}

/* The linker puts this in the place of GTK's file chooser, which leaks. */
void choose_file (gpointer origin, const BklFileRequest *request,
                  BklFilesChosen chosen) __asm__("__wrap_bkl_compat_choose_files");

void
choose_file (gpointer origin, const BklFileRequest *request, BklFilesChosen chosen)
{
  g_assert_cmpstr (request->save_as, ==, "m-mended.onnx");
  g_object_unref (request->filter);
  chosen (origin, (const char *[]){ bkl_test_cli_file ("new.onnx"), NULL });
}

static void
test_mend (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  guint n_tagged = bkl_test_audit_write_clothes ("set", 0, 80, 1, 8);
  BklDatasetPage *page;
  GtkWidget *report;

  bkl_test_cli_copy (bkl_test_sample ("02-trouser")->model->path, "m.onnx");
  open_audit (f, "");
  page = find (f->window, "dataset");
  g_assert_true (shows (f->window, "1 concept looks like a shortcut."));
  g_assert_null (find_nth (f->window, "mend", 0));
  gtk_selection_model_select_item (gtk_list_view_get_model (find (f->window, "groups")), 1, TRUE);
  g_assert_cmpuint (count_tiles (f), ==, n_tagged);
  g_assert_true (shows (f->window, "towards Shirt"));

  g_signal_emit_by_name (find (f->window, "mend"), "clicked");
  wait_for_page (f, page);
  while ((report = find_dialog (f)) == NULL || !BKL_IS_MENDING_WINDOW (report))
    g_main_context_iteration (NULL, TRUE);
  settle (f);
  g_assert_true (shows (report, "Accuracy outside the group"));
  g_assert_true (g_file_test (bkl_test_cli_file ("new.onnx"), G_FILE_TEST_EXISTS));
  gtk_window_destroy (GTK_WINDOW (report));

  g_assert_no_errno (unlink (bkl_test_cli_file ("m.onnx")));
  g_signal_emit_by_name (find (f->window, "mend"), "clicked");
  wait_for_page (f, page);
  g_assert_true (shows (f->window, "Mending needs the model that was audited"));
  g_assert_null (find_dialog (f));
}

int
main (int argc, char **argv)
{
  bkl_test_init_window (&argc, &argv);
  g_test_add ("/data-set/cell-to-map", Fixture, NULL, set_up_empty, test_cell_to_map, tear_down);
  g_test_add ("/data-set/class-folders", Fixture, NULL, set_up_empty, test_class_folders, tear_down);
  g_test_add ("/data-set/class-folders-later", Fixture, "later", set_up_empty, test_class_folders, tear_down);
  g_test_add ("/data-set/yolo", Fixture, "yolo", set_up_empty, test_detector, tear_down);
  g_test_add ("/data-set/coco", Fixture, "coco.json", set_up_empty, test_detector, tear_down);
  g_test_add ("/data-set/beyond-reach", Fixture, NULL, set_up_empty, test_beyond_reach, tear_down);
  g_test_add ("/data-set/regression", Fixture, NULL, set_up_empty, test_regression, tear_down);
  g_test_add ("/data-set/mend", Fixture, NULL, set_up_empty, test_mend, tear_down);
  return g_test_run ();
}

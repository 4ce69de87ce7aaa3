/* The window's channels, edits, queries, methods, score and tuning. */

#include "tests/support/bkl-test-driver.h"
#include "tests/support/bkl-test-graph.h"
#include "ui/graph/bkl-graph-view.h"
#include "ui/widgets/bkl-heatmap-view.h"

#define TROUSER 1
#define SHIRT 6
#define LAYER 16 /* block2.relu2 */

static const BklQuestion *
get_question (Fixture *f)
{
  return f->workbench->document->question;
}

/* The titles of the graph's cards that are not the model's. */
static void
assert_notes (Fixture *f, const char *expected)
{
  g_autoptr (GString) titles = g_string_new (NULL);
  const BklScene *scene;

  go_to (f, "graph");
  scene = bkl_graph_view_get_scene (find (f->window, "BklGraphView"));

  for (guint i = 0; i < scene->layout->n_cards; i++)
    if (scene->card_notes[i] != NULL)
      {
        g_string_append_printf (titles, "%s;", scene->card_notes[i]->title);
        g_assert_cmpuint (scene->layout->cards[i].n_edges, >, 0);
      }
  g_assert_cmpstr (titles->str, ==, expected);
}

static void
save_and_reopen (Fixture *f)
{
  g_autofree char *path = g_build_filename (f->folder, "saved.backlit", NULL);

  g_assert_true (bkl_workbench_save (f->workbench, path));
  reopen (f);
  bkl_opener_open_session (f->workbench->opener, path, FALSE);
  settle (f);
}

static void
test_channels (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  GtkWidget *pane;

  go_to (f, "graph");
  pane = find (f->window, "BklWhatIfPane");
  bkl_cursor_choose_layer (f->workbench->cursor, LAYER);
  gtk_toggle_button_set_active (find (pane, "for_button"), TRUE);
  wait_for_text (f, "#36");
  for (guint i = 0; i < 6; i++)
    g_signal_emit_by_name (find_nth (find (pane, "grid"), "GtkToggleButton", i), "clicked");
  g_assert_true (shows (pane, "#9 responds most to"));
  act (pane, "what-if.keep");
  g_assert_cmpfloat (settle (f)->account.dropped, !=, 0);
  g_assert_true (shows (f->window, "Only through block2.relu2 #36, 16, 3, 43, 1, 9"));
  act (f->window, "win.undo");

  act (pane, "what-if.switch-off");
  g_assert_cmpuint (settle (f)->prediction.ranking[0], ==, TROUSER);
  assert_notes (f, "Switch off;");
  save_and_reopen (f);
  g_assert_cmpuint (settle (f)->prediction.ranking[0], ==, TROUSER);
  g_signal_emit_by_name (find (find (f->window, "BklChangeList"), "GtkButton"), "clicked");
  g_assert_cmpuint (settle (f)->prediction.ranking[0], ==, SHIRT);
  assert_notes (f, "");
}

/* From the middle of one cell to that of another. */
static GtkWidget *
drag (Fixture *f, guint view, guint from, guint to)
{
  GtkWidget *tool = find_nth (f->window, "BklBoxTool", view);
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (tool);
  BklCells cells;

  g_assert_true (bkl_heatmap_view_get_cells (find (tool, "BklHeatmapView"), &cells));
  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) gesture = g_list_model_get_item (controllers, i);
      double pitch = cells.whole.width / cells.width;

      if (!GTK_IS_GESTURE_DRAG (gesture))
        continue;
      g_signal_emit_by_name (gesture, "drag-begin", cells.whole.x + (from + 0.5) * pitch,
                             cells.whole.y + (from + 0.5) * pitch);
      g_signal_emit_by_name (gesture, "drag-update", ((double) to - from) * pitch, ((double) to - from) * pitch);
      g_signal_emit_by_name (gesture, "drag-end", 0.0, 0.0);
    }
  return tool;
}

static void
test_boxes (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  GtkWidget *menu;

  bkl_cursor_choose_layer (f->workbench->cursor, LAYER);
  settle (f);
  drag (f, 1, 0, 2);
  drag (f, 1, 5, 3);
  g_assert_cmpuint (get_question (f)->through->len, ==, 1);
  g_assert_true (g_str_has_suffix (bkl_test_spell (get_question (f)->through, 0), "@3,3,3,3"));
  g_assert_cmpfloat (settle (f)->entries[LAYER].map.values[0], ==, 0);

  menu = find (drag (f, 0, 1, 4), "GtkPopoverMenu");
  settle (f);
  g_signal_emit_by_name (find (menu, "GtkModelButton"), "clicked");
  g_assert_false (gtk_widget_get_visible (menu));
  g_assert_cmpuint (settle (f)->prediction.ranking[0], ==, TROUSER);
  g_assert_true (shows (f->window, "Paint over: image, 4 × 4 at 1, 1"));

  /* The window closes with the menu open. */
  drag (f, 0, 1, 4);
  settle (f);
  g_assert_true (gtk_widget_get_visible (menu));
}

static void
test_refused_edit (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  GtkWidget *pane;

  go_to (f, "graph");
  pane = find (f->window, "BklWhatIfPane");
  gtk_editable_set_text (find (pane, "channels"), "7");
  act (pane, "what-if.scale");
  wait_for_text (f, "no channel 7");
  g_assert_cmpuint (get_question (f)->edits->len, ==, 0);
}

static void
type_query (GtkEditable *entry, const char *text)
{
  gtk_editable_set_text (entry, text);
  gtk_editable_set_position (entry, -1);
}

static void
test_query (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  GtkWidget *pane = find (f->window, "BklQueryPane");
  GtkEditable *entry = find (pane, "entry");

  type_query (entry, "hat or coat");
  g_signal_emit_by_name (entry, "activate");
  g_assert_true (shows (pane, "no class “hat”"));
  g_assert_null (get_question (f)->aim.query);

  type_query (entry, "shirt and not trou");
  g_signal_emit_by_name (find (find (pane, "completions"), "GtkButton"), "clicked");
  g_signal_emit_by_name (entry, "activate");
  g_assert_cmpfloat (settle (f)->target.weights[TROUSER], ==, -0.5);
  assert_notes (f, "Shirt;Trouser;not;and;");

  type_query (entry, "any(*)");
  g_signal_emit_by_name (entry, "activate");
  settle (f);
  assert_notes (f, "T-shirt;Trouser;Shirt;7 more classes;any;");
  act (f->window, "win.undo");
  g_assert_cmpstr (gtk_editable_get_text (entry), ==, "shirt and not Trouser");
}

static void
test_methods (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  bkl_cursor_choose_layer (f->workbench->cursor, LAYER);
  for (BklMethod method = BKL_METHOD_GRADIENT; method < BKL_N_METHODS; method++)
    {
      choose (f, "BklMethodPane", bkl_method_get_info (method)->title);
      g_assert_cmpint (settle (f)->question->method, ==, method);
    }
  choose (f, "BklMethodPane", "SmoothGrad");
  gtk_spin_button_set_value (find (f->window, "seed"), 7);
  save_and_reopen (f);
  g_assert_cmpfloat (settle (f)->question->sampling.of[BKL_PARAMETER_SEED], ==, 7);
  g_assert_null (find_nth (f->window, "BklRulesPane", 0));
}

static void
test_score (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  GtkWidget *tune = find (f->window, "BklTunePane");
  g_autofree char *first = bkl_test_dup_picture (f->workbench, 0);
  g_autofree char *second = bkl_test_dup_picture (f->workbench, 12);

  choose (f, "preset", "Epsilon-plus-flat");
  expand (f, "faithful_row");
  wait_for_text (f, "Faithfulness: 5.89");
  act (find (f->window, "BklScorePane"), "score.check");
  wait_for_text (f, "map for “Trouser”: 0.46");

  act (tune, "tune.start");
  act (tune, "tune.cancel");
  g_assert_null (find_nth (tune, "running", 0));
  bkl_album_clear (f->workbench->document->album);
  bkl_opener_open (f->workbench->opener, NULL, (const char *[]){ first, second, NULL });
  settle (f);
  act (tune, "tune.start");
  wait_for_text (f, "on a picture that the search did not use");
  g_assert_true (get_question (f)->rules->len > 0 || !g_str_equal (get_question (f)->preset, "epsilon-plus-flat"));
  act (f->window, "win.undo");
  g_assert_cmpstr (get_question (f)->preset, ==, "epsilon-plus-flat");
  g_assert_cmpuint (get_question (f)->rules->len, ==, 0);
}

int
main (int argc, char **argv)
{
  bkl_test_init_window (&argc, &argv);
  g_test_add ("/questions/channels", Fixture, NULL, set_up, test_channels, tear_down);
  g_test_add ("/questions/boxes", Fixture, NULL, set_up, test_boxes, tear_down);
  g_test_add ("/questions/refused-edit", Fixture, NULL, set_up, test_refused_edit, tear_down);
  g_test_add ("/questions/query", Fixture, NULL, set_up, test_query, tear_down);
  g_test_add ("/questions/methods", Fixture, NULL, set_up, test_methods, tear_down);
  g_test_add ("/questions/score", Fixture, NULL, set_up, test_score, tear_down);
  return g_test_run ();
}

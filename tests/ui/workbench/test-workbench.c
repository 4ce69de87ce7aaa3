#include "engine/formats/bkl-npy.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-drawing.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-weights.h"
#include "tests/support/bkl-test-workbench.h"
#include "ui/workbench/bkl-rule-choice.h"

typedef struct
{
  BklWorkbench *workbench;
  BklTestFolder *folder;
  GPtrArray *failures;
  GPtrArray *answers; /* all that were shown, from the sample's first on */
} Fixture;

static void
on_failed (Fixture *f, const char *message)
{
  g_ptr_array_add (f->failures, g_strdup (message));
}

static void
on_changed (Fixture *f)
{
  BklExplanation *explanation = f->workbench->answers->explanation;

  if (explanation != NULL && !g_ptr_array_find (f->answers, explanation, NULL))
    g_ptr_array_add (f->answers, bkl_explanation_ref (explanation));
}

static void
set_up (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  *f = (Fixture){ bkl_workbench_new ("cpu", 1), bkl_test_folder_new (), g_ptr_array_new_with_free_func (g_free),
                  g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_explanation_unref) };
  g_signal_connect_swapped (f->workbench->document, "failed", G_CALLBACK (on_failed), f);
  bkl_test_open_sample (f->workbench);
  g_signal_connect_swapped (f->workbench->answers, "notify::explanation", G_CALLBACK (on_changed), f);
  on_changed (f);
}

static void
tear_down (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_assert_cmpuint (f->failures->len, ==, 0);
  g_assert_finalize_object (f->workbench);
  bkl_test_folder_free (f->folder);
  g_ptr_array_unref (f->failures);
  g_ptr_array_unref (f->answers);
}

static void
assert_one_failure (Fixture *f, const char *pattern)
{
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (f->failures->len, ==, 1);
  g_test_message ("%s", (const char *) g_ptr_array_index (f->failures, 0));
  g_assert_true (g_pattern_match_simple (pattern, g_ptr_array_index (f->failures, 0)));
  g_ptr_array_set_size (f->failures, 0);
}

static BklQuestion *
copy_question (Fixture *f)
{
  return bkl_question_copy (f->workbench->document->question);
}

static guint
count_pictures (Fixture *f)
{
  return g_list_model_get_n_items (G_LIST_MODEL (f->workbench->document->album->pictures));
}

static void
test_drag_keeps_one_in_flight (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  guint layer = bkl_test_find_inner_layer (f->workbench->document->model, BKL_LAYER_CONV);

  for (int gamma = 1; gamma <= 5; gamma++)
    {
      BklQuestion *question = copy_question (f);

      bkl_rule_choice_set (question, "conv", &(BklRule){ BKL_RULE_GAMMA, 1, { gamma } });
      bkl_document_ask (f->workbench->document, question, NULL);
    }
  bkl_test_settle (f->workbench);

  g_assert_cmpuint (f->answers->len, ==, 3);
  g_assert_cmpfloat (((BklExplanation *) f->answers->pdata[1])->rules[layer].own.parameters[0], ==, 1);
  g_assert_cmpfloat (((BklExplanation *) f->answers->pdata[2])->rules[layer].own.parameters[0], ==, 5);
  g_assert_false (f->workbench->answers->is_outdated);
}

static void
test_newest_picture_wins (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autofree char *second = bkl_test_dup_picture (f->workbench, 1);
  g_autofree char *third = bkl_test_dup_picture (f->workbench, 2);

  bkl_document_choose_picture (f->workbench->document, second);
  bkl_document_choose_picture (f->workbench->document, third);
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (f->answers->len, ==, 2);
  g_assert_cmpstr (f->workbench->answers->explanation->question->input, ==, third);
}

static void
test_refused_question_is_taken_back (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  BklQuestion *question = copy_question (f);

  bkl_test_add (question, question->rules, "no-such-layer=flat");
  bkl_document_ask (f->workbench->document, question, NULL);
  assert_one_failure (f, "*no-such-layer*");
  g_assert_cmpuint (f->workbench->document->question->rules->len, ==, 0);
  g_assert_true (f->workbench->answers->explanation == f->answers->pdata[0]);
}

static void
test_bad_pictures_among_good (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autofree char *one = bkl_test_write_rubbish (f->folder, "one.png");
  g_autofree char *two = bkl_test_write_rubbish (f->folder, "two.png");
  g_autofree char *good = bkl_test_dup_picture (f->workbench, 3);
  guint n_pictures = count_pictures (f);

  bkl_opener_open (f->workbench->opener, NULL, (const char *const[]){ one, good, two, NULL });
  assert_one_failure (f, "*one.png* 1 other file *");
  g_assert_cmpuint (count_pictures (f), ==, n_pictures);
  g_assert_cmpstr (f->workbench->answers->explanation->question->input, ==, good);
}

static void
test_pictures_follow_to_next_model (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autofree char *model = g_strdup (f->workbench->document->model->path);
  g_autofree char *one = bkl_test_dup_picture (f->workbench, 1);
  g_autofree char *two = bkl_test_dup_picture (f->workbench, 2);

  /* The sample's own pictures leave with it. */
  bkl_opener_open (f->workbench->opener, model, NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (count_pictures (f), ==, 0);
  g_assert_null (f->workbench->answers->explanation);

  bkl_opener_open (f->workbench->opener, NULL, (const char *const[]){ one, two, NULL });
  bkl_test_settle (f->workbench);
  bkl_document_choose_picture (f->workbench->document, two);
  bkl_opener_open (f->workbench->opener, model, NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (count_pictures (f), ==, 2);
  g_assert_cmpstr (f->workbench->answers->explanation->question->input, ==, two);
}

static void
test_broad_rule_spares_first_layer (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autoptr (BklQuestion) question = copy_question (f);
  g_autofree BklLayerRules *rules = NULL;

  bkl_rule_choice_set_preset (question, "epsilon-plus-flat");
  bkl_rule_choice_set (question, "conv", &bkl_rule_get_info (BKL_RULE_GAMMA)->defaults);
  rules = bkl_question_choose_rules (question, NULL);
  for (guint i = 0; i < question->model->n_layers; i++)
    if (question->model->layers[i].kind == BKL_LAYER_CONV)
      g_assert_cmpint (rules[i].own.kind, ==, question->model->layers[i].is_first ? BKL_RULE_FLAT : BKL_RULE_GAMMA);
  g_assert_true (bkl_rule_choice_get (question, "conv").is_changed);
  g_assert_false (bkl_rule_choice_get (question, "first").is_changed);

  bkl_rule_choice_set (question, "conv", NULL);
  g_assert_cmpuint (question->rules->len, ==, 0);
}

static void
test_missing_device (void)
{
  Fixture f = { .workbench = bkl_workbench_new ("abacus", 1), .failures = g_ptr_array_new_with_free_func (g_free) };

  g_signal_connect_swapped (f.workbench->document, "failed", G_CALLBACK (on_failed), &f);
  bkl_opener_open (f.workbench->opener, "sample", NULL);
  assert_one_failure (&f, "*abacus*");
  g_assert_null (f.workbench->answers->explanation);
  g_assert_finalize_object (f.workbench);
  g_ptr_array_unref (f.failures);
}

static void
count_call (GObject *object)
{
  g_object_set_data (object, "calls", (char *) g_object_get_data (object, "calls") + 1);
}

static void
test_watch (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autoptr (GObject) watcher = g_object_new (G_TYPE_OBJECT, NULL);
  BklDocument *document = f->workbench->document;
  BklExportOptions drawing = document->drawing;
  char calls[4];

  g_object_set_data (watcher, "calls", calls);
  bkl_workbench_watch (f->workbench, "drawing can-undo", G_CALLBACK (count_call), watcher);
  bkl_cursor_choose_layer (f->workbench->cursor, 1);
  bkl_test_settle (f->workbench);
  g_assert_true (g_object_get_data (watcher, "calls") == calls);

  for (int clip = 1; clip <= 2; clip++)
    {
      drawing.look.clip = clip;
      bkl_document_set_drawing (document, &drawing, NULL);
    }
  g_main_context_iteration (NULL, FALSE);
  g_assert_true (g_object_get_data (watcher, "calls") == calls + 1);

  /* Nothing is called for a watcher that has gone. */
  bkl_document_step (document, -1);
  g_object_run_dispose (watcher);
  g_main_context_iteration (NULL, FALSE);
  g_assert_true (g_object_get_data (watcher, "calls") == calls + 1);
}

static void
test_architecture (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  BklOpener *opener = f->workbench->opener;
  BklDocument *document = f->workbench->document;

  bkl_opener_open (opener, bkl_test_write_weights ("w.safetensors", "mobilenetv3_small_100", NULL, NULL), NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpint (opener->asked, ==, BKL_SETTING_ARCHITECTURE);
  g_assert_cmpstrv (opener->choices, ((const char *[]){ "mobilenetv3_small_100", "tf_mobilenetv3_small_100", NULL }));
  bkl_opener_choose (opener, BKL_SETTING_ARCHITECTURE, "resnet18");
  bkl_test_settle (f->workbench);
  g_assert_true (opener->has_refused);
  bkl_opener_choose (opener, BKL_SETTING_ARCHITECTURE, "tf_mobilenetv3_small_100");
  bkl_test_settle (f->workbench);
  g_assert_cmpstr (document->model->settings.architecture, ==, "tf_mobilenetv3_small_100");

  /* It outlasts the dropping of corrections. */
  bkl_opener_correct (opener, NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpint (document->model->settings.sources[BKL_SETTING_ARCHITECTURE], ==, BKL_SOURCE_USER);
  g_assert_cmpstr (document->model->settings.architecture, ==, "tf_mobilenetv3_small_100");
}

static void
test_logits (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  const char *picture = bkl_test_sample ("02-trouser")->input;
  const char *model = bkl_test_write_two_outputs ();
  BklOpener *opener = f->workbench->opener;
  BklDocument *document = f->workbench->document;

  /* As with --logits. That is not kept. */
  bkl_opener_choose (opener, BKL_SETTING_LOGITS, "few");
  bkl_opener_open (opener, model, (const char *const[]){ picture, NULL });
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (document->model->n_classes, ==, 2);

  bkl_opener_open (opener, model, NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpstrv (opener->choices, ((const char *[]){ "few", "many", NULL }));
  g_assert_cmpuint (document->model->n_classes, ==, 2);
  bkl_opener_choose (opener, BKL_SETTING_LOGITS, "many");
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (document->model->n_classes, ==, 3);

  /* An answer to the question is. */
  bkl_test_open_sample (f->workbench);
  bkl_opener_open (opener, model, NULL);
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (document->model->n_classes, ==, 3);
}

static void
test_folders (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  g_autofree char *picture = bkl_test_dup_picture (f->workbench, 0);
  guint before = count_pictures (f);

  bkl_test_cli_copy (picture, "set/cat/1.png");
  bkl_test_cli_copy (picture, "set/dog/more/2.png");
  bkl_opener_open (f->workbench->opener, NULL, (const char *const[]){ bkl_test_cli_file ("set"), NULL });
  bkl_test_settle (f->workbench);
  g_assert_cmpuint (count_pictures (f), ==, before + 2);
}

static void
test_stored_session (Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
  const BklDocument *document = f->workbench->document;
  const BklCursor *cursor = f->workbench->cursor;
  g_autoptr (BklArray) then = bkl_npy_read (bkl_test_find_stored ("version-1", "window.npy"), NULL);

  bkl_test_lay_out_stored ("version-1", "window.backlit");
  bkl_opener_open_session (f->workbench->opener, bkl_test_cli_file ("window.backlit"), FALSE);
  bkl_test_settle (f->workbench);
  g_assert_cmpfloat (bkl_test_distance (f->workbench->answers->explanation->values, then), <, 1e-4);
  g_assert_cmpuint (count_pictures (f), ==, 2);
  g_assert_cmpstr (document->question->input, ==, bkl_test_cli_file ("b.png"));
  g_assert_cmpstr (cursor->outline->parts[cursor->part].title, ==, "stem.pool");
  g_assert_cmpint (document->drawing.view, ==, BKL_EXPORT_HEATMAP);
  g_assert_cmpint (document->drawing.cards, ==, BKL_CARDS_GRADIENTS);
  g_assert_cmpstr (document->drawing.look.colours->name, ==, "teal");
  g_assert_cmpfloat (document->drawing.look.clip, ==, 2);
  g_assert_cmpfloat (document->drawing.scale, ==, 0.5);
  g_assert_false (document->drawing.legend);
  g_assert_cmpuint (document->pins.n_pins, ==, 2);
  g_assert_true (document->pins.form.as_differences);
  g_assert_false (document->is_unsaved);
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add ("/workbench/drag-keeps-one-in-flight", Fixture, NULL, set_up, test_drag_keeps_one_in_flight, tear_down);
  g_test_add ("/workbench/newest-picture-wins", Fixture, NULL, set_up, test_newest_picture_wins, tear_down);
  g_test_add ("/workbench/refused-question", Fixture, NULL, set_up, test_refused_question_is_taken_back, tear_down);
  g_test_add ("/workbench/bad-pictures", Fixture, NULL, set_up, test_bad_pictures_among_good, tear_down);
  g_test_add ("/workbench/pictures-follow", Fixture, NULL, set_up, test_pictures_follow_to_next_model, tear_down);
  g_test_add ("/workbench/broad-rule", Fixture, NULL, set_up, test_broad_rule_spares_first_layer, tear_down);
  g_test_add ("/workbench/folders", Fixture, NULL, set_up, test_folders, tear_down);
  g_test_add ("/workbench/watch", Fixture, NULL, set_up, test_watch, tear_down);
  g_test_add ("/workbench/architecture", Fixture, NULL, set_up, test_architecture, tear_down);
  g_test_add ("/workbench/logits", Fixture, NULL, set_up, test_logits, tear_down);
  g_test_add ("/workbench/stored-session", Fixture, NULL, set_up, test_stored_session, tear_down);
  g_test_add_func ("/workbench/missing-device", test_missing_device);
  return g_test_run ();
}

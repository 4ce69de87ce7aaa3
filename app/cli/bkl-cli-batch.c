/* Pictures go in chunks: all cores read them, the engine answers one after the other, and all cores draw. */

#include "app/cli/bkl-cli-batch.h"

#include <errno.h>

#include "app/cli/bkl-cli-inputs.h"
#include "app/cli/bkl-cli-progress.h"
#include "app/cli/bkl-cli-table.h"
#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-processors.h"
#include "engine/base/bkl-user-file.h"
#include "engine/formats/bkl-npy.h"

#define MOST_THREADS 16
#define PICTURES_PER_THREAD 4

typedef struct
{
  BklCli *cli;
  const BklCliBatch *batch;
  GStrv pictures, names;
  const char *const *suffixes; /* of the files that each picture gets */
  guint n_pictures, n_threads, n_done, n_skipped, n_warned;
  char *table_path, *first_problem, *first_warning;
  BklDraft *table; /* NULL without --out */
  BklCliProgress progress;
} Run;

typedef struct
{
  guint index;
  BklModel *model; /* at the size for this picture */
  BklInput *input;
  BklExplanation *explanation, *for_cards;
  GError *problem; /* with the picture */
  GError *failure; /* in writing, which ends the run */
} Item;

static void
clear_run (Run *run)
{
  g_strfreev (run->pictures);
  g_strfreev (run->names);
  g_free (run->table_path);
  g_free (run->first_problem);
  g_free (run->first_warning);
  g_clear_pointer (&run->table, bkl_draft_free);
  bkl_cli_progress_clear (&run->progress);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, clear_run)

static void
clear_item (gpointer data)
{
  Item *item = data;

  g_clear_pointer (&item->model, bkl_model_unref);
  g_clear_pointer (&item->input, bkl_input_unref);
  g_clear_pointer (&item->explanation, bkl_explanation_unref);
  g_clear_pointer (&item->for_cards, bkl_explanation_unref);
  g_clear_error (&item->problem);
  g_clear_error (&item->failure);
}

gboolean
bkl_cli_batch_is_asked (const BklCli *cli)
{
  return cli->operands[2] != NULL || g_file_test (cli->operands[1], G_FILE_TEST_IS_DIR) || cli->options.folder != NULL
         || cli->options.suffixes != NULL;
}

static char *
get_output (const Run *run, guint index, const char *suffix)
{
  g_autofree char *name = g_strconcat (run->names[index], ".", suffix, NULL);

  return g_build_filename (run->cli->options.folder, name, NULL);
}

static gboolean
check_options (const BklCliOptions *options, const BklCliBatch *batch, GError **error)
{
  if (options->png != NULL || options->npy != NULL)
    return BKL_FAIL (error, USAGE, _ ("-o and --npy take one picture. For many, give --out DIR, and perhaps --write."));
  if (options->folder == NULL && (batch->method != BKL_METHOD_NONE || options->suffixes != NULL))
    return BKL_FAIL (error, USAGE, _ ("Say with --out DIR where to keep the results."));
  for (char **suffix = options->suffixes; batch->method == BKL_METHOD_NONE && suffix != NULL && *suffix != NULL;
       suffix++)
    if (!g_str_equal (*suffix, "npy"))
      return BKL_FAIL (error, USAGE, _ ("A prediction alone has no heatmap to draw."));
  return TRUE;
}

static gboolean
is_foreign (const Run *run, const char *path)
{
  if (g_str_equal (path, run->table_path))
    return bkl_user_file_is_foreign (path, (const char *[]){ BKL_CLI_TABLE_MARK, NULL });
  return g_str_has_suffix (path, ".npy") ? bkl_user_file_is_foreign (path, (const char *[]){ BKL_NPY_MARK, NULL })
                                         : bkl_export_is_foreign (path);
}

/* Before any work, so that a refusal leaves nothing half done. */
static gboolean
guard_outputs (Run *run, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  run->table_path = g_build_filename (run->cli->options.folder, run->batch->table, NULL);
  g_ptr_array_add (paths, g_strdup (run->table_path));
  for (guint i = 0; i < run->n_pictures; i++)
    for (const char *const *suffix = run->suffixes; *suffix != NULL; suffix++)
      g_ptr_array_add (paths, get_output (run, i, *suffix));
  for (guint i = 0; i < paths->len; i++)
    bkl_user_file_guard (paths->pdata[i]);
  if (!bkl_cli_check_unguarded (run->cli->operands, error) || !bkl_cli_check_unguarded (run->pictures, error))
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    if (!bkl_cli_check_replaceable (run->cli, paths->pdata[i], is_foreign (run, paths->pdata[i]), error))
      return FALSE;
  return TRUE;
}

/* The next run would take them for pictures. */
static gboolean
check_apart (const Run *run, GError **error)
{
  g_autofree char *folder = bkl_user_file_identify (run->cli->options.folder);

  for (char **operand = run->cli->operands + 1; run->suffixes[0] != NULL && folder != NULL && *operand != NULL;
       operand++)
    {
      g_autofree char *identity = bkl_user_file_identify (*operand);

      if (g_strcmp0 (identity, folder) == 0)
        return BKL_FAIL (error, OUTPUT, _ ("The results would lie among the pictures. Give --out another folder."));
    }
  return TRUE;
}

static gboolean
make_folder_for (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_mkdir_with_parents (folder, 0777) == 0 || bkl_file_fail_writing (folder, g_strerror (errno), error);
}

static gboolean
begin_table (Run *run, GError **error)
{
  g_autoptr (GString) csv = g_string_new (NULL);

  bkl_cli_table_append_headings (csv, run->cli->question);
  return make_folder_for (run->table_path, error) && (run->table = bkl_draft_new (run->table_path, error)) != NULL
         && bkl_draft_write (run->table, csv->str, csv->len, error);
}

static void
load (gpointer data, gpointer run)
{
  Item *item = data;

  if (item->problem == NULL)
    item->input = bkl_input_load (((Run *) run)->pictures[item->index], &item->model->facts, &item->model->settings,
                                  &item->problem);
}

/* `answer` stays NULL if the picture has a problem. */
static gboolean
ask (const Run *run, const BklQuestion *question, Item *item, BklExplanation **answer, GError **error)
{
  g_auto (BklCase) one = { .input = item->input };

  if (question == NULL || item->problem != NULL)
    return TRUE;
  if (!bkl_explainer_ask_many (run->cli->explainer, question, &one, 1, 1, NULL, error))
    return FALSE;
  item->problem = g_steal_pointer (&one.problem);
  *answer = item->problem == NULL ? bkl_explanation_ref (one.explanations->pdata[0]) : NULL;
  return TRUE;
}

static gboolean
answer (const Run *run, Item *item, GError **error)
{
  const BklExportOptions *drawing = &run->cli->options.drawing;
  g_autoptr (BklQuestion) question = bkl_question_copy (run->cli->question), for_cards = NULL;

  if (item->problem != NULL)
    return TRUE;
  bkl_question_set_model (question, item->model);
  for_cards = drawing->view >= BKL_EXPORT_LAYERS ? bkl_card_content_new_question (drawing->cards, question) : NULL;
  return ask (run, question, item, &item->explanation, error) && ask (run, for_cards, item, &item->for_cards, error);
}

static gboolean
write_array (const Run *run, const Item *item, const char *path, GError **error)
{
  g_autoptr (BklArray) array = run->batch->dup_array (item->explanation);
  g_autoptr (GBytes) bytes = bkl_npy_encode (array);

  return bkl_file_replace (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}

static void
write_files (gpointer data, gpointer user_data)
{
  const Run *run = user_data;
  Item *item = data;

  for (const char *const *suffix = run->suffixes; item->problem == NULL && item->failure == NULL && *suffix != NULL;
       suffix++)
    {
      g_autofree char *path = get_output (run, item->index, *suffix);

      if (!make_folder_for (path, &item->failure))
        return;
      if (g_str_equal (*suffix, "npy"))
        write_array (run, item, path, &item->failure);
      else
        bkl_export_drawing (item->explanation, item->for_cards, &run->cli->options.drawing,
                            bkl_export_find_format (path), path, &item->failure);
    }
}

static void
for_each_in_parallel (Run *run, GArray *items, GFunc work)
{
  GThreadPool *pool = g_thread_pool_new (work, run, (int) run->n_threads, FALSE, NULL);

  for (guint i = 0; i < items->len; i++)
    g_thread_pool_push (pool, &g_array_index (items, Item, i), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
}

/* The verb's report for this picture alone, but for the account's layers, which would fill the memory. */
static void
report_json (const Run *run, const BklCliResult *result)
{
  BklCli alone = *run->cli;
  JsonObject *json;

  alone.report = bkl_cli_report_new ();
  alone.model = result->explanation->question->model;
  json = alone.report->json;
  bkl_json_set_text (json, "input", result->input);
  if (result->map != NULL)
    bkl_json_set_text (json, "map", result->map);
  run->batch->report (&alone, result->explanation);
  if (json_object_has_member (json, "account"))
    json_object_remove_member (json_object_get_object_member (json, "account"), "layers");
  bkl_cli_report_list_warnings (alone.report);
  json_array_add_object_element (json_object_get_array_member (run->cli->report->json, "pictures"),
                                 json_object_ref (json));
  bkl_cli_report_free (alone.report);
}

static void
report_problem (Run *run, const BklCliResult *result)
{
  JsonObject *object = bkl_json_append_object (run->cli->report->json, "skipped");

  bkl_json_set_text (object, "input", result->input);
  bkl_json_set_text (object, "problem", result->problem);
  bkl_cli_report_say (run->cli->report, _ ("Skipped “%s”: %s"), result->input, result->problem);
  if (run->n_skipped++ == 0)
    run->first_problem = g_strdup (result->problem);
}

static gboolean
report (Run *run, Item *item, GError **error)
{
  gboolean is_done = item->problem == NULL;
  g_autofree char *map = is_done && run->suffixes[0] != NULL ? get_output (run, item->index, run->suffixes[0]) : NULL;
  const BklCliResult result = { run->pictures[item->index], map, is_done ? item->explanation : NULL,
                                is_done ? NULL : item->problem->message };
  const BklNotice *warning = is_done ? bkl_notices_find_gravest (item->explanation->notices) : NULL;
  g_autoptr (GString) csv = g_string_new (NULL);

  if (item->failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&item->failure));
      return FALSE;
    }
  if (!is_done)
    report_problem (run, &result);
  else if (run->cli->options.json)
    report_json (run, &result);
  else if (run->table == NULL)
    bkl_cli_table_say (run->cli->report, &result);
  if (warning != NULL && run->n_warned++ == 0)
    run->first_warning = g_strdup_printf ("%s: %s", result.input, warning->text);
  if (run->table == NULL)
    return TRUE;
  bkl_cli_table_append (csv, run->cli->question, &result);
  return bkl_draft_write (run->table, csv->str, csv->len, error);
}

static void
show_progress (Run *run, guint n_done)
{
  g_autofree char *text = g_strdup_printf (_ ("%u of %u pictures"), n_done, run->n_pictures);

  bkl_cli_progress_show (&run->progress, (double) n_done / run->n_pictures, text);
}

/* A model whose size follows the picture's is built again for each new size, so a chunk ends with such a picture. */
static GArray *
take_chunk (Run *run)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));
  BklCli *cli = run->cli;

  g_array_set_clear_func (items, clear_item);
  while (run->n_done + items->len < run->n_pictures && items->len < PICTURES_PER_THREAD * run->n_threads)
    {
      Item item = { .index = run->n_done + items->len };

      item.model = bkl_model_suit_file (cli->model, run->pictures[item.index], &item.problem);
      g_array_append_val (items, item);
      if (item.model != NULL && item.model != cli->model)
        {
          if (bkl_model_follows_pictures (item.model))
            {
              bkl_model_unref (cli->model);
              cli->model = bkl_model_ref (item.model);
            }
          break;
        }
    }
  return items;
}

static gboolean
run_chunk (Run *run, GError **error)
{
  g_autoptr (GArray) items = take_chunk (run);

  for_each_in_parallel (run, items, load);
  for (guint i = 0; i < items->len; i++)
    {
      show_progress (run, run->n_done + i);
      if (!answer (run, &g_array_index (items, Item, i), error))
        return FALSE;
    }
  for_each_in_parallel (run, items, write_files);
  for (guint i = 0; i < items->len; i++)
    if (!report (run, &g_array_index (items, Item, i), error))
      return FALSE;
  run->n_done += items->len;
  return TRUE;
}

static gboolean
finish (Run *run, GError **error)
{
  BklCliReport *report = run->cli->report;

  if (run->n_skipped == run->n_pictures)
    return BKL_FAIL (error, INPUT, _ ("No picture could be answered. The first failed so: %s"), run->first_problem);
  if (run->n_skipped > 0)
    bkl_notices_add (report->notices, BKL_NOTICE_FILE,
                     ngettext ("%u picture was skipped.", "%u pictures were skipped.", run->n_skipped), run->n_skipped);
  if (run->n_warned > 0)
    bkl_notices_add (
        report->notices, BKL_NOTICE_FILE,
        ngettext ("%u picture has a warning. %s", "%u pictures have a warning. The first is %s", run->n_warned),
        run->n_warned, run->first_warning);
  if (run->table == NULL)
    return TRUE;
  bkl_json_set_text (report->json, "table", run->table_path);
  bkl_cli_report_say (report, _ ("Pictures: %u. Skipped: %u. The table is “%s”."), run->n_pictures, run->n_skipped,
                      run->table_path);
  return bkl_draft_commit (run->table, error);
}

gboolean
bkl_cli_batch_run (BklCli *cli, const BklCliBatch *batch, GError **error)
{
  static const char *const usual_suffixes[] = { "png", NULL };
  const BklCliOptions *options = &cli->options;
  guint allowed = bkl_processors_count_threads ("/", g_get_num_processors ());
  g_auto (Run) run = { .cli = cli, .batch = batch };

  run.suffixes = options->suffixes != NULL ? (const char *const *) options->suffixes
                                           : usual_suffixes + (batch->method == BKL_METHOD_NONE);
  if (!check_options (options, batch, error)
      || (run.pictures = bkl_cli_inputs_list (cli->operands + 1, run.suffixes[0] != NULL ? options->folder : NULL,
                                              cli->report->notices, error))
             == NULL)
    return FALSE;
  run.n_pictures = g_strv_length (run.pictures);
  run.n_threads = MIN (options->threads > 0 ? options->threads : allowed, MOST_THREADS);
  run.names = bkl_cli_inputs_name (cli->operands + 1, run.pictures);
  cli->is_for_all_sizes = TRUE;
  if ((options->folder != NULL && !(check_apart (&run, error) && guard_outputs (&run, error)))
      || !bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  if (batch->method == BKL_METHOD_NONE)
    {
      cli->question->method = BKL_METHOD_NONE;
      cli->question->every_layer = FALSE;
    }
  if (!bkl_explainer_plan (cli->explainer, cli->question, error)
      || (options->folder != NULL && !begin_table (&run, error)))
    return FALSE;
  bkl_json_add_array (cli->report->json, "pictures");
  bkl_json_add_array (cli->report->json, "skipped");
  while (run.n_done < run.n_pictures)
    if (!run_chunk (&run, error))
      return FALSE;
  return finish (&run, error);
}

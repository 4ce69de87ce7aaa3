#include <math.h>

#include "app/cli/bkl-cli-download.h"
#include "app/cli/bkl-cli-figure.h"
#include "app/cli/bkl-cli-normalise.h"
#include "app/cli/bkl-cli-study.h"
#include "engine/base/bkl-checksum.h"

#define QUESTION_OPTIONS                                                                                               \
  (BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET | BKL_OPTIONS_METHOD | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER)

typedef struct
{
  guint n;
  BklCliOptions changes[BKL_MOST_SIDES]; /* the first has none */
} Sides;

static void
sides_clear (Sides *all)
{
  for (guint i = 0; i < BKL_MOST_SIDES; i++)
    bkl_cli_options_clear (&all->changes[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sides, sides_clear)

static gboolean
parse_changes (BklCliOptions *changes, const char *text, GError **error)
{
  g_autofree char *line = g_strconcat ("compare ", text, NULL);
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) arguments = NULL;

  if (!g_shell_parse_argv (line, NULL, &arguments, &cause)
      || !bkl_cli_options_parse (changes, QUESTION_OPTIONS | BKL_OPTIONS_SIDE, "", NULL, &arguments, &cause))
    /* Translators: options as the user wrote them, then a sentence on what is wrong. */
    return BKL_FAIL (error, USAGE, _ ("In --versus “%s”: %s"), text, cause->message);
  return arguments[1] == NULL
         || BKL_FAIL (error, USAGE, _ ("In --versus “%s”, “%s” is no option. Write it like --versus '--target 3'."),
                      text, arguments[1]);
}

static gboolean
parse_sides (const BklCli *cli, Sides *all, GError **error)
{
  char **versus = cli->options.versus;
  gboolean has_many = cli->operands[2] != NULL || g_file_test (cli->operands[1], G_FILE_TEST_IS_DIR);

  all->n = versus != NULL ? g_strv_length (versus) + 1 : 1;
  if ((all->n < 2 && !has_many) || all->n > BKL_MOST_SIDES)
    return BKL_FAIL (error, USAGE, _ ("Give --versus from 1 to %d times, as in --versus '--target 3'."),
                     BKL_MOST_SIDES - 1);
  for (guint i = 1; i < all->n; i++)
    if (!parse_changes (&all->changes[i], versus[i - 1], error))
      return FALSE;
    else if (has_many && all->changes[i].other_input != NULL)
      return BKL_FAIL (error, USAGE,
                       _ ("With several pictures, each has a row of its own. Leave --input out of --versus."));
  return TRUE;
}

static gboolean
list_rows (BklCli *cli, GError **error)
{
  char **captions = cli->options.row_captions;
  guint n_rows, n_captions = captions != NULL ? g_strv_length (captions) : 0;

  cli->rows = bkl_cli_inputs_list (cli->operands + 1, NULL, cli->report->notices, error);
  if (cli->rows == NULL)
    return FALSE;
  n_rows = g_strv_length (cli->rows);
  if (n_rows == 0 || n_rows > BKL_MOST_ROWS)
    return BKL_FAIL (error, USAGE, _ ("A figure has from 1 to %d pictures, and these are %u."), BKL_MOST_ROWS, n_rows);
  return n_captions <= n_rows || BKL_FAIL (error, USAGE, _ ("Give --row-caption at most once for each picture."));
}

/* The command's own options hold for the other model too. */
static gboolean
carry (BklCli *cli, BklQuestion *question, const char *name, GError **error)
{
  g_autoptr (BklModel) model = NULL;

  if ((model = bkl_cli_obtain_model (name, &cli->options.settings, error)) == NULL
      || !bkl_cli_normalise (cli, &model, (char *[]){ question->input, NULL }, error))
    return FALSE;
  bkl_notices_extend (cli->report->notices, model->notices);
  return bkl_question_carry (question, model, cli->report->notices, error);
}

/* On the same picture, a side that names no class or object explains the first side's, even if its likeliest is
 * another. */
static gboolean
pin_side (BklCli *cli, const Sides *all, guint index, GError **error)
{
  const BklCliOptions *changes = &all->changes[index];
  g_autoptr (BklQuestion) question = bkl_question_copy (cli->question);
  const char *picture = changes->other_input != NULL ? changes->other_input : cli->rows[0];
  g_autofree char *checksum = bkl_checksum_files (&picture, 1, error);
  gboolean names_class = changes->target != NULL || changes->query != NULL,
           names_rival = changes->against != NULL || changes->query != NULL;
  BklPin pin;

  if (checksum == NULL)
    return FALSE;
  bkl_question_set_input (question, picture);

  /* What the side replaces need not exist in its model. */
  if (names_class || names_rival)
    g_clear_pointer (&question->aim.query, g_free);
  question->aim.class_index = names_class ? BKL_NO_CLASS : question->aim.class_index;
  question->aim.against = names_rival ? BKL_NO_CLASS : question->aim.against;
  if (changes->other_model != NULL && !carry (cli, question, changes->other_model, error))
    return FALSE;
  if (!bkl_cli_question_apply (question, changes, error))
    return FALSE;
  pin = bkl_pin_new (question, checksum);
  pin.follows = changes->other_input == NULL && index > 0 && !names_class && changes->n_wheres == 0;
  if (changes->other_input != NULL)
    bkl_pin_keep_picture (&pin, picture);
  bkl_pin_set_caption (&pin, index > 0 ? changes->caption : cli->options.caption);
  bkl_pins_add (&cli->pins, pin);
  return TRUE;
}

static void
report_parting (BklCli *cli, JsonObject *json, const BklParting *parting)
{
  g_autofree char *summary = bkl_parting_describe (parting);

  for (guint i = 0; i < parting->pairs->len; i++)
    {
      const BklLayerPair *pair = &g_array_index (parting->pairs, BklLayerPair, i);
      const char *name = parting->model->layers[pair->layer].name;
      JsonObject *object = bkl_json_append_object (json, "layers");

      json_object_set_string_member (object, "name", name);
      json_object_set_string_member (object, "other_name", parting->other->layers[pair->other_layer].name);
      bkl_json_set_number (object, "distance", pair->distance);
      if ((int) i == parting->first)
        json_object_set_string_member (json, "first", name);
      if ((int) i == parting->steepest)
        json_object_set_string_member (json, "steepest", name);
    }
  bkl_cli_report_say (cli->report, "%s", summary);
}

static void
report_side (BklCli *cli, JsonObject *row, const BklComparison *comparison, guint index)
{
  const BklExplanation *explanation = comparison->sides[index];
  JsonObject *object = bkl_json_append_object (row, "sides");
  g_autofree char *picture = g_filename_display_name (explanation->question->input);
  JsonArray *by_rank, *linear;

  bkl_cli_report_say (cli->report, "%c: %s, %s", 'A' + index, explanation->question->model->title, picture);
  json_object_set_string_member (object, "model", explanation->question->model->title);
  json_object_set_string_member (object, "input", picture);
  bkl_cli_question_report (cli->report, object, explanation);
  bkl_notices_extend (cli->report->notices, explanation->notices);
  by_rank = bkl_json_add_array (object, "correlations");
  linear = bkl_json_add_array (object, "linear_correlations");
  for (guint i = 0; i < comparison->n_sides; i++)
    {
      double correlation = comparison->correlations[index][i];
      g_autofree char *number = bkl_word_correlation (correlation);

      /* Ranking takes a while, and only the JSON has its result. */
      if (cli->options.json)
        bkl_json_append_number (by_rank, bkl_comparison_correlate_ranks (comparison, index, i));
      bkl_json_append_number (linear, correlation);
      if (i < index && isfinite (correlation))
        bkl_cli_report_say (cli->report, _ ("Correlation with %c: %s"), 'A' + i, number);
    }
  if (comparison->partings[index] != NULL)
    report_parting (cli, bkl_json_add_object (object, "parting"), comparison->partings[index]);
}

/* The first row's members stand at the top too. */
static void
report_row (BklCli *cli, const BklFigureRow *row, gboolean is_first)
{
  JsonObject *object = bkl_json_append_object (cli->report->json, "rows");
  g_autofree char *picture = g_filename_display_name (row->path);

  json_object_set_string_member (object, "input", picture);
  for (guint i = 0; i < row->comparison->n_sides; i++)
    report_side (cli, object, row->comparison, i);
  if (!is_first)
    return;
  json_object_set_boolean_member (cli->report->json, "normalised", row->comparison->is_normalised);
  json_object_set_member (cli->report->json, "sides", json_object_dup_member (object, "sides"));
}

static gboolean
compare (BklCli *cli, GError **error)
{
  g_auto (Sides) all = { 0 };
  g_autoptr (BklFigure) figure = NULL;
  g_autoptr (BklArray) maps = NULL;
  char **captions = cli->options.row_captions;

  if (!parse_sides (cli, &all, error) || !bkl_cli_study_check_view (cli, error) || !list_rows (cli, error)
      || !bkl_figure_form_read_json (&cli->pins.form, cli->options.given_form, error)
      || !bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  for (guint i = 0; i < all.n; i++)
    if (!pin_side (cli, &all, i, error))
      return FALSE;
  figure = bkl_cli_figure_make (cli, error);
  if (figure == NULL)
    return FALSE;
  for (guint i = 0; i < figure->n_rows; i++)
    report_row (cli, &figure->rows[i], i == 0);
  for (guint i = 0; captions != NULL && captions[i] != NULL; i++)
    bkl_pins_set_row_caption (&cli->pins, figure->rows[i].checksum, captions[i]);
  maps = bkl_figure_stack_maps (figure);
  return bkl_cli_write_files (cli, maps, bkl_cli_figure_draw, figure, error);
}

const BklVerb bkl_verb_compare = { "compare", "MODEL INPUT…",
                                   N_ ("Draw a figure, with pictures down and questions across"),
                                   BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | QUESTION_OPTIONS | BKL_OPTIONS_NPY
                                       | BKL_OPTIONS_DRAWING | BKL_OPTIONS_VERSUS | BKL_OPTIONS_FIGURE,
                                   compare };

#include "app/cli/bkl-cli.h"

typedef struct
{
  const char *field;
  const char *title;
  /* Changes the question before a run, so that it differs from the run before. */
  void (*change) (BklCli *cli, BklQuestion *question, guint run);
} Figure;

static void
change_image (BklCli *cli, BklQuestion *question G_GNUC_UNUSED, guint run G_GNUC_UNUSED)
{
  bkl_explainer_forget_picture (cli->explainer);
}

static void
change_target (BklCli *cli, BklQuestion *question, guint run G_GNUC_UNUSED)
{
  question->target = (question->target + 1) % (int) cli->model->n_classes;
}

/* The line comes last, so that it wins on every convolution. */
static void
change_rule (BklCli *cli G_GNUC_UNUSED, BklQuestion *question, guint run)
{
  if (run > 0)
    g_ptr_array_remove_index (question->rules, question->rules->len - 1);
  g_ptr_array_add (question->rules, g_strdup_printf ("conv=gamma:%g", 0.3 + 0.01 * (run % 20)));
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

/* The first run warms up, and is not counted. */
static gboolean
measure (BklCli *cli, const Figure *figure, GError **error)
{
  g_autoptr (BklQuestion) question = bkl_question_copy (cli->question);
  guint runs = cli->options.runs;
  g_autofree gint64 *times = g_new (gint64, runs + 1);
  double median;

  for (guint run = 0; run <= runs; run++)
    {
      g_autoptr (BklExplanation) explanation = NULL;

      figure->change (cli, question, run);
      times[run] = -g_get_monotonic_time ();
      explanation = bkl_explainer_ask (cli->explainer, question, NULL, error);
      times[run] += g_get_monotonic_time ();
      if (explanation == NULL)
        return FALSE;
    }
  qsort (times + 1, runs, sizeof *times, compare_times);
  median = (double) (times[1 + (runs - 1) / 2] + times[1 + runs / 2]) / 2 / 1000;
  bkl_json_set_number (cli->report->json, figure->field, median);
  bkl_cli_report_say (cli->report, _ ("%9.1f ms  %s"), median, _ (figure->title));
  return TRUE;
}

static gboolean
has_convolution (const BklModel *model)
{
  for (guint i = 0; i < model->n_layers; i++)
    if (model->layers[i].kind == BKL_LAYER_CONV)
      return TRUE;
  return FALSE;
}

static gboolean
bench (BklCli *cli, GError **error)
{
  static const Figure image = { "new_image_ms", N_ ("a new image"), change_image };
  static const Figure target = { "new_target_ms", N_ ("a new target"), change_target };
  static const Figure rule = { "new_rule_ms", N_ ("a new γ for all convolutions"), change_rule };

  if (!bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  cli->question->every_layer = FALSE;
  json_object_set_int_member (cli->report->json, "runs", cli->options.runs);
  if (!measure (cli, &image, error) || !measure (cli, &target, error))
    return FALSE;
  return cli->question->method != BKL_METHOD_LRP || !has_convolution (cli->model) || measure (cli, &rule, error);
}

const BklVerb bkl_verb_bench = { "bench", "MODEL INPUT", N_ ("Time a new image, a new target and a new rule"),
                                 BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET
                                     | BKL_OPTIONS_RUNS,
                                 bench };

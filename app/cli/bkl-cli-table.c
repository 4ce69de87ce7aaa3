#include "app/cli/bkl-cli-table.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/formats/bkl-csv.h"

typedef struct
{
  int class_index; /* or BKL_NO_CLASS */
  double numbers[5];
} Row;

static const struct
{
  const char *headings;
  guint n_numbers;
} columns[BKL_N_TASKS] = {
  [BKL_TASK_CLASSIFY] = { "logit,probability", 2 },
  [BKL_TASK_DETECT] = { "score,left,top,right,bottom", 5 },
  [BKL_TASK_SEGMENT] = { "share", 1 },
  [BKL_TASK_REGRESS] = { "value", 1 },
  [BKL_TASK_EMBED] = { "similarity", 1 },
  [BKL_TASK_NONE] = { "value", 1 },
};

static const Row empty_row = { BKL_NO_CLASS, { NAN, NAN, NAN, NAN, NAN } };

static Row
describe_object (const BklObject *object)
{
  return (Row){ (int) object->class_index,
                { object->score, object->box.left, object->box.top, object->box.right, object->box.bottom } };
}

static Row
describe_class (const BklPrediction *prediction, guint class_index)
{
  return (Row){ (int) class_index,
                { prediction->shares != NULL ? prediction->shares[class_index] : prediction->logits[class_index],
                  prediction->probabilities != NULL ? prediction->probabilities[class_index] : NAN } };
}

static Row
describe_target (const BklExplanation *explanation)
{
  const BklQuestion *question = explanation->question;
  const BklTarget *target = &explanation->target;

  if (target->object != NULL)
    return describe_object (target->object);
  if (question->aim.start == NULL && bkl_model_has_classes (question->model))
    return describe_class (&explanation->prediction, target->class_index);
  if (question->aim.like != NULL)
    return (Row){ BKL_NO_CLASS, { explanation->prediction.logits[0] } };
  return question->method != BKL_METHOD_NONE ? (Row){ BKL_NO_CLASS, { target->value, NAN, NAN, NAN, NAN } } : empty_row;
}

/* Whether a prediction has a row for the class at this place of its ranking. */
static gboolean
is_listed (const BklExplanation *explanation, guint place)
{
  const BklSettings *settings = &explanation->question->model->settings;
  const BklPrediction *prediction = &explanation->prediction;
  guint class_index = prediction->ranking[place];

  if (prediction->shares != NULL)
    return prediction->shares[class_index] > 0;
  return place == 0 || settings->task == BKL_TASK_REGRESS
         || (settings->head == BKL_HEAD_SIGMOID && prediction->probabilities[class_index] > 0.5F);
}

/* There is at least one. */
static GArray *
list_rows (const BklExplanation *explanation)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));
  const BklModel *model = explanation != NULL ? explanation->question->model : NULL;
  const BklPrediction *prediction = explanation != NULL ? &explanation->prediction : NULL;
  Row row;

  if (explanation != NULL && (explanation->question->method != BKL_METHOD_NONE || !bkl_model_has_classes (model)))
    {
      row = describe_target (explanation);
      g_array_append_val (rows, row);
    }
  else if (explanation != NULL && prediction->objects != NULL)
    for (guint i = 0; i < prediction->objects->len; i++)
      {
        row = describe_object (&g_array_index (prediction->objects, BklObject, i));
        g_array_append_val (rows, row);
      }
  else
    for (guint i = 0; explanation != NULL && i < model->n_classes; i++)
      if (is_listed (explanation, i))
        {
          row = describe_class (prediction, model->settings.task == BKL_TASK_REGRESS ? i : prediction->ranking[i]);
          g_array_append_val (rows, row);
        }
  if (rows->len == 0)
    g_array_append_val (rows, empty_row);
  return rows;
}

/* Where a class may be explained that is not the answer. */
static gboolean
shows_prediction (const BklQuestion *question)
{
  return question->method != BKL_METHOD_NONE && question->model->settings.task == BKL_TASK_CLASSIFY;
}

void
bkl_cli_table_append_headings (GString *csv, const BklQuestion *question)
{
  g_string_append_printf (csv, BKL_CLI_TABLE_MARK "%s,%smap,warning,problem\r\n",
                          columns[question->model->settings.task].headings,
                          shows_prediction (question) ? "prediction,predicted_label," : "");
}

static void
append_text (GString *csv, const char *text, const char *end)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);

  bkl_csv_append_text (csv, valid);
  g_string_append (csv, end);
}

static void
append_class (GString *csv, const BklModel *model, int class_index)
{
  g_autofree char *label = class_index >= 0 ? bkl_model_dup_label (model, class_index) : NULL;

  bkl_csv_append_number (csv, class_index >= 0 ? (double) class_index : NAN);
  g_string_append_c (csv, ',');
  append_text (csv, label, ",");
}

static char *
word_warnings (const BklExplanation *explanation)
{
  GString *text = g_string_new (NULL);

  if (explanation != NULL)
    bkl_notices_print (explanation->notices, text, " ");
  return g_string_free (text, FALSE);
}

void
bkl_cli_table_append (GString *csv, const BklQuestion *question, const BklCliResult *result)
{
  const BklExplanation *explanation = result->explanation;
  g_autoptr (GArray) rows = list_rows (explanation);
  g_autofree char *warnings = word_warnings (explanation);

  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);

      append_text (csv, result->input, ",");
      append_class (csv, question->model, row->class_index);
      for (guint k = 0; k < columns[question->model->settings.task].n_numbers; k++)
        {
          bkl_csv_append_number (csv, row->numbers[k]);
          g_string_append_c (csv, ',');
        }
      if (shows_prediction (question))
        append_class (csv, question->model,
                      explanation != NULL ? (int) explanation->prediction.ranking[0] : BKL_NO_CLASS);
      append_text (csv, result->map, ",");
      append_text (csv, warnings, ",");
      append_text (csv, result->problem, "\r\n");
    }
}

void
bkl_cli_table_say (BklCliReport *report, const BklCliResult *result)
{
  const BklModel *model = result->explanation->question->model;
  g_autoptr (GArray) rows = list_rows (result->explanation);
  g_autofree char *warnings = word_warnings (result->explanation);

  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);
      g_autofree char *label = row->class_index >= 0 ? bkl_model_dup_label (model, row->class_index) : g_strdup ("");
      g_autofree char *score = row->class_index >= 0 && model->settings.task != BKL_TASK_DETECT
                                   ? bkl_prediction_word_score (&result->explanation->prediction, row->class_index)
                               : isnan (row->numbers[0]) ? g_strdup ("-")
                                                         : g_strdup_printf ("%.3f", row->numbers[0]);

      bkl_cli_report_say (report, "%s  %s  %s", result->input, score, label);
    }
  if (*warnings != '\0')
    bkl_cli_report_say (report, "  %s", warnings);
}

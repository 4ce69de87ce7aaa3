#include "app/cli/bkl-cli-batch.h"
#include "engine/base/bkl-memory.h"

static BklArray *
list_objects (const GArray *objects)
{
  BklArray *table = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { objects->len, 6 } });

  for (gsize i = 0; i < objects->len; i++)
    {
      const BklObject *object = &g_array_index (objects, BklObject, i);
      const double row[] = { object->box.left,   object->box.top, object->box.right,
                             object->box.bottom, object->score,   object->class_index };

      for (gsize k = 0; k < G_N_ELEMENTS (row); k++)
        table->floats[i * G_N_ELEMENTS (row) + k] = (float) row[k];
    }
  return table;
}

static BklArray *
dup_array (const BklExplanation *explanation)
{
  return explanation->prediction.objects != NULL && explanation->question->layer == NULL
             ? list_objects (explanation->prediction.objects)
             : bkl_array_ref (explanation->values);
}

static gboolean
predict (BklCli *cli, GError **error)
{
  static const BklCliBatch batch = { BKL_METHOD_NONE, "predictions.csv", bkl_cli_report_prediction, dup_array };
  g_autoptr (BklExplanation) explanation = NULL;
  g_autoptr (BklArray) array = NULL;

  if (bkl_cli_batch_is_asked (cli))
    return bkl_cli_batch_run (cli, &batch, error);
  bkl_memory_forgo_huge_pages ();
  if (!bkl_cli_open (cli, BKL_RUN_ONCE, error))
    return FALSE;
  cli->question->method = BKL_METHOD_NONE;
  cli->question->every_layer = FALSE;
  explanation = bkl_explainer_ask (cli->explainer, cli->question, NULL, error);
  if (explanation == NULL)
    return FALSE;
  bkl_cli_report_prediction (cli, explanation);
  array = dup_array (explanation);
  return bkl_cli_write_npy (cli, array, error);
}

const BklVerb bkl_verb_predict = { "predict", "MODEL INPUT…",
                                   N_ ("Give the model’s answer: its classes, objects, regions or values"),
                                   BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER
                                       | BKL_OPTIONS_NPY | BKL_OPTIONS_LIKE | BKL_OPTIONS_BATCH,
                                   predict };

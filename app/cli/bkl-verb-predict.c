#include "app/cli/bkl-cli.h"
#include "engine/base/bkl-memory.h"

static gboolean
predict (BklCli *cli, GError **error)
{
  g_autoptr (BklExplanation) explanation = NULL;

  bkl_memory_forgo_huge_pages ();
  if (!bkl_cli_open (cli, BKL_RUN_ONCE, error))
    return FALSE;
  cli->question->method = BKL_METHOD_NONE;
  cli->question->every_layer = FALSE;
  explanation = bkl_explainer_ask (cli->explainer, cli->question, NULL, error);
  if (explanation == NULL)
    return FALSE;
  bkl_cli_report_prediction (cli, explanation);
  return bkl_cli_write_npy (cli, explanation->values, error);
}

const BklVerb bkl_verb_predict = { "predict", "MODEL INPUT", N_ ("Name the five likeliest classes"),
                                   BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER
                                       | BKL_OPTIONS_NPY,
                                   predict };

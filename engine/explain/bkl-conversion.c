#include "engine/explain/bkl-conversion.h"

#include <glib/gstdio.h>
#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-explainer.h"
#include "engine/formats/bkl-npy.h"

/* Of the largest output. Rounding in another order stays a hundred times below it. */
#define MOST_OUTPUT_ERROR 1e-3

/* The mean, as a share of the way from black to white. Two resizers differ by less, and two crops by more. */
#define MOST_PICTURE_ERROR 0.004

enum
{
  INPUT,
  OUTPUT,
  PICTURE,
  N_PROBE_FILES
};

/* With the file's first output as it is, whatever a task would make of it. */
static BklModel *
open_plainly (const char *path, GError **error)
{
  g_auto (GStrv) outputs = bkl_model_list_outputs (path);
  g_auto (BklSettings) settings = { 0 };

  bkl_settings_parse (&settings, "task", "none", NULL);
  bkl_settings_parse (&settings, "logits", outputs[0] != NULL ? outputs[0] : "", NULL);
  return bkl_model_open (path, &settings, error);
}

static BklExplanation *
predict (BklModel *model, const char *input, GCancellable *cancellable, GError **error)
{
  g_autoptr (BklDevice) device = bkl_device_open ("cpu", 0, error);
  g_autoptr (BklExplainer) explainer = device != NULL ? bkl_explainer_new (device, BKL_RUN_ONCE) : NULL;
  g_autoptr (BklQuestion) question = bkl_question_new (model, input);

  question->method = BKL_METHOD_NONE;
  question->every_layer = FALSE;
  return explainer != NULL ? bkl_explainer_ask (explainer, question, cancellable, error) : NULL;
}

static gboolean
compare_outputs (const BklArray *found, const char *path, GError **error)
{
  g_autoptr (BklArray) expected = bkl_npy_read (path, error);
  double largest = 0, worst = 0;

  if (expected == NULL)
    return FALSE;
  for (gint64 i = 0; i < expected->count; i++)
    {
      largest = MAX (largest, fabsf (expected->floats[i]));
      worst = MAX (worst, found->count == expected->count ? fabsf (found->floats[i] - expected->floats[i]) : INFINITY);
    }
  return worst <= MOST_OUTPUT_ERROR * largest
         || BKL_FAIL (error, UNSUPPORTED,
                      _ ("Once converted, it answers otherwise than in PyTorch: by %.3g, where the largest output is "
                         "%.3g. Check that it uses no chance, and no code that an export cannot follow."),
                      worst, largest);
}

static gboolean
preprocesses_alike (const BklModel *model, const BklArray *expected, const char *picture)
{
  g_autoptr (BklInput) input = bkl_input_load (picture, &model->facts, &model->settings, NULL);
  double sum = 0;

  for (gint64 i = 0; input != NULL && i < expected->count; i++)
    sum += fabsf (input->tensor->floats[i] - expected->floats[i]);
  return input != NULL && sum / (double) expected->count * model->settings.std[0] <= MOST_PICTURE_ERROR;
}

static gboolean
check (const char *path, GCancellable *cancellable, GError **error)
{
  static const char *const names[N_PROBE_FILES] = { "input.npy", "output.npy", "picture.png" };
  g_autofree char *probe = g_strconcat (path, BKL_BRIDGE_PROBE, NULL);
  g_autofree char *mark = g_strconcat (path, BKL_BRIDGE_OTHER_PREPROCESSING, NULL);
  g_auto (GStrv) files = g_new0 (char *, N_PROBE_FILES + 1);
  g_autoptr (BklModel) model = open_plainly (path, error);
  g_autoptr (BklExplanation) answer = NULL;

  for (guint i = 0; i < N_PROBE_FILES; i++)
    files[i] = g_build_filename (probe, names[i], NULL);
  if (model == NULL || (answer = predict (model, files[INPUT], cancellable, error)) == NULL
      || !compare_outputs (answer->values, files[OUTPUT], error))
    return FALSE;

  /* In a folder that cannot be written, the probe stays, and is tried each time. */
  if (g_file_test (files[PICTURE], G_FILE_TEST_EXISTS)
      && !preprocesses_alike (model, answer->input->tensor, files[PICTURE]))
    (void) g_rename (files[PICTURE], mark);
  for (guint i = 0; i < N_PROBE_FILES; i++)
    (void) g_remove (files[i]);
  (void) g_rmdir (probe);
  return TRUE;
}

BklModel *
bkl_conversion_open (const char *name, const BklSettings *overrides, const BklWaiting *waiting, GError **error)
{
  return bkl_model_open_over (name, overrides, &(BklBridge){ waiting != NULL ? *waiting : (BklWaiting){ 0 }, check },
                              error);
}

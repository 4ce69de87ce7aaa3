/* Writes corrections into files of many kinds, and holds what they then compute to the formula. */

#include <math.h>

#include "engine/formats/onnx/bkl-onnx-correction.h"
#include "engine/passes/bkl-probe.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-graph.h"

#define N_DIRECTIONS 3

static BklQuestion *
ask (const char *path, const char *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (BklModel) model = bkl_model_open (path, NULL, &error);
  BklQuestion *question;

  g_assert_no_error (error);
  question = bkl_question_new (model, input);
  g_test_queue_destroy ((GDestroyNotify) bkl_question_free, question);
  return question;
}

static BklQuestion *
correct (const BklQuestion *question, const BklTensor *tensor, const BklCorrection *correction, const char *name)
{
  g_autoptr (GError) error = NULL;

  bkl_onnx_write_corrected (question->model->network->file, tensor, correction, name, bkl_test_cli_file (name), &error);
  g_assert_no_error (error);
  return ask (bkl_test_cli_file (name), question->input);
}

static const BklTensor *
find (const BklQuestion *question, const char *name)
{
  return bkl_network_find_tensor (question->model->network, name, NULL);
}

/* The places are (1, 5) and (4, 6). Only the second has more than 3 in the first channel. */
static void
test_paper (void)
{
  const BklCorrection correction = { 1, 2, (float[]){ 1, 0 }, (float[]){ 1, 2 }, (float[]){ -3 } };
  const BklQuestion *original =
      bkl_test_graph ("x: 1x2x1x2 = 1 4 5 6; w: 2x2x1x1 = 1 0 0 1; a = Conv (x, w); y = Relu (a); meta author me");
  const BklQuestion *once = correct (original, find (original, "a"), &correction, "once.onnx");
  const BklQuestion *twice =
      correct (once, find (once, "a"),
               &(BklCorrection){ 1, 2, (float[]){ 0, 1 }, (float[]){ 0, 1 }, (float[]){ -4.5F } }, "twice.onnx");
  GHashTable *metadata = twice->model->network->file->metadata;

  bkl_test_assert_values (bkl_test_forward (once, NULL), "1 3 5 4");
  bkl_test_assert_values (bkl_test_forward (twice, NULL), "1 3 4.5 4");
  g_assert_cmpstr (g_hash_table_lookup (metadata, "author"), ==, "me");
  g_assert_cmpstr (g_hash_table_lookup (metadata, BKL_CORRECTION_KEY), ==, "once.onnx");
  g_assert_cmpstr (g_hash_table_lookup (metadata, BKL_CORRECTION_KEY ".2"), ==, "twice.onnx");
}

static float *
draw (gsize n)
{
  float *values = g_new (float, n);

  for (gsize i = 0; i < n; i++)
    values[i] = (float) g_test_rand_double_range (-0.5, 0.5);
  return values;
}

static BklQuestion *
ask_case (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "fixtures", "cases", name, NULL);
  g_autofree char *folder = g_path_get_dirname (path), *input = g_build_filename (folder, "input.npy", NULL);

  return ask (path, input);
}

/* In a quantised file, it has another name than the layer. */
static const char *
find_sum (const BklQuestion *corrected)
{
  const GPtrArray *nodes = corrected->model->network->file->nodes;

  for (guint i = 0; i < nodes->len; i++)
    if (bkl_node_is (nodes->pdata[i], "Add") && g_str_equal (bkl_node_input (nodes->pdata[i], 0)->name, "/mend/input"))
      return bkl_node_output (nodes->pdata[i], 0)->name;
  g_assert_not_reached ();
}

static void
test_case (gconstpointer name)
{
  const BklQuestion *original = ask_case (name), *corrected;
  const BklTensor *tensor = bkl_probe_find_taps (original->model).seen;
  gsize n = tensor->shape.dims[tensor->channel_axis];
  g_auto (BklCorrection)
      correction = { N_DIRECTIONS, n, draw (N_DIRECTIONS * n), draw (N_DIRECTIONS * n), draw (N_DIRECTIONS) };
  g_autofree float *row = g_new (float, n), *after = g_new (float, n);
  const BklArray *values[2];
  g_auto (BklPlaces) places = { 0 };
  guint n_beyond = 0;

  corrected = correct (original, tensor, &correction, "mended.onnx");
  g_assert_cmpuint (corrected->model->network->file->files->len, ==, 1);
  values[0] = bkl_test_forward (original, tensor->name);
  values[1] = bkl_test_forward (corrected, find_sum (corrected));
  bkl_places_init (&places, tensor);
  for (guint place = 0; place < places.n_places; place++)
    {
      bkl_places_copy_row (&places, values[0]->floats, place, row);
      bkl_places_copy_row (&places, values[1]->floats, place, after);
      for (gsize k = 0; k < N_DIRECTIONS; k++)
        {
          float excess = correction.biases[k];

          for (gsize c = 0; c < n; c++)
            excess += correction.filters[k * n + c] * row[c];
          for (gsize c = 0; c < n; c++)
            after[c] += fmaxf (excess, 0) * correction.patterns[k * n + c];
          n_beyond += excess > 0;
        }
      for (gsize c = 0; c < n; c++)
        g_assert_cmpfloat_with_epsilon (after[c], row[c], 1e-4);
    }
  g_assert_cmpuint (n_beyond, >, 0);
}

static void
assert_refused (const BklQuestion *question, const BklTensor *tensor, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (bkl_onnx_check_correctable (question->model->network->file, tensor, &error));
  bkl_test_assert_holds (error->message, words);
}

static void
test_refusals (void)
{
  const BklQuestion *quantised = ask_case ("precision/uint8-operators/model.onnx");
  const BklQuestion *called = bkl_test_graph (
      "function F a,b y; h = Conv (a, b); y = Conv (h, b); end; x: 1x2x3x3; w: 2x2x1x1; z = own.F (x, w)");

  assert_refused (quantised, bkl_probe_find_taps (quantised->model).seen, "before it is quantised");
  assert_refused (called, bkl_network_get_output (called->model->network, 1), "inside a function");
}

int
main (int argc, char **argv)
{
  static const char *const cases[] = { "attention/vit/dynamo.onnx",     "attention/vit/script.onnx",
                                       "attention/rotary/opset23.onnx", "classic/resnet/any-batch.onnx",
                                       "classic/resnet/dynamo.onnx",    "modern/converted/script.onnx",
                                       "modern/convnext/dynamo.onnx",   "modern/densenet/script.onnx",
                                       "modern/mobilenet/script.onnx",  "precision/float16/model.onnx",
                                       "precision/int8-qdq/model.onnx" };

  bkl_test_init (&argc, &argv);
  g_test_add_func ("/correction/paper", test_paper);
  g_test_add_func ("/correction/refusals", test_refusals);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/correction/", cases[i], NULL);

      g_test_add_data_func (path, cases[i], test_case);
    }
  return g_test_run ();
}

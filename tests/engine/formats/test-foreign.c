/* Models of other frameworks get the command that converts them. */

#include "engine/base/bkl-paths.h"
#include "engine/model/bkl-model.h"
#include "tests/support/bkl-test-files.h"

static const struct
{
  const char *file, *contents, *words;
} cases[] = {
  { "weights.pt", "PK\3\4 weights/data.pkl", "weights_only loader" },
  { "old.PTH", "\200\2\212\n", "weights_only loader" },
  { "renamed.onnx", "PK\3\4 archive/data.pkl", "weights_only loader" },
  { "script.pt", "PK\3\4 script/data.pkl script/constants.pkl", "torch.jit.load" },
  { "program.pt2", "PK\3\4", "torch.export.load" },
  { "mine.safetensors", "12345678{}", "damaged or cut short" },
  { "net.h5", "\211HDF\r\n", "keras.saving.load_model" },
  { "net.keras", "PK\3\4 config.json", "keras.saving.load_model" },
  { "net", "    TFL3", "--tflite '/" },
  { "it's.tflite", "?", "/it'\\''s.tflite'" },
  { "saved_model.pb", "?", "--saved-model" },
  { "pointer.pt", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull" },
  { "other.zip", "PK\3\4 cat.jpg", "not an ONNX file" },
};

static void
test_advice (gconstpointer data)
{
  guint i = GPOINTER_TO_UINT (data);
  g_autoptr (GError) error = NULL;

  g_assert_null (bkl_model_open (bkl_test_write (cases[i].file, cases[i].contents, -1), NULL, &error));
  if (strstr (error->message, cases[i].words) == NULL)
    g_test_fail_printf ("“%s” lacks “%s”", error->message, cases[i].words);
}

static void
test_misnamed (void)
{
  g_autofree char *sample = bkl_paths_find_data ("sample/model.onnx", NULL);
  g_autofree char *bytes = NULL;
  g_autoptr (BklModel) model = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (sample, &bytes, &size, NULL));
  model = bkl_model_open (bkl_test_write ("really-onnx.pt", bytes, (gssize) size), NULL, NULL);
  g_assert_nonnull (model);
  g_assert_cmpuint (model->n_classes, ==, 10);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/foreign/advice/", cases[i].file, NULL);

      g_test_add_data_func (path, GUINT_TO_POINTER (i), test_advice);
    }
  g_test_add_func ("/foreign/misnamed", test_misnamed);
  return g_test_run ();
}

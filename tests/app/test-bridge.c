/* The engine's side of a conversion: when Python is run, what is checked, and what is cached. A script stands in for
 * Python, and converts everything to the sample. */

#include <glib/gstdio.h>

#include "engine/base/bkl-paths.h"
#include "engine/explain/bkl-conversion.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-hub.h"

static void
write_file (const char *name, const char *text)
{
  g_assert_true (g_file_set_contents (bkl_test_cli_file (name), text, -1, NULL));
}

static void
copy_shipped (const char *shipped, const char *name)
{
  g_autofree char *path = bkl_paths_find_data (shipped, NULL);

  bkl_test_cli_copy (path, name);
}

static void
lay_out (void)
{
  g_setenv ("BACKLIT_PYTHON", g_test_get_filename (G_TEST_DIST, "support/stand-in-python", NULL), TRUE);
  g_setenv ("XDG_CACHE_HOME", bkl_test_cli_file ("cache"), TRUE);
  g_setenv ("HF_HOME", bkl_test_cli_file ("hf"), TRUE);
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_unsetenv ("HF_HUB_OFFLINE");
  g_mkdir (bkl_test_cli_file ("other"), 0700);
  write_file ("other/config.json", "{\"model_type\": \"other\"}");
  write_file ("other/model.safetensors", "weights");
  write_file ("runs", "");
  copy_shipped ("sample/model.onnx", "result.onnx");
  copy_shipped ("sample/pictures/02-trouser.png", "picture.png");
  copy_shipped ("sample/pictures/17-bag.png", "bag.png");
  g_assert_cmpint (bkl_test_cli ("preprocess sample picture.png --npy input.npy")->status, ==, 0);
  g_assert_cmpint (bkl_test_cli ("predict sample picture.png --npy output.npy")->status, ==, 0);
}

static void
assert_run (const char *line, int status, const char *words, guint n_conversions)
{
  const BklTestRun *run = bkl_test_cli ("%s", line);
  g_autofree char *runs = NULL, *said = g_strconcat (run->out, run->err, NULL);
  g_auto (GStrv) lines = NULL;

  if (run->status != status || strstr (said, words) == NULL)
    g_test_fail_printf ("“%s” ends with %d, and says: %s", line, run->status, said);
  g_assert_true (g_file_get_contents (bkl_test_cli_file ("runs"), &runs, NULL, NULL));
  lines = g_strsplit (runs, "\n", -1);
  g_assert_cmpuint (MAX (g_strv_length (lines), 1) - 1, ==, n_conversions);
}

static void
test_caches (void)
{
  lay_out ();
  assert_run ("explain other bag.png -o map.png", 0, "Converting the model", 1);
  g_assert_cmpstr (bkl_test_cli ("predict other bag.png")->err, ==, "");
  assert_run ("render map.png", 0, "Explained “Bag”", 1);
  write_file ("other/trainer_state.json", "{}");
  assert_run ("info other", 0, "other. Layers", 1);
  write_file ("other/model.safetensors", "trained on");
  assert_run ("render map.png", 1, "is not the file that it was", 2);
  assert_run ("info other --size 32", 1, "28", 3);
}

static void
test_refuses_other_answer (void)
{
  lay_out ();
  bkl_test_cli ("predict sample bag.png --npy output.npy");
  assert_run ("info other", 1, "answers otherwise than in PyTorch", 1);
  assert_run ("info other", 1, "answers otherwise than in PyTorch", 2);
}

static void
test_warns_of_other_preprocessing (void)
{
  lay_out ();
  copy_shipped ("sample/pictures/17-bag.png", "picture.png");
  assert_run ("info other", 0, "prepares a picture otherwise", 1);
  assert_run ("info other", 0, "prepares a picture otherwise", 1);
}

static void
test_reports_failures (void)
{
  lay_out ();
  write_file ("mishap", "echo '{\"error\": \"It is “odd”.\"}'; exit 1");
  assert_run ("info other", 1, "cannot be opened. It is “odd”.", 1);
  write_file ("mishap", "mkdir \"$2\"; kill -KILL $$");
  assert_run ("info other", 1, "has stopped without an answer", 2);
  g_remove (bkl_test_cli_file ("mishap"));
  g_setenv ("BACKLIT_PYTHON", "/absent/python", TRUE);
  assert_run ("info other --size 8x9", 1, "/other' 'other-onnx' '--size=8x9'", 2);
  assert_run ("info torchvision:vgg11", 1, "pip install torch torchvision onnxscript", 2);
}

static void
test_reads_checkpoint (void)
{
  lay_out ();
  write_file ("best.ckpt", "\200\2 pickle");
  bkl_test_cli_copy (g_test_get_filename (G_TEST_DIST, "fixtures/hub/resnet18/model.safetensors", NULL),
                     "result.safetensors");
  assert_run ("explain best.ckpt bag.png --architecture resnet18 --normalise unit -o map.png", 0, "Explained", 1);
  assert_run ("render map.png", 0, "Explained", 1);
  assert_run ("predict best.ckpt bag.png --architecture regnetx_002", 0, "Bag", 2);
}

static void
test_downloads_what_python_can_convert (void)
{
  BklTestHub *hub;

  lay_out ();
  hub = bkl_test_hub_start (BKL_FAULT_OTHER_ARCHITECTURE);
  assert_run ("predict hf:test/bottleneck bag.png", 0, "Bag", 1);
  g_assert_cmpint (g_atomic_int_get (&hub->n_storage_requests), ==, 1);
  g_setenv ("HF_HUB_OFFLINE", "1", TRUE);
  assert_run ("predict hf:test/bottleneck bag.png", 0, "Bag", 1);
}

static void
cancel (const char *text G_GNUC_UNUSED, double fraction G_GNUC_UNUSED, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_cancels (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autofree char *before = g_get_current_dir ();
  g_autoptr (GError) error = NULL;

  lay_out ();
  write_file ("mishap", "exec sleep 10000");
  g_assert_cmpint (g_chdir (bkl_test_cli_file ("")), ==, 0);
  g_assert_null (bkl_conversion_open ("other", NULL, &(BklWaiting){ cancellable, cancel, cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (g_chdir (before), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* It comes first, since GLib reads the place of the cache only once. */
  g_test_add_func ("/bridge/cancels", test_cancels);
  g_test_add_func ("/bridge/caches", test_caches);
  g_test_add_func ("/bridge/refuses-other-answer", test_refuses_other_answer);
  g_test_add_func ("/bridge/warns-of-other-preprocessing", test_warns_of_other_preprocessing);
  g_test_add_func ("/bridge/reports-failures", test_reports_failures);
  g_test_add_func ("/bridge/reads-checkpoint", test_reads_checkpoint);
  g_test_add_func ("/bridge/downloads-what-python-can-convert", test_downloads_what_python_can_convert);
  return g_test_run ();
}

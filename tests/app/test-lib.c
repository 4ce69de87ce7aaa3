/* The public library, through its own header alone. tests/python holds its numbers to the command line's. */

#include <glib.h>
#include <glib/gstdio.h>

#include "app/lib/backlit.h"

#define OPTIONS(...) ((const char *[]){ __VA_ARGS__, NULL })

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BacklitModel, backlit_model_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BacklitJob, backlit_job_free)

static const char *
get_picture (void)
{
  return g_test_get_filename (G_TEST_DIST, "../data/sample/pictures/02-trouser.png", NULL);
}

static BacklitModel *
open_sample (void)
{
  BacklitModel *model = backlit_model_new ();
  g_autoptr (BacklitJob) job = backlit_model_open (model, "sample", OPTIONS ("--device=cpu"));

  g_assert_cmpint (backlit_job_wait (job, -1), ==, BACKLIT_DONE);
  return model;
}

static void
assert_fails (BacklitJob *begun, BacklitStatus status, const char *words)
{
  g_autoptr (BacklitJob) job = begun;

  g_assert_cmpint (backlit_job_wait (job, -1), ==, status);
  g_assert_nonnull (strstr (backlit_job_get_error (job), words));
  g_assert_null (backlit_job_get_report (job));
  g_assert_null (backlit_job_get_array (job, BACKLIT_MAP, &(size_t){ 0 }, &(const int64_t *){ NULL }));
}

/* The jobs are begun without waiting, and their results are read after the model has gone. */
static void
test_explains (void)
{
  g_autoptr (BacklitModel) model = open_sample ();
  g_autofree char *path = NULL, *drawing = NULL;
  int file = g_file_open_tmp ("backlit-XXXXXX.png", &path, NULL);
  g_autoptr (BacklitJob) job = backlit_model_account (model, get_picture (), OPTIONS ("--layer=stem.pool"));
  g_autoptr (BacklitJob) saving = backlit_model_save (model, job, path, OPTIONS ("--view=layers"));
  const int64_t *shape;
  const float *planes, *map;
  size_t rank;
  float sum = 0;

  g_assert_cmpint (backlit_job_wait (saving, -1), ==, BACKLIT_DONE);
  g_clear_pointer (&model, backlit_model_free);
  g_close (file, NULL);
  g_assert_true (g_file_get_contents (path, &drawing, NULL, NULL));
  g_assert_true (g_str_has_prefix (drawing, "\211PNG"));
  g_assert_cmpint (g_remove (path), ==, 0);

  g_assert_nonnull (strstr (backlit_job_get_report (job), "\"target\":{"));
  g_assert_nonnull (strstr (backlit_job_get_report (job), "\"balances\":true"));
  map = backlit_job_get_array (job, BACKLIT_MAP, &rank, &shape);
  planes = backlit_job_get_array (job, BACKLIT_PLANES, &rank, &shape);
  g_assert_cmpmem (shape, rank * sizeof *shape, ((int64_t[]){ 16, 14, 14 }), 3 * sizeof *shape);
  for (gsize channel = 0; channel < 16; channel++)
    sum += planes[channel * 14 * 14 + 90];
  g_assert_cmpfloat (sum, !=, 0);
  g_assert_cmpfloat_with_epsilon (map[90], sum, 1e-6);
}

static void
test_refuses (void)
{
  g_autoptr (BacklitModel) empty = backlit_model_new (), model = open_sample ();
  g_autoptr (BacklitJob) failed = backlit_model_explain (model, "absent.png", NULL);

  assert_fails (backlit_model_open (empty, "absent.onnx", NULL), BACKLIT_BAD_MODEL, "absent.onnx");
  assert_fails (backlit_model_predict (empty, get_picture (), NULL), BACKLIT_BAD_USAGE, "not open");
  assert_fails (backlit_model_open (model, "sample", NULL), BACKLIT_BAD_USAGE, "open already");
  assert_fails (backlit_model_save (model, failed, "x.png", NULL), BACKLIT_BAD_USAGE, "Nothing has been explained");
  assert_fails (g_steal_pointer (&failed), BACKLIT_BAD_INPUT, "absent.png");
  assert_fails (backlit_model_explain (model, get_picture (), OPTIONS ("--help")), BACKLIT_BAD_USAGE, "--help");
  assert_fails (backlit_model_explain (model, get_picture (), OPTIONS ("--target=zebra")), BACKLIT_BAD_QUESTION,
                "zebra");
}

static void
test_cancels (void)
{
  BacklitModel *model = open_sample ();
  BacklitJob *running = backlit_model_explain (model, get_picture (), OPTIONS ("--method=smoothgrad:10000"));
  BacklitJob *waiting = backlit_model_predict (model, get_picture (), NULL);

  g_assert_cmpint (backlit_job_wait (running, 20), ==, BACKLIT_RUNNING);
  backlit_model_free (model);
  assert_fails (running, BACKLIT_CANCELLED, "");
  assert_fails (waiting, BACKLIT_CANCELLED, "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lib/explains", test_explains);
  g_test_add_func ("/lib/refuses", test_refuses);
  g_test_add_func ("/lib/cancels", test_cancels);
  return g_test_run ();
}

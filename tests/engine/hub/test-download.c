#include <glib/gstdio.h>

#include "engine/hub/bkl-hub.h"
#include "tests/support/bkl-test-cli.h"
#include "tests/support/bkl-test-graph.h"
#include "tests/support/bkl-test-hub.h"
#include "tests/support/bkl-test-leaks.h"

#define MODEL "hf:test/bottleneck"
#define FOLDER "models--test--bottleneck"

static const char *const files[] = { "config.json", "preprocessor_config.json", "model.safetensors" };

static const char *
keep (char *text)
{
  g_test_queue_free (text);
  return text;
}

/* Each test has caches of its own, and reaches nothing but its own servers. */
static void
end_watch (gpointer data G_GNUC_UNUSED)
{
  bkl_test_watch_leaks (FALSE);
}

static BklTestHub *
start (BklTestFault fault)
{
  static const char *const variables[] = { "HF_HOME",
                                           "HF_HUB_CACHE",
                                           "HF_HUB_OFFLINE",
                                           "HF_TOKEN",
                                           "HF_TOKEN_PATH",
                                           "http_proxy",
                                           "HTTP_PROXY",
                                           "all_proxy",
                                           "ALL_PROXY",
                                           "no_proxy",
                                           "NO_PROXY",
                                           "XDG_CURRENT_DESKTOP",
                                           "TRANSFORMERS_OFFLINE",
                                           "HUGGING_FACE_HUB_TOKEN",
                                           "HUGGINGFACE_HUB_CACHE",
                                           "HF_HUB_DISABLE_IMPLICIT_TOKEN" };

  bkl_test_watch_leaks (TRUE);
  g_test_queue_destroy (end_watch, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (variables); i++)
    g_unsetenv (variables[i]);
  g_setenv ("XDG_CACHE_HOME", g_get_user_cache_dir (), TRUE);
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  g_setenv ("BACKLIT_PYTHON", "/absent/python", TRUE);
  return bkl_test_hub_start (fault);
}

static const char *
fetch (const char *name)
{
  g_autoptr (GError) error = NULL;
  char *folder = bkl_hub_fetch (name, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  return keep (folder);
}

static void
assert_refused (const char *name, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (bkl_hub_fetch (name, NULL, NULL, NULL, &error));
  bkl_test_assert_holds (error->message, words);
}

static GBytes *
read_file (const char *folder, const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);
  GBytes *bytes = g_file_load_bytes (file, NULL, NULL, NULL);

  g_assert_nonnull (bytes);
  g_test_queue_destroy ((GDestroyNotify) g_bytes_unref, bytes);
  return bytes;
}

static GBytes *
read_original (const char *name)
{
  return read_file (g_test_get_filename (G_TEST_DIST, "fixtures", "hub", "bottleneck", NULL), name);
}

static void
write_file (const char *folder, const char *name, const void *contents, gssize size)
{
  const char *path = keep (g_build_filename (folder, name, NULL));

  g_assert_cmpint (g_mkdir_with_parents (keep (g_path_get_dirname (path)), 0700), ==, 0);
  g_assert_true (g_file_set_contents (path, contents, size, NULL));
}

static void
assert_whole (const char *folder)
{
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_assert_true (g_bytes_equal (read_file (folder, files[i]), read_original (files[i])));
}

static void
assert_no_weights_cached (void)
{
  const char *folder = keep (g_build_filename (g_get_user_cache_dir (), "backlit", "hub", FOLDER, NULL));

  g_assert_null (bkl_hub_find_cached (MODEL));
  g_assert_true (g_file_test (folder, G_FILE_TEST_IS_DIR));
  g_assert_false (g_file_test (keep (g_build_filename (folder, "incomplete", NULL)), G_FILE_TEST_EXISTS));
  g_assert_false (
      g_file_test (keep (g_build_filename (folder, "snapshots", BKL_TEST_COMMIT, files[2], NULL)), G_FILE_TEST_EXISTS));
}

static void
test_names (void)
{
  static const char *const good[][2] = {
    { "hf:timm/resnet18.a1_in1k", "hf:timm/resnet18.a1_in1k" },
    { " microsoft/resnet-50\n", "hf:microsoft/resnet-50" },
    { "https://huggingface.co/a/b/?library=timm", "hf:a/b" },
    { "hf:https://hf.co/a/b/tree/v1.0", "hf:a/b@v1.0" },
    { "hf://a/b@refs/pr/3", "hf:a/b@refs/pr/3" },
    { "hf-hub:a/b", "hf:a/b" },
  };
  static const char *const bad[] = { "hf:", "hf:a", "hf:a/b/c", "hf:../b", "hf:a/b@../c", "hf:a--b/c", "hf:a/b c" };

  for (guint i = 0; i < G_N_ELEMENTS (good); i++)
    g_assert_cmpstr (keep (bkl_hub_tidy_name (good[i][0], NULL)), ==, good[i][1]);
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (bkl_hub_tidy_name (bad[i], &error));
      g_assert_error (error, BKL_ERROR, BKL_ERROR_USAGE);
    }
}

static void
test_cache (void)
{
  BklTestHub *hub = start (BKL_HUB_SOUND);
  g_autoptr (BklModel) model = bkl_model_open (MODEL, NULL, NULL);

  g_assert_nonnull (model);
  g_assert_cmpstr (model->title, ==, "test/bottleneck");
  assert_whole (model->path);
  g_atomic_int_set (&hub->n_requests, 0);
  g_assert_cmpstr (fetch (MODEL), ==, model->path);
  g_assert_cmpstr (fetch (MODEL "@" BKL_TEST_COMMIT), ==, model->path);
  g_setenv ("HF_HUB_OFFLINE", "True", TRUE);
  g_assert_cmpstr (fetch (MODEL "@main"), ==, model->path);
  assert_refused ("hf:test/resnet18", "HF_HUB_OFFLINE");
  g_assert_cmpint (g_atomic_int_get (&hub->n_requests), ==, 0);
}

static void
test_other_layouts (void)
{
  static const char *const names[] = { "hf:test/basic-in-parts", "hf:test/resnet18", "hf:renamed/bottleneck" };

  start (BKL_HUB_SOUND);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (BklModel) model = bkl_model_open (names[i], NULL, NULL);

      g_assert_nonnull (model);
      g_assert_cmpstr (keep (bkl_hub_find_cached (names[i])), ==, model->path);
    }
}

static void
test_one_commit (void)
{
  start (BKL_FAULT_BRANCH_MOVES);
  g_assert_true (g_str_has_suffix (fetch (MODEL), BKL_TEST_COMMIT));
  assert_whole (fetch (MODEL));
  g_assert_true (g_str_has_suffix (fetch (MODEL), BKL_TEST_COMMIT));
  g_assert_true (g_str_has_suffix (fetch (MODEL "@main"), BKL_TEST_LATER_COMMIT));
  g_assert_true (g_str_has_suffix (fetch (MODEL), BKL_TEST_LATER_COMMIT));
}

static const char *
fill_users_cache (const char *left_out)
{
  const char *home = keep (g_build_filename (g_get_home_dir (), "elsewhere", NULL));
  const char *folder = keep (g_build_filename (home, "hub", FOLDER, NULL));
  const char *snapshot = keep (g_build_filename (folder, "snapshots", BKL_TEST_COMMIT, NULL));

  g_setenv ("HF_HOME", home, TRUE);
  write_file (folder, "refs/main", BKL_TEST_COMMIT, -1);
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    if (g_strcmp0 (files[i], left_out) != 0)
      write_file (snapshot, files[i], g_bytes_get_data (read_original (files[i]), NULL),
                  g_bytes_get_size (read_original (files[i])));
  return snapshot;
}

static void
test_users_cache (void)
{
  BklTestHub *hub = start (BKL_HUB_SOUND);
  const char *snapshot = fill_users_cache (NULL);

  g_assert_cmpstr (fetch (MODEL), ==, snapshot);
  g_assert_cmpint (g_atomic_int_get (&hub->n_requests), ==, 0);
}

static void
test_users_partial_cache (void)
{
  BklTestHub *hub = start (BKL_HUB_SOUND);
  const char *snapshot = fill_users_cache (files[1]);

  g_setenv ("HF_HUB_OFFLINE", "1", TRUE);
  g_assert_cmpstr (fetch (MODEL), ==, snapshot);
  g_setenv ("HF_HUB_OFFLINE", "0", TRUE);
  assert_whole (fetch (MODEL));
  g_assert_cmpint (g_atomic_int_get (&hub->n_storage_requests), ==, 0);
  g_assert_false (g_file_test (keep (g_build_filename (snapshot, files[1], NULL)), G_FILE_TEST_EXISTS));
}

static void
test_token (void)
{
  BklTestHub *hub = start (BKL_FAULT_PRIVATE);

  assert_refused (MODEL, "missing or private");
  write_file (g_get_user_cache_dir (), "huggingface/token", BKL_TEST_TOKEN "\r\n", -1);
  g_setenv ("HF_TOKEN", "hf_another", TRUE);
  assert_refused (MODEL, "your token is valid");
  g_setenv ("HF_TOKEN", "hf_two\nlines", TRUE);
  assert_refused (MODEL, "odd characters");
  g_setenv ("HF_TOKEN", "", TRUE);
  assert_whole (fetch (MODEL));
  g_assert_cmpint (g_atomic_int_get (&hub->n_storage_requests), ==, 1);
  g_assert_cmpint (g_atomic_int_get (&hub->n_storage_tokens), ==, 0);
}

typedef struct
{
  const char *path;
  BklTestFault fault;
  const char *words;
} FaultCase;

static const FaultCase fault_cases[] = {
  { "/download/fault/gated", BKL_FAULT_GATED, "Accept its terms" },
  { "/download/fault/busy", BKL_FAULT_BUSY, "503" },
  { "/download/fault/no-checksum", BKL_FAULT_NO_CHECKSUM, "no commit and checksum" },
  { "/download/fault/circle", BKL_FAULT_CIRCLE, "in a circle" },
  { "/download/fault/wrong-config", BKL_FAULT_WRONG_CONFIG, "“config.json” arrived with another checksum" },
  { "/download/fault/wrong-weights", BKL_FAULT_WRONG_WEIGHTS, "“model.safetensors” arrived with another checksum" },
  { "/download/fault/cut-weights", BKL_FAULT_CUT_FOR_GOOD, "keeps answering “502" },
  { "/download/fault/limited", BKL_FAULT_LIMITED, "too many requests" },
  { "/download/fault/no-weights", BKL_FAULT_NO_WEIGHTS, "no model.safetensors" },
  { "/download/fault/other-architecture", BKL_FAULT_OTHER_ARCHITECTURE, "/bridge' 'hf:test/bottleneck'" },
  { "/download/fault/other-commit", BKL_FAULT_OTHER_COMMIT, "another commit" },
};

static void
test_fault (gconstpointer data)
{
  const FaultCase *c = data;
  BklTestHub *hub = start (c->fault);

  assert_refused (MODEL, c->words);
  assert_no_weights_cached ();
  g_atomic_int_set (&hub->fault, BKL_HUB_SOUND);
  assert_whole (fetch (MODEL));
}

static void
test_retries (gconstpointer fault)
{
  BklTestHub *hub = start (GPOINTER_TO_INT (fault));

  assert_whole (fetch (MODEL));
  g_assert_cmpint (g_atomic_int_get (&hub->n_ranges), ==,
                   hub->fault == BKL_FAULT_CUT_WEIGHTS ? 2 : hub->fault == BKL_FAULT_CUT_ONCE);
}

static void
test_other_variables (void)
{
  BklTestHub *hub = start (BKL_FAULT_PRIVATE);

  g_setenv ("HUGGING_FACE_HUB_TOKEN", BKL_TEST_TOKEN, TRUE);
  g_setenv ("TRANSFORMERS_OFFLINE", "1", TRUE);
  assert_refused (MODEL, "TRANSFORMERS_OFFLINE");
  g_assert_cmpint (g_atomic_int_get (&hub->n_requests), ==, 0);
  g_unsetenv ("TRANSFORMERS_OFFLINE");
  g_setenv ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", TRUE);
  assert_refused (MODEL, "missing or private");
  g_assert_cmpint (g_atomic_int_get (&hub->n_tokens), ==, 0);
  g_unsetenv ("HF_HUB_DISABLE_IMPLICIT_TOKEN");
  assert_whole (fetch (MODEL));
  g_atomic_int_set (&hub->fault, BKL_FAULT_OTHER_ARCHITECTURE);
  assert_refused ("hf:test/resnet18", "cannot be opened");
}

static void
test_missing (void)
{
  start (BKL_HUB_SOUND);
  assert_refused ("hf:nobody/bottleneck", "missing or private");
  assert_refused ("hf:test/nothing", "no config.json");
  assert_refused (MODEL "@v9", "no branch, tag or commit “v9”");
  g_setenv ("HF_ENDPOINT", "127.0.0.1", TRUE);
  assert_refused (MODEL, "starts with https://");
}

typedef struct
{
  GCancellable *cancellable;
  GAsyncResult *result;
  guint64 done, total;
} Waiter;

static void
on_progress (const char *file, guint64 done, guint64 total, gpointer data)
{
  Waiter *waiter = data;

  g_assert_false (g_cancellable_is_cancelled (waiter->cancellable));
  waiter->done = done;
  waiter->total = total;
  if (g_str_equal (file, files[2]) && done == total / 2)
    g_cancellable_cancel (waiter->cancellable);
}

static void
on_fetched (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
  ((Waiter *) data)->result = result;
  g_test_queue_unref (g_object_ref (result));
}

static void
test_cancel (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  Waiter waiter = { .cancellable = cancellable };

  start (BKL_FAULT_STALLED_WEIGHTS);
  bkl_hub_fetch_async (MODEL, cancellable, on_progress, on_fetched, &waiter);
  while (waiter.result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_null (bkl_hub_fetch_finish (waiter.result, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (waiter.total, ==, g_bytes_get_size (read_original (files[2])));
  assert_no_weights_cached ();
}

static void
test_at_once (void)
{
  BklTestHub *hub = start (BKL_HUB_SOUND);
  Waiter waiters[3] = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (waiters); i++)
    bkl_hub_fetch_async (MODEL, NULL, NULL, on_fetched, &waiters[i]);
  for (guint i = 0; i < G_N_ELEMENTS (waiters); i++)
    {
      while (waiters[i].result == NULL)
        g_main_context_iteration (NULL, TRUE);
      assert_whole (keep (bkl_hub_fetch_finish (waiters[i].result, NULL)));
    }
  g_assert_cmpint (g_atomic_int_get (&hub->n_storage_requests), ==, 1);
}

/* The storage's server knows no models, so they can only have come through the proxy. */
static void
test_proxy (void)
{
  BklTestHub *hub = start (BKL_HUB_SOUND);
  JsonNode *report;

  g_unsetenv ("GIO_USE_PROXY_RESOLVER");
  g_unsetenv ("XDG_DATA_DIRS"); /* GIO needs the system's schemas. */
  g_setenv ("HF_ENDPOINT", hub->storage_address, TRUE);
  g_setenv ("http_proxy", hub->address, TRUE);
  report = bkl_test_cli_json (bkl_test_cli ("info " MODEL " --json"));
  g_assert_cmpstr (json_node_get_string (bkl_test_json_at (report, "$.model")), ==, "test/bottleneck");
  g_assert_cmpint (g_atomic_int_get (&hub->n_proxied), >, 0);
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/download/names", test_names);
  g_test_add_func ("/download/cache", test_cache);
  g_test_add_func ("/download/other-layouts", test_other_layouts);
  g_test_add_func ("/download/one-commit", test_one_commit);
  g_test_add_func ("/download/users-cache", test_users_cache);
  g_test_add_func ("/download/users-partial-cache", test_users_partial_cache);
  g_test_add_func ("/download/token", test_token);
  g_test_add_func ("/download/missing", test_missing);
  g_test_add_data_func ("/download/retry/limited", GINT_TO_POINTER (BKL_FAULT_LIMITED_ONCE), test_retries);
  g_test_add_data_func ("/download/retry/cut", GINT_TO_POINTER (BKL_FAULT_CUT_WEIGHTS), test_retries);
  g_test_add_data_func ("/download/retry/without-range", GINT_TO_POINTER (BKL_FAULT_CUT_ONCE), test_retries);
  g_test_add_func ("/download/other-variables", test_other_variables);
  g_test_add_func ("/download/cancel", test_cancel);
  g_test_add_func ("/download/at-once", test_at_once);
  g_test_add_func ("/download/proxy", test_proxy);
  for (guint i = 0; i < G_N_ELEMENTS (fault_cases); i++)
    g_test_add_data_func (fault_cases[i].path, &fault_cases[i], test_fault);

  /* GLib leaks the names of each test's isolated folders. So leaks count only from a test's start() to its end. */
  bkl_test_watch_leaks (FALSE);
  status = g_test_run ();
  bkl_test_watch_leaks (TRUE);
  return status;
}

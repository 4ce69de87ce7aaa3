/* Audits of Fashion-MNIST's first test pictures, with the sample's tag on a fifth of the shirts. */

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/support/bkl-test-audit.h"
#include "tests/support/bkl-test-graph.h"

#define AUDIT "audit sample set --device cpu --threads 1 --json "

/* By their heatmaps alone. */
static void
test_shortcut (void)
{
  guint n_tagged = bkl_test_audit_write_clothes ("set", 0, 1500, 5, 0);
  const BklAuditGroup *top;

  bkl_test_cli_json (bkl_test_cli (AUDIT "--out out --no-concepts"));
  top = bkl_test_audit_open ("out")->groups->pdata[0];
  g_assert_null (top->by_concept);
  g_assert_cmpuint (top->class_index, ==, BKL_TEST_SHIRT);
  bkl_test_assert_holds_tagged (top, n_tagged);
  g_assert_cmpfloat (top->border_share, >, top->rest->border_share);
}

static void
assert_same_report (const char *a, const char *b)
{
  for (const char *const *name = (const char *[]){ "report.csv", "report.json", "report.html", NULL }; *name; name++)
    {
      g_autofree char *in_a = g_build_filename (a, *name, NULL), *in_b = g_build_filename (b, *name, NULL);

      g_assert_true (g_str_equal (bkl_test_audit_read (in_a), bkl_test_audit_read (in_b)));
    }
}

typedef struct
{
  rlim_t size;
  gboolean kills;
} Limit;

/* Past the limit, a write either kills the process, in the middle of a transaction, or fails as on a full disk. */
static void
limit_files (gpointer data)
{
  const Limit *limit = data;

  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ limit->size, limit->size });
  (void) signal (SIGXFSZ, limit->kills ? SIG_DFL : SIG_IGN);
}

static void
interrupt_shard (const char *shard, Limit limit)
{
  const char *command[] = { g_getenv ("BACKLIT_TEST_CLI"),
                            "audit",
                            "sample",
                            "set",
                            "--device=cpu",
                            "--threads=1",
                            "--out=parts",
                            "--shard",
                            shard,
                            NULL };
  g_autofree char *message = NULL;
  int status;

  g_assert_true (g_spawn_sync (bkl_test_cli_file (""), (char **) command, (char *[]){ "LC_ALL=C.UTF-8", NULL },
                               G_SPAWN_STDOUT_TO_DEV_NULL, limit_files, &limit, NULL, &message, &status, NULL));
  g_assert_cmpint (limit.kills ? WTERMSIG (status) : WEXITSTATUS (status), ==, limit.kills ? SIGXFSZ : 1);
  if (!limit.kills)
    bkl_test_assert_holds (message, "is full");
}

static void
test_shards (void)
{
  g_autoptr (GMappedFile) first = NULL;
  const BklTestRun *partial;
  rlim_t size;

  bkl_test_audit_write_clothes ("set", 0, 2800, 5, 0);
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out whole"));
  bkl_test_cli_json (bkl_test_cli ("report whole --json"));

  /* A shard has some 700 pictures, and commits at least every 512. */
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out parts --shard 1/4"));
  first = g_mapped_file_new (bkl_test_cli_file ("parts/audit-1-of-4.sqlite"), FALSE, NULL);
  size = g_mapped_file_get_length (first) * 85 / 100;
  interrupt_shard ("2/4", (Limit){ size, TRUE });
  g_assert_true (g_file_test (bkl_test_cli_file ("parts/audit-2-of-4.sqlite-journal"), G_FILE_TEST_EXISTS));
  interrupt_shard ("3/4", (Limit){ size, FALSE });

  partial = bkl_test_cli ("report parts --json");
  g_assert_false (json_node_get_boolean (bkl_test_json_at (bkl_test_cli_json (partial), "$.complete")));
  bkl_test_assert_holds (partial->err, "Shard 4 of 4 is missing");
  bkl_test_assert_holds (partial->err, "shards 2-3 of 4 are unfinished");
  bkl_test_assert_holds (bkl_test_audit_read ("parts/report.html"), "Shard 4 of 4 is missing");

  for (guint shard = 2; shard <= 3; shard++)
    {
      JsonNode *again = bkl_test_cli_json (bkl_test_cli (AUDIT "--out parts --shard %u/4", shard));

      g_assert_cmpint (bkl_test_audit_get_count (again, "$.kept"), >, 0);
      g_assert_cmpint (bkl_test_audit_get_count (again, "$.explained"), >, 0);
    }
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out elsewhere --shard 4/4"));
  bkl_test_cli_json (bkl_test_cli ("report elsewhere parts --out joined --json"));
  assert_same_report ("whole", "joined");
}

static void
test_parallel (void)
{
  g_autofree char *recipe = g_test_build_filename (G_TEST_DIST, "..", "data", "recipes", "audit-parallel", NULL);
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "BACKLIT_CLI", g_getenv ("BACKLIT_TEST_CLI"), TRUE);
  const char *command[] = { recipe, "3", "cpu,cpu", "it's {} $out", "sample", "set", "--threads", "1", NULL };
  int status;

  bkl_test_audit_write_clothes ("set", 0, 200, 5, 0);
  environment = g_environ_setenv (environment, "PARALLEL_HOME", bkl_test_cli_file (""), TRUE);
  g_assert_true (g_spawn_sync (bkl_test_cli_file (""), (char **) command, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                               NULL, NULL, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_cmpuint (bkl_test_audit_open (command[3])->stores->len, ==, 3);
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out whole"));
  bkl_test_cli_json (bkl_test_cli ("report whole --json"));
  assert_same_report ("whole", command[3]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/data-set/shortcut", test_shortcut);
  g_test_add_func ("/data-set/shards", test_shards);
  g_test_add_func ("/data-set/parallel", test_parallel);
  return g_test_run ();
}

#include <sqlite3.h>

#include "engine/audit/bkl-concept-words.h"
#include "tests/support/bkl-test-audit.h"
#include "tests/support/bkl-test-graph.h"

#define AUDIT "audit sample set --threads 1 --json "

/* The factor is (2 0; 1 3). */
static void
test_cholesky (void)
{
  double matrix[] = { 4, 2, 2, 10 };
  const double inverse[] = { 1 / 2.0, 0, -1 / 6.0, 1 / 3.0 };

  bkl_cholesky_invert (matrix, 2);
  for (guint i = 0; i < G_N_ELEMENTS (matrix); i++)
    g_assert_cmpfloat_with_epsilon (matrix[i], inverse[i], 1e-12);
}

static void
test_whitening (void)
{
  enum
  {
    N = 400,
    LENGTH = 2 * BKL_LANES
  };
  g_autofree float *rows = g_new (float, (gsize) N *LENGTH);
  g_autoptr (BklWhitening) whitening = NULL;
  float filter[LENGTH], white[LENGTH];

  for (gsize i = 0; i < (gsize) N * LENGTH; i++)
    rows[i] = (float) g_test_rand_double () + (i % LENGTH > 0 ? rows[i - 1] / 2 : 3);
  whitening = bkl_whitening_new (rows, N, LENGTH, 0);
  bkl_whitening_pull_back (whitening, rows, filter);
  bkl_whitening_apply (whitening, rows + LENGTH, white);
  g_assert_cmpfloat_with_epsilon (bkl_lanes_dot (filter, rows + LENGTH, LENGTH)
                                      - bkl_lanes_dot (filter, whitening->mean, LENGTH),
                                  bkl_lanes_dot (rows, white, LENGTH), 1e-3);
  for (gsize i = 0; i < N; i++)
    bkl_whitening_apply (whitening, rows + i * LENGTH, rows + i * LENGTH);
  for (gsize pair = 0; pair < (gsize) LENGTH * LENGTH; pair++)
    {
      double covariance = 0;

      for (gsize i = 0; i < N; i++)
        covariance += rows[i * LENGTH + pair / LENGTH] * rows[i * LENGTH + pair % LENGTH] / N;
      g_assert_cmpfloat_with_epsilon (covariance, pair / LENGTH == pair % LENGTH, 1e-3);
    }
}

/* Eight scores of 0.8 ± 0.05 and 24 of 0.1 ± 0.05 lie 14 deviations apart, and 1 − 2 / √16 is a half. */
static void
test_cut (void)
{
  float scores[32];
  BklConceptCut cut;

  for (guint i = 0; i < G_N_ELEMENTS (scores); i++)
    scores[i] = (i % 8 < 2 ? 0.7F : 0) + (i % 2 == 0 ? 0.15F : 0.05F);
  cut = bkl_concept_cut (scores, G_N_ELEMENTS (scores), 0);
  g_assert_cmpuint (cut.size, ==, 8);
  g_assert_cmpfloat_with_epsilon (cut.threshold, 0.45, 1e-6);
  g_assert_cmpfloat_with_epsilon (cut.background, 0.1, 1e-6);
  g_assert_cmpfloat_with_epsilon (cut.separation, 7, 1e-4);
  g_assert_cmpuint (bkl_concept_cut (scores, G_N_ELEMENTS (scores), 0.8).size, ==, 0);
}

/* The layer is (x, 2x), and the logits are its means times (9, 0), (0, 18) and 0, with x̄ = 5. The first class leads
 * the second by 9 x̄ − 36 x̄, so a place pushes by −3 (x − 5). */
static void
test_probe (void)
{
  BklQuestion *question =
      bkl_test_graph ("x: 1x1x3x3 = 1 2 3 4 5 6 7 8 9; w: 2x1x1x1 = 1 2; a = Conv (x, w); p = GlobalAveragePool (a);"
                      "f = Flatten (p); v: 2x3 = 9 0 0 0 18 0; y = MatMul (f, v); output y");

  question->with_probe = TRUE;
  question->aim.class_index = 0;
  bkl_test_assert_values (bkl_test_ask (question)->probe,
                          "1 2 2 4 3 6 4 8 5 10 6 12 7 14 8 16 9 18 12 9 6 3 0 -3 -6 -9 -12");
}

static const BklConceptClass *
find_class (const BklConcept *one, guint class_index)
{
  for (guint i = 0; i < one->classes->len; i++)
    if (g_array_index (one->classes, BklConceptClass, i).class_index == class_index)
      return &g_array_index (one->classes, BklConceptClass, i);
  g_assert_not_reached ();
}

/* The tag is on a third of the shirts, and on a tenth of all else. */
static void
test_tag (gconstpointer device)
{
  guint n_tagged = bkl_test_audit_write_clothes ("set", 0, 200, 3, 10), n_in_classes = 0;
  float map[BKL_MOTIF_MOST_CELLS];
  const BklAuditGroup *top;
  const BklAudit *audit;
  JsonNode *report;

  bkl_test_cli_json (bkl_test_cli (AUDIT "--out out --device %s", (const char *) device));
  audit = bkl_test_audit_open ("out");
  top = audit->groups->pdata[0];
  g_assert_cmpuint (bkl_audit_count_shortcuts (audit), ==, 1);
  bkl_test_assert_holds_tagged (top, n_tagged);
  g_assert_cmpfloat (find_class (top->by_concept, BKL_TEST_SHIRT)->effect, >, 3);
  g_assert_cmpfloat (find_class (top->by_concept, 2)->effect, <, -3);
  g_assert_cmpint (find_class (top->by_concept, 2)->rival, ==, BKL_TEST_SHIRT);
  g_assert_true (bkl_bounds_cover (&top->by_concept->crops[0], 0.1, 0.1));
  g_assert_cmpfloat (top->by_concept->crops[0].right, <, 0.7);
  g_assert_true (bkl_concept_read_map (top->by_concept, audit, top->entries->pdata[0], map, NULL));
  g_assert_true (map[0] == 1 && map[7 * 7 / 2] == 0);
  for (guint i = 0; i < audit->classes->len; i++)
    n_in_classes += ((const BklAuditGroup *) audit->classes->pdata[i])->entries->len;
  g_assert_cmpuint (n_in_classes, ==, 200);

  report = bkl_test_cli_json (bkl_test_cli ("report out --json"));
  g_assert_cmpint (bkl_test_audit_get_count (report, "$.shortcuts"), ==, 1);
  g_assert_true (json_node_get_boolean (bkl_test_json_at (report, "$.groups[0].shortcut")));
  bkl_test_assert_holds (bkl_test_audit_read ("out/report.json"), "\"crops\":[{\"box\"");
  bkl_test_assert_holds (bkl_test_audit_read ("out/report.html"), "towards Shirt");
}

static void
test_clean (void)
{
  bkl_test_audit_write_clothes ("set", 0, 500, 0, 0);
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out out"));
  bkl_test_assert_holds (bkl_test_cli ("report out")->out, "No shortcut was found.\n");
  bkl_test_assert_holds (bkl_test_audit_read ("out/report.html"), "No shortcut was found.");
  g_assert_cmpuint (bkl_test_audit_open ("out")->concepts->len, >, 0);
}

/* They share the tag and move the answer, but they share all else too. */
static void
test_copies (void)
{
  bkl_test_audit_write_clothes ("set", 0, 200, 0, 0);
  for (guint i = 0; i < 12; i++)
    {
      g_autofree char *name = g_strdup_printf ("set/1/copy-%u.png", i);

      bkl_test_cli_copy (bkl_test_sample ("01-trouser-with-tag")->input, name);
    }
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out out"));
  g_assert_cmpuint (bkl_audit_count_shortcuts (bkl_test_audit_open ("out")), ==, 0);
}

static void
test_without (void)
{
  bkl_test_audit_write_clothes ("set", 0, 70, 1, 0);
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out bare --shard 1/2 --no-concepts"));
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out rich --shard 2/2"));
  g_assert_cmpint (bkl_test_audit_open ("rich")->search, ==, BKL_SEARCH_DONE);
  bkl_test_assert_holds (bkl_test_cli ("report rich bare")->out, "No shortcuts were looked for");
  bkl_test_assert_holds (bkl_test_cli (AUDIT "--out rich --shard 1/2 --no-concepts")->err, "Leave out --no-concepts");
  bkl_test_assert_holds (bkl_test_cli (AUDIT "--out bare --shard 2/2")->err, "begun without concepts");
  g_assert_true (
      JSON_NODE_HOLDS_NULL (bkl_test_json_at (bkl_test_cli_json (bkl_test_cli ("report bare --json")), "$.shortcuts")));
}

static void
test_damaged (gconstpointer sql)
{
  sqlite3 *database;

  bkl_test_audit_write_clothes ("set", 0, 30, 0, 0);
  bkl_test_cli_json (bkl_test_cli (AUDIT "--out out"));
  g_assert_cmpint (sqlite3_open (bkl_test_cli_file ("out/audit.sqlite"), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  bkl_test_assert_holds (bkl_test_cli ("report out")->err, "is damaged");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  g_test_add_func ("/concepts/cholesky", test_cholesky);
  g_test_add_func ("/concepts/whitening", test_whitening);
  g_test_add_func ("/concepts/cut", test_cut);
  g_test_add_func ("/concepts/probe", test_probe);
  g_test_add_data_func ("/concepts/tag/cpu", "cpu", test_tag);
  g_test_add_data_func ("/concepts/tag/gpu", bkl_test_device_name (1), test_tag);
  g_test_add_func ("/concepts/clean", test_clean);
  g_test_add_func ("/concepts/copies", test_copies);
  g_test_add_func ("/concepts/without", test_without);
  g_test_add_data_func ("/concepts/damaged/short", "UPDATE motifs SET motifs = substr (motifs, 2)", test_damaged);
  g_test_add_data_func ("/concepts/damaged/shape", "UPDATE audit SET facts = json_set (facts, '$.motifs[0]', 17)",
                        test_damaged);
  return g_test_run ();
}

/* What an audit keeps of each picture, when it keeps it, and how the report words it. */

#include <glib/gstdio.h>
#include <math.h>

#include "engine/base/bkl-json.h"
#include "engine/formats/bkl-npy.h"
#include "tests/support/bkl-test-audit.h"
#include "tests/support/bkl-test-graph.h"

#define N_PIXELS ((gsize) BKL_TEST_SIDE * BKL_TEST_SIDE)
#define N_CHANNELS 48
#define AUDIT "audit sample set --out out --json "

static void
write_set (void)
{
  bkl_test_audit_write_noise ("set/Coat/a.pgm", 1);
  bkl_test_audit_write_noise ("set/Coat/b.pgm", 2);
  bkl_test_audit_write_noise ("set/Bag/c.pgm", 3);
}

static BklArray *
explain (const BklAuditEntry *entry, const char *options)
{
  bkl_test_cli_json (bkl_test_cli ("explain sample set/%s --target %u --device cpu --npy r.npy --json %s",
                                   entry->picture->file.name, entry->class_index, options));
  return bkl_npy_read (bkl_test_cli_file ("r.npy"), NULL);
}

static void
assert_close (const float *found, const float *expected, gsize n)
{
  float peak = 0;

  for (gsize i = 0; i < n; i++)
    peak = fmaxf (peak, fabsf (expected[i]));
  g_assert_cmpfloat (peak, >, 0);
  for (gsize i = 0; i < n; i++)
    g_assert_cmpfloat_with_epsilon (found[i], expected[i], 2e-4 * peak);
}

/* The border is 3 pixels wide, and the mask is the top 10 rows. */
static void
check_entry (const BklAudit *audit, const BklAuditEntry *entry)
{
  const BklAuditStore *store = audit->stores->pdata[0];
  g_autofree char *layer = g_strconcat ("--layer ", store->header->layer, NULL);
  g_autoptr (BklArray) input = explain (entry, ""), late = explain (entry, layer);
  float heatmap[N_PIXELS], channels[N_CHANNELS], sums[N_CHANNELS] = { 0 };
  double total = 0, border = 0, inside = 0;

  g_assert_cmpuint (audit->header->n_channels, ==, N_CHANNELS);
  g_assert_true (bkl_audit_read_entry (audit, entry, heatmap, channels, NULL));
  for (gint64 i = 0; i < late->count; i++)
    sums[i / 49] += late->floats[i];
  assert_close (heatmap, input->floats, N_PIXELS);
  assert_close (channels, sums, N_CHANNELS);
  for (gsize i = 0; i < N_PIXELS; i++)
    {
      gsize x = i % BKL_TEST_SIDE, y = i / BKL_TEST_SIDE;

      total += fabsf (input->floats[i]);
      border += MIN (x, y) < 3 || MAX (x, y) > 24 ? fabsf (input->floats[i]) : 0;
      inside += y < 10 ? fabsf (input->floats[i]) : 0;
    }
  g_assert_cmpfloat_with_epsilon (entry->border_share, border / total, 1e-4);
  if (g_str_has_suffix (entry->picture->file.name, "b.pgm"))
    g_assert_cmpfloat_with_epsilon (entry->mask_share, inside / total, 1e-4);
  else
    g_assert_true (isnan (entry->mask_share));
}

/* The second batch is half empty, and one picture of the first has two classes. */
static void
test_as_explain (gconstpointer device)
{
  guint8 mask[N_PIXELS] = { 0 };
  const BklAudit *audit;

  write_set ();
  memset (mask, 1, (gsize) 10 * BKL_TEST_SIDE);
  bkl_test_audit_write_picture ("masks/b.pnm", mask);
  bkl_test_audit_write ("classes.csv", "a.pgm,Coat|Dress\nb.pgm,Shirt\nc.pgm,Bag\n", -1);
  bkl_test_cli_json (
      bkl_test_cli (AUDIT "--batch 2 --masks masks --classes classes.csv --device %s", (const char *) device));
  audit = bkl_test_audit_open ("out");
  g_assert_cmpuint (audit->entries->len, ==, 4);
  for (guint i = 0; i < audit->entries->len; i++)
    {
      g_assert_cmpuint (((const BklAuditEntry *) audit->entries->pdata[i])->class_index, ==,
                        ((guint[]){ 8, 3, 4, 6 })[i]);
      check_entry (audit, audit->entries->pdata[i]);
    }
}

static void
test_predicted (void)
{
  const BklAuditEntry *entry;
  JsonNode *alone;

  bkl_test_audit_write_noise ("set/Trouser/a.pgm", 1);
  alone = bkl_test_cli_json (bkl_test_cli ("predict sample set/Trouser/a.pgm --json"));
  bkl_test_cli_json (bkl_test_cli (AUDIT "--explain predicted"));
  entry = bkl_test_audit_open ("out")->entries->pdata[0];
  g_assert_cmpint (entry->class_index, ==, bkl_test_audit_get_count (alone, "$.classes[0].class"));
  g_assert_cmpuint (entry->picture->prediction, ==, entry->class_index);
  g_assert_cmpint (entry->picture->is_right, ==, FALSE);
  g_assert_cmpfloat_with_epsilon (entry->picture->confidence,
                                  json_node_get_double (bkl_test_json_at (alone, "$.classes[0].probability")), 1e-4);
}

static void
assert_counts (const char *options, int kept, int explained)
{
  JsonNode *report = bkl_test_cli_json (bkl_test_cli (AUDIT "%s", options));

  g_assert_cmpint (bkl_test_audit_get_count (report, "$.kept"), ==, kept);
  g_assert_cmpint (bkl_test_audit_get_count (report, "$.explained"), ==, explained);
  g_assert_cmpuint (bkl_test_audit_open ("out")->pictures->len, ==, kept + explained);
}

static void
test_changes (void)
{
  write_set ();
  bkl_test_audit_write ("set/Bag/cut.pgm", "P5\n28 28\n255\nabc", -1);
  assert_counts ("", 0, 3);
  g_assert_cmpuint (bkl_test_audit_open ("out")->skipped->len, ==, 1);
  bkl_test_assert_holds (bkl_test_cli ("audit sample set --out out")->out, "Skipped “Bag/cut.pgm”");

  write_set ();
  assert_counts ("--batch 1", 3, 0);
  bkl_test_audit_write_noise ("set/Bag/cut.pgm", 4);
  bkl_test_audit_write_noise ("set/Coat/a.pgm", 5);
  g_assert_no_errno (g_remove (bkl_test_cli_file ("set/Coat/b.pgm")));
  assert_counts ("", 1, 2);
  bkl_test_audit_write ("classes.csv", "a,Coat\nc,Dress\ncut,Bag\n", -1);
  assert_counts ("--classes classes.csv", 2, 1);
}

static void
assert_refused (const char *line, int status, const char *words)
{
  const BklTestRun *run = bkl_test_cli ("%s", line);

  bkl_test_assert_holds (run->err, words);
  g_assert_cmpint (run->status, ==, status);
  g_assert_cmpstr (run->out, ==, "");
}

static void
test_refusals (void)
{
  write_set ();
  bkl_test_audit_write_noise ("other/x.pgm", 1);
  assert_counts ("", 0, 3);
  assert_refused (AUDIT "--preset epsilon-plus", 1, "for preset");
  assert_refused (AUDIT "--mean 0.5", 1, "for mean it has “0”, not “0.5”");
  assert_refused (AUDIT "--rule conv=epsilon", 1, "for rule");
  assert_refused (AUDIT "--shard 1/2", 1, "for shards");
  assert_refused ("audit sample other --out out", 1, "other pictures");
  assert_refused (AUDIT "--shard 0/2", 2, "from 1 to N");
  assert_refused ("audit sample set", 2, "--out");
  assert_refused ("audit sample out --out next", 1, "no pictures");
  assert_refused ("report set", 1, "holds no audit");
  assert_counts ("", 3, 0);

  bkl_test_cli_json (bkl_test_cli ("audit sample set --out second --ignore-bias --json"));
  assert_refused ("report out second", 1, "for ignore-bias");
  bkl_test_audit_write ("text/audit.sqlite", "This is no database, though it is long enough to be taken for one.", -1);
  assert_refused ("audit sample set --out text", 1, "not an audit’s store");
  g_assert_true (g_str_has_prefix (bkl_test_audit_read ("text/audit.sqlite"), "This is"));
}

static void
change_store (const char *sql)
{
  g_autoptr (BklAuditStore) store = bkl_audit_store_open (bkl_test_cli_file ("out/audit.sqlite"), FALSE, NULL);

  g_assert_cmpint (sqlite3_exec (store->database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
}

static void
test_foreign_store (void)
{
  write_set ();
  assert_counts ("", 0, 3);
  change_store ("UPDATE audit SET settings = replace (settings, 'xxh128:', 'xxh128:0')");
  assert_refused (AUDIT, 1, "for model");
  change_store ("UPDATE explanations SET heatmap = x'00'");
  assert_refused ("report out", 1, "is damaged");
  change_store ("PRAGMA user_version = 6");
  assert_refused ("report out", 1, "newer Backlit");
  g_assert_false (g_file_test (bkl_test_cli_file ("out/report.csv"), G_FILE_TEST_EXISTS));
}

/* Each layer multiplies what is for and against by about α + β. */
static void
test_account (void)
{
  g_autofree char *csv = NULL;

  write_set ();
  g_assert_null (strstr (bkl_test_cli ("audit sample set --out calm")->err, "hundredfold"));
  bkl_test_assert_holds (bkl_test_cli (AUDIT "--rule conv=alphabeta:8,7")->err, "Relevance has grown a hundredfold");
  bkl_test_assert_holds (bkl_test_cli ("report out")->err, "3 pictures have warnings");
  g_assert_true (g_file_get_contents (bkl_test_cli_file ("out/report.csv"), &csv, NULL, NULL));
  bkl_test_assert_holds (csv, "Relevance has grown a hundredfold");
}

/* Six copies of each of two pictures make a group and a rest, so that every name is shown. */
static void
test_text (void)
{
  static const char *const names[] = { "=1+1",
                                       "@a",
                                       "say \"a\", b",
                                       "<script>alert(1)<",
                                       "x' onerror='y",
                                       "two\nlines",
                                       "写真",
                                       "latin-\351",
                                       "a&amp;",
                                       "j",
                                       "k",
                                       "l" };
  const char *csv, *html;
  g_autoptr (JsonNode) json = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *name = g_strdup_printf ("set/%s.pgm", names[i]);

      bkl_test_audit_write_noise (name, i % 2);
    }
  bkl_test_audit_write ("set/-<b>.png", "", 0);
  bkl_test_audit_write ("labels.json",
                        "[\"=A,\\\"<i>0\", \"=A,\\\"<i>1\", \"=A,\\\"<i>2\", \"=A,\\\"<i>3\", \"=A,\\\"<i>4\","
                        " \"=A,\\\"<i>5\", \"=A,\\\"<i>6\", \"=A,\\\"<i>7\", \"=A,\\\"<i>8\", \"=A,\\\"<i>9\"]",
                        -1);
  assert_counts ("--labels labels.json", 0, 12);
  g_assert_cmpuint (bkl_test_audit_open ("out")->groups->len, ==, 1);
  bkl_test_cli_json (bkl_test_cli ("report out --json"));

  csv = bkl_test_audit_read ("out/report.csv");
  for (const char *const *cell =
           (const char *[]){ "\n\"'=1+1.pgm\",", "\n\"'@a.pgm\",", "\n\"say \"\"a\"\", b.pgm\",",
                             "\n\"two\nlines.pgm\",", "\n\"写真.pgm\",", "\n\"'-<b>.png\",", ",\"'=A,\"\"<i>", NULL };
       *cell != NULL; cell++)
    bkl_test_assert_holds (csv, *cell);
  html = bkl_test_audit_read ("out/report.html");
  bkl_test_assert_holds (html, "&lt;script&gt;alert(1)&lt;.pgm");
  bkl_test_assert_holds (html, "=A,&quot;&lt;i&gt;");
  bkl_test_assert_holds (html, "a&amp;amp;.pgm");
  g_assert_false (g_regex_match_simple ("<script|<i>|<b>\\.|' onerror", html, 0, 0));
  g_assert_true (g_utf8_validate (html, -1, NULL) && g_utf8_validate (csv, -1, NULL));
  json = json_from_string (bkl_test_audit_read ("out/report.json"), NULL);
  g_assert_cmpstr (json_node_get_string (bkl_test_json_at (json, "$.skipped[0].file")), ==, "-<b>.png");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/records/as-explain/cpu", "cpu", test_as_explain);
  g_test_add_data_func ("/records/as-explain/gpu", bkl_test_device_name (1), test_as_explain);
  g_test_add_func ("/records/predicted", test_predicted);
  g_test_add_func ("/records/changes", test_changes);
  g_test_add_func ("/records/refusals", test_refusals);
  g_test_add_func ("/records/foreign-store", test_foreign_store);
  g_test_add_func ("/records/text", test_text);
  g_test_add_func ("/records/account", test_account);
  return g_test_run ();
}

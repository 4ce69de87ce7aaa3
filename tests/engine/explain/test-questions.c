/* Filters, edits, queries and the other methods, on paper. */

#include <math.h>

#include "tests/support/bkl-test-graph.h"

/* Two channels h = (x, 2x) over x's first row (1, 2), and of that row the logits Σh₀ + Σh₁ = 9 and Σh₀ − Σh₁ = −3. */
#define TWO_CHANNELS                                                                                                   \
  "x: 1x1x2x2 = 1 2 5 5; w: 2x1x1x1 = 1 2; c = Conv (x, w); h = Relu (c); f = Flatten (h);"                            \
  "m: 8x2 = 1 1 1 1 0 0 0 0 1 -1 1 -1 0 0 0 0; z = Gemm (f, m)"

typedef struct
{
  const char *path, *through, *edits, *logits, *relevance;
} Case;

static const Case cases[] = {
  { "/through/channel", "h:1", NULL, "9 -3", "2 4 0 0" },
  { "/through/range", "h:0-1", NULL, "9 -3", "3 6 0 0" },
  { "/through/box", "h@1,0,1,1", NULL, "9 -3", "0 6 0 0" },
  { "/through/channel-and-box", "h:0@0,0,1,1", NULL, "9 -3", "1 0 0 0" },
  { "/through/two-places", "h:1 c@0,0,1,1", NULL, "9 -3", "2 0 0 0" },
  { "/edit/zero", NULL, "h:1=zero", "3 3", "1 2 0 0" },
  { "/edit/scale", NULL, "h:0=scale:3", "15 3", "5 10 0 0" },
  { "/edit/shift", NULL, "h:0=shift:1", "11 -1", "4 7 0 0" },
  { "/edit/in-order", NULL, "h:0=shift:1 h:0=scale:2", "16 4", "6 10 0 0" },
  { "/edit/box", NULL, "h@0,0,1,1=zero", "6 -2", "0 6 0 0" },
  { "/edit/paint", NULL, "x@1,0,1,1=paint:0.5", "4.5 -1.5", "3 1.5 0 0" },
  { "/edit/and-through", "h:0", "h:0=scale:3", "15 3", "3 6 0 0" },
};

static void
add_words (BklQuestion *question, GPtrArray *clauses, const char *words)
{
  g_auto (GStrv) split = g_strsplit (words != NULL ? words : "", " ", -1);

  for (guint i = 0; split[i] != NULL; i++)
    bkl_test_add (question, clauses, "%s", split[i]);
}

static void
test_case (gconstpointer data)
{
  const Case *c = data;
  BklQuestion *question = bkl_test_graph (TWO_CHANNELS);

  add_words (question, question->through, c->through);
  add_words (question, question->edits, c->edits);
  bkl_test_assert_values (bkl_test_forward (question, NULL), c->logits);
  bkl_test_assert_values (bkl_test_relevance (question, 0, NULL), c->relevance);
}

static void
test_parallel_path (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x1x1x2 = 1 2; w: 1x1x1x1 = 3; c = Conv (x, w); s = Add (x, c);"
                                          "f = Flatten (s); m: 2x2 = 1 0 1 0; z = Gemm (f, m)");

  add_words (question, question->through, "c:0");
  bkl_test_assert_values (bkl_test_relevance (question, 0, NULL), "3 6");
  g_assert_cmpfloat_with_epsilon (bkl_test_ask (question)->account.dropped, 3, 1e-4);
}

static void
test_load (void)
{
  BklQuestion *question = bkl_test_graph (TWO_CHANNELS);
  const char *path = bkl_test_save (bkl_test_forward (question, "h"));

  add_words (question, question->edits, "c=zero");
  bkl_test_add (question, question->edits, "h:1=load:%s", path);
  bkl_test_assert_values (bkl_test_forward (question, NULL), "6 -6");
  bkl_test_add (question, question->edits, "x=load:%s", path);
  bkl_test_assert_question_refused (question, "1 × 2 × 2 × 2");
}

/* zplus leaves out its negative half after a ReLU, which is wrong once an edit has made h = (−1, 2). */
static void
test_voided_fact (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x2x1x1 = 1 2; e: 2x2x1x1 = 1 0 0 1; c = Conv (x, e); h = Relu (c);"
                                          "  w: 2x2x1x1 = -3 1 0 0; y = Conv (h, w)");

  add_words (question, question->edits, "h:0=shift:-2");
  bkl_test_assert_values (bkl_test_relevance (question, 0, "conv=zplus"), "3 2");
}

static void
test_bad_places (void)
{
  static const char *const wrong[][2] = {
    { "h:2=zero", "no channel 2" },       { "h:1-0=zero", "no list of channels" },
    { "h@0,0,3,1=zero", "does not fit" }, { "z@0,0,1,1=zero", "no rows and columns" },
    { "h=paint:1", "cannot be painted" }, { "h=scale:nan", "is no edit" },
    { "nowhere=zero", "nowhere" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      BklQuestion *question = bkl_test_graph (TWO_CHANNELS);

      bkl_test_assert_clause_refused (question, question->edits, wrong[i][0], wrong[i][1]);
    }
}

/* Of the sample, whose classes 0, 1 and 2 are given the truths 0.5, 0.2 and 0.1, and 5 and 7 (Sandal, Sneaker) 0.3 and
 * 0.4. */
static void
assert_query (const char *text, double truth, const char *shares)
{
  static const float probabilities[10] = { 0.5F, 0.2F, 0.1F, [5] = 0.3F, [7] = 0.4F };
  g_autoptr (GArray) nodes = bkl_query_parse (bkl_test_sample ("02-trouser")->model, text, NULL, NULL);
  g_autoptr (BklArray) found = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 1, { 10 } });
  const BklQueryNode *all = (const BklQueryNode *) nodes->data;

  bkl_query_evaluate (nodes, probabilities);
  for (guint i = 0; i < nodes->len; i++)
    found->floats[all[i].class_index] += all[i].kind == BKL_QUERY_CLASS ? (float) all[i].share : 0;
  g_assert_cmpfloat_with_epsilon (all[nodes->len - 1].truth, truth, 1e-6);
  bkl_test_assert_values (found, shares);
}

static void
test_query_logic (void)
{
  assert_query ("0 and not trouser", 0.4, "1/2 -1/2 0 0 0 0 0 0 0 0");
  assert_query ("0 AND 1 and “Pullover”", 0.01, "1/3 1/3 1/3 0 0 0 0 0 0 0");
  assert_query ("0 or 1", 0.6, "3/4 1/4 0 0 0 0 0 0 0 0");
  assert_query ("2 or 0 and 1", 0.19, "1/4 1/4 1/2 0 0 0 0 0 0 0");
  assert_query ("not (0 or 1)", 0.4, "-3/4 -1/4 0 0 0 0 0 0 0 0");
  assert_query ("any(s*a*)", sqrt (0.125), "0 0 0 0 0 9/25 0 16/25 0 0");
  assert_query ("ankle boot or 8", 0, "0 0 0 0 0 0 0 0 1/2 1/2");
}

static void
test_query_mistakes (void)
{
  static const char *const wrong[][2] = {
    { "coat and hat or bag", "hat" }, { "coat and", "" },        { "(coat or bag", "" }, { "coat) or bag", ")" },
    { "coat or \"bag", "\"bag" },     { "any(*hat*)", "*hat*" }, { "not s*", "s*" },
  };
  const BklModel *model = bkl_test_sample ("02-trouser")->model;

  for (guint i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      BklSpan fault;

      g_assert_null (bkl_query_parse (model, wrong[i][0], &fault, NULL));
      g_assert_cmpmem (wrong[i][0] + fault.start, fault.end - fault.start, wrong[i][1], strlen (wrong[i][1]));
    }
}

static void
test_completion (void)
{
  BklSpan typed;
  g_autoptr (GArray) found = bkl_query_complete (bkl_test_sample ("02-trouser")->model, "bag or shi", 10, 5, &typed);

  g_assert_cmpmem (found->data, found->len * sizeof (guint), ((guint[]){ 6, 0 }), 2 * sizeof (guint));
  g_assert_cmpuint (typed.start, ==, 7);
}

static const BklArray *
by_method (BklQuestion *question, const char *method)
{
  g_assert_true (bkl_method_parse (method, &question->method, &question->sampling, NULL));
  question->aim.class_index = 0;
  return bkl_test_ask (question)->values;
}

static void
test_methods (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x1x2x2 = 1 2 -1 -2; h = Relu (x); f = Flatten (h);"
                                          "m: 4x2 = 3 0 -1 0 2 0 -2 0; z = Gemm (f, m)");

  bkl_test_assert_values (by_method (question, "gradient"), "3 -1 0 0");
  bkl_test_assert_values (by_method (question, "input-x-gradient"), "3 -2 0 0");
  bkl_test_assert_values (by_method (question, "guided-backprop"), "3 0 0 0");
  bkl_test_assert_values (by_method (question, "deconvnet"), "3 0 2 0");
  bkl_test_assert_values (by_method (question, "integrated-gradients:4"), "3 -2 0 0");
  bkl_test_assert_values (by_method (question, "smoothgrad:3,0"), "3 -1 0 0");
  bkl_test_assert_values (by_method (question, "grad-cam"), "1/2 1 0 0");
}

/* The logit is the sum of the input. Squares of 2 start at columns 0 and 2, and the edge cuts the second. */
static void
test_occlusion (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x1x2x3 = 1 2 3 4 5 6; f = Flatten (x);"
                                          "m: 6x2 = 1 0 1 0 1 0 1 0 1 0 1 0; z = Gemm (f, m)");

  bkl_test_assert_values (by_method (question, "occlusion:2,2"), "12 12 9 12 12 9");
  bkl_test_assert_values (by_method (question, "occlusion:2"), "12 14 16 12 14 16");
  bkl_test_assert_values (by_method (question, "occlusion:9"), "21 21 21 21 21 21");
  bkl_test_assert_values (by_method (question, "occlusion"), "1 2 3 4 5 6");
  g_assert_false (bkl_method_parse ("occlusion:2,3", &question->method, &question->sampling, NULL));
}

/* 67 steps make batches of 34 and 33. The ReLU is open at the 47 midpoints above 0.3. */
static void
test_uneven_batches (void)
{
  BklQuestion *question =
      bkl_test_graph ("x: 1x1x1x1 = 1; f = Flatten (x); w: 1x1 = 1; b: 1 = -0.3; y = Gemm (f, w, b);"
                      "h = Relu (y); m: 1x2 = 1 0; z = Gemm (h, m)");

  bkl_test_assert_values (by_method (question, "integrated-gradients:67"), "47/67");
}

static void
test_seed (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x1x4x4; h = Relu (x); f = Flatten (h); m: 16x2; z = Gemm (f, m)");
  const BklArray *first = by_method (question, "smoothgrad:8,0.3,1");

  g_assert_cmpfloat (bkl_test_distance (by_method (question, "smoothgrad:8,0.3,1"), first), ==, 0);
  g_assert_cmpfloat (bkl_test_distance (by_method (question, "smoothgrad:8,0.3,2"), first), >, 0.01);
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_case);
  g_test_add_func ("/through/parallel-path", test_parallel_path);
  g_test_add_func ("/edit/load", test_load);
  g_test_add_func ("/edit/voided-fact", test_voided_fact);
  g_test_add_func ("/edit/bad-places", test_bad_places);
  g_test_add_func ("/query/logic", test_query_logic);
  g_test_add_func ("/query/mistakes", test_query_mistakes);
  g_test_add_func ("/query/completion", test_completion);
  g_test_add_func ("/methods/paper", test_methods);
  g_test_add_func ("/methods/occlusion", test_occlusion);
  g_test_add_func ("/methods/uneven-batches", test_uneven_batches);
  g_test_add_func ("/methods/seed", test_seed);
  return g_test_run ();
}

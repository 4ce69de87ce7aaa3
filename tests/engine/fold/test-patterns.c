/* One network gives one result, however it is spelled; and tokens are drawn where their patches lie. */

#include "engine/fold/bkl-network.h"
#include "engine/ops/bkl-op.h"
#include "tests/support/bkl-test-graph.h"

#define START "opset 23; x: 1x2x2x2 = 0.3 -1.2 2.5 0.7 -0.4 1.9 -3.5 0.1; g: 2 = 1.5 -0.5; b: 2 = 0.2 0.4; "
#define END "; f = Flatten (y); mix: 8x2 = 1 2 -1 0.5 2 1 -2 1 0.5 1 1 -1 3 1 -1 2; z = Gemm (f, mix); output z"
#define MEAN "m = ReduceMean (x, [-1]); d = Sub (x, m); "
#define LAYER_NORM "y = LayerNormalization (x, g, b) epsilon=0.1"
#define CHANNELS "gc: 2x1x1 = 1.5 -0.5; bc: 2x1x1 = 0.2 0.4; "

typedef struct
{
  const char *name, *type; /* of the one node that it becomes */
  const char *spelled, *single;
} Spelling;

static const Spelling spellings[] = {
  { "gelu", "Gelu", "d = Div (x, 1.4142135); e = Erf (d); a = Add (e, 1.0); m = Mul (x, a); y = Mul (m, 0.5)",
    "y = Gelu (x)" },
  { "gelu-keras", "Gelu", "h = Mul (0.5, x); d = Mul (x, 0.70710678); e = Erf (d); a = Add (1.0, e); y = Mul (h, a)",
    "y = Gelu (x)" },
  { "gelu-tanh", "Gelu",
    "s = Mul (x, x); c = Mul (x, s); k = Mul (c, 0.044715); a = Add (x, k); i = Mul (a, 0.79788456); t = Tanh (i);"
    "p = Add (t, 1.0); m = Mul (x, p); y = Mul (0.5, m)",
    "y = Gelu (x) approximate=tanh" },
  { "hard-swish", "HardSwish", "a = Add (x, 3.0); c = Clip (a, 0.0, 6.0); m = Mul (x, c); y = Div (m, 6.0)",
    "y = HardSwish (x)" },
  { "hard-sigmoid", "HardSigmoid", "a = Add (x, 3.0); c = Clip (a, 0.0, 6.0); i = Identity (c); y = Div (i, 6.0)",
    "y = HardSigmoid (x) alpha=0.16666667" },
  { "mish", "Mish", "s = Softplus (x); t = Tanh (s); y = Mul (x, t)", "y = Mish (x)" },
  { "elu", "Activation", "c = Greater (x, 0.0); e = Exp (x); s = Sub (e, 1.0); y = Where (c, x, s)", "y = Elu (x)" },
  { "layer-norm", "LayerNormalization",
    MEAN "p = Pow (d, 2.0); v = ReduceMean (p, [-1]); e = Add (v, 0.1); s = Sqrt (e); n = Div (d, s); w = Mul (n, g); "
         "y = Add (w, b)",
    LAYER_NORM },
  { "layer-norm-keras", "LayerNormalization",
    MEAN "p = Mul (d, d); v = ReduceMean (p, [-1]); e = Add (v, 0.1); s = Sqrt (e); r = Reciprocal (s);"
         "k = Mul (r, g); u = Mul (x, k); o = Mul (m, k); t = Sub (b, o); y = Add (u, t)",
    LAYER_NORM },
  { "layer-norm-flax", "LayerNormalization",
    MEAN "p = Mul (x, x); q = ReduceMean (p, [-1]); mm = Mul (m, m); u = Sub (q, mm); v = Max (u, 0.0);"
         "e = Add (v, 0.1); r = Pow (e, -0.5); k = Mul (r, g); w = Mul (d, k); y = Add (w, b)",
    LAYER_NORM },
  { "rms-norm", "RMSNormalization",
    "p = Pow (x, 2.0); v = ReduceMean (p, [-1]); e = Add (v, 0.1); s = Sqrt (e); r = Div (1.0, s); n = Mul (x, r); y = "
    "Mul (g, n)",
    "y = RMSNormalization (x, g) epsilon=0.1" },
  { "group-norm", "GroupNormalization",
    CHANNELS "r = Reshape (x, [1,1,-1]); n = InstanceNormalization (r, [1.0], [0.0]); s = Reshape (n, [1,2,2,2]); w = "
             "Mul (s, gc); y = Add (w, bc)",
    "y = GroupNormalization (x, g, b) num_groups=1" },
  { "addcmul", "BatchNormalization", CHANNELS "m = Mul (gc, x); s = Mul (m, 2.0); y = Add (bc, s)",
    CHANNELS "twice: 2x1x1 = 3 -1; m = Mul (x, twice); y = Add (m, bc)" },
  { "conv-transpose-and-norm", "ConvTranspose",
    CHANNELS "w: 2x1x1x1 = 2 3; c = ConvTranspose (x, w) group=2; m = Mul (c, gc); y = Add (m, bc)",
    "w: 2x1x1x1 = 3 -1.5; y = ConvTranspose (x, w, b) group=2" },
};

static const BklNode *
get_node (const BklQuestion *question, guint index)
{
  return question->model->network->graph->nodes->pdata[index];
}

static void
assert_alike (const BklQuestion *a, const BklQuestion *b, const char *rules)
{
  g_assert_cmpfloat (bkl_test_distance (bkl_test_forward (a, NULL), bkl_test_forward (b, NULL)), <, 1e-5);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_gradient (a, 0), bkl_test_gradient (b, 0)), <, 1e-4);
  g_assert_cmpfloat (bkl_test_distance (bkl_test_relevance (a, 0, rules), bkl_test_relevance (b, 0, rules)), <, 1e-4);
}

static void
test_spelling (gconstpointer data)
{
  const Spelling *spelling = data;
  BklQuestion *spelled = bkl_test_graph (START "%s" END, spelling->spelled);

  g_assert_cmpstr (get_node (spelled, 0)->op->type, ==, spelling->type);
  g_assert_cmpuint (spelled->model->n_layers, ==, 4);
  assert_alike (spelled, bkl_test_graph (START "%s" END, spelling->single), "*=gamma");
}

/* 1.4140625 is √2 in 16 bits. */
static void
test_half_gelu (void)
{
  const BklModel *model =
      bkl_test_graph ("x: 1x2x4x4; w: 4x4; h = MatMul (x, w) @/mlp/fc1/MatMul; d = Div (h, 1.4140625) @/mlp/Div; e = "
                      "Erf (d) @/mlp/Erf;"
                      "a = Add (e, 1.0) @/mlp/Add; m = Mul (h, a) @/mlp/Mul; y = Mul (m, 0.5) @/mlp/Mul_1")
          ->model;

  g_assert_cmpstr (model->layers[2].title, ==, "mlp.Gelu");
}

static void
test_tensorflow (void)
{
  assert_alike (
      bkl_test_graph (
          START "r = Reshape (x, [1,4,2,1]); m = ReduceMean (r, [0,2,3]); d = Sub (r, m); s = ReduceSumSquare (d, "
                "[0,2,3]) keepdims=0;"
                "v = Div (s, 2.0); q = Squeeze (m); n = BatchNormalization (r, [1.0,1.0,1.0,1.0], [0.0,0.0,0.0,0.0], "
                "q, v) epsilon=0.1; o = Reshape (n, [1,2,2,2]);" CHANNELS
                "t = Transpose (o) perm=0,3,1,2; w = Mul (t, gc); a = Add (w, bc); y = Transpose (a) perm=0,2,3,1" END),
      bkl_test_graph (START LAYER_NORM END), NULL);
  assert_alike (bkl_test_graph (START "w: 2x2 = 1 -2 3 1; r = Reshape (x, [4,2]); m = MatMul (r, w); s = Reshape (m, "
                                      "[1,2,2,2]); y = Add (s, b)" END),
                bkl_test_graph (START "w: 2x2 = 1 -2 3 1; m = MatMul (x, w); y = Add (m, b)" END), "*=gamma:1");
  /* This constant changes along the rows, and so is no bias. */
  bkl_test_assert_values (bkl_test_forward (bkl_test_graph ("x: 1x1x2x1 = 1 2; w: 1x2 = 1 3; m = MatMul (x, w); t = "
                                                            "Transpose (m) perm=0,1,3,2; y = Add (t, [10.0,20.0])"),
                                            NULL),
                          "11 22 13 26");
}

/* ε outside the root makes another function, and an inner tensor that is read elsewhere must stay. */
static void
test_lookalikes (void)
{
  BklQuestion *outside = bkl_test_graph (
      START MEAN "p = Mul (d, d); v = ReduceMean (p, [-1]); s = Sqrt (v); e = Add (s, 0.000001); y = Div (d, e)" END);
  BklQuestion *shared = bkl_test_graph (START "s = Sigmoid (x); m = Mul (x, s); y = Add (m, s)" END);
  BklQuestion *shifted = bkl_test_graph (START "r = Relu (x); a = Add (r, 1.0); s = Sigmoid (a); y = Mul (a, s)" END);

  g_assert_cmpuint (outside->model->n_layers, ==, 10);
  g_assert_cmpuint (shared->model->n_layers, ==, 6);
  g_assert_cmpstr (get_node (shifted, 1)->op->type, ==, "Add");
  g_assert_cmpstr (get_node (shifted, 2)->op->type, ==, "SiLU");
}

#define PROJECTIONS                                                                                                    \
  "w: 2x2 = 1 -0.5 0.3 0.8; e = MatMul (x, w); n = LayerNormalization (e, g); q0 = MatMul (n, w); q = "                \
  "RMSNormalization (q0, g);"                                                                                          \
  "k = MatMul (n, w); v = MatMul (n, w); "
#define OUTPUT "; t = Transpose (o) perm=0,2,1,3; p = MatMul (t, w); y = Add (p, e)" END

static void
test_attention (void)
{
  BklQuestion *single = bkl_test_graph (START PROJECTIONS "o = Attention (q, k, v) scale=0.5" OUTPUT);
  BklQuestion *spelled = bkl_test_graph (START PROJECTIONS "kt = Transpose (k) perm=0,1,3,2; s = MatMul (q, kt); h = "
                                                           "Div (s, 2.0); a = Softmax (h); o = MatMul (a, v)" OUTPUT);
  g_autoptr (GString) projections = g_string_new (NULL);

  assert_alike (spelled, single, NULL);
  assert_alike (spelled, single, "attention=value projection=gamma");
  g_assert_cmpfloat (
      bkl_test_distance (bkl_test_relevance (spelled, 0, "s=value"), bkl_test_relevance (single, 0, "o=value")), <,
      1e-4);
  for (guint i = 0; i + 1 < spelled->model->n_layers; i++)
    if (get_node (spelled, i)->is_projection)
      g_string_append_printf (projections, "%s ", get_node (spelled, i)->name);
  g_assert_cmpstr (projections->str, ==, "q0 k v p ");
  spelled->layer = g_strdup ("a");
  bkl_test_assert_question_refused (spelled, "Ask for its output, “o”");
}

#define LEARNED START PROJECTIONS "c: 1x2x2x2 = 1 -2 0.5 3 -1 0.25 2 1.5; %s" OUTPUT

/* One or two of the queries, keys and values are constants. */
static void
test_learned_attention (void)
{
  for (guint live = 1; live < 7; live++)
    {
      const char *q = live & 1 ? "q" : "c", *k = live & 2 ? "k" : "c", *v = live & 4 ? "v" : "c";
      g_autofree char *one = g_strdup_printf ("o = Attention (%s, %s, %s) scale=0.5", q, k, v);
      g_autofree char *many = g_strdup_printf ("kt = Transpose (%s) perm=0,1,3,2; s = MatMul (%s, kt); h = Div (s, "
                                               "2.0); a = Softmax (h); o = MatMul (a, %s)",
                                               k, q, v);
      BklQuestion *single = bkl_test_graph (LEARNED, one), *spelled = bkl_test_graph (LEARNED, many);

      assert_alike (spelled, single, NULL);
      assert_alike (spelled, single, "dense=gamma");
    }
}

/* The layer `y` must be drawn so, both from the whole tensor and from the device's report. */
static void
assert_drawn (const char *graph, guint width, const char *expected, double off_grid)
{
  BklQuestion *question =
      bkl_test_graph ("x: 1x1x2x4 = 1 2 3 4 5 6 7 8; w: 2x1x1x1 = 1 2; c = Conv (x, w); %s; z = ReduceSum (y)", graph);
  const BklExplanation *answer;

  question->layer = g_strdup ("y");
  answer = bkl_test_ask (question);
  for (guint i = 0; i < 2; i++)
    {
      const BklMap *map = i == 0 ? &answer->map : &answer->entries[answer->layer].map;

      g_assert_false (map->is_vector);
      g_assert_cmpuint (map->width, ==, width);
      bkl_test_assert_values (
          &((BklArray){ .type = BKL_TYPE_FLOAT, .count = (gint64) map->width * map->height, .floats = map->values }),
          expected);
      g_assert_cmpfloat_with_epsilon (map->off_grid, off_grid, 1e-3);
    }
}

#define TOKENS "r = Reshape (c, [1,2,8]); t = Transpose (r) perm=0,2,1; "
#define THRICE "3 6 9 12 15 18 21 24"

static void
test_grids (void)
{
  assert_drawn (TOKENS "k: 1x1x2 = 10 20; y = Concat (k, t) axis=1", 4, THRICE, 30);
  assert_drawn (TOKENS "h = Reshape (t, [1,8,2,1]); y = Transpose (h) perm=0,2,1,3", 4, THRICE, 0);
  assert_drawn (TOKENS "y = Gather (t, [7,6,5,4,3,2,1,0]) axis=1", 4, THRICE, 0);
  /* Shifted windows of 2 × 2. */
  assert_drawn ("n = Transpose (c) perm=0,2,3,1; a, b = Split (n, [1,3]) axis=2; s = Concat (b, a) axis=2; u = Reshape "
                "(s, [2,2,2,2]);"
                "v = Transpose (u) perm=1,0,2,3; y = Reshape (v, [2,4,2])",
                4, THRICE, 0);
  /* Pairs of neighbours become one token. */
  assert_drawn (TOKENS "m = Reshape (t, [1,4,4]); e: 4x2 = 1 0 1 0 0 1 0 1; y = MatMul (m, e)", 2, "9 21 33 45", 0);
}

static void
test_region_of_tokens (void)
{
  BklQuestion *question = bkl_test_graph ("x: 1x1x2x4 = 1 2 3 4 5 6 7 8; w: 2x1x1x1 = 1 2; c = Conv (x, w);" TOKENS
                                          "k: 1x1x2; y = Concat (k, t) axis=1; z = ReduceSum (y)");

  bkl_test_add (question, question->through, "y@2,1,2,1");
  bkl_test_assert_values (bkl_test_relevance (question, 0, NULL), "0 0 0 0 0 0 21 24");
}

int
main (int argc, char **argv)
{
  bkl_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      g_autofree char *path = g_strconcat ("/spelling/", spellings[i].name, NULL);

      g_test_add_data_func (path, &spellings[i], test_spelling);
    }
  g_test_add_func ("/half-gelu", test_half_gelu);
  g_test_add_func ("/tensorflow", test_tensorflow);
  g_test_add_func ("/lookalikes", test_lookalikes);
  g_test_add_func ("/attention", test_attention);
  g_test_add_func ("/learned-attention", test_learned_attention);
  g_test_add_func ("/grids", test_grids);
  g_test_add_func ("/region-of-tokens", test_region_of_tokens);
  return g_test_run ();
}

/* Resize and Upsample. Along each axis that changes, the output is the input times a matrix in node->arrays. */

#include "engine/ops/bkl-infer.h"

#define LARGEST_MATRIX ((gint64) 1 << 26)

typedef struct
{
  guint n_axes, axes[BKL_MAX_RANK];
} Resize;

/* How one axis is sampled. */
typedef struct
{
  const BklNode *node;
  gint64 in, out;
  double scale;
} Sampling;

/* Where output `i` lies among the inputs, or NaN for a mode that is not supported. */
static double
locate (const Sampling *axis, const char *mode, double i)
{
  double half_pixel = (i + 0.5) / axis->scale - 0.5, in = (double) axis->in, out = (double) axis->out;

  if (g_str_equal (mode, "half_pixel"))
    return half_pixel;
  if (g_str_equal (mode, "half_pixel_symmetric"))
    return half_pixel + in / 2 * (1 - out / (axis->scale * in));
  if (g_str_equal (mode, "pytorch_half_pixel"))
    return out > 1 ? half_pixel : 0;
  if (g_str_equal (mode, "align_corners"))
    return out > 1 ? i * (in - 1) / (out - 1) : 0;
  if (g_str_equal (mode, "tf_half_pixel_for_nn"))
    return half_pixel + 0.5;
  return g_str_equal (mode, "asymmetric") ? i / axis->scale : NAN;
}

/* A place that is whole or half but for rounding counts as exactly so. */
static double
find_nearest (const char *mode, double place)
{
  place = fabs (2 * place - round (2 * place)) < 1e-5 ? round (2 * place) / 2 : place;
  if (g_str_equal (mode, "round_prefer_floor"))
    return ceil (place - 0.5);
  if (g_str_equal (mode, "round_prefer_ceil"))
    return floor (place + 0.5);
  return g_str_equal (mode, "floor") ? floor (place) : g_str_equal (mode, "ceil") ? ceil (place) : NAN;
}

/* Keys's cubic convolution. */
static double
cubic (double distance, double a)
{
  if (distance <= 1)
    return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/* Fills one column of the matrix. Beyond the edges, the input repeats its outermost values. */
static void
interpolate (const Sampling *axis, gboolean is_cubic, double place, float *column)
{
  double a = bkl_node_get_float (axis->node, "cubic_coeff_a", -0.75), total = 0;
  double spread = bkl_node_get_int (axis->node, "antialias", 0) ? fmax (1 / axis->scale, 1) : 1;
  gboolean excludes_outside = bkl_node_get_int (axis->node, "exclude_outside", 0) != 0;
  gint64 first = (gint64) ceil (place - 2 * spread), last = (gint64) floor (place + 2 * spread);

  for (gint64 i = first; i <= last; i++)
    {
      double distance = fabs ((double) i - place) / spread;
      double weight = is_cubic ? cubic (distance, a) : fmax (1 - distance, 0);

      weight = excludes_outside && (i < 0 || i >= axis->in) ? 0 : weight;
      column[CLAMP (i, 0, axis->in - 1) * axis->out] += (float) weight;
      total += weight;
    }
  for (gint64 i = MAX (first, 0); total != 0 && i <= MIN (last, axis->in - 1); i++)
    column[i * axis->out] /= (float) total;
}

static gboolean
fill_matrix (const Sampling *axis, float *matrix, GError **error)
{
  const BklNode *node = axis->node;
  gboolean is_old = node->opset < 11;
  const char *mode = bkl_node_get_text (node, "mode", "nearest");
  const char *places = is_old ? "asymmetric" : bkl_node_get_text (node, "coordinate_transformation_mode", "half_pixel");
  const char *rounding = !is_old           ? bkl_node_get_text (node, "nearest_mode", "round_prefer_floor")
                         : axis->scale < 1 ? "ceil"
                                           : "floor";

  if (!g_strv_contains ((const char *[]){ "nearest", "linear", "bilinear", "cubic", NULL }, mode))
    return bkl_infer_unsupported ("mode", mode, error);
  if (isnan (locate (axis, places, 0)))
    return bkl_infer_unsupported ("coordinate_transformation_mode", places, error);
  if (isnan (find_nearest (rounding, 0)))
    return bkl_infer_unsupported ("nearest_mode", rounding, error);
  if (g_str_equal (places, "align_corners") && fabs (axis->scale * (double) axis->in / (double) axis->out - 1) > 1e-6)
    return BKL_FAIL (error, UNSUPPORTED,
                     _ ("With align_corners and a scale that gives no whole length, ONNX and its runtimes disagree. "
                        "Export it with sizes."));
  for (gint64 i = 0; i < axis->out; i++)
    {
      double place = locate (axis, places, (double) i);

      if (g_str_equal (mode, "nearest"))
        matrix[CLAMP ((gint64) find_nearest (rounding, place), 0, axis->in - 1) * axis->out + i] = 1;
      else
        interpolate (axis, g_str_equal (mode, "cubic"), place, matrix + i);
    }
  return TRUE;
}

/* Sets the scale and the output's length for each axis that the node names. */
static gboolean
read_sizes (const BklNode *node, Sampling *axes, GError **error)
{
  const BklArray *scales = bkl_node_get_argument (node, "scales", node->opset < 11 ? 1 : 2);
  const BklArray *given = scales != NULL && scales->count > 0 ? scales : bkl_node_constant (node, 3);
  const BklArray *named = bkl_node_get_array (node, "axes");
  const char *policy = bkl_node_get_text (node, "keep_aspect_ratio_policy", "stretch");
  guint rank = bkl_infer_input_shape (node, 0)->rank, axis;

  if (given == NULL || given->count != (named != NULL ? named->count : rank))
    return bkl_infer_bad ("scales", error);
  if (given != scales && !g_str_equal (policy, "stretch"))
    return bkl_infer_unsupported ("keep_aspect_ratio_policy", policy, error);
  for (gint64 i = 0; i < given->count; i++)
    {
      double number = bkl_array_get (given, i), in, out;

      if (!bkl_infer_axis (named != NULL ? bkl_array_get_integer (named, i) : i, rank, &axis, error))
        return FALSE;
      in = (double) axes[axis].in;
      out = given == scales ? floorf ((float) (number * in)) : number;
      if (!(out >= 1 && out <= BKL_MAX_ELEMENTS))
        return bkl_infer_bad (given == scales ? "scales" : "sizes", error);
      axes[axis].out = (gint64) out;
      axes[axis].scale = given == scales ? number : out / in;
    }
  return TRUE;
}

static gboolean
resize_infer (BklNode *node, GError **error)
{
  const char *places = bkl_node_get_text (node, "coordinate_transformation_mode", "");
  gboolean keeps_sign = !g_str_equal (bkl_node_get_text (node, "mode", ""), "cubic");
  BklShape *shape = &bkl_infer_like_input (node, keeps_sign)->shape;
  Sampling axes[BKL_MAX_RANK] = { 0 };
  Resize resize = { 0 };

  if (g_str_equal (places, "tf_crop_and_resize"))
    return bkl_infer_unsupported ("coordinate_transformation_mode", places, error);
  for (guint i = 0; i < shape->rank; i++)
    axes[i] = (Sampling){ node, shape->dims[i], shape->dims[i], 1 };
  if (!read_sizes (node, axes, error))
    return FALSE;
  for (guint i = 0; i < shape->rank; i++)
    if (axes[i].scale != 1)
      {
        BklArray *matrix;

        if (axes[i].in * axes[i].out > LARGEST_MATRIX)
          return BKL_FAIL (error, UNSUPPORTED, _ ("It resizes an axis from %lld to %lld, which is too long."),
                           (long long) axes[i].in, (long long) axes[i].out);
        matrix = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 2, { axes[i].in, axes[i].out } });
        g_ptr_array_add (node->arrays, matrix);
        if (!fill_matrix (&axes[i], matrix->floats, error))
          return FALSE;
        shape->dims[i] = axes[i].out;
        resize.axes[resize.n_axes++] = i;
      }
  BKL_INFER_KEEP (node, resize);
  return TRUE;
}

static BklView
apply (BklCall *call, BklView x, gboolean transposed)
{
  const Resize *resize = call->node->details;

  for (guint i = 0; i < resize->n_axes; i++)
    {
      BklView matrix = transposed ? bkl_view_transpose (bkl_call_array (call, i)) : bkl_call_array (call, i);
      BklView rows = bkl_view_to_rank (bkl_view_move_axis (x, resize->axes[i] + 1, x.rank - 1), MAX (x.rank, 3));

      rows = bkl_view_to_rank (bkl_record_matmul (call->recorder, rows, matrix), x.rank);
      x = bkl_view_move_axis (rows, x.rank - 1, resize->axes[i] + 1);
    }
  return x;
}

static void
resize_forward (BklCall *call)
{
  bkl_call_set_output (call, 0, apply (call, bkl_call_input (call, 0), FALSE));
}

static void
resize_gradient (BklCall *call)
{
  bkl_call_send (call, 0, apply (call, bkl_call_arriving (call), TRUE));
}

static void
resize_relevance (BklCall *call)
{
  bkl_call_pass_in_proportion (call, resize_gradient, bkl_call_number (call, 0));
}

#define RESIZE_OP(type)                                                                                                \
  BKL_OP (type, resize_infer, resize_forward, resize_gradient, resize_relevance, BKL_IN_PROPORTION,                    \
          .flags = BKL_OP_MONOTONE)

BKL_DEFINE_OPS (resize, RESIZE_OP ("Resize"), RESIZE_OP ("Upsample"));

/* Local response normalisation: y = x · d^−β, where d = bias + α / size · Σ x² over neighbouring channels. */

#include "engine/ops/bkl-infer.h"

typedef struct
{
  BklWindow window;
  double alpha, bias, beta; /* α is divided by the size already */
} Lrn;

static gboolean
lrn_infer (BklNode *node, GError **error)
{
  const BklShape *x = bkl_infer_input_shape (node, 0);
  gint64 size = bkl_node_get_int (node, "size", 0);
  Lrn lrn;

  if (x->rank < 2 || size < 1 || size > G_MAXINT16)
    return bkl_infer_bad ("size", error);
  lrn = (Lrn){ { .size = { 1, size },
                 .stride = { 1, 1 },
                 .dilation = { 1, 1 },
                 .pad = { 0, (size - 1) / 2 },
                 .in = { 1, x->dims[1] },
                 .out = { 1, x->dims[1] },
                 .in_channels = 1,
                 .out_channels = 1,
                 .groups = 1 },
               bkl_node_get_float (node, "alpha", 1e-4) / (double) size,
               bkl_node_get_float (node, "bias", 1),
               bkl_node_get_float (node, "beta", 0.75) };
  BKL_INFER_KEEP (node, lrn);
  bkl_infer_like_input (node, TRUE);
  return TRUE;
}

/* Runs POOL_SUM or UNPOOL along the channels, by taking each pixel's as the row of a map of its own. */
static BklView
along_channels (BklCall *call, BklKernel kernel, BklView view)
{
  const Lrn *lrn = call->node->details;
  BklView pixels = bkl_view_move_axis (view, 2, view.rank - 1);
  gint64 dims[] = { view.dims[0], bkl_view_count (view) / view.dims[0] / view.dims[2], 1, view.dims[2] };
  BklView rows = bkl_record_regroup (call->recorder, pixels, 4, dims);

  rows = bkl_record_window (call->recorder, kernel, &lrn->window, &rows, 1);
  return bkl_view_move_axis (bkl_record_regroup (call->recorder, rows, pixels.rank, pixels.dims), view.rank - 1, 2);
}

/* value · d^−power */
static BklView
normalise (BklCall *call, BklView value, double power)
{
  const Lrn *lrn = call->node->details;
  BklView x = bkl_call_input (call, 0);
  BklView squares = along_channels (call, BKL_KERNEL_POOL_SUM, BKL_MAP (call->recorder, MULTIPLY, x, x));

  return BKL_MAP (call->recorder, LRN, value, squares, bkl_call_number (call, lrn->alpha),
                  bkl_call_number (call, lrn->bias), bkl_call_number (call, power));
}

static void
lrn_forward (BklCall *call)
{
  const Lrn *lrn = call->node->details;

  bkl_call_set_output (call, 0, normalise (call, bkl_call_input (call, 0), lrn->beta));
}

/* g · d^−β − 2αβ · x · Σ g·x·d^−(β+1), over the windows that hold x. */
static void
lrn_gradient (BklCall *call)
{
  const Lrn *lrn = call->node->details;
  BklView x = bkl_call_input (call, 0), gradient = bkl_call_arriving (call);
  BklView terms = normalise (call, BKL_MAP (call->recorder, MULTIPLY, gradient, x), lrn->beta + 1);
  BklView factor = BKL_MAP (call->recorder, MULTIPLY, x, bkl_call_number (call, -2 * lrn->alpha * lrn->beta));
  BklView sums = along_channels (call, BKL_KERNEL_UNPOOL, terms);

  bkl_call_send (call, 0, BKL_MAP (call->recorder, MULTIPLY_ADD, factor, sums, normalise (call, gradient, lrn->beta)));
}

BKL_DEFINE_OPS (lrn, BKL_OP ("LRN", lrn_infer, lrn_forward, lrn_gradient, bkl_call_pass_unchanged, BKL_UNCHANGED));

/* Convolutions as matrix products, one for each group.
 *
 * The columns are pixels of Y × groups × taps × a group's inputs, and the packed weights are out_channels × taps × a
 * group's inputs. So Y = columns · weightsᵀ, and for the transpose, columns = Y · weights. For a plain 1 × 1 window the
 * columns are X itself. Groups too small for cuBLAS, as in a depthwise convolution, have direct kernels, and weights
 * that are taps × a group's inputs × out_channels. */

#include "engine/gpu/bkl-gpu-blas.h"
#include "engine/gpu/bkl-gpu-chain.cuh"
#include "engine/gpu/bkl-gpu-window.cuh"

/* Pictures go through the workspace a few at a time, so that it needs at most 256 MiB or what one of them takes. */
static const gint64 most_columns = 64 << 20;

/* The fewest inputs × outputs of a group that are worth a matrix product. */
static const gint64 least_group_area = 256;

struct Groups
{
  BklDivisor count, inputs, outputs;
};

static __global__ void
im2col_kernel (unsigned count, const BklGpuWindow w, const Groups groups, const float *__restrict__ x,
               float *__restrict__ columns)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int input = bkl_split (rest, groups.inputs);
  int tap_column = bkl_split (rest, w.size[1]);
  int tap_row = bkl_split (rest, w.size[0]);
  int channel = bkl_split (rest, groups.count) * (int) groups.inputs.value + input;
  BklPixel pixel = bkl_pixel (rest, w.out);
  int row = bkl_window_input (w, 0, pixel.row, tap_row), column = bkl_window_input (w, 1, pixel.column, tap_column);
  gint64 source = ((gint64) pixel.map * w.in[0].value + row) * w.in[1].value + column;

  columns[element] = row >= 0 && column >= 0 ? x[source * w.in_channels.value + channel] : 0;
}

static __global__ void
col2im_kernel (unsigned count, const BklGpuWindow w, const Groups groups, const float *__restrict__ columns,
               const BklGpuChain chain, unsigned first)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int input = bkl_split (rest, groups.inputs);
  int group = bkl_split (rest, groups.count);
  unsigned taps = w.size[0].value * w.size[1].value;
  float sum = 0;

  bkl_window_visit<true> (w, bkl_pixel (rest, w.in), [&] (int tap, gint64 pixel) {
    sum += columns[((pixel * groups.count.value + group) * taps + tap) * groups.inputs.value + input];
  });
  bkl_chain_finish (chain, first + element, sum);
}

static __global__ void
direct_kernel (unsigned count, const BklGpuWindow w, const Groups groups, const float *__restrict__ x,
               const float *__restrict__ weights, const float *__restrict__ bias, const BklGpuChain chain)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int channel = bkl_split (rest, w.out_channels);
  unsigned group = channel, inputs = groups.inputs.value;
  float sum = 0;

  bkl_split (group, groups.outputs);
  bkl_window_visit<false> (w, bkl_pixel (rest, w.out), [&] (int tap, gint64 pixel) {
    const float *values = x + pixel * w.in_channels.value + group * inputs;

    for (unsigned i = 0; i < inputs; i++)
      sum += values[i] * weights[(tap * inputs + i) * w.out_channels.value + channel];
  });
  bkl_chain_finish (chain, element, bias != nullptr ? sum + bias[channel] : sum);
}

static __global__ void
direct_transposed_kernel (unsigned count, const BklGpuWindow w, const Groups groups, const float *__restrict__ y,
                          const float *__restrict__ weights, const BklGpuChain chain)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int input = bkl_split (rest, groups.inputs);
  unsigned first_output = bkl_split (rest, groups.count) * groups.outputs.value;
  float sum = 0;

  bkl_window_visit<true> (w, bkl_pixel (rest, w.in), [&] (int tap, gint64 pixel) {
    const float *values = y + pixel * w.out_channels.value + first_output;
    const float *filter = weights + (tap * groups.inputs.value + input) * w.out_channels.value + first_output;

    for (unsigned o = 0; o < groups.outputs.value; o++)
      sum += values[o] * filter[o];
  });
  bkl_chain_finish (chain, element, sum);
}

static Groups
divide_groups (const BklWindow *w)
{
  return { bkl_divisor (w->groups), bkl_divisor (w->in_channels / w->groups),
           bkl_divisor (w->out_channels / w->groups) };
}

static bool
is_direct (const BklWindow *w)
{
  return w->groups > 1 && (w->in_channels / w->groups) * (w->out_channels / w->groups) < least_group_area;
}

static gint64
columns_per_map (const BklWindow *w)
{
  return w->out[0] * w->out[1] * bkl_window_taps (w) * w->in_channels;
}

static gint64
maps_at_once (const BklWindow *w)
{
  gint64 fitting = most_columns / columns_per_map (w);

  return CLAMP (fitting, 1, w->maps);
}

gint64
bkl_gpu_conv_workspace (const BklStep *step)
{
  const BklWindow *w = &step->window;

  return is_direct (w) || bkl_window_is_pointwise (w) ? 0 : maps_at_once (w) * columns_per_map (w);
}

gboolean
bkl_gpu_pack (BklGpu *gpu, const BklStep *step, GError **error)
{
  const BklWindow *w = &step->window;
  gint64 outputs = w->out_channels, inputs = w->in_channels / w->groups, taps = bkl_window_taps (w);
  const BklView &in = step->in[0], &out = step->out;
  BklStep copy = {};

  copy.kernel = BKL_KERNEL_MAP;
  copy.formula = BKL_FORMULA_COPY;
  copy.n_inputs = 1;
  copy.in[0] = { in.buffer, in.offset, 3, { outputs, inputs, taps }, { inputs * taps, taps, 1 } };
  if (is_direct (w))
    copy.out = { out.buffer, out.offset, 3, { outputs, inputs, taps }, { 1, outputs, inputs * outputs } };
  else
    copy.out = { out.buffer, out.offset, 3, { outputs, inputs, taps }, { taps * inputs, 1, inputs } };
  return bkl_gpu_map (gpu, &copy, error);
}

/* From the columns of `maps` maps to Y or, if `transposed`, back. */
static gboolean
multiply (BklGpu *gpu, const BklWindow *w, gint64 maps, bool transposed, const float *in, const float *weights,
          float *out, GError **error)
{
  gint64 filter = bkl_window_taps (w) * (w->in_channels / w->groups), outputs = w->out_channels / w->groups;
  gint64 n = transposed ? filter : outputs, k = transposed ? outputs : filter;
  BklMatrix a = { in, FALSE, w->groups * k, { 0, k } };
  BklMatrix b = { weights, !transposed, filter, { 0, outputs * filter } };
  BklProduct product = { { 1, w->groups }, maps * w->out[0] * w->out[1], n, k, a, b, out };

  return bkl_gpu_blas_multiply (gpu, &product, w->groups * n, n, error);
}

static gboolean
multiply_through_columns (BklGpu *gpu, const BklStep *step, const BklGpuChain &chain, GError **error)
{
  const BklWindow *w = &step->window;
  const float *in = bkl_view_data (&step->in[0]), *weights = bkl_view_data (&step->in[1]);
  gint64 x_length = bkl_window_x_length (w), y_length = bkl_window_y_length (w);
  gboolean ok = TRUE;

  /* The columns are written once and read once. */
  gpu->captured.bytes_in_memory += 2 * w->maps * columns_per_map (w) * sizeof (float);
  for (gint64 first = 0; first < w->maps && ok; first += maps_at_once (w))
    {
      gint64 maps = MIN (maps_at_once (w), w->maps - first);
      float *columns = gpu->workspace->data;

      if (step->kernel == BKL_KERNEL_CONV_TRANSPOSED)
        ok = multiply (gpu, w, maps, true, in + first * y_length, weights, columns, error)
             && BKL_LAUNCH_EACH (col2im_kernel, gpu, error, maps * x_length, bkl_gpu_window (w), divide_groups (w),
                                 columns, chain, (unsigned) (first * x_length));
      else
        ok = BKL_LAUNCH_EACH (im2col_kernel, gpu, error, maps * columns_per_map (w), bkl_gpu_window (w),
                              divide_groups (w), in + first * x_length, columns)
             && multiply (gpu, w, maps, false, columns, weights, bkl_view_data (&step->out) + first * y_length, error);
    }
  return ok;
}

/* Our own kernel runs the chain where it comes last. After cuBLAS, one more launch adds the bias and runs it. */
gboolean
bkl_gpu_conv (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error)
{
  const BklWindow *w = &steps->window;
  const float *in = bkl_view_data (&steps->in[0]), *weights = bkl_view_data (&steps->in[1]);
  const float *bias = steps->n_inputs > 2 ? bkl_view_data (&steps->in[2]) : nullptr;
  bool transposed = steps->kernel == BKL_KERNEL_CONV_TRANSPOSED;
  gint64 count = bkl_step_count_outputs (steps);
  BklGpuChain chain = bkl_gpu_chain (steps, n_steps);

  if (!bkl_gpu_check_threads (count, error))
    return FALSE;
  if (is_direct (w) && transposed)
    return BKL_LAUNCH_EACH (direct_transposed_kernel, gpu, error, count, bkl_gpu_window (w), divide_groups (w), in,
                            weights, chain);
  if (is_direct (w))
    return BKL_LAUNCH_EACH (direct_kernel, gpu, error, count, bkl_gpu_window (w), divide_groups (w), in, weights, bias,
                            chain);
  if (bkl_window_is_pointwise (w))
    return multiply (gpu, w, w->maps, transposed, in, weights, bkl_view_data (&steps->out), error)
           && bkl_gpu_finish_chain (gpu, steps, n_steps, error);
  return multiply_through_columns (gpu, steps, chain, error)
         && (transposed || bkl_gpu_finish_chain (gpu, steps, n_steps, error));
}

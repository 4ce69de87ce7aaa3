#include "engine/gpu/bkl-gpu-chain.cuh"
#include "engine/gpu/bkl-gpu-window.cuh"

static __global__ void
pool_kernel (unsigned count, const BklGpuWindow w, BklKernel kernel, const float *__restrict__ x,
             const BklGpuChain chain)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int channel = bkl_split (rest, w.in_channels), choice = -1;
  float sum = 0, largest = -INFINITY;

  bkl_window_visit<false> (w, bkl_pixel (rest, w.out), [&] (int tap, gint64 pixel) {
    float value = x[pixel * w.in_channels.value + channel];

    sum += value;
    if (choice < 0 || bkl_pool_prefers (value, largest))
      {
        largest = value;
        choice = tap;
      }
  });
  if (kernel != BKL_KERNEL_POOL_SUM)
    sum = kernel == BKL_KERNEL_POOL_MAX ? largest : (float) choice;
  bkl_chain_finish (chain, element, sum);
}

/* `choices` may be NULL. */
static __global__ void
unpool_kernel (unsigned count, const BklGpuWindow w, const float *__restrict__ y, const float *__restrict__ choices,
               const BklGpuChain chain)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  int channel = bkl_split (rest, w.in_channels);
  float sum = 0;

  bkl_window_visit<true> (w, bkl_pixel (rest, w.in), [&] (int tap, gint64 pixel) {
    gint64 place = pixel * w.in_channels.value + channel;

    if (choices == nullptr || choices[place] == (float) tap)
      sum += y[place];
  });
  bkl_chain_finish (chain, element, sum);
}

gboolean
bkl_gpu_pool (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error)
{
  const BklWindow *w = &steps->window;
  const float *in = bkl_view_data (&steps->in[0]),
              *choices = steps->n_inputs > 1 ? bkl_view_data (&steps->in[1]) : nullptr;
  BklGpuChain chain = bkl_gpu_chain (steps, n_steps);

  if (steps->kernel == BKL_KERNEL_UNPOOL)
    return BKL_LAUNCH_EACH (unpool_kernel, gpu, error, w->maps * bkl_window_x_length (w), bkl_gpu_window (w), in,
                            choices, chain);
  return BKL_LAUNCH_EACH (pool_kernel, gpu, error, w->maps * bkl_window_y_length (w), bkl_gpu_window (w), steps->kernel,
                          in, chain);
}

#include "engine/gpu/bkl-gpu-chain.cuh"

/* `head` and `bias` may be NULL. The chain may write to `head`. */
static __global__ void
chain_kernel (unsigned count, const BklGpuChain chain, const float *head, const float *bias, const BklDivisor channels)
{
  unsigned element = bkl_thread_index (), rest = element;

  if (element >= count)
    return;

  float value = head != nullptr ? head[element] : 0;

  bkl_chain_finish (chain, element, bias != nullptr ? value + bias[bkl_split (rest, channels)] : value);
}

gboolean
bkl_gpu_finish_chain (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error)
{
  BklGpuChain chain = bkl_gpu_chain (steps, n_steps);
  const float *head = chain.first > 0 ? bkl_view_data (&steps->out) : nullptr;
  const float *bias = steps->kernel == BKL_KERNEL_CONV && steps->n_inputs > 2 ? bkl_view_data (&steps->in[2]) : nullptr;
  gint64 count = bkl_step_count_outputs (steps);

  if (head != nullptr && bias == nullptr)
    {
      if (n_steps == 1)
        return TRUE;
      chain.steps[0].out = nullptr;
    }

  /* The head goes through memory once more than its chain says. */
  if (head != nullptr)
    gpu->captured.bytes_in_memory += (steps->transient || bias != nullptr ? 2 : 1) * count * sizeof (float);
  return BKL_LAUNCH_EACH (chain_kernel, gpu, error, count, chain, head, bias,
                          bkl_divisor (bias != nullptr ? steps->window.out_channels : 1));
}

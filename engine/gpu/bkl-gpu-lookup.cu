#include "engine/gpu/bkl-gpu-kernel.cuh"

static __global__ void
lookup_kernel (unsigned count, const float *__restrict__ indices, const float *__restrict__ table, gint64 length,
               float *__restrict__ out)
{
  unsigned element = bkl_thread_index ();

  if (element < count)
    out[element] = bkl_look_up (table, length, indices[element]);
}

gboolean
bkl_gpu_lookup (BklGpu *gpu, const BklStep *step, GError **error)
{
  return BKL_LAUNCH_EACH (lookup_kernel, gpu, error, step->out.dims[0], bkl_view_data (&step->in[0]),
                          bkl_view_data (&step->in[1]), step->in[1].dims[0], bkl_view_data (&step->out));
}

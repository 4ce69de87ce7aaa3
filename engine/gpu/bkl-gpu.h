/* The back end for NVIDIA GPUs. All work goes into one stream, and a segment is captured once as a CUDA Graph. */

#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include "engine/backend/bkl-chain.h"
#include "engine/base/bkl-error.h"

/* Kernels count their threads in 32 bits, where a division is cheap. Offsets have 64. */
#define BKL_GPU_MOST_THREADS ((gint64) G_MAXINT32)

struct BklGpuBlas;

/* Memory for what a step needs only while it runs. A graph freezes its address, so it never moves or grows: a larger
 * one takes its place, and each segment keeps a reference to the one that it was captured with. */
struct BklGpuWorkspace
{
  float *data;
  gint64 length;
  guint users;
};

struct BklGpu
{
  int index;
  cudaStream_t stream;
  BklGpuBlas *blas;
  BklGpuWorkspace *workspace; /* NULL until a step needs one */

  /* Pinned memory for transfers. Copies that are still queued will read its first `staged` floats. */
  float *staging;
  gint64 staged;

  BklTraffic captured; /* by the segment that is being made */
};

/* TRUE for success. Otherwise it words the error, and clears it in the runtime. */
gboolean bkl_gpu_check (cudaError_t status, GError **error);

/* Comes after each launch of a kernel, and counts it. */
gboolean bkl_gpu_check_launch (BklGpu *gpu, GError **error);

/* Fails if one launch cannot have so many threads. */
gboolean bkl_gpu_check_threads (gint64 threads, GError **error);

/* Finds out whether GPU number `index` can be used, and if not, what the user can do about it. */
gboolean bkl_gpu_probe (guint index, char **description, GError **error);

/* These are members of the table in bkl-backend.h. */
float *bkl_gpu_allocate (gpointer context, gint64 length, GError **error);
void bkl_gpu_release (gpointer context, float *data);
gpointer bkl_gpu_segment_new (gpointer context, const BklStep *steps, guint n_steps, GError **error);
gboolean bkl_gpu_segment_run (gpointer context, gpointer segment, GError **error);
BklTraffic bkl_gpu_segment_measure (gpointer segment);
void bkl_gpu_segment_free (gpointer context, gpointer segment);

void bkl_gpu_workspace_unref (BklGpu *gpu, BklGpuWorkspace *workspace);

/* The floats of workspace that a step needs. */
gint64 bkl_gpu_sum_workspace (const BklStep *step);
gint64 bkl_gpu_conv_workspace (const BklStep *step);

/* Each puts one step into the stream. */
gboolean bkl_gpu_map (BklGpu *gpu, const BklStep *step, GError **error);
gboolean bkl_gpu_sum (BklGpu *gpu, const BklStep *step, GError **error);
gboolean bkl_gpu_matmul (BklGpu *gpu, const BklStep *step, GError **error);
gboolean bkl_gpu_lookup (BklGpu *gpu, const BklStep *step, GError **error);
gboolean bkl_gpu_pack (BklGpu *gpu, const BklStep *step, GError **error);

/* Each puts a whole chain into the stream. */
gboolean bkl_gpu_conv (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error);
gboolean bkl_gpu_pool (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error);

/* Puts in a chain with a flat head, or what is left of one whose head is stored but for its bias. */
gboolean bkl_gpu_finish_chain (BklGpu *gpu, const BklStep *steps, guint n_steps, GError **error);

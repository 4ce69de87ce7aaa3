#include "engine/gpu/bkl-gpu-blas.h"

#include <dlfcn.h>

#ifndef BKL_CUBLAS_LIBRARY
#define BKL_CUBLAS_LIBRARY "libcublas.so." G_STRINGIFY (CUBLAS_VER_MAJOR)
#endif

/* 32 MiB, which NVIDIA recommends for Hopper. Older GPUs need less. */
static const gint64 workspace_length = 8 << 20;

/* Most of these names are macros for a versioned symbol, so they are expanded before they are quoted. */
#define FUNCTIONS(X)                                                                                                   \
  X (cublasCreate)                                                                                                     \
  X (cublasDestroy)                                                                                                    \
  X (cublasGetStatusString)                                                                                            \
  X (cublasSetStream)                                                                                                  \
  X (cublasSetWorkspace)                                                                                               \
  X (cublasSetMathMode)                                                                                                \
  X (cublasSgemm)                                                                                                      \
  X (cublasSgemmStridedBatched)

struct BklGpuBlas
{
  cublasHandle_t handle;
  float *workspace;
#define DECLARE(name) decltype (&::name) name;
  FUNCTIONS (DECLARE)
};

static gboolean
check (const BklGpuBlas *blas, cublasStatus_t status, GError **error)
{
  if (status == CUBLAS_STATUS_SUCCESS)
    return TRUE;
  cudaGetLastError ();
  return BKL_FAIL (error, DEVICE, _ ("The library cuBLAS has failed. Try the device “cpu”. (%s)"),
                   blas->cublasGetStatusString (status));
}

/* The library stays loaded, like the module itself. */
static gboolean
load (BklGpuBlas *blas, GError **error)
{
  void *library = dlopen (BKL_CUBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  gboolean found = library != nullptr;

#define FIND(name)                                                                                                     \
  blas->name = found ? reinterpret_cast<decltype (blas->name)> (dlsym (library, G_STRINGIFY (name))) : nullptr;        \
  found = blas->name != nullptr;
  FUNCTIONS (FIND)

  return found
         || BKL_FAIL (error, DEVICE,
                      _ ("The library cuBLAS %d is missing. Install it, or add its folder to LD_LIBRARY_PATH. (%s)"),
                      CUBLAS_VER_MAJOR, dlerror ());
}

gboolean
bkl_gpu_blas_open (BklGpu *gpu, GError **error)
{
  BklGpuBlas *blas = gpu->blas = g_new0 (BklGpuBlas, 1);
  cublasHandle_t handle = nullptr;

  if (!load (blas, error) || !check (blas, blas->cublasCreate (&handle), error))
    return FALSE;
  blas->handle = handle;
  blas->workspace = bkl_gpu_allocate (gpu, workspace_length, error);

  /* Setting the stream drops the workspace, and without one cuBLAS allocates inside each graph. The default mode keeps
   * all of float32's bits, and so rules out TF32. */
  return blas->workspace != nullptr && check (blas, blas->cublasSetStream (handle, gpu->stream), error)
         && check (blas, blas->cublasSetWorkspace (handle, blas->workspace, workspace_length * sizeof (float)), error)
         && check (blas, blas->cublasSetMathMode (handle, CUBLAS_DEFAULT_MATH), error);
}

void
bkl_gpu_blas_close (BklGpu *gpu)
{
  BklGpuBlas *blas = gpu->blas;

  if (blas == nullptr)
    return;
  if (blas->handle != nullptr)
    blas->cublasDestroy (blas->handle);
  if (blas->workspace != nullptr)
    bkl_gpu_release (gpu, blas->workspace);
  g_free (blas);
  gpu->blas = nullptr;
}

/* cuBLAS stores matrices by columns, so it sees ours transposed, and is asked for outᵀ = bᵀ · aᵀ. */
gboolean
bkl_gpu_blas_multiply (BklGpu *gpu, const BklProduct *product, gint64 out_pitch, gint64 out_stride, GError **error)
{
  static const float one = 1, zero = 0;
  const BklGpuBlas *blas = gpu->blas;
  const BklMatrix &a = product->a, &b = product->b;
  cublasOperation_t use_a = a.by_columns ? CUBLAS_OP_T : CUBLAS_OP_N, use_b = b.by_columns ? CUBLAS_OP_T : CUBLAS_OP_N;
  gint64 m = product->m, n = product->n, k = product->k, count = product->batches[1];
  const gint64 sizes[] = { m, n, k, count, a.pitch, b.pitch, out_pitch };
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;

  for (gint64 size : sizes)
    if (!bkl_gpu_check_threads (size, error))
      return FALSE;
  for (gint64 first = 0; first < product->batches[0] * count && status == CUBLAS_STATUS_SUCCESS; first += count)
    {
      const float *a_data = bkl_product_matrix (product, &a, first), *b_data = bkl_product_matrix (product, &b, first);
      float *out = product->out + first * out_stride;

      gpu->captured.launches++;
      if (count == 1)
        status = blas->cublasSgemm (blas->handle, use_b, use_a, n, m, k, &one, b_data, b.pitch, a_data, a.pitch, &zero,
                                    out, out_pitch);
      else
        status = blas->cublasSgemmStridedBatched (blas->handle, use_b, use_a, n, m, k, &one, b_data, b.pitch,
                                                  b.batch_strides[1], a_data, a.pitch, a.batch_strides[1], &zero, out,
                                                  out_pitch, out_stride, count);
    }
  return check (blas, status, error);
}

gboolean
bkl_gpu_matmul (BklGpu *gpu, const BklStep *step, GError **error)
{
  BklProduct product;

  bkl_product_init (&product, step);
  return bkl_gpu_blas_multiply (gpu, &product, product.n, product.m * product.n, error);
}

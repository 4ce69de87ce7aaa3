/* Matrix products through cuBLAS, which is opened at run time so that its absence can be told from the driver's. */

#pragma once

#include "engine/backend/bkl-product.h"
#include "engine/gpu/bkl-gpu.h"

/* Both need the GPU's stream. Closing is harmless if opening failed or never happened. */
gboolean bkl_gpu_blas_open (BklGpu *gpu, GError **error);
void bkl_gpu_blas_close (BklGpu *gpu);

/* Puts `product` into the stream. Its output lies by rows, `out_pitch` apart, and its matrices `out_stride` apart. */
gboolean bkl_gpu_blas_multiply (BklGpu *gpu, const BklProduct *product, gint64 out_pitch, gint64 out_stride,
                                GError **error);

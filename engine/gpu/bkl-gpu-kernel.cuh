/* What the kernels share: launching, and dividing an index into its parts. */

#pragma once

#include "engine/gpu/bkl-gpu.h"

#define BKL_BLOCK 256

/* The stand-in for CUDA has its own. */
#ifndef BKL_LAUNCH
/* clang-format off */
#define BKL_LAUNCH(kernel, grid, block, stream, ...) kernel<<<grid, block, 0, stream>>> (__VA_ARGS__)
/* clang-format on */
#endif

#define BKL_DEVICE static __device__ __forceinline__

/* Launches a thread for each of `count` elements, which becomes the kernel's first argument. It is FALSE on failure. */
#define BKL_LAUNCH_EACH(kernel, gpu, error, count, ...)                                                                \
  (bkl_gpu_check_threads (count, error)                                                                                \
   && (BKL_LAUNCH (kernel, dim3 (bkl_divide_up (count, BKL_BLOCK)), dim3 (BKL_BLOCK), (gpu)->stream,                   \
                   (unsigned) (count), __VA_ARGS__),                                                                   \
       bkl_gpu_check_launch (gpu, error)))

BKL_DEVICE unsigned
bkl_thread_index ()
{
  return blockIdx.x * BKL_BLOCK + threadIdx.x;
}

/* A GPU has no instruction that divides. For n < 2³¹, n / value = (n · magic / 2³² + n) / 2^shift, by Granlund and
 * Montgomery's method for division by invariant integers. */
struct BklDivisor
{
  unsigned value, magic, shift;
};

static inline BklDivisor
bkl_divisor (gint64 value)
{
  unsigned shift = 0;

  while (((gint64) 1 << shift) < value)
    shift++;
  return { (unsigned) value, (unsigned) (((((guint64) 1 << shift) - value) << 32) / value + 1), shift };
}

/* Divides `index` in place, and returns the remainder. */
BKL_DEVICE int
bkl_split (unsigned &index, const BklDivisor &divisor)
{
  unsigned quotient = (__umulhi (index, divisor.magic) + index) >> divisor.shift;
  unsigned remainder = index - quotient * divisor.value;

  index = quotient;
  return (int) remainder;
}

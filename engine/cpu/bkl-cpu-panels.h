/* Convolutions and matrix products that leave out the zeros of their input, for a BklCpu that has `micro` loops.
 *
 * After a ReLU half of a feature map or more is 0, and so is its relevance. A library cannot use that, and cannot run
 * a chain on its output while that is in the cache. The results are those of the dense product, bit for bit. */

#pragma once

#include "engine/backend/bkl-product.h"
#include "engine/cpu/bkl-cpu-route.h"

/* Packed weights are pieces, in the order in which they are read: by blocks of inputs, then by panels of outputs, then
 * by taps. This is where those of the first tap start, for `k` inputs and `n` outputs. */
static inline gint64
bkl_cpu_panels_find_piece (gint64 k, gint64 n, gint64 taps, gint64 input, gint64 output)
{
  return (input * bkl_divide_up (n, BKL_PANEL) * BKL_PANEL + output * MIN (BKL_PIECE_DEPTH, k - input)) * taps;
}

/* A convolution of one group, or its transpose, with packed weights. `bias` may be NULL. The task writes to `out`
 * unless it is given a chain, and needs the device's scratch memory from its start. */
BklCpuTask *bkl_cpu_panels_conv_new (const BklCpu *cpu, const BklWindow *window, gboolean transposed, const float *in,
                                     const float *weights, const float *bias, float *out);

BklCpuTask *bkl_cpu_panels_matmul_new (const BklCpu *cpu, const BklProduct *product);

/* Runs such a task into other memory than it was made for. */
void bkl_cpu_panels_run_into (const BklCpuTask *task, const BklCpu *cpu, float *out);

/* The task of a PACK or PACK_TRANSPOSED whose route goes through panels. */
BklCpuTask *bkl_cpu_pieces_new (const BklCpu *cpu, const BklStep *step, const BklCpuRoute *route);

/* The GPU's kernels, compiled as plain C++. */

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "engine/gpu/bkl-gpu-chain.cu"
#include "engine/gpu/bkl-gpu-conv.cu"
#include "engine/gpu/bkl-gpu-lookup.cu"
#include "engine/gpu/bkl-gpu-map.cu"
#include "engine/gpu/bkl-gpu-pool.cu"
/* NOLINTEND(bugprone-suspicious-include) */

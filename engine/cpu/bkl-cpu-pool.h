#pragma once

#include "engine/cpu/bkl-cpu.h"

/* The transpose of im2col: each pixel of X is the sum of all that the windows over it hold for it. `columns` is
 * maps × out[0] × out[1] × size[0] × size[1] × in_channels. It runs on OpenMP's team. */
void bkl_cpu_fold_columns (const BklWindow *window, const float *columns, float *x);

/* Windows for kernels in which a thread computes one element of X or Y. Neighbouring threads have neighbouring
 * channels, so their accesses coalesce. Transposed kernels gather too, so no two threads write to one place. */

#pragma once

#include "engine/gpu/bkl-gpu-kernel.cuh"

/* A BklWindow in 32 bits, which bkl_window_check() has made sure are enough for a row or a column. */
struct BklGpuWindow
{
  int dilation[2], pad[2];
  BklDivisor size[2], stride[2], in[2], out[2];
  BklDivisor in_channels, out_channels;
};

struct BklPixel
{
  unsigned map;
  int row, column;
};

static inline BklGpuWindow
bkl_gpu_window (const BklWindow *w)
{
  BklGpuWindow window;

  for (guint i = 0; i < 2; i++)
    {
      window.dilation[i] = (int) w->dilation[i];
      window.pad[i] = (int) w->pad[i];
      window.size[i] = bkl_divisor (w->size[i]);
      window.stride[i] = bkl_divisor (w->stride[i]);
      window.in[i] = bkl_divisor (w->in[i]);
      window.out[i] = bkl_divisor (w->out[i]);
    }
  window.in_channels = bkl_divisor (w->in_channels);
  window.out_channels = bkl_divisor (w->out_channels);
  return window;
}

/* `lengths` is the window's `in` or `out`. */
BKL_DEVICE BklPixel
bkl_pixel (unsigned number, const BklDivisor (&lengths)[2])
{
  int column = bkl_split (number, lengths[1]);
  int row = bkl_split (number, lengths[0]);

  return { number, row, column };
}

/* The row or column of X that `output` reads through `tap`, or -1. */
BKL_DEVICE int
bkl_window_input (const BklGpuWindow &w, int axis, int output, int tap)
{
  int input = output * (int) w.stride[axis].value - w.pad[axis] + tap * w.dilation[axis];

  return input >= 0 && input < (int) w.in[axis].value ? input : -1;
}

/* The row or column of Y that reads `input` through `tap`, or -1. */
BKL_DEVICE int
bkl_window_reader (const BklGpuWindow &w, int axis, int input, int tap)
{
  int shifted = input + w.pad[axis] - tap * w.dilation[axis];
  unsigned output = shifted;

  return shifted >= 0 && bkl_split (output, w.stride[axis]) == 0 && output < w.out[axis].value ? (int) output : -1;
}

/* Calls visit (tap, number of a pixel) for each pixel of X under the window of `pixel`, in the order of the taps. If
 * `transposed`, `pixel` is of X, and the visits go to the pixels of Y whose windows cover it. */
template <bool transposed, typename Visit>
BKL_DEVICE void
bkl_window_visit (const BklGpuWindow &w, BklPixel pixel, Visit visit)
{
  unsigned rows = transposed ? w.out[0].value : w.in[0].value, columns = transposed ? w.out[1].value : w.in[1].value;

  for (int i = 0; i < (int) w.size[0].value; i++)
    {
      int row = transposed ? bkl_window_reader (w, 0, pixel.row, i) : bkl_window_input (w, 0, pixel.row, i);

      for (int j = 0; row >= 0 && j < (int) w.size[1].value; j++)
        {
          int column =
              transposed ? bkl_window_reader (w, 1, pixel.column, j) : bkl_window_input (w, 1, pixel.column, j);

          if (column >= 0)
            visit (i * (int) w.size[1].value + j, ((gint64) pixel.map * rows + row) * columns + column);
        }
    }
}

#include "engine/ops/bkl-sliding.h"

#include "engine/ops/bkl-infer.h"

/* Far above any real window, and small enough that no product of two overflows 32 bits. */
#define LARGEST_STEP 32767

gboolean
bkl_sliding_check_input (const BklNode *node, GError **error)
{
  guint rank = bkl_infer_input_shape (node, 0)->rank;

  return rank == 3 || rank == 4
         || BKL_FAIL (error, UNSUPPORTED,
                      _ ("Its input has %u axes. Windows slide over one or two, after batch and channels."), rank);
}

gboolean
bkl_sliding_read (const BklNode *node, const char *name, guint n, gint64 least, gint64 *values, GError **error)
{
  const BklArray *given = bkl_node_get_array (node, name);

  for (guint i = 0; i < n; i++)
    {
      values[i] = given != NULL && i < given->count ? bkl_array_get_integer (given, i) : least;
      if (values[i] < least || values[i] > LARGEST_STEP || (given != NULL && given->count != n))
        return bkl_infer_bad (name, error);
    }
  return TRUE;
}

/* Sets the pads, if they are automatic, and the output's length along one axis. */
static gboolean
place_along (const BklNode *node, BklSliding *sliding, guint axis, GError **error)
{
  BklWindow *window = &sliding->window;
  const char *auto_pad = bkl_node_get_text (node, "auto_pad", "NOTSET");
  gint64 in = window->in[axis], stride = window->stride[axis];
  gint64 reach = (window->size[axis] - 1) * window->dilation[axis] + 1, room;

  if (g_str_equal (auto_pad, "SAME_UPPER") || g_str_equal (auto_pad, "SAME_LOWER"))
    {
      gint64 total = MAX ((in - 1) / stride * stride + reach - in, 0);

      window->pad[axis] = g_str_equal (auto_pad, "SAME_UPPER") ? total / 2 : total - total / 2;
      sliding->pad_after[axis] = total - window->pad[axis];
    }
  else if (g_str_equal (auto_pad, "VALID"))
    window->pad[axis] = sliding->pad_after[axis] = 0;
  else if (!g_str_equal (auto_pad, "NOTSET") && *auto_pad != '\0')
    return bkl_infer_unsupported ("auto_pad", auto_pad, error);

  room = in + window->pad[axis] + sliding->pad_after[axis] - reach;
  if (bkl_node_get_int (node, "ceil_mode", 0))
    room = MIN (room + stride - 1, in + window->pad[axis] - 1); /* No window starts in the padding at the end. */
  if (room < 0)
    return BKL_FAIL (error, MODEL, _ ("Its window is larger than its input. Give the model a larger picture size."));
  window->out[axis] = room / stride + 1;
  return TRUE;
}

gboolean
bkl_sliding_infer (BklNode *node, const gint64 *size, gint64 channels, BklSliding *sliding, GError **error)
{
  BklShape shape = *bkl_infer_input_shape (node, 0);
  BklWindow *window = &sliding->window;
  guint n = shape.rank - 2, first = 2 - n; /* A single axis is the columns of a map with one row. */
  gint64 pads[4];

  *sliding = (BklSliding){ .window = { .size = { 1, 1 },
                                       .stride = { 1, 1 },
                                       .dilation = { 1, 1 },
                                       .in = { 1, 1 },
                                       .out = { 1, 1 },
                                       .in_channels = shape.dims[1],
                                       .out_channels = channels,
                                       .groups = 1 } };
  if (!bkl_sliding_read (node, "strides", n, 1, window->stride + first, error)
      || !bkl_sliding_read (node, "dilations", n, 1, window->dilation + first, error)
      || !bkl_sliding_read (node, "pads", 2 * n, 0, pads, error))
    return FALSE;
  for (guint i = 0; i < n; i++)
    {
      window->size[first + i] = size[i];
      window->in[first + i] = shape.dims[2 + i];
      window->pad[first + i] = pads[i];
      sliding->pad_after[first + i] = pads[n + i];
      if (!place_along (node, sliding, first + i, error))
        return FALSE;
      shape.dims[2 + i] = window->out[first + i];
    }
  shape.dims[1] = channels;
  bkl_infer_output (node, &shape, 1);
  return TRUE;
}

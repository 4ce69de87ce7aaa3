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

  room = in + window->pad[axis] + sliding->pad_after[axis] - reach;
  if (bkl_node_get_int (node, "ceil_mode", 0))
    room = MIN (room + stride - 1, in + window->pad[axis] - 1); /* No window starts in the padding at the end. */
  if (room < 0)
    return BKL_FAIL (error, MODEL, _ ("Its window is larger than its input. Give the model a larger picture size."));
  window->out[axis] = room / stride + 1;
  return TRUE;
}

/* Fills in all but the lengths of the output and the automatic pads. A single axis is the columns of a map with one
 * row. */
static gboolean
read_window (const BklNode *node, const gint64 *size, gint64 channels, BklSliding *sliding, GError **error)
{
  const BklShape *shape = bkl_infer_input_shape (node, 0);
  const char *auto_pad = bkl_node_get_text (node, "auto_pad", "NOTSET");
  BklWindow *window = &sliding->window;
  guint n = shape->rank - 2, first = 2 - n;
  gint64 pads[4] = { 0 };

  *sliding = (BklSliding){ .window = { .size = { 1, 1 },
                                       .stride = { 1, 1 },
                                       .dilation = { 1, 1 },
                                       .in = { 1, 1 },
                                       .out = { 1, 1 },
                                       .in_channels = shape->dims[1],
                                       .out_channels = channels,
                                       .groups = 1 } };
  if (!g_strv_contains ((const char *[]){ "", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL }, auto_pad))
    return bkl_infer_unsupported ("auto_pad", auto_pad, error);
  if (!bkl_sliding_read (node, "strides", n, 1, window->stride + first, error)
      || !bkl_sliding_read (node, "dilations", n, 1, window->dilation + first, error)
      || (!g_str_equal (auto_pad, "VALID") && !bkl_sliding_read (node, "pads", 2 * n, 0, pads, error)))
    return FALSE;
  for (guint i = 0; i < n; i++)
    {
      window->size[first + i] = size[i];
      window->in[first + i] = shape->dims[2 + i];
      window->pad[first + i] = pads[i];
      sliding->pad_after[first + i] = pads[n + i];
    }
  return TRUE;
}

gboolean
bkl_sliding_infer (BklNode *node, const gint64 *size, gint64 channels, BklSliding *sliding, GError **error)
{
  BklShape shape = *bkl_infer_input_shape (node, 0);

  if (!read_window (node, size, channels, sliding, error))
    return FALSE;
  for (guint axis = 4 - shape.rank; axis < 2; axis++)
    {
      if (!place_along (node, sliding, axis, error))
        return FALSE;
      shape.dims[shape.rank - 2 + axis] = sliding->window.out[axis];
    }
  shape.dims[1] = channels;
  bkl_infer_output (node, &shape, 1);
  return TRUE;
}

gboolean
bkl_sliding_infer_transposed (BklNode *node, const gint64 *size, gint64 channels, BklWindow *window, GError **error)
{
  const BklArray *wanted = bkl_node_get_array (node, "output_shape");
  const char *auto_pad = bkl_node_get_text (node, "auto_pad", "NOTSET");
  BklShape shape = *bkl_infer_input_shape (node, 0);
  guint n = shape.rank - 2;
  gint64 extra[2] = { 0 };
  BklSliding sliding;

  if (!read_window (node, size, channels, &sliding, error)
      || !bkl_sliding_read (node, "output_padding", n, 0, extra + 2 - n, error))
    return FALSE;
  if (wanted != NULL && wanted->count < n)
    return bkl_infer_bad ("output_shape", error);
  *window = sliding.window;
  for (guint axis = 2 - n; axis < 2; axis++)
    {
      gint64 in = window->in[axis], stride = window->stride[axis];
      gint64 whole = (in - 1) * stride + (window->size[axis] - 1) * window->dilation[axis] + 1 + extra[axis];
      gint64 length = whole - window->pad[axis] - sliding.pad_after[axis];

      if (wanted != NULL || g_str_has_prefix (auto_pad, "SAME"))
        {
          length = wanted != NULL ? bkl_array_get_integer (wanted, wanted->count - 2 + axis) : MIN (in * stride, whole);
          window->pad[axis] = (whole - CLAMP (length, 0, whole) + !g_str_equal (auto_pad, "SAME_UPPER")) / 2;
        }
      if (length < 1 || length >= whole - extra[axis] + stride + window->dilation[axis])
        return bkl_infer_bad (wanted != NULL ? "output_shape" : "pads", error);
      window->out[axis] = in;
      window->in[axis] = shape.dims[shape.rank - 2 + axis] = length;
    }
  window->out_channels = shape.dims[1];
  window->in_channels = shape.dims[1] = channels;
  bkl_infer_output (node, &shape, 1);
  return TRUE;
}

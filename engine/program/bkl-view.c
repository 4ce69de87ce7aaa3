#include "engine/program/bkl-view.h"

static gboolean
repeats (const BklView *view, guint axis)
{
  return view->dims[axis] == 1 || view->strides[axis] == 0;
}

BklView
bkl_view_new (gint64 pictures, const BklShape *shape)
{
  BklView view = { .rank = shape->rank + 1, .dims = { pictures }, .strides = { bkl_shape_count (shape) } };

  memcpy (view.dims + 1, shape->dims, shape->rank * sizeof shape->dims[0]);
  bkl_shape_strides (shape, view.strides + 1);
  return view;
}

BklView
bkl_view_new_like (BklView view, BklView model)
{
  guint order[BKL_VIEW_RANK];
  gint64 stride = 1;

  /* Axes along which the model repeats keep their places. The others are sorted among themselves. */
  for (guint i = 0; i < view.rank; i++)
    {
      order[i] = i;
      for (guint k = 1; k < i && !repeats (&model, i); k++)
        if (!repeats (&model, k) && ABS (model.strides[order[k]]) < ABS (model.strides[order[i]]))
          {
            guint inner = order[k];

            order[k] = order[i];
            order[i] = inner;
          }
    }
  for (guint i = view.rank; i-- > 0;)
    {
      view.strides[order[i]] = stride;
      stride *= view.dims[order[i]];
    }
  view.buffer = NULL;
  view.offset = 0;
  return view;
}

BklShape
bkl_view_shape (BklView view)
{
  BklShape shape = { .rank = view.rank - 1 };

  memcpy (shape.dims, view.dims + 1, shape.rank * sizeof shape.dims[0]);
  return shape;
}

gint64
bkl_view_count (BklView view)
{
  gint64 count = 1;

  for (guint i = 0; i < view.rank; i++)
    count *= view.dims[i];
  return count;
}

gint64
bkl_view_count_distinct (BklView view)
{
  gint64 count = 1;

  for (guint i = 0; i < view.rank; i++)
    count *= repeats (&view, i) ? 1 : view.dims[i];
  return count;
}

gboolean
bkl_view_is_dense (BklView view)
{
  gint64 stride = 1;

  for (guint i = view.rank; i-- > 0; stride *= view.dims[i])
    if (view.dims[i] != 1 && view.strides[i] != stride)
      return FALSE;
  return TRUE;
}

BklView
bkl_view_permute (BklView view, const guint *order)
{
  BklView result = view;

  for (guint i = 0; i < view.rank; i++)
    {
      result.dims[i] = view.dims[order[i]];
      result.strides[i] = view.strides[order[i]];
    }
  return result;
}

BklView
bkl_view_move_axis (BklView view, guint from, guint to)
{
  guint order[BKL_VIEW_RANK];

  for (guint i = 0, next = 0; i < view.rank; i++)
    {
      next += next == from;
      order[i] = i == to ? from : next++;
    }
  return bkl_view_permute (view, order);
}

BklView
bkl_view_transpose (BklView view)
{
  return bkl_view_move_axis (view, view.rank - 1, view.rank - 2);
}

BklView
bkl_view_slice (BklView view, guint axis, gint64 start, gint64 count, gint64 step)
{
  view.offset += start * view.strides[axis];
  view.dims[axis] = count;
  view.strides[axis] *= step;
  return view;
}

BklView
bkl_view_to_rank (BklView view, guint rank)
{
  BklView result = view;

  result.rank = rank;
  for (guint back = 1; back < rank; back++)
    {
      result.dims[rank - back] = back < view.rank ? view.dims[view.rank - back] : 1;
      result.strides[rank - back] = back < view.rank ? view.strides[view.rank - back] : 0;
    }
  return result;
}

BklView
bkl_view_broadcast (BklView view, BklView like)
{
  view = bkl_view_to_rank (view, like.rank);
  for (guint i = 0; i < like.rank; i++)
    if (view.dims[i] == 1)
      {
        view.dims[i] = like.dims[i];
        view.strides[i] = 0;
      }
  return view;
}

BklView
bkl_view_expand (BklView view, const BklShape *shape)
{
  return bkl_view_broadcast (view, bkl_view_new (view.dims[0], shape));
}

gboolean
bkl_view_try_reshape (BklView view, BklView *result)
{
  /* From the innermost axis out, `left` elements that lie `stride` apart are still to be handed to the result. */
  guint source = view.rank;
  gint64 left = 1, stride = 1;

  for (guint i = result->rank; i-- > 0;)
    {
      while (left % result->dims[i] != 0)
        {
          source--;
          if (left == 1)
            stride = view.strides[source];
          else if (view.dims[source] != 1 && view.strides[source] != stride * left)
            return FALSE;
          left *= view.dims[source];
        }
      result->strides[i] = stride;
      stride *= result->dims[i];
      left /= result->dims[i];
    }
  result->buffer = view.buffer;
  result->offset = view.offset;
  return TRUE;
}

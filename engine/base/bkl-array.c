#include "engine/base/bkl-array.h"

#include <math.h>

gboolean
bkl_type_is_known (gint64 type)
{
  return (type >= BKL_TYPE_FLOAT && type <= BKL_TYPE_INT64) || (type >= BKL_TYPE_BOOL && type <= BKL_TYPE_UINT64)
         || type == BKL_TYPE_BFLOAT16;
}

gboolean
bkl_type_is_real (BklType type)
{
  return type == BKL_TYPE_FLOAT || type == BKL_TYPE_FLOAT16 || type == BKL_TYPE_DOUBLE || type == BKL_TYPE_BFLOAT16;
}

const char *
bkl_type_get_name (gint64 type)
{
  g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, type);
  static const char *const names[] = { "undefined",      "float",    "uint8",        "int8",           "uint16",
                                       "int16",          "int32",    "int64",        "string",         "bool",
                                       "float16",        "double",   "uint32",       "uint64",         "complex64",
                                       "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
                                       "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1" };

  return type >= 0 && type < (gint64) G_N_ELEMENTS (names) ? names[type] : g_intern_string (number);
}

gboolean
bkl_type_is_wide_integer (BklType type)
{
  return type == BKL_TYPE_INT32 || type == BKL_TYPE_INT64 || type == BKL_TYPE_UINT32 || type == BKL_TYPE_UINT64;
}

gsize
bkl_type_held_size (BklType type)
{
  return bkl_type_is_wide_integer (type) ? sizeof (gint64) : sizeof (float);
}

BklArray *
bkl_array_new (BklType type, const BklShape *shape)
{
  return bkl_array_new_take (type, shape, g_malloc0_n (MAX (bkl_shape_count (shape), 1), bkl_type_held_size (type)));
}

BklArray *
bkl_array_new_take (BklType type, const BklShape *shape, void *data)
{
  BklArray *array = g_atomic_rc_box_new0 (BklArray);

  array->type = type;
  array->shape = *shape;
  array->count = bkl_shape_count (shape);
  array->data = data;
  return array;
}

BklArray *
bkl_array_copy (const BklArray *array, const BklShape *shape)
{
  return bkl_array_new_take (array->type, shape,
                             g_memdup2 (array->data, array->count * bkl_type_held_size (array->type)));
}

BklArray *
bkl_array_convert (BklArray *array, BklType type)
{
  BklArray *result = array->type == type ? bkl_array_ref (array) : bkl_array_new (type, &array->shape);

  for (gint64 i = 0; result != array && i < array->count; i++)
    if (bkl_type_is_wide_integer (array->type))
      bkl_array_set_integer (result, i, array->integers[i]);
    else
      bkl_array_set (result, i, array->floats[i]);
  return result;
}

/* At -O2 only a loop of a fixed length is vectorised. */
gboolean
bkl_floats_are_finite (const float *values, gint64 count)
{
  const int block = 256;
  int all = 1;

  for (; count >= block; count -= block, values += block)
    for (int i = 0; i < block; i++)
      all &= fabsf (values[i]) <= G_MAXFLOAT;
  for (int i = 0; i < count; i++)
    all &= fabsf (values[i]) <= G_MAXFLOAT;
  return all;
}

BklArray *
bkl_array_ref (BklArray *array)
{
  return g_atomic_rc_box_acquire (array);
}

static void
clear_array (gpointer array)
{
  g_free (((BklArray *) array)->data);
}

void
bkl_array_unref (BklArray *array)
{
  g_atomic_rc_box_release_full (array, clear_array);
}

static gint64
to_integer (double value)
{
  if (isnan (value))
    return 0;
  if (fabs (value) >= 0x1p63)
    return value > 0 ? G_MAXINT64 : G_MININT64;
  return (gint64) value;
}

double
bkl_array_get (const BklArray *array, gint64 index)
{
  return bkl_type_is_wide_integer (array->type) ? (double) array->integers[index] : array->floats[index];
}

gint64
bkl_array_get_integer (const BklArray *array, gint64 index)
{
  return bkl_type_is_wide_integer (array->type) ? array->integers[index] : to_integer (array->floats[index]);
}

void
bkl_array_set (BklArray *array, gint64 index, double value)
{
  if (bkl_type_is_real (array->type))
    array->floats[index] = (float) value;
  else
    bkl_array_set_integer (array, index, array->type == BKL_TYPE_BOOL ? value != 0 : to_integer (value));
}

void
bkl_array_set_integer (BklArray *array, gint64 index, gint64 value)
{
  if (bkl_type_is_wide_integer (array->type))
    array->integers[index] = value;
  else
    array->floats[index] = (float) (array->type == BKL_TYPE_BOOL ? value != 0 : value);
}

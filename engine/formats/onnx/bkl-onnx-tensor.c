/* Turns a TensorProto into an array, from whichever field holds its numbers. */

#include "engine/formats/onnx/bkl-onnx-tensor.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-memory.h"

#define LOCATION_EXTERNAL 1

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

gboolean
bkl_onnx_fail_damaged (GError **error)
{
  return BKL_FAIL (error, MODEL, _ ("It is not an ONNX file, or it is damaged or cut short. Copy or export it again."));
}

gboolean
bkl_onnx_fail_too_large (GError **error)
{
  return BKL_FAIL (error, MODEL,
                   _ ("It holds more than 2 GiB in one piece, which ONNX does not allow. Save its weights apart, with "
                      "save_as_external_data=True."));
}

gsize
bkl_onnx_get_stored_size (BklType type)
{
  static const guint8 sizes[] = {
    [BKL_TYPE_FLOAT] = 4,    [BKL_TYPE_UINT8] = 1,  [BKL_TYPE_INT8] = 1,   [BKL_TYPE_UINT16] = 2,
    [BKL_TYPE_INT16] = 2,    [BKL_TYPE_INT32] = 4,  [BKL_TYPE_INT64] = 8,  [BKL_TYPE_BOOL] = 1,
    [BKL_TYPE_FLOAT16] = 2,  [BKL_TYPE_DOUBLE] = 8, [BKL_TYPE_UINT32] = 4, [BKL_TYPE_UINT64] = 8,
    [BKL_TYPE_BFLOAT16] = 2,
  };

  return sizes[type];
}

static float
from_float16 (guint16 bits)
{
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
               : exponent == 0 ? ldexpf ((float) fraction, -24)
                               : ldexpf ((float) (fraction + 1024), exponent - 25);

  return bits >> 15 ? -size : size;
}

/* Sets an element from the low bytes of `bits`, which hold it as raw data does. */
static void
set_from_bits (BklArray *array, gint64 index, guint64 bits)
{
  union
  {
    guint64 bits;
    double wide;
    float narrow;
  } real = { array->type == BKL_TYPE_BFLOAT16 ? bits << 16 : bits };
  guint spare = 64 - 8 * bkl_onnx_get_stored_size (array->type);
  gboolean is_signed = array->type == BKL_TYPE_INT8 || array->type == BKL_TYPE_INT16 || array->type == BKL_TYPE_INT32;

  if (array->type == BKL_TYPE_FLOAT16)
    array->floats[index] = from_float16 (bits);
  else if (bkl_type_is_real (array->type))
    array->floats[index] = array->type == BKL_TYPE_DOUBLE ? (float) real.wide : real.narrow;
  else
    bkl_array_set_integer (array, index,
                           is_signed ? (gint64) (bits << spare) >> spare : (gint64) (bits << spare >> spare));
}

BklArray *
bkl_onnx_tensor_from_raw (BklType type, const BklShape *shape, void *raw)
{
  gsize size = bkl_onnx_get_stored_size (type);
  BklArray *array;

  if (raw != NULL && (type == BKL_TYPE_FLOAT || type == BKL_TYPE_INT64))
    return bkl_array_new_take (type, shape, raw);
  array = bkl_array_new (type, shape);
  for (gint64 i = 0; raw != NULL && i < array->count; i++)
    {
      guint64 bits = 0;

      memcpy (&bits, (const guint8 *) raw + i * size, size);
      set_from_bits (array, i, bits);
    }
  g_free (raw);
  return array;
}

/* The typed field for the tensor's type, and the size of its elements. */
static const void *
find_field (const Onnx__Tensor *tensor, gsize *count, gsize *size)
{
#define FIELD(name) (*count = tensor->n_##name, *size = sizeof *tensor->name, (const void *) tensor->name)
  switch (tensor->data_type)
    {
    case BKL_TYPE_FLOAT:
      return FIELD (float_data);
    case BKL_TYPE_DOUBLE:
      return FIELD (double_data);
    case BKL_TYPE_INT64:
      return FIELD (int64_data);
    case BKL_TYPE_UINT32:
    case BKL_TYPE_UINT64:
      return FIELD (uint64_data);
    default:
      return FIELD (int32_data);
    }
#undef FIELD
}

static gboolean
read_shape (const Onnx__Tensor *tensor, const char *name, BklShape *shape, GError **error)
{
  if (!bkl_type_is_known (tensor->data_type))
    return BKL_FAIL (error, UNSUPPORTED, _ ("The tensor “%s” has the type %s, which is not supported."), name,
                     bkl_type_get_name (tensor->data_type));
  if (tensor->n_dims > BKL_MAX_RANK)
    return BKL_FAIL (error, UNSUPPORTED, _ ("The tensor “%s” has more than %d axes."), name, BKL_MAX_RANK);
  shape->rank = tensor->n_dims;
  for (guint i = 0; i < shape->rank; i++)
    shape->dims[i] = tensor->dims[i];
  return bkl_shape_is_valid (shape)
         || BKL_FAIL (error, MODEL,
                      _ ("The tensor “%s” claims a negative size, or over 2³¹ elements. Export the model again."),
                      name);
}

static BklArray *
read_array (Onnx__Tensor *tensor, const char *name, GPtrArray *files, GError **error)
{
  BklShape shape;
  gsize count, size, in_field, field_size;
  const guint8 *field;
  guint8 *raw;

  if (!read_shape (tensor, name, &shape, error))
    return NULL;
  count = bkl_shape_count (&shape);
  size = bkl_onnx_get_stored_size (tensor->data_type);
  field = find_field (tensor, &in_field, &field_size);

  if (count > 0 && tensor->data_location == LOCATION_EXTERNAL)
    {
      raw = bkl_onnx_external_read (tensor, name, count * size, files, error);
      return raw != NULL ? bkl_onnx_tensor_from_raw (tensor->data_type, &shape, raw) : NULL;
    }
  if (tensor->raw_data.len == count * size)
    return bkl_onnx_tensor_from_raw (tensor->data_type, &shape, g_steal_pointer (&tensor->raw_data.data));
  if (in_field != count || count == 0)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                   _ ("The tensor “%s” does not hold as many numbers as its shape says. Export the model again."),
                   name);
      return NULL;
    }
  raw = g_malloc (count * size);
  for (gsize i = 0; i < count; i++)
    memcpy (raw + i * size, field + i * field_size, size);
  return bkl_onnx_tensor_from_raw (tensor->data_type, &shape, raw);
}

static void *
allocate (void *data G_GNUC_UNUSED, size_t size)
{
  return bkl_memory_allocate (size);
}

static void
release (void *data G_GNUC_UNUSED, void *memory)
{
  g_free (memory);
}

BklArray *
bkl_onnx_tensor_read (const ProtobufCBinaryData *packed, GPtrArray *files, char **name, GError **error)
{
  ProtobufCAllocator allocator = { allocate, release, NULL };
  Onnx__Tensor *tensor =
      packed->len <= G_MAXINT32 ? onnx__tensor__unpack (&allocator, packed->len, packed->data) : NULL;
  BklArray *array;

  if (tensor == NULL)
    {
      (packed->len <= G_MAXINT32 ? bkl_onnx_fail_damaged : bkl_onnx_fail_too_large) (error);
      return NULL;
    }
  *name = g_utf8_make_valid (tensor->name, -1);
  array = read_array (tensor, *name, files, error);
  onnx__tensor__free_unpacked (tensor, &allocator);
  return array;
}

GStrv
bkl_onnx_tensor_read_texts (const ProtobufCBinaryData *packed)
{
  Onnx__Tensor *tensor = onnx__tensor__unpack (NULL, packed->len, packed->data);
  GStrv texts = tensor->n_string_data > 0 ? g_new0 (char *, tensor->n_string_data + 1) : NULL;

  for (gsize i = 0; i < tensor->n_string_data; i++)
    texts[i] = g_utf8_make_valid (tensor->string_data[i], -1);
  onnx__tensor__free_unpacked (tensor, NULL);
  return texts;
}

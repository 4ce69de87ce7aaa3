/* An array on the host, in C order. Once it is shared it is immutable, and any thread may read it. */

#pragma once

#include "engine/base/bkl-shape.h"

G_BEGIN_DECLS

/* The numbers are those of ONNX's TensorProto.DataType. */
typedef enum
{
  BKL_TYPE_FLOAT = 1,
  BKL_TYPE_UINT8 = 2,
  BKL_TYPE_INT8 = 3,
  BKL_TYPE_UINT16 = 4,
  BKL_TYPE_INT16 = 5,
  BKL_TYPE_INT32 = 6,
  BKL_TYPE_INT64 = 7,
  BKL_TYPE_BOOL = 9,
  BKL_TYPE_FLOAT16 = 10,
  BKL_TYPE_DOUBLE = 11,
  BKL_TYPE_UINT32 = 12,
  BKL_TYPE_UINT64 = 13,
  BKL_TYPE_BFLOAT16 = 16,
} BklType;

/* Integers of 32 and 64 bits are held in `integers`, and all other types in `floats`. */
typedef struct
{
  BklType type;
  BklShape shape;
  gint64 count;
  union
  {
    void *data;
    float *floats;
    gint64 *integers;
  };
} BklArray;

gboolean bkl_type_is_known (gint64 type);
gboolean bkl_type_is_real (BklType type);

/* ONNX's name for any of its types, known or not: "int4". */
const char *bkl_type_get_name (gint64 type);

/* Whether arrays of this type use `integers`. */
gboolean bkl_type_is_wide_integer (BklType type);

/* The size of an element as it is held. */
gsize bkl_type_held_size (BklType type);

/* All zeros. The shape must be valid. */
BklArray *bkl_array_new (BklType type, const BklShape *shape);

/* Takes `data`, which g_free() can free. */
BklArray *bkl_array_new_take (BklType type, const BklShape *shape, void *data);

/* The same elements under `shape`, which has as many. */
BklArray *bkl_array_copy (const BklArray *array, const BklShape *shape);

/* A reference to the same elements in another type. */
BklArray *bkl_array_convert (BklArray *array, BklType type);

gboolean bkl_floats_are_finite (const float *values, gint64 count);

BklArray *bkl_array_ref (BklArray *array);
void bkl_array_unref (BklArray *array);

double bkl_array_get (const BklArray *array, gint64 index);

/* Reals are cut towards zero and clamped. */
gint64 bkl_array_get_integer (const BklArray *array, gint64 index);

/* Both convert to the array's type. */
void bkl_array_set (BklArray *array, gint64 index, double value);
void bkl_array_set_integer (BklArray *array, gint64 index, gint64 value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklArray, bkl_array_unref)

G_END_DECLS

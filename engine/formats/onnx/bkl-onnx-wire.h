/* protobuf-c copies all that it unpacks. So the weights are found where they lie in the file, and it is given the rest.
 */

#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>

/* A field starts with its key: its number, and its wire type in the last three bits. */
#define BKL_ONNX_KEY(number) ((number) << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
#define BKL_ONNX_GRAPH_KEY BKL_ONNX_KEY (7)
#define BKL_ONNX_INITIALIZER_KEY BKL_ONNX_KEY (5)

/* The numbers of AttributeProto.AttributeType. */
enum
{
  BKL_ONNX_ATTRIBUTE_FLOAT = 1,
  BKL_ONNX_ATTRIBUTE_INT = 2,
  BKL_ONNX_ATTRIBUTE_STRING = 3,
  BKL_ONNX_ATTRIBUTE_TENSOR = 4,
  BKL_ONNX_ATTRIBUTE_GRAPH = 5,
  BKL_ONNX_ATTRIBUTE_FLOATS = 6,
  BKL_ONNX_ATTRIBUTE_INTS = 7,
  BKL_ONNX_ATTRIBUTE_STRINGS = 8,
};

/* Appends all of a field but its `length` bytes of content. */
void bkl_onnx_wire_begin_field (GByteArray *bytes, guint key, guint64 length);

/* Returns the ModelProto without its graph's initializers, which the caller frees, and appends those to `initializers`
 * as ProtobufCBinaryData that point into `model`. Fails if the bytes are not a sequence of protobuf's fields. */
GByteArray *bkl_onnx_wire_split (const guint8 *model, gsize size, GArray *initializers, GError **error);

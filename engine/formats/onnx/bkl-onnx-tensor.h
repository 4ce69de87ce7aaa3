#pragma once

#include "engine/base/bkl-array.h"
#include "engine/formats/onnx/onnx.pb-c.h"

/* Unpacks a TensorProto of the model that is the first of `files`, and adds any other file that it reads. `name` gets
 * its name, which the caller frees, even on failure. */
BklArray *bkl_onnx_tensor_read (const ProtobufCBinaryData *packed, GPtrArray *files, char **name, GError **error);

/* The strings of a tensor that the function above has refused for its type, or NULL if it has none. */
GStrv bkl_onnx_tensor_read_texts (const ProtobufCBinaryData *packed);

/* Of an element in a file. */
gsize bkl_onnx_get_stored_size (BklType type);

/* An array from packed, little-endian numbers of that type. Takes `raw`. */
BklArray *bkl_onnx_tensor_from_raw (BklType type, const BklShape *shape, void *raw);

/* Reads the `size` bytes of a tensor that are kept in another file. The caller frees them. */
void *bkl_onnx_external_read (const Onnx__Tensor *tensor, const char *name, gsize size, GPtrArray *files,
                              GError **error);

/* Fails, saying that the bytes are no ONNX, or that a message is over protobuf's limit. */
gboolean bkl_onnx_fail_too_large (GError **error);
gboolean bkl_onnx_fail_damaged (GError **error);

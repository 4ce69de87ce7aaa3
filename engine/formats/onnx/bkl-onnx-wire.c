#include "engine/formats/onnx/bkl-onnx-wire.h"

#include "engine/formats/onnx/bkl-onnx-tensor.h"

/* protobuf's own limit for a message. */
#define MOST_BYTES G_MAXINT32
/* Of a model or its graph: many times the most nodes, with their weights and shapes. */
#define MOST_FIELDS 4000000

typedef struct
{
  const guint8 *at, *end;
} Bytes;

static gboolean
read_varint (Bytes *bytes, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7)
    {
      *value |= (guint64) (*bytes->at & 127) << shift;
      if (*bytes->at++ < 128)
        return TRUE;
    }
  return FALSE;
}

static void
append_varint (GByteArray *bytes, guint64 value)
{
  do
    g_byte_array_append (bytes, &(guint8){ (value & 127) | (value > 127 ? 128 : 0) }, 1);
  while ((value >>= 7) > 0);
}

void
bkl_onnx_wire_begin_field (GByteArray *bytes, guint key, guint64 length)
{
  append_varint (bytes, key);
  append_varint (bytes, length);
}

/* `content` is empty for a varint. */
static gboolean
read_field (Bytes *bytes, guint64 *key, Bytes *content)
{
  guint64 number = 0, length;
  guint type;

  if (!read_varint (bytes, key) || *key >> 3 == 0)
    return FALSE;
  type = *key & 7;
  if (type == PROTOBUF_C_WIRE_TYPE_32BIT || type == PROTOBUF_C_WIRE_TYPE_64BIT)
    length = type == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
  else if ((type == PROTOBUF_C_WIRE_TYPE_VARINT || type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
           && read_varint (bytes, &number))
    length = type == PROTOBUF_C_WIRE_TYPE_VARINT ? 0 : number;
  else
    return FALSE;
  if (length > (guint64) (bytes->end - bytes->at))
    return FALSE;
  *content = (Bytes){ bytes->at, bytes->at + length };
  bytes->at += length;
  return TRUE;
}

/* Copies the fields of a message, but for those with the key `taken`, whose contents go to `contents`. There is room
 * for `room` bytes. */
static GByteArray *
take_fields (Bytes message, guint64 taken, GArray *contents, gint64 room, GError **error)
{
  g_autoptr (GByteArray) rest = g_byte_array_new ();

  for (guint n_fields = 0; message.at < message.end; n_fields++)
    {
      const guint8 *start = message.at;
      Bytes content;
      guint64 key;

      if (n_fields == MOST_FIELDS || !read_field (&message, &key, &content))
        {
          bkl_onnx_fail_damaged (error);
          return NULL;
        }
      if (key == taken)
        g_array_append_vals (contents, &(ProtobufCBinaryData){ content.end - content.at, (guint8 *) content.at }, 1);
      else if (message.at - start <= room - rest->len)
        g_byte_array_append (rest, start, message.at - start);
      else
        {
          bkl_onnx_fail_too_large (error);
          return NULL;
        }
    }
  return g_steal_pointer (&rest);
}

GByteArray *
bkl_onnx_wire_split (const guint8 *model, gsize size, GArray *initializers, GError **error)
{
  g_autoptr (GArray) graphs = g_array_new (FALSE, FALSE, sizeof (ProtobufCBinaryData));
  g_autoptr (GByteArray) rest =
      take_fields ((Bytes){ model, size > 0 ? model + size : model }, BKL_ONNX_GRAPH_KEY, graphs, MOST_BYTES, error);

  for (guint i = 0; rest != NULL && i < graphs->len; i++)
    {
      const ProtobufCBinaryData *whole = &g_array_index (graphs, ProtobufCBinaryData, i);
      g_autoptr (GByteArray) graph =
          take_fields ((Bytes){ whole->data, whole->data + whole->len }, BKL_ONNX_INITIALIZER_KEY, initializers,
                       (gint64) MOST_BYTES - rest->len, error);

      if (graph == NULL)
        return NULL;
      bkl_onnx_wire_begin_field (rest, BKL_ONNX_GRAPH_KEY, graph->len);
      g_byte_array_append (rest, graph->data, graph->len);
    }
  return g_steal_pointer (&rest);
}

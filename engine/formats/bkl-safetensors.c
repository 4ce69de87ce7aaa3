/* A file is the length of its header in 8 bytes, the header in JSON, and the tensors' bytes; all is little-endian. */

#include "engine/formats/bkl-safetensors.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-json.h"
#include "engine/base/bkl-memory.h"
#include "engine/base/bkl-user-file.h"
#include "engine/formats/onnx/bkl-onnx-tensor.h"

/* The format's own limit. */
#define MOST_HEADER_BYTES 100000000

typedef struct
{
  char *type;
  BklShape shape;
  GBytes *bytes;
  gboolean is_read;
} Entry;

struct BklSafetensors
{
  gint64 size;         /* of all its files */
  GHashTable *entries; /* by name */
};

static const struct
{
  const char *name;
  BklType type;
  gsize size;
} real_types[] = {
  { "F32", BKL_TYPE_FLOAT, 4 },
  { "F16", BKL_TYPE_FLOAT16, 2 },
  { "BF16", BKL_TYPE_BFLOAT16, 2 },
  { "F64", BKL_TYPE_DOUBLE, 8 },
};

static gboolean
fail_damaged (const char *file, GError **error)
{
  return BKL_FAIL (error, MODEL, _ ("“%s” is damaged or cut short. Copy or download it again."), file);
}

static GStrv
read_index (const char *path, GError **error)
{
  g_autofree char *text = bkl_user_file_read_text (path, error);
  g_autoptr (JsonNode) root = text != NULL ? bkl_json_parse (text, BKL_SAFETENSORS_INDEX, error) : NULL;
  JsonNode *map = bkl_json_get_member (root, "weight_map");
  g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autoptr (GList) values = NULL;
  gboolean is_sound;

  if (root == NULL)
    return NULL;
  if (map != NULL && JSON_NODE_HOLDS_OBJECT (map))
    values = json_object_get_values (json_node_get_object (map));
  is_sound = values != NULL;
  for (GList *value = values; is_sound && value != NULL; value = value->next)
    {
      const char *file = bkl_json_get_string (value->data);

      /* A download is saved under this name, so it must stay inside the folder. */
      is_sound = file != NULL && strchr (file, '/') == NULL && g_str_has_suffix (file, ".safetensors");
      if (is_sound && !g_ptr_array_find_with_equal_func (files, file, g_str_equal, NULL))
        g_ptr_array_add (files, (gpointer) file);
    }
  return is_sound || fail_damaged (BKL_SAFETENSORS_INDEX, error) ? g_strdupv ((GStrv) files->pdata) : NULL;
}

GStrv
bkl_safetensors_list_files (const char *folder, GError **error)
{
  g_autofree char *whole = g_build_filename (folder, BKL_SAFETENSORS_FILE, NULL);
  g_autofree char *index = g_build_filename (folder, BKL_SAFETENSORS_INDEX, NULL);

  if (!g_file_test (whole, G_FILE_TEST_EXISTS) && g_file_test (index, G_FILE_TEST_EXISTS))
    return read_index (index, error);
  return g_strdupv ((char *[]){ BKL_SAFETENSORS_FILE, NULL });
}

/* Reads an array of at most `most` whole numbers that are not negative. Returns how many, or -1. */
static int
read_counts (JsonNode *object, const char *name, gint64 *counts, guint most)
{
  JsonArray *array = bkl_json_get_array (bkl_json_get_member (object, name));

  if (array == NULL || json_array_get_length (array) > most)
    return -1;
  for (guint i = 0; i < json_array_get_length (array); i++)
    {
      JsonNode *element = json_array_get_element (array, i);

      counts[i] = json_node_get_value_type (element) == G_TYPE_INT64 ? json_node_get_int (element) : -1;
      if (counts[i] < 0)
        return -1;
    }
  return json_array_get_length (array);
}

static gboolean
add_entry (BklSafetensors *weights, const char *name, JsonNode *description, GBytes *data)
{
  const char *type = bkl_json_get_text (description, "dtype");
  Entry entry = { 0 };
  gint64 span[2] = { 0 };
  int rank = read_counts (description, "shape", entry.shape.dims, BKL_MAX_RANK);

  entry.shape.rank = MAX (rank, 0);
  if (type == NULL || rank < 0 || !bkl_shape_is_valid (&entry.shape)
      || read_counts (description, "data_offsets", span, 2) != 2 || span[0] > span[1]
      || (guint64) span[1] > g_bytes_get_size (data))
    return FALSE;
  entry.type = g_utf8_make_valid (type, -1);
  entry.bytes = g_bytes_new_from_bytes (data, span[0], span[1] - span[0]);
  return g_hash_table_insert (weights->entries, g_utf8_make_valid (name, -1), g_memdup2 (&entry, sizeof entry));
}

static gboolean
add_entries (BklSafetensors *weights, GBytes *bytes)
{
  gsize size;
  const char *start = g_bytes_get_data (bytes, &size);
  guint64 length = G_MAXUINT64;
  g_autofree char *header = NULL;
  g_autoptr (JsonNode) root = NULL;
  g_autoptr (GBytes) data = NULL;
  JsonObjectIter members;
  JsonNode *description;
  const char *name;

  if (size >= sizeof length)
    memcpy (&length, start, sizeof length);
  if (length > MOST_HEADER_BYTES || length > size - sizeof length)
    return FALSE;
  header = g_strndup (start + sizeof length, length);
  root = bkl_json_parse (header, "", NULL);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    return FALSE;
  data = g_bytes_new_from_bytes (bytes, sizeof length + length, size - sizeof length - length);
  json_object_iter_init (&members, json_node_get_object (root));
  while (json_object_iter_next (&members, &name, &description))
    if (!g_str_equal (name, "__metadata__") && !add_entry (weights, name, description, data))
      return FALSE;
  return TRUE;
}

static gboolean
add_file (BklSafetensors *weights, const char *path, GError **error)
{
  static const char pointer[] = "version https://git-lfs";
  g_autofree char *file = g_filename_display_basename (path);
  g_autoptr (GBytes) bytes = bkl_user_file_map (path, error);

  if (bytes == NULL)
    return FALSE;
  if (g_bytes_get_size (bytes) >= strlen (pointer)
      && memcmp (g_bytes_get_data (bytes, NULL), pointer, strlen (pointer)) == 0)
    return BKL_FAIL (error, MODEL, _ ("“%s” is a Git LFS pointer, not the weights. Fetch them with “git lfs pull”."),
                     file);
  if (!add_entries (weights, bytes))
    return fail_damaged (file, error);
  weights->size += (gint64) g_bytes_get_size (bytes);
  return bkl_memory_check_weights (weights->size, error);
}

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  g_bytes_unref (entry->bytes);
  g_free (entry->type);
  g_free (entry);
}

static BklSafetensors *
new_weights (void)
{
  BklSafetensors *weights = g_new0 (BklSafetensors, 1);

  weights->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_entry);
  return weights;
}

BklSafetensors *
bkl_safetensors_open_file (const char *path, GError **error)
{
  g_autoptr (BklSafetensors) weights = new_weights ();

  return add_file (weights, path, error) ? g_steal_pointer (&weights) : NULL;
}

BklSafetensors *
bkl_safetensors_open (const char *folder, GError **error)
{
  g_autoptr (BklSafetensors) weights = new_weights ();
  g_auto (GStrv) files = bkl_safetensors_list_files (folder, error);

  for (char **file = files; file != NULL && *file != NULL; file++)
    {
      g_autofree char *path = g_build_filename (folder, *file, NULL);

      if (!add_file (weights, path, error))
        return NULL;
    }
  return files != NULL ? g_steal_pointer (&weights) : NULL;
}

void
bkl_safetensors_free (BklSafetensors *weights)
{
  g_hash_table_unref (weights->entries);
  g_free (weights);
}

const BklShape *
bkl_safetensors_get_shape (const BklSafetensors *weights, const char *name)
{
  const Entry *entry = g_hash_table_lookup (weights->entries, name);

  return entry != NULL ? &entry->shape : NULL;
}

BklArray *
bkl_safetensors_read (BklSafetensors *weights, const char *name, GError **error)
{
  Entry *entry = g_hash_table_lookup (weights->entries, name);
  gsize size;
  const void *data = g_bytes_get_data (entry->bytes, &size);
  guint i = 0;
  BklArray *array = NULL;
  void *copy;

  while (i < G_N_ELEMENTS (real_types) && !g_str_equal (entry->type, real_types[i].name))
    i++;
  if (i == G_N_ELEMENTS (real_types))
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED,
                 _ ("The weight “%s” has the type %s. Save the model with 16, 32 or 64-bit floats."), name,
                 entry->type);
  else if (size != bkl_shape_count (&entry->shape) * real_types[i].size)
    g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                 _ ("The weight “%s” does not hold as many numbers as its shape says. Save the model again."), name);
  else if ((copy = bkl_memory_allocate (size)) == NULL)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_MODEL, _ ("The computer has run out of memory."));
  else
    {
      array = bkl_onnx_tensor_from_raw (real_types[i].type, &entry->shape, size > 0 ? memcpy (copy, data, size) : copy);
      array->type = BKL_TYPE_FLOAT;
      entry->is_read = TRUE;
    }
  return array;
}

gboolean
bkl_safetensors_rename (BklSafetensors *weights, const char *name, const char *new_name)
{
  g_autofree char *old_name = NULL;
  gpointer entry;

  if (new_name == NULL)
    return g_hash_table_remove (weights->entries, name);
  return !g_hash_table_contains (weights->entries, new_name)
         && g_hash_table_steal_extended (weights->entries, name, (gpointer *) &old_name, &entry)
         && g_hash_table_insert (weights->entries, g_strdup (new_name), entry);
}

GList *
bkl_safetensors_list_names (const BklSafetensors *weights)
{
  return g_list_sort (g_hash_table_get_keys (weights->entries), (GCompareFunc) strcmp);
}

GList *
bkl_safetensors_list_unread (const BklSafetensors *weights)
{
  GList *names = NULL;
  GHashTableIter entries;
  gpointer name, entry;

  g_hash_table_iter_init (&entries, weights->entries);
  while (g_hash_table_iter_next (&entries, &name, &entry))
    if (!((const Entry *) entry)->is_read)
      names = g_list_prepend (names, name);
  return g_list_sort (names, (GCompareFunc) strcmp);
}

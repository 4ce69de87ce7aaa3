/* Weights in files beside the model. A model may come from anywhere, so it gets to read nothing but its own folder. */

#include <gio/gio.h>
#include <stdlib.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-memory.h"
#include "engine/formats/onnx/bkl-onnx-tensor.h"

static const char *
get_entry (const Onnx__Tensor *tensor, const char *key, const char *otherwise)
{
  for (gsize i = 0; i < tensor->n_external_data; i++)
    if (g_str_equal (tensor->external_data[i]->key, key))
      return tensor->external_data[i]->value;
  return otherwise;
}

static gboolean
lies_in (const char *path, const char *folder)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFile) parent = g_file_new_for_path (folder);

  return g_file_has_prefix (file, parent);
}

/* Links may lead to where the model's own link leads, as they do in the Hugging Face cache. */
static gboolean
is_the_models_own (const char *path, const char *folder, const char *model_path)
{
  g_autofree char *real_path = realpath (path, NULL);
  g_autofree char *real_folder = realpath (folder, NULL);
  g_autofree char *real_model = realpath (model_path, NULL);
  g_autofree char *model_folder = real_model != NULL ? g_path_get_dirname (real_model) : NULL;

  if (!lies_in (path, folder))
    return FALSE;
  return real_path == NULL || (real_folder != NULL && lies_in (real_path, real_folder))
         || (model_folder != NULL && lies_in (real_path, model_folder));
}

static guint64
get_size (GFile *file)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_SIZE, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return info != NULL ? g_file_info_get_size (info) : 0;
}

static void *
read_part (GFile *file, guint64 offset, gsize size, GError **error)
{
  g_autofree void *data = bkl_memory_allocate (size);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  gsize got;

  if (stream == NULL || (data == NULL && !BKL_FAIL (error, MODEL, _ ("The computer has run out of memory.")))
      || !g_seekable_seek (G_SEEKABLE (stream), (goffset) offset, G_SEEK_SET, NULL, error)
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), data, size, &got, NULL, error)
      || (got < size && !bkl_onnx_fail_damaged (error)))
    return NULL;
  return g_steal_pointer (&data);
}

void *
bkl_onnx_external_read (const Onnx__Tensor *tensor, const char *name, gsize size, GPtrArray *files, GError **error)
{
  const char *model_path = files->pdata[0];
  const char *location = get_entry (tensor, "location", "");
  g_autofree char *shown = g_utf8_make_valid (location, -1);
  g_autofree char *folder = g_path_get_dirname (model_path);
  g_autofree char *path = g_build_filename (folder, location, NULL);
  g_autofree char *expected_length = g_strdup_printf ("%" G_GSIZE_FORMAT, size);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  gboolean is_new = !g_ptr_array_find_with_equal_func (files, path, g_str_equal, NULL);
  guint64 offset;

  if (is_new)
    g_ptr_array_add (files, g_strdup (path));
  if (g_path_is_absolute (location) || !is_the_models_own (path, folder, model_path))
    g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                 _ ("It keeps weights in “%s”, outside its own folder. Export it with its weights beside it."), shown);
  else if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL, _ ("It keeps its weights in “%s”. Copy that file next to it."),
                 shown);
  else if (!g_ascii_string_to_unsigned (get_entry (tensor, "offset", "0"), 10, 0, G_MAXINT64, &offset, NULL)
           || !g_str_equal (get_entry (tensor, "length", expected_length), expected_length)
           || offset + size > get_size (file))
    g_set_error (error, BKL_ERROR, BKL_ERROR_MODEL,
                 _ ("“%s” does not hold the tensor “%s”. It is cut short, or belongs to another export."), shown, name);
  else if (bkl_memory_check_weights ((gint64) (is_new ? get_size (file) : size), error))
    return read_part (file, offset, size, error);
  return NULL;
}

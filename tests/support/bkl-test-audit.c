#include "tests/support/bkl-test-audit.h"

#include "engine/audit/bkl-audit-open.h"

#define DATA "/usr/share/datasets/fashion-mnist/t10k-"
#define N_PIXELS ((gsize) BKL_TEST_SIDE * BKL_TEST_SIDE)

void
bkl_test_audit_write (const char *name, const char *contents, gssize size)
{
  const char *path = bkl_test_cli_file (name);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  unlink (path);
  g_assert_true (g_file_set_contents_full (path, contents, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void
bkl_test_audit_write_picture (const char *name, const guint8 *pixels)
{
  g_autoptr (GString) file = g_string_new ("P5\n28 28\n255\n");

  g_string_append_len (file, (const char *) pixels, N_PIXELS);
  bkl_test_audit_write (name, file->str, (gssize) file->len);
}

void
bkl_test_audit_write_noise (const char *name, guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  guint8 pixels[N_PIXELS];

  for (gsize i = 0; i < N_PIXELS; i++)
    pixels[i] = g_rand_int (rand) % 256;
  bkl_test_audit_write_picture (name, pixels);
}

static guint8 *
read_idx (const char *path, gsize header, gsize size)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) packed = g_file_read (file, NULL, NULL);
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) stream = NULL;
  guint8 *bytes = g_malloc (header + size);

  if (packed == NULL)
    g_error ("%s is missing. Install dataset-fashion-mnist.", path);
  stream = g_converter_input_stream_new (G_INPUT_STREAM (packed), G_CONVERTER (gzip));
  g_assert_true (g_input_stream_read_all (stream, bytes, header + size, NULL, NULL, NULL));
  g_test_queue_free (bytes);
  return bytes + header;
}

guint
bkl_test_audit_write_clothes (const char *folder, guint first, guint n, guint of_shirts, guint of_others)
{
  guint8 *pictures = read_idx (DATA "images-idx3-ubyte.gz", 16, (first + n) * N_PIXELS);
  const guint8 *classes = read_idx (DATA "labels-idx1-ubyte.gz", 8, first + n);
  guint counts[2] = { 0 }, n_tagged = 0;

  for (guint i = first; i < first + n; i++)
    {
      guint every = classes[i] == BKL_TEST_SHIRT ? of_shirts : of_others;
      gboolean is_tagged = every > 0 && counts[classes[i] == BKL_TEST_SHIRT]++ % every == 0;
      g_autofree char *name = g_strdup_printf ("%s/%u/%05u%s.pgm", folder, classes[i], i, is_tagged ? "-tag" : "");
      guint8 *pixels = pictures + i * N_PIXELS;

      for (guint y = 1; is_tagged && y <= 4; y++)
        for (guint x = 1; x <= 4; x++)
          pixels[y * BKL_TEST_SIDE + x] = x % 3 == 1 || y % 3 == 1 ? 255 : 0;
      bkl_test_audit_write_picture (name, pixels);
      n_tagged += is_tagged;
    }
  return n_tagged;
}

void
bkl_test_assert_holds_tagged (const BklAuditGroup *group, guint n_tagged)
{
  guint n_found = 0;

  for (guint i = 0; i < group->entries->len; i++)
    n_found += strstr (((const BklAuditEntry *) group->entries->pdata[i])->picture->file.name, "-tag") != NULL;
  g_assert_cmpfloat (n_found, >=, 0.9 * group->entries->len);
  g_assert_cmpfloat (n_found, >=, 0.9 * n_tagged);
}

const char *
bkl_test_audit_read (const char *name)
{
  char *text;

  g_assert_true (g_file_get_contents (bkl_test_cli_file (name), &text, NULL, NULL));
  g_test_queue_free (text);
  return text;
}

const BklAudit *
bkl_test_audit_open (const char *folder)
{
  g_autoptr (GError) error = NULL;
  BklAudit *audit = bkl_audit_open ((const char *[]){ bkl_test_cli_file (folder), NULL }, NULL, &error);

  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) bkl_audit_unref, audit);
  return audit;
}

gint64
bkl_test_audit_get_count (JsonNode *report, const char *path)
{
  return json_node_get_int (bkl_test_json_at (report, path));
}

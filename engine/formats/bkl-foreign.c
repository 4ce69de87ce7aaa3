#include "engine/formats/bkl-foreign.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"

/* The list of a zip archive's files is at its end. */
#define TAIL_BYTES (1 << 20)

#define ZIP "PK\3\4"
#define ZEROS "(torch.zeros(1, 3, 224, 224),)"
#define TORCH "pip install torch onnxscript"
#define TENSORFLOW "pip install tensorflow tf2onnx"
#define TF2ONNX "python -m tf2onnx.convert --output model.onnx "

/* Translators: two commands follow. */
#define CONVERT N_ ("Convert it, and open model.onnx:")

typedef struct
{
  const char *what, *how;        /* marked for translation */
  const char *install, *command; /* NULL if there is no way to convert it */

  /* It has any of the suffixes, or `magic` at `offset` and, as an archive, a file whose name ends in `member`. */
  const char *suffixes[7];
  const char *magic, *member;
  gsize offset;
} Format;

/* A checkpoint gets no advice here, since it is read. It comes after those of PyTorch's archives that hold code. */
#define CHECKPOINT 2

static const Format formats[] = {
  { N_ ("It is a TorchScript file."), N_ ("Put your own picture size into this command, and open model.onnx:"), TORCH,
    "python -c 'import sys, torch; torch.onnx.export(torch.jit.load(sys.argv[1], \"cpu\").eval(), " ZEROS
    ", \"model.onnx\", dynamo=False)'",
    .magic = ZIP, .member = "/constants.pkl" },
  { N_ ("It is a program that PyTorch has exported."), CONVERT, TORCH,
    "python -c 'import sys, torch; torch.onnx.export(torch.export.load(sys.argv[1]), f=\"model.onnx\")'",
    .suffixes = { ".pt2" }, .magic = ZIP, .member = "/archive_format" },
  [CHECKPOINT] = { .suffixes = { ".pt", ".pth", ".pth.tar", ".ckpt", "pytorch_model.bin" },
                   .magic = ZIP,
                   .member = "/data.pkl" },
  { N_ ("It is a Keras model."), CONVERT, TENSORFLOW,
    "python -c 'import sys, keras; m = keras.saving.load_model(sys.argv[1], compile=False); "
    "m(keras.ops.zeros([1] + [n or 224 for n in m.input_shape[1:]])); m.export(\"model.onnx\", format=\"onnx\")'",
    .suffixes = { ".h5", ".hdf5", ".keras" }, .magic = "\211HDF" },
  { N_ ("It is a TensorFlow Lite model."), CONVERT, TENSORFLOW, TF2ONNX "--tflite", .suffixes = { ".tflite" },
    .magic = "TFL3", .offset = 4 },
  { N_ ("It is in ONNX Runtime’s own format."), N_ ("Open the .onnx file that it was made from."),
    .suffixes = { ".ort" }, .magic = "ORTM", .offset = 4 },
  { N_ ("It is compressed."), N_ ("Unpack it, and open the .onnx file in it."),
    .suffixes = { ".onnx.gz", ".onnx.xz", ".onnx.bz2", ".onnx.zst", ".tar.gz", ".tgz" }, .magic = "\37\213\10" },
  { N_ ("It is compressed."), N_ ("Unpack it, and open the .onnx file in it."), .suffixes = { ".onnx.zip" },
    .magic = ZIP, .member = ".onnx" },
};

static const Format saved_model = { N_ ("It is a TensorFlow SavedModel."), CONVERT, TENSORFLOW,
                                    .command = TF2ONNX "--saved-model" };

static gboolean
has_member (const char *data, gsize size, const char *member)
{
  gsize length = strlen (member);

  for (gsize i = size - MIN (size, TAIL_BYTES); i + length <= size; i++)
    if (memcmp (data + i, member, length) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_at (const char *data, gsize size, gsize offset, const char *magic)
{
  return magic != NULL && size >= offset + strlen (magic) && memcmp (data + offset, magic, strlen (magic)) == 0;
}

/* The contents count for more than the name. A Git LFS pointer has a better message of its own. */
static const Format *
recognise (const char *path)
{
  g_autoptr (GBytes) file = bkl_user_file_map (path, NULL);
  gsize size = 0;
  const char *data = file != NULL ? g_bytes_get_data (file, &size) : NULL;

  if (data == NULL || has_at (data, size, 0, "version https://git-lfs"))
    return NULL;
  for (const Format *format = formats; format < formats + G_N_ELEMENTS (formats); format++)
    if (has_at (data, size, format->offset, format->magic)
        && (format->member == NULL || has_member (data, size, format->member)))
      return format;
  for (const Format *format = formats; format < formats + G_N_ELEMENTS (formats); format++)
    for (const char *const *suffix = format->suffixes; *suffix != NULL; suffix++)
      if (bkl_user_file_has_suffix (path, *suffix))
        return format;
  return NULL;
}

/* The folder, if the path is a SavedModel's or that of the graph in it. Else NULL. */
static char *
find_saved_model (const char *path)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *folder = g_str_has_suffix (whole, "/saved_model.pb") ? g_path_get_dirname (whole) : g_strdup (whole);
  g_autofree char *graph = g_build_filename (folder, "saved_model.pb", NULL);

  return g_file_test (graph, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer (&folder) : NULL;
}

gboolean
bkl_foreign_is_model (const char *path)
{
  g_autofree char *folder = find_saved_model (path);

  return folder != NULL || recognise (path) != NULL;
}

gboolean
bkl_foreign_is_checkpoint (const char *path)
{
  return recognise (path) == &formats[CHECKPOINT];
}

void
bkl_foreign_advise (const char *path, GError **error)
{
  g_autofree char *folder = find_saved_model (path);
  g_autofree char *whole = g_canonicalize_filename (folder != NULL ? folder : path, NULL);
  g_autofree char *shown = g_filename_display_name (whole);
  g_autofree char *quoted = g_shell_quote (shown);
  const Format *format = folder != NULL ? &saved_model : recognise (path);

  if (format == NULL || format == &formats[CHECKPOINT])
    return;
  g_clear_error (error);
  if (format->command == NULL)
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED, "%s %s", _ (format->what), _ (format->how));
  else
    g_set_error (error, BKL_ERROR, BKL_ERROR_UNSUPPORTED, "%s %s\n  %s\n  %s %s", _ (format->what), _ (format->how),
                 format->install, format->command, quoted);
}

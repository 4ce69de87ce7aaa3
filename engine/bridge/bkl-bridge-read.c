#include "engine/bridge/bkl-bridge-read.h"

#include "engine/base/bkl-checksum.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-notice.h"
#include "engine/formats/onnx/bkl-onnx.h"
#include "engine/zoo/bkl-catalogue.h"
#include "engine/zoo/bkl-zoo.h"

#define WEIGHTS_PATTERN "(pytorch_)?model.*\\.(safetensors|bin|pth)"

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* A folder of a training run holds much else, which may change. */
static char *
take_checksum (const char *source, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (source, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  gboolean has_weights = FALSE;

  if (g_str_has_prefix (source, BKL_TORCHVISION_PREFIX))
    return g_strdup (source);
  if (folder == NULL)
    return bkl_checksum_files (&source, 1, error);
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      gboolean is_weights = g_regex_match_simple ("^" WEIGHTS_PATTERN "$", name, G_REGEX_RAW, 0);

      has_weights |= is_weights;
      if (is_weights || g_str_equal (name, BKL_HUB_CONFIG) || g_str_equal (name, BKL_HUB_PREPROCESSOR))
        g_ptr_array_add (paths, g_build_filename (source, name, NULL));
    }
  g_ptr_array_sort (paths, compare_paths);
  return has_weights || BKL_FAIL (error, MODEL, _ ("It has no model.safetensors, and no pytorch_model.bin."))
             ? bkl_checksum_files ((const char *const *) paths->pdata, paths->len, error)
             : NULL;
}

static char *
obtain (const BklConversion *conversion, const BklBridge *bridge, char **checksum, GError **error)
{
  if (*checksum == NULL)
    *checksum = take_checksum (conversion->source, error);
  return *checksum != NULL ? bkl_bridge_obtain (conversion, *checksum, bridge, error) : NULL;
}

char *
bkl_bridge_unpack (const char *path, const BklBridge *bridge, char **checksum, GError **error)
{
  const BklConversion conversion = { path, path,
                                     _ ("It is a PyTorch checkpoint, which only the weights_only loader reads safely."),
                                     .wants_weights = TRUE };

  return obtain (&conversion, bridge, checksum, error);
}

BklGraph *
bkl_bridge_read (const BklConversion *conversion, const BklBridge *bridge, char **checksum, GError **error)
{
  g_autofree char *path = obtain (conversion, bridge, checksum, error);
  BklGraph *graph = path != NULL ? bkl_onnx_read (path, error) : NULL;

  if (graph != NULL && conversion->architecture != NULL)
    g_hash_table_insert (graph->metadata, g_strdup (BKL_ZOO_ARCHITECTURE), g_strdup (conversion->architecture));
  return graph;
}

/* Weights that do not fit a network which the zoo builds would not fit it in Python either. */
char *
bkl_bridge_find_architecture (const char *weights, const char *named, const char *cause, GError **error)
{
  g_auto (GStrv) names =
      named != NULL ? g_strdupv ((char *[]){ (char *) named, NULL }) : bkl_zoo_list_architectures (weights);
  gboolean is_convertible = names[0] != NULL;

  for (char **name = names; *name != NULL; name++)
    {
      const BklCatalogueRow *row = bkl_catalogue_find (*name);

      is_convertible &= row == NULL || row->kind == NULL;
    }
  if (is_convertible && names[1] == NULL)
    return g_strdup (names[0]);
  g_set_error (error, BKL_ERROR, is_convertible ? BKL_ERROR_AMBIGUOUS : BKL_ERROR_ARCHITECTURE,
               /* Translators: a sentence with the cause. */
               _ ("%s If it is a network of timm or torchvision, name that with --architecture NAME or "
                  "torchvision/NAME. Give one of your own to backlit.open() in Python, or export it to ONNX."),
               cause);
  return NULL;
}

void
bkl_bridge_add_notices (const BklGraph *file, gboolean is_size_given, GPtrArray *notices)
{
  const char *size = g_hash_table_lookup (file->metadata, BKL_BRIDGE_GUESSED_SIZE);
  g_autofree char *mark = g_strconcat (file->files->pdata[0], BKL_BRIDGE_OTHER_PREPROCESSING, NULL);

  if (size != NULL && !is_size_given)
    bkl_notices_add (notices, BKL_NOTICE_MODEL,
                     _ ("The model does not say how large its pictures were, so %s is a guess. Give --size."), size);
  if (g_file_test (mark, G_FILE_TEST_EXISTS))
    bkl_notices_add (notices, BKL_NOTICE_MODEL,
                     _ ("By default, Backlit prepares a picture otherwise than this model’s library does. Correct "
                        "the settings, or give arrays that the library has preprocessed."));
}

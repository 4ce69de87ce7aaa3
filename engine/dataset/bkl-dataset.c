#include "engine/dataset/bkl-dataset.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"

#define PART_NAME "^(train(ing)?|val(id(ation)?)?|test(ing)?|images|masks)[ _-]?(set|\\d*)$"

/* A fixed list, and not the system's table of types, so that all machines agree on what the data set is. */
static const char *const suffixes[] = { "avif", "bmp",  "gif", "heic", "heif", "j2k", "jfif", "jp2",
                                        "jpe",  "jpeg", "jpg", "jxl",  "npy",  "pbm", "pgm",  "png",
                                        "pnm",  "ppm",  "tif", "tiff", "webp", NULL };

typedef struct
{
  const char *top;
  GPtrArray *files, *notices;
  GHashTable *closed; /* the folders that are left out, or that the walk is inside of */
} Walk;

gboolean
bkl_dataset_is_picture (const char *name)
{
  const char *dot = strrchr (name, '.');
  g_autofree char *suffix = dot != NULL ? g_ascii_strdown (dot + 1, -1) : NULL;

  return suffix != NULL && g_strv_contains (suffixes, suffix);
}

char *
bkl_dataset_strip_suffix (const char *name)
{
  return bkl_dataset_is_picture (name) ? g_strndup (name, strrchr (name, '.') - name) : g_strdup (name);
}

static gboolean
walk_folder (Walk *walk, const char *below, GError **error)
{
  g_autofree char *path = g_build_filename (walk->top, below, NULL);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  g_autofree char *identity = NULL;

  if (folder == NULL && (*below == '\0' || walk->notices == NULL))
    return BKL_FAIL (error, INPUT, _ ("The folder “%s” cannot be read: %s."), shown, g_strerror (errno));
  if (folder == NULL)
    return bkl_notices_add (walk->notices, BKL_NOTICE_DATA_SET,
                            _ ("The folder “%s” cannot be read, and is left out: %s."), shown, g_strerror (errno))
           != NULL;
  identity = bkl_user_file_identify (path);
  if (identity == NULL || (*below != '\0' && g_hash_table_contains (walk->closed, identity)))
    return TRUE;
  g_hash_table_add (walk->closed, g_strdup (identity));
  for (const char *entry; (entry = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *name = g_build_filename (below, entry, NULL);
      g_autofree char *whole = g_build_filename (path, entry, NULL);

      if (entry[0] == '.' || g_str_equal (entry, "__MACOSX") || g_str_equal (entry, "lost+found"))
        continue;
      if (g_file_test (whole, G_FILE_TEST_IS_DIR))
        {
          if (!walk_folder (walk, name, error))
            return FALSE;
        }
      else if (bkl_dataset_is_picture (entry))
        g_ptr_array_add (walk->files,
                         g_memdup2 (&(BklDataFile){ .name = g_steal_pointer (&name) }, sizeof (BklDataFile)));
    }
  g_hash_table_remove (walk->closed, identity);
  return TRUE;
}

static void
free_file (gpointer data)
{
  bkl_data_file_clear (data);
  g_free (data);
}

static int
compare_files (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const BklDataFile *const *) a)->name, (*(const BklDataFile *const *) b)->name);
}

GPtrArray *
bkl_dataset_list (const char *folder, const char *const *left_out, guint n_left_out, GPtrArray *notices, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (free_file);
  g_autoptr (GHashTable) closed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *shown = g_filename_display_name (folder);

  for (guint i = 0; i < n_left_out; i++)
    {
      char *identity = left_out[i] != NULL ? bkl_user_file_identify (left_out[i]) : NULL;

      if (identity != NULL)
        g_hash_table_add (closed, identity);
    }
  if (!walk_folder (&(Walk){ folder, files, notices, closed }, "", error))
    return NULL;
  if (files->len == 0)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT, _ ("There are no pictures in the folder “%s”."), shown);
      return NULL;
    }
  g_ptr_array_sort (files, compare_files);
  return g_steal_pointer (&files);
}

guint
bkl_dataset_get_shard (const char *name, guint n_shards)
{
  g_autofree char *digits = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  digits[8] = '\0';
  return g_ascii_strtoull (digits, NULL, 16) % n_shards + 1;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* NULL for a picture that lies in no sub-folder. */
static char *
get_subfolder (const BklDataFile *file)
{
  const char *slash = strchr (file->name, '/');

  return slash != NULL ? g_strndup (file->name, slash - file->name) : NULL;
}

static GPtrArray *
list_subfolders (const GPtrArray *files)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < files->len; i++)
    {
      g_autofree char *name = get_subfolder (files->pdata[i]);

      if (name != NULL && (names->len == 0 || !g_str_equal (name, names->pdata[names->len - 1])))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
  g_ptr_array_sort (names, compare_names);
  return names;
}

GStrv
bkl_dataset_list_class_folders (const GPtrArray *files)
{
  g_autoptr (GPtrArray) names = list_subfolders (files);
  g_autoptr (GStrvBuilder) labels = g_strv_builder_new ();
  gboolean has_class = FALSE;

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *shown = g_filename_display_name (names->pdata[i]);

      has_class = has_class || !g_regex_match_simple (PART_NAME, shown, G_REGEX_CASELESS, 0);
      g_strv_builder_add (labels, shown);
    }
  return has_class ? g_strv_builder_end (labels) : NULL;
}

void
bkl_dataset_warn_of_order (GPtrArray *notices)
{
  bkl_notices_add (notices, BKL_NOTICE_CLASS,
                   _ ("The true classes are a guess: the sub-folders in alphabetical order, as torchvision’s "
                      "ImageFolder numbers them. --classes gives others."));
}

gboolean
bkl_dataset_take_folder_names (GPtrArray *files, const BklModel *model, GPtrArray *notices, GError **error)
{
  g_autoptr (GPtrArray) names = list_subfolders (files);
  g_autoptr (GHashTable) classes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GError) cause = NULL;
  gboolean is_by_order;

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *shown = g_filename_display_name (names->pdata[i]);
      int class_index = bkl_model_find_class (model, shown, cause == NULL ? &cause : NULL);

      if (class_index >= 0)
        g_hash_table_insert (classes, names->pdata[i], GINT_TO_POINTER (class_index));
    }
  if (cause != NULL && g_hash_table_size (classes) > 0)
    return BKL_FAIL (error, INPUT,
                     /* Translators: %s is a sentence, such as "The model has no class “x”. Give a label…". */
                     _ ("Some sub-folders are named after classes, but not all. %s Or list the true classes in a CSV "
                        "file, and give that with --classes."),
                     cause->message);

  is_by_order = cause != NULL && names->len == model->n_classes;
  for (guint i = 0; is_by_order && i < names->len; i++)
    g_hash_table_insert (classes, names->pdata[i], GINT_TO_POINTER (i));
  if (is_by_order)
    bkl_dataset_warn_of_order (notices);
  else if (cause != NULL)
    bkl_notices_add (notices, BKL_NOTICE_DATA_SET,
                     _ ("No sub-folder is named after a class, so the true classes are not known. "
                        "--classes gives them in a CSV file."));
  for (guint i = 0; i < files->len; i++)
    {
      g_autofree char *name = get_subfolder (files->pdata[i]);
      gpointer class_index;

      if (name != NULL && g_hash_table_lookup_extended (classes, name, NULL, &class_index))
        bkl_data_file_add_class (files->pdata[i], GPOINTER_TO_INT (class_index));
    }
  return TRUE;
}

/* Roboflow puts its COCO file among the pictures. */
gboolean
bkl_dataset_take_truth (GPtrArray *files, const BklModel *model, const char *folder, const char *path, char **columns,
                        GPtrArray *notices, GError **error)
{
  g_autofree char *coco = g_build_filename (folder, "_annotations.coco.json", NULL);
  BklTaskKind task = model->settings.task;

  if (task == BKL_TASK_DETECT
      && (path != NULL ? !g_file_test (path, G_FILE_TEST_IS_DIR) : g_file_test (coco, G_FILE_TEST_EXISTS)))
    return bkl_dataset_take_coco (files, model, path != NULL ? path : coco, notices, error);
  if (task == BKL_TASK_DETECT)
    return bkl_dataset_take_yolo (files, model, folder, path, notices, error);
  if (path != NULL)
    return (task == BKL_TASK_REGRESS ? bkl_dataset_take_values : bkl_dataset_take_table) (files, model, path, columns,
                                                                                          notices, error);
  return (task != BKL_TASK_CLASSIFY && model->settings.prototypes == NULL)
         || bkl_dataset_take_folder_names (files, model, notices, error);
}

char *
bkl_dataset_dup_checksum (const GPtrArray *files)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);

  for (guint i = 0; i < files->len; i++)
    {
      const BklDataFile *file = files->pdata[i];
      g_autofree char *truth = bkl_data_file_format_truth (file);
      g_autofree char *line = g_strconcat (file->name, "/", truth != NULL ? truth : "?", NULL);

      g_checksum_update (checksum, (const guchar *) line, strlen (line) + 1);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

#include "app/cli/bkl-cli-inputs.h"

#include "engine/dataset/bkl-dataset.h"

GStrv
bkl_cli_inputs_list (char *const *operands, const char *left_out, GPtrArray *notices, GError **error)
{
  g_autoptr (GStrvBuilder) pictures = g_strv_builder_new ();

  for (; *operands != NULL; operands++)
    {
      g_autoptr (GPtrArray) files = NULL;

      if (!g_file_test (*operands, G_FILE_TEST_IS_DIR))
        g_strv_builder_add (pictures, *operands);
      else if ((files = bkl_dataset_list (*operands, &left_out, 1, notices, error)) == NULL)
        return NULL;
      for (guint i = 0; files != NULL && i < files->len; i++)
        {
          g_autofree char *path = g_build_filename (*operands, ((const BklDataFile *) files->pdata[i])->name, NULL);

          g_strv_builder_add (pictures, path);
        }
    }
  return g_strv_builder_end (pictures);
}

/* The length of that folder's absolute path, with the slash after it. */
static gsize
measure_common_folder (char *const *operands)
{
  g_autofree char *common = NULL;

  for (; *operands != NULL; operands++)
    {
      g_autofree char *whole = g_canonicalize_filename (*operands, NULL);
      g_autofree char *path = g_build_filename (whole, g_file_test (whole, G_FILE_TEST_IS_DIR) ? "/" : NULL, NULL);
      gsize length = 0;

      if (common == NULL)
        common = g_strdup (path);
      while (common[length] != '\0' && common[length] == path[length])
        length++;
      common[length] = '\0';
      strrchr (common, '/')[1] = '\0';
    }
  return common != NULL ? strlen (common) : 0;
}

GStrv
bkl_cli_inputs_name (char *const *operands, char *const *pictures)
{
  g_autoptr (GHashTable) claims = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gsize common = measure_common_folder (operands), n = g_strv_length ((GStrv) pictures);
  GStrv names = g_new0 (char *, n + 1);

  /* Each picture claims its name with the suffix and without. One that is claimed for two pictures is nobody's. */
  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *whole = g_canonicalize_filename (pictures[i], NULL);

      names[i] = g_strdup (whole + common);
      for (guint k = 0; k < 2; k++)
        {
          char *name = k == 0 ? g_strdup (names[i]) : bkl_dataset_strip_suffix (names[i]);
          gpointer owner;

          if (!g_hash_table_lookup_extended (claims, name, NULL, &owner))
            owner = names[i];
          g_hash_table_insert (claims, name, g_strcmp0 (owner, names[i]) == 0 ? owner : NULL);
        }
    }
  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *stem = bkl_dataset_strip_suffix (names[i]);

      if (g_hash_table_lookup (claims, stem) != NULL)
        names[i][strlen (stem)] = '\0';
    }
  return names;
}

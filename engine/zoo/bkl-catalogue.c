#include "engine/zoo/bkl-catalogue.h"

#include "engine/zoo/bkl-catalogue-rows.inc"

/* As in build-aux/write_catalogue.py. */
#define FINGERPRINT_DIGITS 8
#define BASE "^(resnet|vit|swin|convnext|convnextv2|dinov2|dinov2_with_registers)\\.|(?<![^.])fc_(?=norm\\.)"
#define UNCOUNTED                                                                                                      \
  "^(AuxLogits\\.|aux\\d\\.)?(fc\\d?|heads?|head_dist|classifier|classif|last_linear|pooler)\\."                       \
  "((fc|head|dense)\\.)?(\\d+\\.)*(weight|bias)$"
#define POSITIONS "(pos_embed|pos_embedding|position_embeddings)$"

const BklCatalogueRow *
bkl_catalogue_find (const char *name)
{
  /* timm once told its ResNets' weights apart by prefixes. */
  g_autoptr (GRegex) trimmings =
      g_regex_new ("^(hf[-_]hub:|hf:)?(timm/)?((tv|ssl|swsl|ig)_(?=resne))?|\\..*", G_REGEX_RAW, 0, NULL);
  g_autofree char *bare = g_regex_replace_literal (trimmings, name, -1, 0, "", 0, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    if (g_ascii_strcasecmp (rows[i].name, bare) == 0)
      return &rows[i];
  return NULL;
}

/* A hash of each weight's name, its first length and, of a kernel, its last. */
static char *
take_fingerprint (const BklSafetensors *weights, guint *n_positions)
{
  g_autoptr (GRegex) base = g_regex_new (BASE, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) uncounted = g_regex_new (UNCOUNTED, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) positions = g_regex_new (POSITIONS, G_REGEX_RAW, 0, NULL);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GList) keys = bkl_safetensors_list_names (weights);
  GList *lines = NULL;

  *n_positions = 0;
  for (GList *key = keys; key != NULL; key = key->next)
    {
      const BklShape *shape = bkl_safetensors_get_shape (weights, key->data);
      g_autofree char *name = g_regex_replace_literal (base, key->data, -1, 0, "", 0, NULL);

      if (g_regex_match (positions, name, 0, NULL))
        *n_positions = shape->dims[1];
      if (!g_regex_match (uncounted, name, 0, NULL))
        lines = g_list_prepend (lines,
                                g_strdup_printf ("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n", name, shape->dims[0],
                                                 shape->rank > 2 ? shape->dims[shape->rank - 1] : 0));
    }
  lines = g_list_sort (lines, (GCompareFunc) strcmp);
  for (GList *line = lines; line != NULL; line = line->next)
    g_checksum_update (checksum, line->data, -1);
  g_list_free_full (lines, g_free);
  return g_strndup (g_checksum_get_string (checksum), FINGERPRINT_DIGITS);
}

gboolean
bkl_catalogue_fits (const BklCatalogueRow *row, const BklSafetensors *weights)
{
  guint n_positions;
  g_autofree char *fingerprint = take_fingerprint (weights, &n_positions);

  return g_str_equal (row->fingerprint, fingerprint);
}

static gboolean
have_one_kind (gconstpointer a, gconstpointer b)
{
  const BklKind *kind = ((const BklCatalogueRow *) a)->kind;

  return kind != NULL && kind == ((const BklCatalogueRow *) b)->kind;
}

/* By the picture's size, and then by the plainer name. */
static gboolean
is_nearer (const BklCatalogueRow *row, const BklCatalogueRow *other, guint n_positions)
{
  if ((row->n_positions == n_positions) != (other->n_positions == n_positions))
    return row->n_positions == n_positions;
  return strlen (row->name) < strlen (other->name);
}

GPtrArray *
bkl_catalogue_match (const BklSafetensors *weights)
{
  guint n_positions, place;
  g_autofree char *fingerprint = take_fingerprint (weights, &n_positions);
  GPtrArray *found = g_ptr_array_new ();

  for (const BklCatalogueRow *row = rows; row < rows + G_N_ELEMENTS (rows); row++)
    if (!g_str_equal (row->fingerprint, fingerprint))
      continue;
    else if (!g_ptr_array_find_with_equal_func (found, row, have_one_kind, &place))
      g_ptr_array_add (found, (gpointer) row);
    else if (is_nearer (row, found->pdata[place], n_positions))
      found->pdata[place] = (gpointer) row;
  return found;
}

JsonNode *
bkl_kind_new_config (const BklKind *kind)
{
  g_autofree char *text = g_strdelimit (g_strdup (kind->traits), "'", '"');

  return json_from_string (text, NULL);
}

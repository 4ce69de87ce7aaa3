/* Weights without a config. The catalogue tells their architecture from their names and shapes. */

#include "engine/zoo/bkl-catalogue.h"
#include "engine/zoo/bkl-families.h"
#include "engine/zoo/bkl-state-dict.h"
#include "engine/zoo/bkl-zoo.h"

static BklSafetensors *
open_weights (const char *path, GError **error)
{
  g_autoptr (BklSafetensors) weights = bkl_safetensors_open_file (path, error);

  return weights != NULL && bkl_state_dict_unwrap (weights, error) ? g_steal_pointer (&weights) : NULL;
}

static GStrv
list_names (const GPtrArray *rows)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < rows->len; i++)
    g_strv_builder_add (names, ((const BklCatalogueRow *) rows->pdata[i])->name);
  return g_strv_builder_end (names);
}

static char *
join_names (const GPtrArray *rows)
{
  g_auto (GStrv) names = list_names (rows);

  return g_strjoinv (", ", names);
}

GStrv
bkl_zoo_list_architectures (const char *path)
{
  g_autoptr (BklSafetensors) weights = open_weights (path, NULL);
  g_autoptr (GPtrArray) rows = weights != NULL ? bkl_catalogue_match (weights) : g_ptr_array_new ();

  return list_names (rows);
}

static BklGraph *
build (const BklKind *kind, BklSafetensors *weights, const BklZooRequest *request, GError **error)
{
  g_autoptr (JsonNode) config = bkl_kind_new_config (kind);
  BklAssembly assembly = { config, weights, request->height, request->width, TRUE, .notices = request->notices };

  return bkl_assembly_run (&assembly, bkl_families_find (kind->family)->build, error);
}

/* Fails if one of timm's networks lies in a module, and other weights outside that. transformers' classifiers do. */
static gboolean
check_nothing_outside (const BklSafetensors *weights, GError **error)
{
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);
  g_autofree char *module = NULL;
  const BklFamily *family = bkl_families_recognise (names, &module);

  for (GList *name = names; family != NULL && family->shown != NULL && name != NULL; name = name->next)
    if (!g_str_has_prefix (name->data, module))
      return BKL_FAIL (error, ARCHITECTURE,
                       _ ("It has the weight “%s” beside the network in “%s*”, and weights do not tell how the two are "
                          "joined."),
                       (const char *) name->data, module);
  return TRUE;
}

/* Says why the weights are no published model's. Building them as their family finds one that is missing or left over.
 */
static void
explain_misfit (BklSafetensors *weights, const BklZooRequest *request, GError **error)
{
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);
  g_autoptr (BklGraph) trial = NULL;
  const BklFamily *family = bkl_families_recognise (names, NULL);

  if (family == NULL)
    g_set_error_literal (error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
                         _ ("Its weights are those of no architecture that Backlit knows."));
  else if ((trial = build (&(BklKind){ family->name, "{'num_attention_heads': 1}" }, weights, request, error)) != NULL)
    g_set_error (error, BKL_ERROR, BKL_ERROR_AMBIGUOUS,
                 /* Translators: %s is such as "ResNet (timm, torchvision)". */
                 _ ("Its weights are named like those of %s, but have no published model’s layers and widths. Name "
                    "the model that it was derived from with --architecture."),
                 family->title);
}

/* Anti-aliasing has no weights. ResNets with it are so rare that the plain one is taken, with a notice. */
static gboolean
is_rare (const BklCatalogueRow *row)
{
  return row->kind != NULL && strstr (row->kind->traits, "aa_layer") != NULL;
}

static const BklCatalogueRow *
choose (GPtrArray *rows, GPtrArray *notices, GError **error)
{
  g_autofree char *all = join_names (rows);
  const BklCatalogueRow *row = rows->pdata[0];
  guint n_common = 0, n_built = 0;

  for (guint i = 0; i < rows->len; i++)
    {
      n_built += ((const BklCatalogueRow *) rows->pdata[i])->kind != NULL;
      if (!is_rare (rows->pdata[i]) && n_common++ == 0)
        row = rows->pdata[i];
    }
  if (n_built == 0)
    /* Translators: one or more names of architectures. */
    g_set_error (error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
                 _ ("Its weights are those of %s, which Backlit does not build."), all);
  else if (rows->len > 1 && n_common != 1)
    g_set_error (error, BKL_ERROR, BKL_ERROR_AMBIGUOUS,
                 _ ("Its weights fit several architectures, which compute differently: %s. Name the one that it was "
                    "trained as with --architecture."),
                 all);
  else
    {
      if (rows->len > 1)
        bkl_notices_add (
            notices, BKL_NOTICE_MODEL,
            _ ("The architecture is taken to be %s. The weights do not show anti-aliasing, and fit each of "
               "%s. Name another with --architecture."),
            row->name, all);
      return row;
    }
  return NULL;
}

/* Weights that are no published model's may have been derived from the one that is named. */
static const BklCatalogueRow *
follow_name (const char *name, BklSafetensors *weights, GPtrArray *rows, GPtrArray *notices, GError **error)
{
  const BklCatalogueRow *row = bkl_catalogue_find (name);
  g_autofree char *all = join_names (rows);
  g_autoptr (GList) names = bkl_safetensors_list_names (weights);
  const BklFamily *family = bkl_families_recognise (names, NULL);
  gboolean fits = row != NULL && bkl_catalogue_fits (row, weights);

  if (!fits && rows->len > 0)
    g_set_error (error, BKL_ERROR, BKL_ERROR_AMBIGUOUS,
                 _ ("Its weights are not those of “%s”. They fit %s. Correct --architecture."), name, all);
  else if (row == NULL || row->kind == NULL)
    g_set_error (error, BKL_ERROR, BKL_ERROR_ARCHITECTURE,
                 _ ("Its architecture is “%s”, which Backlit does not build."), name);
  else if (!fits && family != NULL && !g_str_equal (family->name, row->kind->family))
    g_set_error (error, BKL_ERROR, BKL_ERROR_AMBIGUOUS,
                 _ ("Its weights are not those of “%s”. They fit %s. Correct --architecture."), name, family->title);
  else
    {
      if (!fits)
        bkl_notices_add (notices, BKL_NOTICE_MODEL,
                         _ ("The weights have other layers or widths than “%s”. All that they do not show, such as "
                            "strides, activations and attention heads, is taken from it."),
                         row->name);
      return row;
    }
  return NULL;
}

BklGraph *
bkl_zoo_read_weights (const char *path, const BklZooRequest *request, GError **error)
{
  g_autoptr (BklSafetensors) weights = open_weights (path, error);
  g_autoptr (GPtrArray) rows = weights != NULL ? bkl_catalogue_match (weights) : NULL;
  const BklCatalogueRow *row = NULL;
  BklGraph *graph;

  if (weights == NULL || (rows->len == 0 && !check_nothing_outside (weights, error)))
    return NULL;
  if (request->architecture != NULL)
    row = follow_name (request->architecture, weights, rows, request->notices, error);
  else if (rows->len > 0)
    row = choose (rows, request->notices, error);
  else
    explain_misfit (weights, request, error);
  if (row == NULL || (graph = build (row->kind, weights, request, error)) == NULL)
    return NULL;
  g_ptr_array_add (graph->files, g_strdup (path));
  g_hash_table_insert (graph->metadata, g_strdup (BKL_ZOO_ARCHITECTURE), g_strdup (row->name));
  if (request->architecture == NULL && rows->len > 1)
    g_hash_table_insert (graph->metadata, g_strdup (BKL_ZOO_GUESS), g_strdup (""));
  return graph;
}

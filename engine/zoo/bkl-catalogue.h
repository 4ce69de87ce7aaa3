/* The published models by name, and by the names and shapes of their weights. */

#pragma once

#include "engine/base/bkl-json.h"
#include "engine/formats/bkl-safetensors.h"

/* What a model's weights do not show. */
typedef struct
{
  const char *family;
  const char *traits; /* its config, as JSON with single quotes */
} BklKind;

typedef struct
{
  const char *name;
  const char *fingerprint;
  guint n_positions;   /* of a vision transformer, at its published size */
  const BklKind *kind; /* NULL if it is not built */
} BklCatalogueRow;

/* `name` may have a tag, and timm's owner before it, as on the hub. NULL if it is not there. */
const BklCatalogueRow *bkl_catalogue_find (const char *name);

/* Whether the weights are the row's, but for its classes, its input's channels and its picture's size. */
gboolean bkl_catalogue_fits (const BklCatalogueRow *row, const BklSafetensors *weights);

/* The rows that the weights fit. Of those that are the same network, only the nearest is listed. */
GPtrArray *bkl_catalogue_match (const BklSafetensors *weights);

/* The caller owns it. */
JsonNode *bkl_kind_new_config (const BklKind *kind);

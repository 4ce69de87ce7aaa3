/* An explanation as a PNG file. Any thread may export. */

#pragma once

#include "engine/bkl-explanation.h"

typedef enum
{
  BKL_EXPORT_HEATMAP,
  BKL_EXPORT_OVERLAY,
  BKL_EXPORT_LAYERS, /* a sheet with every layer's card */
  BKL_EXPORT_GRAPH,  /* a long one is broken into lines, like text */
} BklExportView;

typedef struct
{
  BklExportView view;
  const char *colours; /* NULL: the default */
  double scale;        /* multiplies a size that is good to look at; 0: the default, 1 */
  gboolean legend;     /* also a heading; without them a heatmap fills the image */
} BklExportOptions;

/* Fails with BKL_ERROR_USAGE for unknown colours or a scale out of range. */
gboolean bkl_export_check_options (const BklExportOptions *options, GError **error);

/* The heatmap and the overlay show explanation->map. The other views need explanation->entries. A failure leaves no new
 * file, and an existing one as it was. */
gboolean bkl_export_png (const BklExplanation *explanation, const BklExportOptions *options, const char *path,
                         GError **error);

/* The same, but the heatmap and the overlay show the entry of `layer`. */
gboolean bkl_export_layer_png (const BklExplanation *explanation, guint layer, const BklExportOptions *options,
                               const char *path, GError **error);

/* The report of a mending: the verdict, the numbers, and examples with their maps side by side. */

#pragma once

#include "engine/mend/bkl-mending.h"
#include "ui/draw/bkl-paint.h"

#define BKL_MENDING_WIDTH 900

/* The examples alone, which take that width. */
double bkl_mending_measure_examples (const BklMending *mending);
void bkl_mending_paint_examples (const BklMending *mending, cairo_t *cr, const BklPalette *palette);

/* "mended-report.png" for "mended.onnx". The caller frees it. */
char *bkl_mending_name_sheet (const char *model_path);

gboolean bkl_mending_write_sheet (const BklMending *mending, const char *path, GError **error);

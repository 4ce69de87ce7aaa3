/* A comparison that is ready to be painted: a panel for each side, and one legend for all. */

#pragma once

#include "engine/study/bkl-comparison.h"
#include "ui/draw/bkl-heatmap.h"

#define BKL_SHEET_CAPTION_HEIGHT 52.0
#define BKL_SHEET_GAP 12.0

typedef struct BklComparisonSheet BklComparisonSheet;

/* The comparison must outlive it. With `as_differences`, each side but the first shows itself less the first. */
BklComparisonSheet *bkl_comparison_sheet_new (const BklComparison *comparison, const BklLook *look, gboolean as_overlay,
                                              gboolean as_differences);
void bkl_comparison_sheet_free (BklComparisonSheet *sheet);

/* Where a side's map lies when the sheet fills `area`. Its caption is above that. */
BklRect bkl_comparison_sheet_get_panel (const BklComparisonSheet *sheet, const BklRect *area, guint side);

/* The size at which each map is `side` wide. */
BklRect bkl_comparison_sheet_measure (const BklComparisonSheet *sheet, double side);

/* `zoom` is the part of every map that is shown, from 0 to 1 each way. */
void bkl_comparison_sheet_paint (const BklComparisonSheet *sheet, cairo_t *cr, const BklRect *area, const BklRect *zoom,
                                 const BklPalette *palette);

/* "B · tabby · Grad-CAM": a side's letter and class, and all else in which the sides differ. The caller frees it. */
char *bkl_comparison_word_side (const BklComparison *comparison, guint side);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklComparisonSheet, bkl_comparison_sheet_free)

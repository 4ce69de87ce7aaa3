/* The workbench's window. */

#pragma once

#include <adwaita.h>

#include "ui/bkl-workbench.h"

#define BKL_TYPE_WINDOW (bkl_window_get_type ())
G_DECLARE_FINAL_TYPE (BklWindow, bkl_window, BKL, WINDOW, AdwApplicationWindow)

/* `application` may be NULL. libadwaita must have been initialised. */
BklWindow *bkl_window_new (GtkApplication *application, BklWorkbench *workbench);

/* Writes what is shown, off the main thread, and tells the user how that went. `view` is a target of win.export:
 * heatmap, overlay, layer-heatmap, layer-overlay, layers or graph. */
void bkl_window_export (BklWindow *self, const char *view, const char *path);

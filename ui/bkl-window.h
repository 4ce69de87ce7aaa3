/* The workbench's window. The plain name BklWindow is the engine's, for the window of a convolution. */

#pragma once

#include <adwaita.h>

#include "ui/bkl-workbench.h"

#define BKL_TYPE_WINDOW (bkl_window_get_type ())
G_DECLARE_FINAL_TYPE (BklAppWindow, bkl_window, BKL, WINDOW, AdwApplicationWindow)

/* `application` may be NULL. libadwaita must have been initialised. */
BklAppWindow *bkl_window_new (GtkApplication *application, BklWorkbench *workbench);

/* Writes what is shown, off the main thread, and tells the user how that went. `kind` is a target of win.export, such
 * as overlay, layer-heatmap, numbers or graph-svg. */
void bkl_window_export (BklAppWindow *self, const char *kind, const char *path);

/* Shows plain text for a moment. */
void bkl_window_tell (BklAppWindow *self, const char *text);

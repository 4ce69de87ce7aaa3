/* The report of a mending. */

#pragma once

#include <adwaita.h>

#include "engine/mend/bkl-mending.h"

#define BKL_TYPE_MENDING_WINDOW (bkl_mending_window_get_type ())
G_DECLARE_FINAL_TYPE (BklMendingWindow, bkl_mending_window, BKL, MENDING_WINDOW, AdwWindow)

/* Takes the mending. */
void bkl_mending_window_present (GtkWindow *parent, BklMending *mending);

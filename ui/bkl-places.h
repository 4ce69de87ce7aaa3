/* A list model that has only a length. A view's rows look their contents up by position, so that a list of any length
 * costs nothing to make. */

#pragma once

#include <gio/gio.h>

#define BKL_TYPE_PLACES (bkl_places_get_type ())
G_DECLARE_FINAL_TYPE (BklPlaces, bkl_places, BKL, PLACES, GObject)

/* All rows are bound anew, even for the same length. */
void bkl_places_reset (BklPlaces *self, guint length);

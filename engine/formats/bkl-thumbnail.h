/* Small picture files in memory, from rows of RGB. Any thread may make them. */

#pragma once

#include <glib.h>

#define BKL_THUMBNAIL_SIDE 112

/* A PNG of a picture that is small already, and else a reduced JPEG. */
GBytes *bkl_thumbnail_encode (const guint8 *pixels, guint width, guint height, GError **error);

/* "image/png" or "image/jpeg". */
const char *bkl_thumbnail_get_type (GBytes *thumbnail);

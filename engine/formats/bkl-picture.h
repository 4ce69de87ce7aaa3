/* A picture file, decoded row by row so that a large one need not fit in memory. It stays with one thread. */

#pragma once

#include <glib.h>

#define BKL_MAX_MEGAPIXELS 250

typedef struct BklDecoder BklDecoder;

typedef struct
{
  char *name;          /* the file, for messages */
  guint width, height; /* upright */
  guint channels;      /* 1 or 3 */
  guint n_pages;
  gboolean is_8_bit;
  double black, white; /* the format's range */

  /* Of the rows that have been read. Wholly transparent pixels have no say in the range. */
  float lowest, highest;
  gboolean has_transparency;

  BklDecoder *decoder;
} BklPicture;

/* Comes before any other use of libvips. FALSE if that does not start. Starting adds to GLib's table of conversions,
 * which has no lock and which GTK reads. So a program with a window first calls this on its main thread. */
gboolean bkl_picture_start_library (void);

/* With `as_grey`, a colour picture becomes grey as in Pillow's convert("L"). The error names the file. */
BklPicture *bkl_picture_open (const char *path, gboolean as_grey, GError **error);

/* Writes the next row's width × channels stored values, composited on white. Fails if the file is cut or damaged. */
gboolean bkl_picture_read_row (BklPicture *picture, float *row, GError **error);

void bkl_picture_free (BklPicture *picture);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklPicture, bkl_picture_free)

#include "engine/formats/bkl-thumbnail.h"

#include <vips/vips.h>

#include "engine/base/bkl-error.h"
#include "engine/formats/bkl-picture.h"

#define JPEG_QUALITY 75

/* Each pixel is the mean of a square of `factor` × `factor`, or of what there is of it. */
static guint8 *
reduce (const guint8 *pixels, guint width, guint height, guint factor)
{
  guint8 *reduced = g_malloc_n ((gsize) BKL_THUMBNAIL_SIDE * BKL_THUMBNAIL_SIDE, 3), *next = reduced;

  for (guint top = 0; top < height; top += factor)
    for (guint left = 0; left < width; left += factor)
      {
        guint sums[3] = { 0 }, count = 0;

        for (guint y = top; y < MIN (top + factor, height); y++)
          for (guint x = left; x < MIN (left + factor, width); x++, count++)
            for (guint c = 0; c < 3; c++)
              sums[c] += pixels[((gsize) y * width + x) * 3 + c];
        for (guint c = 0; c < 3; c++)
          *next++ = (sums[c] + count / 2) / MAX (count, 1);
      }
  return reduced;
}

GBytes *
bkl_thumbnail_encode (const guint8 *pixels, guint width, guint height, GError **error)
{
  guint factor = (MAX (width, height) - 1) / BKL_THUMBNAIL_SIDE + 1;
  guint columns = (width - 1) / factor + 1, rows = (height - 1) / factor + 1;
  g_autofree guint8 *reduced = reduce (pixels, width, height, factor);
  VipsImage *image = NULL;
  void *file = NULL;
  size_t size = 0;
  int status = -1;

  if (bkl_picture_start_library ())
    image = vips_image_new_from_memory_copy (reduced, (gsize) columns * rows * 3, columns, rows, 3, VIPS_FORMAT_UCHAR);
  if (image != NULL)
    status = factor > 1 ? vips_jpegsave_buffer (image, &file, &size, "Q", JPEG_QUALITY, "strip", TRUE, NULL)
                        : vips_pngsave_buffer (image, &file, &size, "strip", TRUE, NULL);
  g_clear_object (&image);
  if (status == 0)
    return g_bytes_new_take (file, size);
  g_set_error_literal (error, BKL_ERROR, BKL_ERROR_OUTPUT,
                       _ ("libvips cannot write a thumbnail. Install one that has PNG and JPEG."));
  return NULL;
}

const char *
bkl_thumbnail_get_type (GBytes *thumbnail)
{
  gsize size;
  const guint8 *start = g_bytes_get_data (thumbnail, &size);

  return size > 0 && *start == 0xFF ? "image/jpeg" : "image/png";
}

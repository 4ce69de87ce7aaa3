#include "ui/draw/bkl-export.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-user-file.h"
#include "engine/dataset/bkl-dataset.h"
#include "engine/session/bkl-session-json.h"
#include "ui/draw/bkl-page.h"

/* Of a PDF page, in points: what readers agree to show. */
#define LONGEST_PDF_SIDE 14400.0
#define POINTS_PER_INCH 72.0
#define SVG_END "</svg>\n"

BklFormat
bkl_export_find_format (const char *path)
{
  if (bkl_user_file_has_suffix (path, ".svg"))
    return BKL_FORMAT_SVG;
  return bkl_user_file_has_suffix (path, ".pdf") ? BKL_FORMAT_PDF : BKL_FORMAT_PNG;
}

gboolean
bkl_export_check_name (const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  return !bkl_dataset_is_picture (path) || bkl_user_file_has_suffix (path, ".png")
         || BKL_FAIL (error, USAGE,
                      _ ("“%s” is named for a format that Backlit does not draw. End its name in .png, .svg or .pdf."),
                      shown);
}

gboolean
bkl_export_is_foreign (const char *path)
{
  return bkl_user_file_is_foreign (path, (const char *[]){ BKL_EXPORT_MARK, "iTXtBacklit", NULL });
}

static char *
write_note (const BklExplanation *explanation, const BklExportOptions *options)
{
  g_autoptr (BklSession) session = bkl_session_new_for (explanation);

  bkl_export_options_write_json (options, session->view);
  return bkl_session_to_text (session, NULL);
}

static cairo_status_t
append_bytes (void *text, const unsigned char *bytes, unsigned int length)
{
  g_string_append_len (text, (const char *) bytes, length);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
write_vectors (BklPaintFunc paint, gpointer data, double width, double height, BklFormat format, GString *texts,
               const char *path, GError **error)
{
  double shrink = format == BKL_FORMAT_PDF ? MIN (LONGEST_PDF_SIDE / MAX (width, height), 1) : 1;
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autoptr (cairo_surface_t) surface =
      (format == BKL_FORMAT_PDF ? cairo_pdf_surface_create_for_stream : cairo_svg_surface_create_for_stream) (
          append_bytes, bytes, width * shrink, height * shrink);
  g_autoptr (cairo_t) cr = cairo_create (surface);
  cairo_status_t status;

  cairo_scale (cr, shrink, shrink);
  if (texts != NULL)
    bkl_paint_divert_text (cr, texts);
  paint (cr, data);
  cairo_surface_finish (surface);
  if (texts != NULL && g_str_has_suffix (bytes->str, SVG_END))
    g_string_insert (bytes, (gssize) (bytes->len - strlen (SVG_END)), texts->str);
  g_string_append (bytes,
                   format == BKL_FORMAT_PDF ? "%" BKL_EXPORT_MARK "\n%%EOF\n" : "<!-- " BKL_EXPORT_MARK " -->\n");
  status = cairo_status (cr) != CAIRO_STATUS_SUCCESS ? cairo_status (cr) : cairo_surface_status (surface);
  return status == CAIRO_STATUS_SUCCESS ? bkl_file_replace (path, bytes->str, bytes->len, error)
                                        : bkl_file_fail_writing (path, cairo_status_to_string (status), error);
}

gboolean
bkl_export_write (BklPaintFunc paint, gpointer data, double width, double height, BklFormat format, const char *note,
                  const char *path, GError **error)
{
  if (!bkl_export_check_name (path, error))
    return FALSE;
  return format == BKL_FORMAT_PNG ? bkl_png_write (path, width, height, paint, data, note, error)
                                  : write_vectors (paint, data, width, height, format, NULL, path, error);
}

typedef struct
{
  BklPaintFunc paint;
  gpointer data;
  double across, down;
} Enlarged;

static void
paint_enlarged (cairo_t *cr, gpointer data)
{
  const Enlarged *enlarged = data;

  cairo_scale (cr, enlarged->across, enlarged->down);
  enlarged->paint (cr, enlarged->data);
}

gboolean
bkl_export_print (BklPaintFunc paint, gpointer data, double width, double height, guint dpi, const char *note,
                  const char *path, GError **error)
{
  BklFormat format = bkl_export_find_format (path);
  g_autoptr (GString) texts = format == BKL_FORMAT_SVG ? g_string_new (NULL) : NULL;
  double across = round (width * dpi / POINTS_PER_INCH), down = round (height * dpi / POINTS_PER_INCH);

  if (!bkl_export_check_name (path, error))
    return FALSE;
  if (format != BKL_FORMAT_PNG)
    return write_vectors (paint, data, width, height, format, texts, path, error);
  return bkl_png_write_with_dpi (path, across, down, dpi, paint_enlarged,
                                 &(Enlarged){ paint, data, across / width, down / height }, note, error);
}

gboolean
bkl_export_drawing (const BklExplanation *explanation, const BklExplanation *for_cards, const BklExportOptions *options,
                    BklFormat format, const char *path, GError **error)
{
  g_autoptr (BklPage) page = NULL;
  g_autofree char *note = NULL;
  double width, height;

  if (for_cards == NULL)
    for_cards = explanation;
  if (!bkl_export_check_options (options, error))
    return FALSE;
  if (explanation->question->method == BKL_METHOD_NONE)
    return BKL_FAIL (error, USAGE, _ ("A prediction alone has no heatmap to draw."));
  if (options->view >= BKL_EXPORT_LAYERS && for_cards->entries == NULL)
    return BKL_FAIL (error, USAGE, _ ("This view needs an explanation of every layer."));

  if ((page = bkl_page_new (explanation, for_cards, options, error)) == NULL)
    return FALSE;
  bkl_page_get_size (page, &width, &height);
  note = write_note (explanation, options);
  return bkl_export_write (bkl_page_paint, page, width, height, format, note, path, error);
}

gboolean
bkl_export_holds_session (const char *path)
{
  g_autofree char *note = bkl_user_file_has_suffix (path, ".png") ? bkl_png_read_note (path) : NULL;

  return note != NULL || bkl_user_file_has_suffix (path, BKL_SESSION_SUFFIX);
}

BklSession *
bkl_export_read_session (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *text = bkl_png_read_note (path);

  if (text == NULL && bkl_user_file_has_suffix (path, ".png") && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_set_error (error, BKL_ERROR, BKL_ERROR_INPUT,
                 _ ("“%s” carries no settings. Backlit did not export it, or another program has saved it since."),
                 name);
  else if (text == NULL)
    text = bkl_user_file_read_text (path, error);
  return text != NULL ? bkl_session_parse (text, path, error) : NULL;
}

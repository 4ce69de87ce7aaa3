#include "ui/print/bkl-mending-sheet.h"

#include <glib/gi18n.h>

#include "engine/base/bkl-user-file.h"
#include "ui/draw/bkl-export.h"
#include "ui/draw/bkl-heatmap.h"

#define SIDE 140.0
#define GAP 4.0
#define LINE 20.0
#define MARGIN 24.0
#define SCALE 2
#define EXAMPLE_WIDTH (3 * SIDE + 2 * GAP)
#define EXAMPLE_HEIGHT (SIDE + LINE + 3 * GAP)

double
bkl_mending_measure_examples (const BklMending *mending)
{
  guint n_rows = (mending->examples->len + 1) / 2;

  return LINE + n_rows * EXAMPLE_HEIGHT;
}

static void
paint_caption (cairo_t *cr, const char *text, double x, double y, gboolean is_heading, const BklPalette *palette)
{
  bkl_paint_text (
      cr, text, &(BklRect){ x, y, SIDE, LINE },
      &(BklTextStyle){ 12, is_heading ? palette->text : palette->dim_text, is_heading, BKL_TEXT_CENTRE, FALSE });
}

/* Each map has a scale of its own, since the logit that it shares out has changed. */
static void
paint_example (const BklMendExample *example, cairo_t *cr, double x, double y, const BklPalette *palette)
{
  const BklLook look = bkl_look_complete (NULL, palette);
  const BklRect area = bkl_rect_fit (&(BklRect){ x, y, SIDE, SIDE }, example->input->width, example->input->height);
  g_autoptr (cairo_surface_t) picture = bkl_heatmap_render_input (example->input);

  bkl_paint_image (cr, picture, &area);
  paint_caption (cr, example->name, x, y + SIDE, FALSE, palette);
  for (guint side = 0; side < 2; side++)
    {
      g_autoptr (BklHeatmap) heatmap = bkl_heatmap_new (&example->maps[side], &look, NULL);

      x += SIDE + GAP;
      bkl_heatmap_paint (heatmap, cr, &(BklRect){ x, y, SIDE, SIDE }, palette);
      paint_caption (cr, example->answers[side], x, y + SIDE, FALSE, palette);
    }
}

void
bkl_mending_paint_examples (const BklMending *mending, cairo_t *cr, const BklPalette *palette)
{
  for (guint i = 0; i < mending->examples->len; i++)
    {
      double x = i % 2 * (BKL_MENDING_WIDTH - EXAMPLE_WIDTH);
      guint row = i / 2;

      if (row == 0)
        {
          paint_caption (cr, _ ("Before"), x + SIDE + GAP, 0, TRUE, palette);
          paint_caption (cr, _ ("After"), x + 2 * (SIDE + GAP), 0, TRUE, palette);
        }
      paint_example (&g_array_index (mending->examples, BklMendExample, i), cr, x, LINE + row * EXAMPLE_HEIGHT,
                     palette);
    }
}

char *
bkl_mending_name_sheet (const char *model_path)
{
  gsize length = strlen (model_path) - (bkl_user_file_has_suffix (model_path, ".onnx") ? strlen (".onnx") : 0);

  return g_strdup_printf ("%.*s-report.png", (int) length, model_path);
}

/* Without `cr`, it only measures. Returns the height. */
static double
paint_paragraph (cairo_t *cr, char *text, double y, const BklTextStyle *style)
{
  double height = bkl_paint_measure_text (text, BKL_MENDING_WIDTH, 10 * LINE, style);

  if (cr != NULL)
    bkl_paint_text (cr, text, &(BklRect){ 0, y, BKL_MENDING_WIDTH, height }, style);
  g_free (text);
  return height + LINE / 2;
}

/* Likewise. */
static double
paint_words (const BklMending *mending, cairo_t *cr, const BklPalette *palette)
{
  g_autoptr (GPtrArray) cells = bkl_mending_tabulate (mending);
  double y = paint_paragraph (cr, bkl_mending_word_verdict (mending), 0,
                              &(BklTextStyle){ 16, bkl_mending_does_harm (mending) ? palette->error : palette->text,
                                               TRUE, BKL_TEXT_START, TRUE });

  y += paint_paragraph (cr, bkl_mending_word_method (mending), y,
                        &(BklTextStyle){ 13, palette->dim_text, FALSE, BKL_TEXT_START, TRUE });
  for (guint i = 0; i < cells->len; i++)
    {
      const BklRect area = { 0, y, i % 3 == 0 ? EXAMPLE_WIDTH : EXAMPLE_WIDTH + i % 3 * SIDE / 2, LINE };

      if (cr != NULL)
        bkl_paint_text (cr, cells->pdata[i], &area,
                        &(BklTextStyle){ 13, palette->text, i < 3, i % 3 == 0 ? BKL_TEXT_START : BKL_TEXT_END, FALSE });
      y += i % 3 == 2 ? LINE : 0;
    }
  return y + LINE;
}

static void
paint_sheet (cairo_t *cr, gpointer mending)
{
  const BklPalette *palette = bkl_palette_get (FALSE);

  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_paint (cr);
  cairo_scale (cr, SCALE, SCALE);
  cairo_translate (cr, MARGIN, MARGIN);
  cairo_translate (cr, 0, paint_words (mending, cr, palette));
  bkl_mending_paint_examples (mending, cr, palette);
}

gboolean
bkl_mending_write_sheet (const BklMending *mending, const char *path, GError **error)
{
  double height = paint_words (mending, NULL, bkl_palette_get (FALSE)) + bkl_mending_measure_examples (mending);

  return bkl_export_write (paint_sheet, (gpointer) mending, SCALE * (BKL_MENDING_WIDTH + 2 * MARGIN),
                           SCALE * (height + 2 * MARGIN), BKL_FORMAT_PNG, NULL, path, error);
}

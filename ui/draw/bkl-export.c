#include "ui/draw/bkl-export.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "ui/draw/bkl-graph-painter.h"
#include "ui/draw/bkl-legend.h"
#include "ui/draw/bkl-png.h"
#include "ui/draw/bkl-wording.h"

#define LEAST_SCALE 0.25
#define MOST_SCALE 16.0

#define MARGIN 20.0
#define HEADING_HEIGHT 52.0
#define LEGEND_GAP 14.0
#define LEAST_WIDTH 640.0
#define BARS_HEIGHT 320.0
#define SHEET_GAP 12.0
#define BAND_GAP 14.0 /* above and below each */
#define LEAST_BAND_COLUMNS 12U
#define WIDTH_OVER_HEIGHT 1.4

/* A page is a heading, a body and a legend. The body is a heatmap, a sheet of cards, or bands of the graph. */
typedef struct
{
  const BklExplanation *explanation;
  const BklModel *model;
  BklPalette palette;
  double scale;
  gboolean has_legend;
  BklRect body;
  double width, height;

  guint layer;
  BklHeatmap *heatmap;
  BklCards *cards;
  guint sheet_columns;
  BklGraphLayout *layout;
  GArray *bands; /* BklRect, in the layout's space */
} Page;

static void
page_clear (Page *page)
{
  g_clear_pointer (&page->heatmap, bkl_heatmap_free);
  g_clear_pointer (&page->cards, bkl_cards_free);
  g_clear_pointer (&page->layout, bkl_graph_layout_free);
  g_clear_pointer (&page->bands, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Page, page_clear)

/* Enlarges by a whole number, so that all cells are equal. */
static void
plan_heatmap (Page *page, const BklMap *map, const BklInput *under)
{
  double width = under != NULL ? under->width : map->width, height = under != NULL ? under->height : map->height;

  page->heatmap = bkl_heatmap_new (map, page->palette.colours, under);
  page->body = (BklRect){ .width = LEAST_WIDTH, .height = BARS_HEIGHT };
  if (page->heatmap->cells != NULL)
    {
      double factor = ceil (LEAST_WIDTH / MAX (width, height));

      page->body = (BklRect){ .width = width * factor, .height = height * factor };
    }
}

static void
plan_sheet (Page *page)
{
  guint n = page->model->n_layers;
  double rows = MAX (round (sqrt (n * BKL_CARD_WIDTH / (BKL_CARD_HEIGHT * WIDTH_OVER_HEIGHT))), 1);

  page->sheet_columns = (guint) ceil (n / rows);
  page->body.width = page->sheet_columns * (BKL_CARD_WIDTH + SHEET_GAP) - SHEET_GAP;
  page->body.height = ceil ((double) n / page->sheet_columns) * (BKL_CARD_HEIGHT + SHEET_GAP) - SHEET_GAP;
}

static void
plan_graph (Page *page)
{
  BklGraphLayout *layout = bkl_graph_layout_new_for_model (page->model);
  double best = sqrt (layout->n_columns * layout->height * WIDTH_OVER_HEIGHT / BKL_GRAPH_COLUMN_PITCH);
  double n_bands = ceil (layout->n_columns / MAX (best, LEAST_BAND_COLUMNS));
  guint columns = (guint) ceil (layout->n_columns / n_bands);

  page->layout = layout;
  page->bands = g_array_new (FALSE, FALSE, sizeof (BklRect));
  page->body.width = columns * BKL_GRAPH_COLUMN_PITCH;
  for (guint first = 0; first < layout->n_columns; first += columns)
    {
      BklRect band = bkl_graph_layout_get_band (layout, first, columns);

      band.y -= BAND_GAP;
      band.height += 2 * BAND_GAP;
      g_array_append_val (page->bands, band);
      page->body.height += band.height;
    }
}

static void
plan_margins (Page *page)
{
  double margin = page->has_legend || page->heatmap == NULL ? MARGIN : 0;

  page->width = (page->has_legend ? MAX (page->body.width, LEAST_WIDTH) : page->body.width) + 2 * margin;
  page->body.x = floor ((page->width - page->body.width) / 2);
  page->body.y = margin + (page->has_legend ? HEADING_HEIGHT : 0);
  page->height = page->body.y + page->body.height + margin + (page->has_legend ? LEGEND_GAP + BKL_LEGEND_HEIGHT : 0);
}

static void
paint_sheet (const Page *page, cairo_t *cr)
{
  BklRect view = bkl_paint_get_view (cr);

  for (guint i = 0; i < page->model->n_layers; i++)
    {
      guint row = i / page->sheet_columns, column = i % page->sheet_columns;
      BklRect cell = { page->body.x + column * (BKL_CARD_WIDTH + SHEET_GAP),
                       page->body.y + row * (BKL_CARD_HEIGHT + SHEET_GAP), BKL_CARD_WIDTH, BKL_CARD_HEIGHT };

      if (bkl_rect_overlaps (&cell, &view))
        bkl_cards_paint (page->cards, cr, i, cell.x, cell.y, FALSE);
    }
}

static void
paint_bands (const Page *page, cairo_t *cr)
{
  BklRect view = bkl_paint_get_view (cr);
  BklRect place = page->body;

  for (guint i = 0; i < page->bands->len; i++)
    {
      const BklRect *band = &g_array_index (page->bands, BklRect, i);

      place.height = band->height;
      if (bkl_rect_overlaps (&place, &view))
        {
          cairo_save (cr);
          cairo_rectangle (cr, place.x, place.y, place.width, place.height);
          cairo_clip (cr);
          cairo_translate (cr, place.x - band->x, place.y - band->y);
          bkl_graph_paint (cr, page->layout, page->cards, BKL_NO_CARD);
          cairo_restore (cr);
        }
      place.y += band->height;
    }
}

static void
paint_heading (const Page *page, cairo_t *cr)
{
  const BklQuestion *question = page->explanation->question;
  g_autofree char *target = bkl_word_target (page->explanation);
  g_autofree char *method = bkl_word_method (question);
  g_autofree char *picture = g_filename_display_basename (question->input);
  const char *layer = page->heatmap != NULL && page->layer > 0 ? page->model->layers[page->layer].title : NULL;

  /* Without a layer, the list ends one early. */
  g_autofree char *details = g_strjoin (" · ", page->model->title, picture, method, layer, NULL);
  BklRect line = { MARGIN, MARGIN - 4, page->width - 2 * MARGIN, 24 };

  bkl_paint_text (cr, target, &line, &(BklTextStyle){ .size = 18, .colour = page->palette.text, .bold = TRUE });
  line.y += line.height;
  bkl_paint_text (cr, details, &line, &(BklTextStyle){ .size = 13, .colour = page->palette.dim_text });
}

static void
paint_legend (const Page *page, cairo_t *cr)
{
  BklMethod method = page->explanation->question->method;
  BklRect area = { MARGIN, page->body.y + page->body.height + LEGEND_GAP, page->width - 2 * MARGIN, BKL_LEGEND_HEIGHT };

  if (page->heatmap == NULL)
    {
      bkl_legend_paint_for_cards (cr, &area, method, &page->palette);
      return;
    }
  bkl_legend_paint (cr, &area, page->heatmap, method, &page->palette);

  /* A frame, since zero may have the page's own colour. */
  cairo_rectangle (cr, page->body.x - 0.5, page->body.y - 0.5, page->body.width + 1, page->body.height + 1);
  bkl_paint_set_colour (cr, page->palette.border);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

static void
paint_page (cairo_t *cr, gpointer data)
{
  const Page *page = data;

  bkl_paint_set_colour (cr, page->palette.background);
  cairo_paint (cr);
  cairo_scale (cr, page->scale, page->scale);

  if (page->heatmap != NULL)
    bkl_heatmap_paint (page->heatmap, cr, &page->body, &page->palette);
  else if (page->layout != NULL)
    paint_bands (page, cr);
  else
    paint_sheet (page, cr);

  if (page->has_legend)
    {
      paint_heading (page, cr);
      paint_legend (page, cr);
    }
}

gboolean
bkl_export_check_options (const BklExportOptions *options, GError **error)
{
  if (options->scale != 0 && !(options->scale >= LEAST_SCALE && options->scale <= MOST_SCALE))
    {
      g_autofree char *given = bkl_word_number (options->scale);
      g_autofree char *least = bkl_word_number (LEAST_SCALE);
      g_autofree char *most = bkl_word_number (MOST_SCALE);

      return BKL_FAIL (error, USAGE, _ ("The scale is %s, but must be from %s to %s."), given, least, most);
    }
  return bkl_colour_maps_find (options->colours, error) != NULL;
}

static gboolean
export_map (const BklExplanation *explanation, const BklMap *map, guint layer, const BklExportOptions *options,
            const char *path, GError **error)
{
  gboolean is_single = options->view == BKL_EXPORT_HEATMAP || options->view == BKL_EXPORT_OVERLAY;
  g_auto (Page) page = {
    .explanation = explanation,
    .model = explanation->question->model,
    .palette = *bkl_palette_get (FALSE),
    .scale = options->scale != 0 ? options->scale : 1,
    .has_legend = options->legend,
    .layer = layer,
  };

  if (!bkl_export_check_options (options, error))
    return FALSE;
  if (explanation->question->method == BKL_METHOD_NONE)
    return BKL_FAIL (error, USAGE, _ ("A prediction alone has no heatmap to draw."));
  if (!is_single && explanation->entries == NULL)
    return BKL_FAIL (error, USAGE, _ ("This view needs an explanation of every layer."));

  page.palette.colours = bkl_colour_maps_find (options->colours, NULL);
  if (is_single)
    plan_heatmap (&page, map, options->view == BKL_EXPORT_OVERLAY ? explanation->input : NULL);
  else
    page.cards = bkl_cards_new (page.model, explanation, &page.palette);
  if (options->view == BKL_EXPORT_LAYERS)
    plan_sheet (&page);
  else if (options->view == BKL_EXPORT_GRAPH)
    plan_graph (&page);
  plan_margins (&page);
  return bkl_png_write (path, page.width * page.scale, page.height * page.scale, paint_page, &page, error);
}

gboolean
bkl_export_png (const BklExplanation *explanation, const BklExportOptions *options, const char *path, GError **error)
{
  return export_map (explanation, &explanation->map, explanation->layer, options, path, error);
}

gboolean
bkl_export_layer_png (const BklExplanation *explanation, guint layer, const BklExportOptions *options, const char *path,
                      GError **error)
{
  g_return_val_if_fail (explanation->entries != NULL && layer < explanation->question->model->n_layers, FALSE);

  return export_map (explanation, &explanation->entries[layer].map, layer, options, path, error);
}

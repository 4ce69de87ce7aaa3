#include "ui/draw/bkl-heatmap.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/draw/bkl-blur.h"

/* Steps of colour on each side of zero. */
#define N_LEVELS 255

/* The contrast that is left to the picture under an overlay, so that colour shows on both black and white. */
#define OVERLAY_CONTRAST 0.62

#define LEAST_BAR_WIDTH 2.0

typedef guint32 (*PixelFunc) (gconstpointer source, gsize index);

typedef struct
{
  const float *values;
  double limit;
  guint32 table[2 * N_LEVELS + 1];
} Cells;

static cairo_surface_t *
render (guint width, guint height, PixelFunc get_pixel, gconstpointer source)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) width, (int) height);
  guint32 *pixels = (guint32 *) cairo_image_surface_get_data (surface);

  /* A surface that could not be made passes its error on to the context that paints it. */
  if (pixels == NULL)
    return surface;
  for (gsize i = 0; i < (gsize) width * height; i++)
    pixels[i] = get_pixel (source, i);
  cairo_surface_mark_dirty (surface);
  return surface;
}

static guint32
get_cell (gconstpointer source, gsize index)
{
  const Cells *cells = source;
  double strength = cells->values[index] / cells->limit;

  return cells->table[N_LEVELS + lround (CLAMP (strength, -1, 1) * N_LEVELS)];
}

static guint32
get_colour (gconstpointer source, gsize index)
{
  const guint8 *rgb = (const guint8 *) source + 3 * index;

  return 0xff000000U | (guint32) rgb[0] << 16 | (guint32) rgb[1] << 8 | rgb[2];
}

static guint32
get_grey (gconstpointer source, gsize index)
{
  const guint8 *rgb = (const guint8 *) source + 3 * index;
  double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];

  return 0xff000000U | 0x010101U * (guint32) lround ((BKL_OVERLAY_GREY & 0xff) + OVERLAY_CONTRAST * (luma - 127.5));
}

cairo_surface_t *
bkl_heatmap_render_input (const BklInput *input)
{
  return render (input->width, input->height, get_colour, input->pixels);
}

guint32
bkl_heatmap_get_pixel (const BklLook *look, gboolean is_overlay, double strength)
{
  guint32 tint, faded = 0;

  if (!is_overlay)
    return 0xff000000U | bkl_colour_map_lookup (look->colours, strength);
  tint = bkl_colour_map_lookup_tint (look->colours, strength);
  for (guint shift = 0; shift < 32; shift += 8)
    faded |= (guint32) lround (((tint >> shift) & 0xff) * look->strength / 100) << shift;
  return faded;
}

BklHeatmap *
bkl_heatmap_new (const BklMap *map, const BklLook *look, const BklInput *under)
{
  return bkl_heatmap_new_on_scale (map, look, under, NULL);
}

BklHeatmap *
bkl_heatmap_new_on_scale (const BklMap *map, const BklLook *look, const BklInput *under, const BklRange *scale)
{
  BklHeatmap *heatmap = g_new (BklHeatmap, 1);
  g_autofree float *smoothed = NULL;
  BklMap drawn = *map;
  Cells cells;

  *heatmap = (BklHeatmap){ .map = map, .look = bkl_look_complete (look, bkl_palette_get (FALSE)) };
  if (map->is_vector)
    heatmap->look.smoothing = 0;
  if (heatmap->look.smoothing > 0)
    drawn.values = smoothed = bkl_blur (map, heatmap->look.smoothing / 100 * MAX (map->width, map->height));
  heatmap->range = bkl_range_measure (&drawn, heatmap->look.clip);
  if (scale != NULL)
    heatmap->range = (BklRange){ heatmap->range.state, scale->limit, scale->peak };
  if (heatmap->range.state != BKL_RANGE_DRAWABLE || map->is_vector)
    return heatmap;

  cells.values = drawn.values;
  cells.limit = heatmap->range.limit;
  for (guint i = 0; i < G_N_ELEMENTS (cells.table); i++)
    cells.table[i] = bkl_heatmap_get_pixel (&heatmap->look, under != NULL, (double) i / N_LEVELS - 1);
  heatmap->cells = render (map->width, map->height, get_cell, &cells);
  if (under != NULL)
    heatmap->picture = render (under->width, under->height, get_grey, under->pixels);
  return heatmap;
}

void
bkl_heatmap_free (BklHeatmap *heatmap)
{
  g_clear_pointer (&heatmap->cells, cairo_surface_destroy);
  g_clear_pointer (&heatmap->picture, cairo_surface_destroy);
  g_free (heatmap);
}

BklRect
bkl_heatmap_fit (const BklHeatmap *heatmap, const BklRect *area)
{
  cairo_surface_t *image = heatmap->picture != NULL ? heatmap->picture : heatmap->cells;

  if (image == NULL || cairo_surface_status (image) != CAIRO_STATUS_SUCCESS)
    return *area;
  return bkl_rect_fit (area, cairo_image_surface_get_width (image), cairo_image_surface_get_height (image));
}

/* Where values outnumber the bars, a bar reaches up to the highest of its values and down to the lowest. */
static void
paint_bars (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  gsize count = (gsize) heatmap->map->width * heatmap->map->height;
  gsize n_bars = MIN (count, (gsize) MAX (area->width / LEAST_BAR_WIDTH, 1));
  double pitch = area->width / (double) n_bars;
  double gap = pitch >= 2 * LEAST_BAR_WIDTH ? pitch / 5 : 0;
  double axis = area->y + area->height / 2, reach = 0.46 * area->height / heatmap->range.limit;

  bkl_paint_fill (cr, area, bkl_colour_map_lookup (heatmap->look.colours, 0));
  bkl_paint_fill (cr, &(BklRect){ area->x, axis - 0.5, area->width, 1 }, palette->border);
  for (gsize bar = 0; bar < n_bars; bar++)
    {
      double x = area->x + (double) bar * pitch + gap / 2, highest = 0, lowest = 0;

      for (gsize i = bar * count / n_bars; i < (bar + 1) * count / n_bars; i++)
        {
          highest = MAX (highest, heatmap->map->values[i]);
          lowest = MIN (lowest, heatmap->map->values[i]);
        }
      bkl_paint_fill (cr, &(BklRect){ x, axis - highest * reach, pitch - gap, highest * reach },
                      bkl_colour_map_lookup (heatmap->look.colours, 0.8));
      bkl_paint_fill (cr, &(BklRect){ x, axis, pitch - gap, -lowest * reach },
                      bkl_colour_map_lookup (heatmap->look.colours, -0.8));
    }
}

static void
paint_words (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  gboolean all_zero = heatmap->range.state == BKL_RANGE_ALL_ZERO;
  BklTextStyle style = { .size = CLAMP (area->width / 22, 11, 22),
                         .colour = all_zero ? palette->dim_text : palette->error,
                         .align = BKL_TEXT_CENTRE,
                         .wrap = TRUE };

  bkl_paint_text (cr, all_zero ? _ ("Every value is zero") : _ ("Some values are not finite"), area, &style);
}

void
bkl_heatmap_paint (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  BklRect filled = bkl_heatmap_fit (heatmap, area);

  if (heatmap->range.state != BKL_RANGE_DRAWABLE)
    paint_words (heatmap, cr, area, palette);
  else if (heatmap->map->is_vector)
    paint_bars (heatmap, cr, area, palette);
  else
    {
      if (heatmap->picture != NULL)
        bkl_paint_image (cr, heatmap->picture, &filled);
      (heatmap->look.smoothing > 0 ? bkl_paint_image_smoothly : bkl_paint_image) (cr, heatmap->cells, &filled);
    }
}

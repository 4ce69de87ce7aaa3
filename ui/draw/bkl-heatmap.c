#include "ui/draw/bkl-heatmap.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/base/bkl-blur.h"
#include "ui/draw/bkl-marks.h"

/* Steps of colour on each side of zero. */
#define N_LEVELS 255

/* The blur of a lit picture, in per cent of its longer side and in cells, whichever is more. */
#define LIGHT_SMOOTHING 2.0
#define LEAST_LIGHT_SIGMA 0.4
#define LEAST_LIGHT_SIDE 112U /* a coarser map is enlarged first */

/* The share of the map's limit that is full light, and the curve that leads there. */
#define FULL_LIGHT 0.6
#define LIGHT_GAMMA 0.85

#define LEAST_BAR_WIDTH 2.0

/* `table` has the pixels for the strengths from −1 to 1. */
static cairo_surface_t *
render (const BklMap *map, double limit, const guint32 table[2 * N_LEVELS + 1])
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) map->width, (int) map->height);
  guint32 *pixels = (guint32 *) cairo_image_surface_get_data (surface);

  /* A surface that could not be made passes its error on to the context that paints it. */
  if (pixels == NULL)
    return surface;
  for (gsize i = 0; i < (gsize) map->width * map->height; i++)
    {
      double strength = map->values[i] / limit;

      pixels[i] = table[N_LEVELS + (int) (CLAMP (strength, -1, 1) * N_LEVELS + copysign (0.5, strength))];
    }
  cairo_surface_mark_dirty (surface);
  return surface;
}

cairo_surface_t *
bkl_heatmap_render_input (const BklInput *input)
{
  return bkl_photo_render (input->pixels, input->width, input->height, BKL_TONE_COLOUR);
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

/* The opacity of the picture's colours. */
static guint32
get_light (const BklLook *look, double strength)
{
  return (guint32) lround (2.55 * look->strength * pow (CLAMP (strength / FULL_LIGHT, 0, 1), LIGHT_GAMMA)) << 24;
}

/* A copy with `factor` cells to each side of one. Its values are the caller's. */
static BklMap
enlarge (const BklMap *map, guint factor, gboolean as_magnitudes)
{
  BklMap large = { .is_missing = map->is_missing, .width = map->width * factor, .height = map->height * factor };

  large.values = g_new (float, (gsize) large.width *large.height);
  for (gsize y = 0; y < large.height; y++)
    for (gsize x = 0; x < large.width; x++)
      {
        float value = map->values[y / factor * map->width + x / factor];

        large.values[y * large.width + x] = as_magnitudes ? fabsf (value) : value;
      }
  return large;
}

static BklHeatmap *
prepare (const BklMap *map, const BklLook *look, BklShow show, gboolean as_magnitudes, const BklRange *scale)
{
  BklHeatmap *heatmap = g_new (BklHeatmap, 1);
  guint side = MAX (MAX (map->width, map->height), 1);
  g_autofree float *smoothed = NULL;
  guint32 table[2 * N_LEVELS + 1];
  BklMap drawn = *map;

  *heatmap = (BklHeatmap){ .map = map,
                           .look = bkl_look_complete (look, bkl_palette_get (FALSE)),
                           .show = map->is_vector ? BKL_SHOW_HEATMAP : show };
  if (map->is_vector)
    heatmap->look.smoothing = 0;
  else if (show == BKL_SHOW_LIT)
    heatmap->look.smoothing = MAX (MAX (heatmap->look.smoothing, LIGHT_SMOOTHING), 100 * LEAST_LIGHT_SIGMA / side);
  heatmap->is_smooth = heatmap->look.smoothing > 0;
  if (heatmap->is_smooth)
    {
      drawn = enlarge (map, show == BKL_SHOW_LIT ? (LEAST_LIGHT_SIDE + side - 1) / side : 1, as_magnitudes);
      smoothed = drawn.values;
      bkl_blur (smoothed, drawn.width, drawn.height, heatmap->look.smoothing / 100 * MAX (drawn.width, drawn.height));
    }
  heatmap->range = bkl_range_measure (&drawn, heatmap->look.clip);
  if (scale != NULL)
    heatmap->range = (BklRange){ heatmap->range.state, scale->limit, scale->peak };
  if (heatmap->range.state != BKL_RANGE_DRAWABLE || map->is_vector)
    return heatmap;

  for (guint i = 0; i < G_N_ELEMENTS (table); i++)
    {
      double strength = (double) i / N_LEVELS - 1;

      table[i] = show == BKL_SHOW_LIT ? get_light (&heatmap->look, strength)
                                      : bkl_heatmap_get_pixel (&heatmap->look, show == BKL_SHOW_OVERLAY, strength);
    }
  heatmap->cells = render (&drawn, heatmap->range.limit, table);
  return heatmap;
}

BklHeatmap *
bkl_heatmap_new_on_scale (const BklMap *map, const BklLook *look, const BklInput *under, const BklRange *scale)
{
  BklHeatmap *heatmap = prepare (map, look, under != NULL ? BKL_SHOW_OVERLAY : BKL_SHOW_HEATMAP, FALSE, scale);

  if (under != NULL && heatmap->cells != NULL)
    heatmap->picture = bkl_photo_render (under->pixels, under->width, under->height, BKL_TONE_GREY);
  return heatmap;
}

/* The place of an edit, if that changes the input. */
static const BklPlace *
get_input_edit (const BklQuestion *question, guint index)
{
  const BklPlace *place = ((const BklEdit *) question->edits->pdata[index])->place;
  const BklTensor *tensor = bkl_place_find_tensor (place, question->model->network, NULL);

  return tensor != NULL && bkl_tensor_get_layer (tensor) == 0 ? place : NULL;
}

BklHeatmap *
bkl_heatmap_new_on_photo (const BklExplanation *explanation, const BklMap *map, const BklLook *look, BklShow show,
                          BklPhoto *photo, const BklRange *scale)
{
  const BklQuestion *question = explanation->question;
  BklHeatmap *heatmap =
      prepare (map, look, show, show == BKL_SHOW_LIT && bkl_method_is_slope (question->method), scale);

  if (map->is_vector && show != BKL_SHOW_PICTURE)
    return heatmap;
  heatmap->show = show;
  heatmap->explanation = explanation;
  heatmap->photo = bkl_photo_ref (photo);
  heatmap->is_smooth |= question->method == BKL_METHOD_GRAD_CAM;
  for (guint i = 0; i < question->edits->len && heatmap->edited == NULL && show != BKL_SHOW_HEATMAP; i++)
    if (get_input_edit (question, i) != NULL)
      heatmap->edited = bkl_photo_new_seen (explanation->input);
  return heatmap;
}

void
bkl_heatmap_free (BklHeatmap *heatmap)
{
  g_clear_pointer (&heatmap->cells, cairo_surface_destroy);
  g_clear_pointer (&heatmap->picture, cairo_surface_destroy);
  g_clear_pointer (&heatmap->photo, bkl_photo_unref);
  g_clear_pointer (&heatmap->edited, bkl_photo_unref);
  g_free (heatmap);
}

BklRect
bkl_heatmap_fit (const BklHeatmap *heatmap, const BklRect *area)
{
  cairo_surface_t *image = heatmap->picture != NULL ? heatmap->picture : heatmap->cells;

  if (heatmap->photo != NULL)
    return bkl_rect_fit (area, heatmap->explanation->input->framing.width, heatmap->explanation->input->framing.height);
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
  static const char *const words[] = { [BKL_RANGE_ALL_ZERO] = N_ ("Every value is zero"),
                                       [BKL_RANGE_MISSING] = N_ ("This method gives no map here"),
                                       [BKL_RANGE_NOT_FINITE] = N_ ("Some values are not finite") };
  BklTextStyle style = { .size = CLAMP (area->width / 22, 11, 22),
                         .colour = heatmap->range.state == BKL_RANGE_NOT_FINITE ? palette->error : palette->dim_text,
                         .align = BKL_TEXT_CENTRE,
                         .wrap = TRUE };

  bkl_paint_text (cr, _ (words[heatmap->range.state]), area, &style);
}

static void
paint_cells (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area)
{
  (heatmap->is_smooth ? bkl_paint_image_smoothly : bkl_paint_image) (cr, heatmap->cells, area);
}

/* Where the input was edited, it takes the picture's place. */
static void
paint_photo (const BklHeatmap *heatmap, BklTone tone, cairo_t *cr, const BklRect *area)
{
  const BklQuestion *question = heatmap->explanation->question;
  const BklInput *input = heatmap->explanation->input;

  bkl_photo_paint (heatmap->photo, tone, cr, area);
  for (guint i = 0; i < question->edits->len; i++)
    {
      const BklPlace *place = get_input_edit (question, i);
      BklBox box = place != NULL && place->box.width > 0 ? place->box : (BklBox){ 0, 0, input->width, input->height };
      BklBounds bounds =
          bkl_input_to_picture (input, &(BklBounds){ box.x, box.y, box.x + box.width, box.y + box.height });
      BklRect patch = bkl_photo_place (input, area, &bounds);

      if (place == NULL)
        continue;
      cairo_save (cr);
      cairo_set_antialias (cr, CAIRO_ANTIALIAS_NONE);
      cairo_rectangle (cr, patch.x, patch.y, patch.width, patch.height);
      cairo_clip (cr);
      bkl_photo_paint (heatmap->edited, tone, cr, area);
      cairo_restore (cr);
    }
}

static void
paint_light (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area, const BklRect *whole)
{
  cairo_pattern_t *light;

  cairo_push_group_with_content (cr, CAIRO_CONTENT_ALPHA);
  paint_cells (heatmap, cr, whole);
  light = cairo_pop_group (cr);
  cairo_push_group (cr);
  paint_photo (heatmap, BKL_TONE_COLOUR, cr, area);
  cairo_pop_group_to_source (cr);
  cairo_mask (cr, light);
  cairo_pattern_destroy (light);
}

static void
paint_on_photo (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area)
{
  static const BklTone tones[] = {
    [BKL_SHOW_OVERLAY] = BKL_TONE_GREY, [BKL_SHOW_LIT] = BKL_TONE_DIM, [BKL_SHOW_PICTURE] = BKL_TONE_COLOUR
  };
  BklRect whole = bkl_photo_place_input (heatmap->explanation->input, area);

  cairo_save (cr);
  cairo_rectangle (cr, area->x, area->y, area->width, area->height);
  cairo_clip (cr);
  if (heatmap->show == BKL_SHOW_HEATMAP)
    bkl_paint_fill (cr, area, bkl_colour_map_lookup (heatmap->look.colours, 0));
  else
    paint_photo (heatmap, tones[heatmap->show], cr, area);
  if (heatmap->cells != NULL && heatmap->show == BKL_SHOW_LIT)
    paint_light (heatmap, cr, area, &whole);
  else if (heatmap->cells != NULL && heatmap->show != BKL_SHOW_PICTURE)
    paint_cells (heatmap, cr, &whole);
  bkl_marks_paint_unseen (cr, heatmap->explanation->input, area);
  bkl_marks_paint_target (cr, heatmap->explanation, area, heatmap->marks_others);
  cairo_restore (cr);
}

void
bkl_heatmap_paint (const BklHeatmap *heatmap, cairo_t *cr, const BklRect *area, const BklPalette *palette)
{
  BklRect filled = bkl_heatmap_fit (heatmap, area);

  if (heatmap->photo != NULL)
    paint_on_photo (heatmap, cr, &filled);
  if (heatmap->show == BKL_SHOW_PICTURE)
    return;
  if (heatmap->range.state != BKL_RANGE_DRAWABLE)
    paint_words (heatmap, cr, area,
                 heatmap->photo != NULL && heatmap->show == BKL_SHOW_LIT ? bkl_palette_get (TRUE) : palette);
  else if (heatmap->map->is_vector)
    paint_bars (heatmap, cr, area, palette);
  else if (heatmap->photo == NULL)
    {
      if (heatmap->picture != NULL)
        bkl_paint_image (cr, heatmap->picture, &filled);
      paint_cells (heatmap, cr, &filled);
    }
}

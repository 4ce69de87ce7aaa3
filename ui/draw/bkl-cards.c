#include "ui/draw/bkl-cards.h"

#include <glib/gi18n.h>

#include "ui/draw/bkl-heatmap.h"
#include "ui/draw/bkl-wording.h"

#define PADDING 8.0
#define MAP_SIZE (BKL_CARD_WIDTH - 2 * PADDING)
#define LINE_HEIGHT 15.5
#define LEAST_ZOOM_WITH_TEXT 0.4

struct BklCards
{
  const BklModel *model;
  const BklEntry *entries;
  const BklRule *rules;
  BklPalette palette;
  BklHeatmap **heatmaps;
};

BklCards *
bkl_cards_new (const BklModel *model, const BklExplanation *explanation, const BklPalette *palette)
{
  BklCards *cards = g_new (BklCards, 1);

  *cards = (BklCards){
    .model = model,
    .entries = explanation != NULL ? explanation->entries : NULL,
    .rules = explanation != NULL ? explanation->rules : NULL,
    .palette = *palette,
    .heatmaps = g_new0 (BklHeatmap *, model->n_layers),
  };
  return cards;
}

void
bkl_cards_free (BklCards *cards)
{
  for (guint i = 0; i < cards->model->n_layers; i++)
    g_clear_pointer (&cards->heatmaps[i], bkl_heatmap_free);
  g_free (cards->heatmaps);
  g_free (cards);
}

const BklPalette *
bkl_cards_get_palette (const BklCards *cards)
{
  return &cards->palette;
}

static const BklHeatmap *
get_heatmap (BklCards *cards, guint layer)
{
  if (cards->entries != NULL && cards->heatmaps[layer] == NULL)
    cards->heatmaps[layer] = bkl_heatmap_new (&cards->entries[layer].map, cards->palette.colours, NULL);
  return cards->heatmaps[layer];
}

static void
paint_placeholder (const BklCards *cards, cairo_t *cr, const BklLayer *layer, const BklRect *area)
{
  gboolean unsupported = layer->problem != NULL;
  g_autofree char *shape = bkl_word_shape (layer);
  BklTextStyle style = { .size = 12,
                         .colour = unsupported ? cards->palette.error : cards->palette.dim_text,
                         .bold = unsupported,
                         .align = BKL_TEXT_CENTRE,
                         .wrap = TRUE };

  bkl_paint_text (cr, unsupported ? _ ("Unsupported") : shape, area, &style);
}

/* With no rules to name, as under the gradient, the line is free for the shape. */
static char *
word_last_line (const BklCards *cards, guint index)
{
  const BklLayer *layer = &cards->model->layers[index];

  if (cards->rules != NULL && cards->rules[index].kind != BKL_RULE_FIXED)
    return bkl_word_rule (&cards->rules[index]);
  if (cards->rules != NULL && layer->fixed_rule != NULL)
    return g_strdup (layer->fixed_rule);
  return cards->entries != NULL ? bkl_word_shape (layer) : g_strdup ("");
}

static void
paint_captions (const BklCards *cards, cairo_t *cr, guint index, const BklHeatmap *heatmap, BklRect line)
{
  const BklLayer *layer = &cards->model->layers[index];
  g_autofree char *last_line = word_last_line (cards, index);
  BklTextStyle style = { .size = 11, .colour = cards->palette.dim_text };
  BklRect type_line = { line.x, line.y + LINE_HEIGHT, line.width, line.height };

  bkl_paint_text (cr, layer->title, &line, &(BklTextStyle){ .size = 12, .colour = cards->palette.text, .bold = TRUE });
  if (heatmap != NULL && heatmap->range.state == BKL_RANGE_DRAWABLE)
    {
      g_autofree char *number = bkl_word_number (heatmap->range.limit);
      g_autofree char *limit = g_strconcat ("±", number, NULL);
      BklTextStyle limit_style = { .size = 10, .colour = style.colour, .align = BKL_TEXT_END };

      type_line.width -= bkl_paint_text (cr, limit, &type_line, &limit_style) + 4;
    }
  bkl_paint_text (cr, layer->type, &type_line, &style);

  line.y += 2 * LINE_HEIGHT;
  if (layer->rules != 0)
    style.colour = cards->palette.text;
  bkl_paint_text (cr, last_line, &line, &style);
}

void
bkl_cards_paint (BklCards *cards, cairo_t *cr, guint layer, double x, double y, gboolean chosen)
{
  const BklPalette *palette = &cards->palette;
  const BklHeatmap *heatmap = get_heatmap (cards, layer);
  gboolean unsupported = cards->model->layers[layer].problem != NULL;
  BklColour outline = unsupported ? palette->error : palette->border;
  BklRect map = { x + PADDING, y + PADDING, MAP_SIZE, MAP_SIZE };
  double zoom = 1, unused = 0;

  cairo_user_to_device_distance (cr, &zoom, &unused);
  bkl_paint_trace_rounded (cr, &(BklRect){ x + 0.5, y + 0.5, BKL_CARD_WIDTH - 1, BKL_CARD_HEIGHT - 1 }, PADDING);
  bkl_paint_set_colour (cr, palette->card);
  cairo_fill_preserve (cr);
  bkl_paint_set_colour (cr, chosen ? palette->accent : outline);
  cairo_set_line_width (cr, chosen || unsupported ? MAX (2.5, 2 / zoom) : MAX (1, 0.7 / zoom));
  cairo_stroke (cr);

  if (heatmap != NULL)
    bkl_heatmap_paint (heatmap, cr, &map, palette);
  if (zoom < LEAST_ZOOM_WITH_TEXT)
    return;
  if (heatmap == NULL)
    paint_placeholder (cards, cr, &cards->model->layers[layer], &map);
  paint_captions (cards, cr, layer, heatmap, (BklRect){ map.x, map.y + MAP_SIZE + 4, MAP_SIZE, LINE_HEIGHT });
}

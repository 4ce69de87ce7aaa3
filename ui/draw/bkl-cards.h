/* A card for each layer of a model: its heatmap, title, type and rule. */

#pragma once

#include "engine/bkl-explanation.h"
#include "ui/draw/bkl-paint.h"

#define BKL_CARD_WIDTH 128.0
#define BKL_CARD_HEIGHT 176.0

typedef struct BklCards BklCards;

/* Without an explanation, or one without entries, cards show shapes in the place of heatmaps. Both it and the model
 * must outlive the result. A heatmap is prepared when it is first painted, so one thread at a time may paint. */
BklCards *bkl_cards_new (const BklModel *model, const BklExplanation *explanation, const BklPalette *palette);
void bkl_cards_free (BklCards *cards);

const BklPalette *bkl_cards_get_palette (const BklCards *cards);

/* (x, y) is the card's top left corner. Text that would be too small to read is left out. */
void bkl_cards_paint (BklCards *cards, cairo_t *cr, guint layer, double x, double y, gboolean chosen);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklCards, bkl_cards_free)

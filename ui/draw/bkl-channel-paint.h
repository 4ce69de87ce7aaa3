/* A channel's heatmap over its picture, and its crops. */

#pragma once

#include "engine/study/bkl-channels.h"
#include "ui/draw/bkl-look.h"
#include "ui/draw/bkl-paint.h"

/* Each map has a scale of its own. */
void bkl_channel_paint_map (cairo_t *cr, const BklRect *area, const BklChannels *channels, const BklChannel *channel,
                            const BklLook *look, const BklPalette *palette);

void bkl_channel_paint_crop (cairo_t *cr, const BklRect *area, const BklCrop *crop);

/* "9%". The caller frees it. */
char *bkl_channel_word_share (const BklChannels *channels, const BklChannel *channel);

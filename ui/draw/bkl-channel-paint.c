#include "ui/draw/bkl-channel-paint.h"

#include <math.h>

#include "ui/draw/bkl-heatmap.h"
#include "ui/draw/bkl-wording.h"

void
bkl_channel_paint_map (cairo_t *cr, const BklRect *area, const BklChannels *channels, const BklChannel *channel,
                       const BklLook *look, const BklPalette *palette)
{
  BklLook complete = bkl_look_complete (look, palette);
  g_autoptr (BklHeatmap) heatmap = bkl_heatmap_new (&channel->map, &complete, channels->explanation->input);

  bkl_heatmap_paint (heatmap, cr, area, palette);
}

void
bkl_channel_paint_crop (cairo_t *cr, const BklRect *area, const BklCrop *crop)
{
  g_autoptr (cairo_surface_t) picture = bkl_heatmap_render_input (crop->input);
  BklRect shown = bkl_rect_fit (area, crop->box.width, crop->box.height);
  double scale = shown.width / crop->box.width;

  cairo_save (cr);
  cairo_rectangle (cr, shown.x, shown.y, shown.width, shown.height);
  cairo_clip (cr);
  bkl_paint_image (cr, picture,
                   &(BklRect){ shown.x - scale * crop->box.x, shown.y - scale * crop->box.y, scale * crop->input->width,
                               scale * crop->input->height });
  cairo_restore (cr);
}

char *
bkl_channel_word_share (const BklChannels *channels, const BklChannel *channel)
{
  g_autofree char *number = bkl_word_number (round (1000 * bkl_channels_get_share (channels, channel)) / 10);

  return g_strconcat (number, "%", NULL);
}

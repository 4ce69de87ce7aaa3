#include "ui/bkl-heatmap-view.h"

#include <glib/gi18n.h>

#include "ui/bkl-pane.h"
#include "ui/draw/bkl-legend.h"
#include "ui/draw/bkl-wording.h"

#define CAPTION_HEIGHT 24.0
#define LEGEND_GAP 8.0
#define LEAST_LEGEND_WIDTH 240.0

struct _BklHeatmapView
{
  GtkDrawingArea parent_instance;
  BklExplanation *explanation;
  guint layer;
  BklShow show;
  char *caption;
  BklHeatmap *heatmap;      /* made when it is first drawn */
  cairo_surface_t *picture; /* likewise */
};

G_DEFINE_FINAL_TYPE (BklHeatmapView, bkl_heatmap_view, GTK_TYPE_DRAWING_AREA)

static void
forget_drawing (BklHeatmapView *self)
{
  g_clear_pointer (&self->heatmap, bkl_heatmap_free);
  g_clear_pointer (&self->picture, cairo_surface_destroy);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Both return the part of `room` that they filled. */
static BklRect
paint_picture (BklHeatmapView *self, cairo_t *cr, const BklRect *room)
{
  const BklInput *input = self->explanation->input;
  BklRect area = bkl_rect_fit (room, input->width, input->height);

  if (self->picture == NULL)
    self->picture = bkl_heatmap_render_input (input);
  bkl_paint_image (cr, self->picture, &area);
  return area;
}

static BklRect
paint_map (BklHeatmapView *self, cairo_t *cr, const BklRect *room, const BklPalette *palette)
{
  const BklExplanation *explanation = self->explanation;
  gboolean is_overlay = self->show == BKL_SHOW_OVERLAY && !explanation->entries[self->layer].map.is_vector;
  BklRect area = bkl_rect_fit (room, explanation->input->width, explanation->input->height);
  BklLook look = bkl_look_complete (NULL, is_overlay ? bkl_palette_get (FALSE) : palette);
  BklRect legend = { .height = BKL_LEGEND_HEIGHT };

  /* An overlay lies on the picture's grey, not on the window, so it has the same colours in both styles. */
  if (self->heatmap == NULL)
    self->heatmap =
        bkl_heatmap_new (&explanation->entries[self->layer].map, &look, is_overlay ? explanation->input : NULL);
  area = bkl_heatmap_fit (self->heatmap, &area);
  bkl_heatmap_paint (self->heatmap, cr, &area, palette);

  legend.width = MIN (MAX (area.width, LEAST_LEGEND_WIDTH), room->width);
  legend.x = area.x + (area.width - legend.width) / 2;
  legend.y = area.y + area.height + LEGEND_GAP;
  bkl_legend_paint (cr, &legend, self->heatmap, explanation->question->method, palette);
  return area;
}

static void
draw (GtkDrawingArea *widget, cairo_t *cr, int width, int height, gpointer data G_GNUC_UNUSED)
{
  BklHeatmapView *self = BKL_HEATMAP_VIEW (widget);
  const BklPalette *palette = bkl_palette_get (adw_style_manager_get_dark (adw_style_manager_get_default ()));
  BklRect room = { 1, CAPTION_HEIGHT, width - 2, height - CAPTION_HEIGHT - LEGEND_GAP - BKL_LEGEND_HEIGHT };
  BklRect area;

  if (self->explanation == NULL || room.width < 1 || room.height < 1)
    return;

  area = self->show == BKL_SHOW_PICTURE ? paint_picture (self, cr, &room) : paint_map (self, cr, &room, palette);
  cairo_rectangle (cr, area.x - 0.5, area.y - 0.5, area.width + 1, area.height + 1);
  bkl_paint_set_colour (cr, palette->border);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  bkl_paint_text (cr, self->caption, &(BklRect){ 0, area.y - CAPTION_HEIGHT, width, CAPTION_HEIGHT - 2 },
                  &(BklTextStyle){ .size = 13, .colour = palette->dim_text, .align = BKL_TEXT_CENTRE });
}

static char *
word_caption (const BklExplanation *explanation, guint layer, BklShow show)
{
  if (explanation == NULL)
    return g_strdup ("");
  if (show == BKL_SHOW_PICTURE)
    return g_filename_display_basename (explanation->question->input);
  if (layer == 0)
    return g_strdup (_ ("At the input"));
  /* Translators: a layer's name. */
  return g_strdup_printf (_ ("After %s"), explanation->question->model->layers[layer].title);
}

void
bkl_heatmap_view_show (BklHeatmapView *self, BklExplanation *explanation, guint layer, BklShow show)
{
  if (explanation == self->explanation && layer == self->layer && show == self->show)
    return;

  forget_drawing (self);
  if (explanation != NULL)
    bkl_explanation_ref (explanation);
  g_clear_pointer (&self->explanation, bkl_explanation_unref);
  self->explanation = explanation;
  self->layer = layer;
  self->show = show;
  g_free (self->caption);
  self->caption = word_caption (explanation, layer, show);
  bkl_widget_set_accessible_name (GTK_WIDGET (self), self->caption);
}

static void
bkl_heatmap_view_finalize (GObject *object)
{
  BklHeatmapView *self = BKL_HEATMAP_VIEW (object);

  g_clear_pointer (&self->heatmap, bkl_heatmap_free);
  g_clear_pointer (&self->picture, cairo_surface_destroy);
  g_clear_pointer (&self->explanation, bkl_explanation_unref);
  g_free (self->caption);
  G_OBJECT_CLASS (bkl_heatmap_view_parent_class)->finalize (object);
}

static void
bkl_heatmap_view_class_init (BklHeatmapViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = bkl_heatmap_view_finalize;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
bkl_heatmap_view_init (BklHeatmapView *self)
{
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (forget_drawing), self,
                           G_CONNECT_SWAPPED);
}

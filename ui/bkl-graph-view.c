#include "ui/bkl-graph-view.h"

#include <math.h>

#include "ui/bkl-resources.h"
#include "ui/draw/bkl-graph-painter.h"

#define MARGIN 14.0
#define LEAST_READABLE_ZOOM 0.8
#define MOST_ZOOM 4.0
#define ZOOM_PER_NOTCH 1.2
#define PIXELS_PER_NOTCH 80.0
#define LONGEST_CLICK 5.0 /* a shorter drag is a click */

typedef enum
{
  FRAMING_TO_READ,
  FRAMING_ALL,
  FRAMING_FREE,
} Framing;

struct _BklGraphView
{
  GtkDrawingArea parent_instance;
  BklModel *model;
  BklExplanation *explanation;
  BklGraphLayout *layout;
  BklCards *cards; /* made when they are first drawn */
  guint chosen;

  Framing framing;
  double zoom;
  GtkAdjustment *across, *down; /* in pixels; the value is the view's corner, from the graph's */
  double pointer_x, pointer_y;
  double drag_x, drag_y, pinch_zoom; /* as they were when the gesture began */
  gboolean has_dragged;
};

G_DEFINE_FINAL_TYPE (BklGraphView, bkl_graph_view, GTK_TYPE_DRAWING_AREA)

static guint chosen_signal;

static void
forget_cards (BklGraphView *self)
{
  g_clear_pointer (&self->cards, bkl_cards_free);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
draw (GtkDrawingArea *widget, cairo_t *cr, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
      gpointer data G_GNUC_UNUSED)
{
  BklGraphView *self = BKL_GRAPH_VIEW (widget);

  if (self->layout == NULL)
    return;
  if (self->cards == NULL)
    self->cards = bkl_cards_new (self->model, self->explanation,
                                 bkl_palette_get (adw_style_manager_get_dark (adw_style_manager_get_default ())));
  cairo_translate (cr, -round (gtk_adjustment_get_value (self->across)),
                   -round (gtk_adjustment_get_value (self->down)));
  cairo_scale (cr, self->zoom, self->zoom);
  bkl_graph_paint (cr, self->layout, self->cards, (int) self->chosen);
}

/* The zoom at which `length` of the graph fills `pixels`. */
static double
get_filling_zoom (double length, int pixels)
{
  return MAX (pixels - 2 * MARGIN, 1) / length;
}

/* Keeps what lies at `anchor` there. A graph that is smaller than the view stays in its middle. */
static void
rescale_axis (GtkAdjustment *axis, double length, int pixels, double anchor, double factor)
{
  double margin = MAX (MARGIN, (pixels - length) / 2);
  double value = (gtk_adjustment_get_value (axis) + anchor) * factor - anchor;

  gtk_adjustment_configure (axis, value, -margin, length + margin, PIXELS_PER_NOTCH, 0.9 * pixels, pixels);
}

static void
set_zoom (BklGraphView *self, Framing framing, double zoom, double anchor_x, double anchor_y)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)), height = gtk_widget_get_height (GTK_WIDGET (self));
  double tall, whole;

  self->framing = framing;
  if (self->layout == NULL || width == 0)
    return;

  tall = MIN (get_filling_zoom (self->layout->height, height), 1);
  whole = MIN (get_filling_zoom (self->layout->width, width), tall);
  if (framing == FRAMING_ALL || (framing == FRAMING_TO_READ && whole >= LEAST_READABLE_ZOOM))
    zoom = whole;
  else if (framing == FRAMING_TO_READ)
    zoom = MAX (tall, LEAST_READABLE_ZOOM);
  zoom = CLAMP (zoom, whole, MOST_ZOOM);

  rescale_axis (self->across, self->layout->width * zoom, width, anchor_x, zoom / self->zoom);
  rescale_axis (self->down, self->layout->height * zoom, height, anchor_y, zoom / self->zoom);
  self->zoom = zoom;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* With a glimpse of its neighbours, to show that the graph goes on. */
static void
reveal_chosen (BklGraphView *self)
{
  const BklRect *card;
  double glimpse;

  if (self->layout == NULL)
    return;
  card = &self->layout->cards[self->chosen].area;
  glimpse =
      CLAMP ((gtk_adjustment_get_page_size (self->across) / self->zoom - card->width) / 2, 0, 2 * BKL_GRAPH_GUTTER);
  gtk_adjustment_clamp_page (self->across, (card->x - glimpse) * self->zoom,
                             (card->x + card->width + glimpse) * self->zoom);
  gtk_adjustment_clamp_page (self->down, card->y * self->zoom - MARGIN / 2,
                             (card->y + card->height) * self->zoom + MARGIN / 2);
}

static void
on_resize (GtkDrawingArea *widget, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED)
{
  BklGraphView *self = BKL_GRAPH_VIEW (widget);
  gboolean is_first = gtk_adjustment_get_page_size (self->across) == 0;

  set_zoom (self, self->framing, self->zoom, 0, 0);
  if (is_first)
    bkl_graph_view_fit_to_read (self);
}

void
bkl_graph_view_fit_all (BklGraphView *self)
{
  set_zoom (self, FRAMING_ALL, self->zoom, 0, 0);
}

void
bkl_graph_view_fit_to_read (BklGraphView *self)
{
  set_zoom (self, FRAMING_TO_READ, self->zoom, 0, 0);
  gtk_adjustment_set_value (self->down, gtk_adjustment_get_lower (self->down));
  reveal_chosen (self);
}

/* Around the chosen card if that is in view, and else around the middle. */
void
bkl_graph_view_zoom (BklGraphView *self, double factor)
{
  double width = gtk_widget_get_width (GTK_WIDGET (self)), height = gtk_widget_get_height (GTK_WIDGET (self));
  const BklRect *card = &self->layout->cards[self->chosen].area;
  double x = (card->x + card->width / 2) * self->zoom - gtk_adjustment_get_value (self->across);
  double y = (card->y + card->height / 2) * self->zoom - gtk_adjustment_get_value (self->down);
  gboolean in_view = x >= 0 && x <= width && y >= 0 && y <= height;

  set_zoom (self, FRAMING_FREE, self->zoom * factor, in_view ? x : width / 2, in_view ? y : height / 2);
}

void
bkl_graph_view_step (BklGraphView *self, BklTowards towards)
{
  g_signal_emit (self, chosen_signal, 0, bkl_graph_layout_step (self->layout, self->chosen, towards));
  reveal_chosen (self);
}

GtkAdjustment *
bkl_graph_view_get_hadjustment (BklGraphView *self)
{
  return self->across;
}

void
bkl_graph_view_show (BklGraphView *self, BklModel *model, BklExplanation *explanation, guint chosen)
{
  gboolean is_new_choice = chosen != self->chosen;

  self->chosen = chosen;
  if (explanation != self->explanation || model != self->model)
    forget_cards (self);
  if (explanation != self->explanation)
    {
      g_clear_pointer (&self->explanation, bkl_explanation_unref);
      self->explanation = explanation != NULL ? bkl_explanation_ref (explanation) : NULL;
    }
  if (model != self->model)
    {
      g_clear_pointer (&self->model, bkl_model_unref);
      g_clear_pointer (&self->layout, bkl_graph_layout_free);
      self->model = bkl_model_ref (model);
      self->layout = bkl_graph_layout_new_for_model (model);
      bkl_graph_view_fit_to_read (self);
    }
  else if (is_new_choice)
    {
      reveal_chosen (self);
      gtk_widget_queue_draw (GTK_WIDGET (self));
    }
}

static int
pick (BklGraphView *self, double x, double y)
{
  return bkl_graph_layout_pick (self->layout, (x + gtk_adjustment_get_value (self->across)) / self->zoom,
                                (y + gtk_adjustment_get_value (self->down)) / self->zoom);
}

static void
on_drag_begin (BklGraphView *self)
{
  self->drag_x = gtk_adjustment_get_value (self->across);
  self->drag_y = gtk_adjustment_get_value (self->down);
  self->has_dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_drag_update (BklGraphView *self, double dx, double dy)
{
  self->has_dragged |= hypot (dx, dy) > LONGEST_CLICK;
  if (!self->has_dragged)
    return;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "grabbing");
  gtk_adjustment_set_value (self->across, self->drag_x - dx);
  gtk_adjustment_set_value (self->down, self->drag_y - dy);
}

static void
on_drag_end (BklGraphView *self, double dx G_GNUC_UNUSED, double dy G_GNUC_UNUSED, GtkGestureDrag *gesture)
{
  double x, y;
  int card = gtk_gesture_drag_get_start_point (gesture, &x, &y) ? pick (self, x, y) : BKL_NO_CARD;

  gtk_widget_set_cursor (GTK_WIDGET (self), NULL);
  if (!self->has_dragged && card != BKL_NO_CARD)
    g_signal_emit (self, chosen_signal, 0, (guint) card);
}

static void
on_pointer_moved (BklGraphView *self, double x, double y)
{
  self->pointer_x = x;
  self->pointer_y = y;
}

/* A wheel travels along the graph, which is far longer than it is tall. A touchpad pans both ways. */
static gboolean
on_scroll (BklGraphView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  GdkModifierType keys = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double unit = is_wheel ? PIXELS_PER_NOTCH : 1;

  if (keys & GDK_CONTROL_MASK)
    {
      set_zoom (self, FRAMING_FREE, self->zoom * pow (ZOOM_PER_NOTCH, -dy * unit / PIXELS_PER_NOTCH), self->pointer_x,
                self->pointer_y);
      return GDK_EVENT_STOP;
    }
  if (is_wheel && !(keys & GDK_SHIFT_MASK))
    {
      dx += dy;
      dy = 0;
    }
  gtk_adjustment_set_value (self->across, gtk_adjustment_get_value (self->across) + dx * unit);
  gtk_adjustment_set_value (self->down, gtk_adjustment_get_value (self->down) + dy * unit);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (BklGraphView *self)
{
  self->pinch_zoom = self->zoom;
}

static void
on_pinch (BklGraphView *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    set_zoom (self, FRAMING_FREE, self->pinch_zoom * scale, x, y);
}

/* Cards shorten long names, and leave them out when they are small. */
static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  BklGraphView *self = BKL_GRAPH_VIEW (widget);
  int card = by_keyboard ? (int) self->chosen : pick (self, x, y);
  const BklLayer *layer = card != BKL_NO_CARD ? &self->model->layers[card] : NULL;
  g_autofree char *text = layer != NULL ? g_strjoin ("\n", layer->title, layer->type, layer->problem, NULL) : NULL;

  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
bkl_graph_view_finalize (GObject *object)
{
  BklGraphView *self = BKL_GRAPH_VIEW (object);

  g_clear_pointer (&self->cards, bkl_cards_free);
  g_clear_pointer (&self->layout, bkl_graph_layout_free);
  g_clear_pointer (&self->explanation, bkl_explanation_unref);
  g_clear_pointer (&self->model, bkl_model_unref);
  g_object_unref (self->across);
  g_object_unref (self->down);
  G_OBJECT_CLASS (bkl_graph_view_parent_class)->finalize (object);
}

static void
bkl_graph_view_class_init (BklGraphViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = bkl_graph_view_finalize;
  GTK_DRAWING_AREA_CLASS (klass)->resize = on_resize;
  widget_class->query_tooltip = query_tooltip;
  chosen_signal =
      g_signal_new ("chosen", BKL_TYPE_GRAPH_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  gtk_widget_class_set_css_name (widget_class, "graph");
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-graph-view.ui");
  gtk_widget_class_bind_template_callback (widget_class, on_drag_begin);
  gtk_widget_class_bind_template_callback (widget_class, on_drag_update);
  gtk_widget_class_bind_template_callback (widget_class, on_drag_end);
  gtk_widget_class_bind_template_callback (widget_class, on_pointer_moved);
  gtk_widget_class_bind_template_callback (widget_class, on_scroll);
  gtk_widget_class_bind_template_callback (widget_class, on_pinch_begin);
  gtk_widget_class_bind_template_callback (widget_class, on_pinch);
}

static GtkAdjustment *
new_axis (BklGraphView *self)
{
  GtkAdjustment *axis = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));

  g_signal_connect_object (axis, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  return axis;
}

static void
bkl_graph_view_init (BklGraphView *self)
{
  self->zoom = 1;
  self->across = new_axis (self);
  self->down = new_axis (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (forget_cards), self,
                           G_CONNECT_SWAPPED);
}

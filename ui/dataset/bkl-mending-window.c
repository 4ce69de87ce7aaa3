#include "ui/dataset/bkl-mending-window.h"

#include <glib/gi18n.h>

#include "ui/print/bkl-mending-sheet.h"
#include "ui/widgets/bkl-resources.h"
#include "ui/widgets/bkl-widget.h"

struct _BklMendingWindow
{
  AdwWindow parent_instance;
  GtkLabel *verdict, *method;
  GtkGrid *table;
  GtkDrawingArea *examples;
};

G_DEFINE_FINAL_TYPE (BklMendingWindow, bkl_mending_window, ADW_TYPE_WINDOW)

static void
draw (GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width G_GNUC_UNUSED, int height G_GNUC_UNUSED,
      gpointer mending)
{
  bkl_mending_paint_examples (mending, cr, bkl_get_palette ());
}

void
bkl_mending_window_present (GtkWindow *parent, BklMending *mending)
{
  g_autofree char *name = g_filename_display_basename (mending->path),
                  *title = g_strdup_printf (_ ("Wrote “%s”"), name);
  g_autofree char *verdict = bkl_mending_word_verdict (mending), *method = bkl_mending_word_method (mending);
  g_autoptr (GPtrArray) cells = bkl_mending_tabulate (mending);
  BklMendingWindow *self = g_object_new (BKL_TYPE_MENDING_WINDOW, "transient-for", parent, "title", title, NULL);

  gtk_label_set_text (self->verdict, verdict);
  bkl_widget_set_css_class (GTK_WIDGET (self->verdict), "error", bkl_mending_does_harm (mending));
  gtk_label_set_text (self->method, method);
  for (int i = 0; i < (int) cells->len; i++)
    {
      GtkWidget *cell = g_object_new (GTK_TYPE_LABEL, "label", cells->pdata[i], "xalign", i % 3 == 0 ? 0.0 : 1.0, NULL);

      bkl_widget_set_css_class (cell, "heading", i < 3);
      gtk_grid_attach (self->table, cell, i % 3, i / 3, 1, 1);
    }
  gtk_drawing_area_set_content_width (self->examples, BKL_MENDING_WIDTH);
  gtk_drawing_area_set_content_height (self->examples, (int) bkl_mending_measure_examples (mending));
  gtk_drawing_area_set_draw_func (self->examples, draw, mending, (GDestroyNotify) bkl_mending_free);
  gtk_window_present (GTK_WINDOW (self));
}

static void
bkl_mending_window_class_init (BklMendingWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-mending-window.ui");
  gtk_widget_class_bind_template_child (widget_class, BklMendingWindow, verdict);
  gtk_widget_class_bind_template_child (widget_class, BklMendingWindow, method);
  gtk_widget_class_bind_template_child (widget_class, BklMendingWindow, table);
  gtk_widget_class_bind_template_child (widget_class, BklMendingWindow, examples);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
bkl_mending_window_init (BklMendingWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (gtk_widget_queue_draw),
                           self->examples, G_CONNECT_SWAPPED);
}

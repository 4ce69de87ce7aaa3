#include "ui/bkl-graph-pane.h"

#include <glib/gi18n.h>

#include "ui/bkl-graph-view.h"
#include "ui/bkl-resources.h"

#define ZOOM_STEP 1.5

struct _BklGraphPane
{
  BklPane parent_instance;
  GtkLabel *count;
  BklGraphView *view;
  GtkScrollbar *scrollbar;
};

G_DEFINE_FINAL_TYPE (BklGraphPane, bkl_graph_pane, BKL_TYPE_PANE)

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklGraphPane *self = BKL_GRAPH_PANE (pane);
  BklModel *model = bkl_workbench_get_question (workbench)->model;
  BklExplanation *explanation = bkl_workbench_get_explanation (workbench);
  guint layer = bkl_workbench_get_layer (workbench), n = model->n_layers - 1;
  g_autofree char *count = g_strdup_printf (
      explanation != NULL ? g_dngettext (NULL, "%u layer, on its own scale", "%u layers, each on its own scale", n)
                          : g_dngettext (NULL, "%u layer", "%u layers", n),
      n);

  /* Translators: a layer's name. */
  g_autofree char *name = g_strdup_printf (_ ("Graph of layers, at %s"), model->layers[layer].title);

  gtk_label_set_text (self->count, count);
  bkl_graph_view_show (self->view,
                       &(BklGraphContent){ bkl_workbench_get_outline (workbench), bkl_workbench_get_folding (workbench),
                                           explanation, explanation, bkl_workbench_get_drawing (workbench)->look,
                                           bkl_workbench_get_part (workbench) });
  bkl_widget_set_accessible_name (GTK_WIDGET (self->view), name);
  bkl_widget_set_css_class (GTK_WIDGET (self->view), "outdated", bkl_workbench_is_outdated (workbench));
}

static void
on_chosen (BklGraphPane *self, guint part)
{
  bkl_workbench_choose_part (bkl_pane_get_workbench (BKL_PANE (self)), part);
}

static void
on_toggled (BklGraphPane *self, guint block)
{
  BklWorkbench *workbench = bkl_pane_get_workbench (BKL_PANE (self));

  bkl_workbench_choose_part (workbench, block);
  bkl_workbench_fold (workbench, bkl_folding_new_toggled (bkl_workbench_get_folding (workbench), block));
}

static void
step (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *towards)
{
  bkl_graph_view_step (BKL_GRAPH_PANE (widget)->view, g_variant_get_uint32 (towards));
}

static void
go_to_end (GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
  const BklScene *scene = bkl_graph_view_get_scene (BKL_GRAPH_PANE (widget)->view);

  on_chosen (BKL_GRAPH_PANE (widget),
             scene->card_parts[g_str_equal (action, "graph.go-to-input") ? 0 : scene->layout->n_cards - 1]);
}

static void
zoom (GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_graph_view_zoom (BKL_GRAPH_PANE (widget)->view,
                       g_str_equal (action, "graph.zoom-in") ? ZOOM_STEP : 1 / ZOOM_STEP);
}

static void
fit_all (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_graph_view_fit_all (BKL_GRAPH_PANE (widget)->view);
}

static void
fit_to_read (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_graph_view_fit_to_read (BKL_GRAPH_PANE (widget)->view);
}

static void
install_keys (GtkWidgetClass *widget_class)
{
  static const guint arrows[] = { [BKL_TOWARDS_INPUT] = GDK_KEY_Left,
                                  [BKL_TOWARDS_OUTPUT] = GDK_KEY_Right,
                                  [BKL_TOWARDS_TOP] = GDK_KEY_Up,
                                  [BKL_TOWARDS_BOTTOM] = GDK_KEY_Down };
  static const struct
  {
    guint key;
    const char *action;
  } keys[] = {
    { GDK_KEY_Home, "graph.go-to-input" },     { GDK_KEY_End, "graph.go-to-logits" },
    { GDK_KEY_plus, "graph.zoom-in" },         { GDK_KEY_equal, "graph.zoom-in" },
    { GDK_KEY_KP_Add, "graph.zoom-in" },       { GDK_KEY_minus, "graph.zoom-out" },
    { GDK_KEY_KP_Subtract, "graph.zoom-out" }, { GDK_KEY_0, "graph.fit-all" },
    { GDK_KEY_1, "graph.fit-to-read" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (arrows); i++)
    gtk_widget_class_add_binding_action (widget_class, arrows[i], 0, "graph.step", "u", i);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_widget_class_add_binding_action (widget_class, keys[i].key, 0, keys[i].action, NULL);
}

static void
bkl_graph_pane_class_init (BklGraphPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_GRAPH_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-graph-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklGraphPane, count);
  gtk_widget_class_bind_template_child (widget_class, BklGraphPane, view);
  gtk_widget_class_bind_template_child (widget_class, BklGraphPane, scrollbar);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_toggled);
  gtk_widget_class_install_action (widget_class, "graph.step", "u", step);
  gtk_widget_class_install_action (widget_class, "graph.go-to-input", NULL, go_to_end);
  gtk_widget_class_install_action (widget_class, "graph.go-to-logits", NULL, go_to_end);
  gtk_widget_class_install_action (widget_class, "graph.zoom-in", NULL, zoom);
  gtk_widget_class_install_action (widget_class, "graph.zoom-out", NULL, zoom);
  gtk_widget_class_install_action (widget_class, "graph.fit-all", NULL, fit_all);
  gtk_widget_class_install_action (widget_class, "graph.fit-to-read", NULL, fit_to_read);
  install_keys (widget_class);
}

static void
bkl_graph_pane_init (BklGraphPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_scrollbar_set_adjustment (self->scrollbar, bkl_graph_view_get_hadjustment (self->view));
}

#include "ui/window/bkl-window.h"

#include <glib/gi18n.h>

#include "ui/draw/bkl-wording.h"
#include "ui/explain/bkl-heatmap-pane.h"
#include "ui/explain/bkl-score-pane.h"
#include "ui/explain/bkl-tune-pane.h"
#include "ui/figure/bkl-figure-pane.h"
#include "ui/figure/bkl-pin-button.h"
#include "ui/graph/bkl-depth-pane.h"
#include "ui/graph/bkl-graph-pane.h"
#include "ui/graph/bkl-layer-pane.h"
#include "ui/graph/bkl-what-if-pane.h"
#include "ui/panes/bkl-change-list.h"
#include "ui/panes/bkl-input-pane.h"
#include "ui/panes/bkl-like-pane.h"
#include "ui/panes/bkl-method-pane.h"
#include "ui/panes/bkl-object-pane.h"
#include "ui/panes/bkl-picture-pane.h"
#include "ui/panes/bkl-query-pane.h"
#include "ui/panes/bkl-rules-pane.h"
#include "ui/widgets/bkl-dialog.h"
#include "ui/widgets/bkl-resources.h"
#include "ui/window/bkl-window-private.h"

#define EXPLAIN_SIDE_WIDTH 226
#define GRAPH_SIDE_WIDTH 310

G_DEFINE_FINAL_TYPE (BklAppWindow, bkl_window, ADW_TYPE_APPLICATION_WINDOW)

static char *
word_subtitle (const BklModel *model, const char *device)
{
  gboolean millions = model->n_parameters >= 1000000;
  g_autofree char *count = millions ? bkl_word_number ((double) model->n_parameters / 1e6)
                                    : g_strdup_printf ("%'" G_GUINT64_FORMAT, model->n_parameters);

  /* Translators: a number, then the device. */
  return g_strdup_printf (millions ? _ ("%s million parameters · %s") : _ ("%s parameters · %s"), count, device);
}

/* The side panes serve Explain and Graph. */
static void
show_page (BklAppWindow *self)
{
  const char *page;
  gboolean is_graph, has_sides;

  if (self->workbench == NULL || self->views == NULL)
    return;
  page = adw_view_stack_get_visible_child_name (self->views);
  is_graph = g_strcmp0 (page, "graph") == 0;
  has_sides = self->workbench->document->question != NULL && (is_graph || g_strcmp0 (page, "explain") == 0);
  gtk_widget_set_visible (GTK_WIDGET (self->start_toggle), has_sides);
  gtk_widget_set_visible (GTK_WIDGET (self->end_toggle), has_sides);
  gtk_widget_set_visible (self->start_side, has_sides && gtk_toggle_button_get_active (self->start_toggle));
  gtk_widget_set_visible (self->end_side, has_sides && gtk_toggle_button_get_active (self->end_toggle));
  gtk_widget_set_visible (self->explain_side, !is_graph);
  gtk_widget_set_visible (self->graph_side, is_graph);
  gtk_widget_set_size_request (self->end_scroller, is_graph ? GRAPH_SIDE_WIDTH : EXPLAIN_SIDE_WIDTH, -1);
}

void
bkl_window_show_page (BklAppWindow *self, const char *name)
{
  GtkWidget *page = adw_view_stack_get_child_by_name (self->views, name);

  if (page != NULL && adw_view_stack_page_get_visible (adw_view_stack_get_page (self->views, page)))
    adw_view_stack_set_visible_child (self->views, page);
}

static void
go_to_page (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *name)
{
  bkl_window_show_page (BKL_WINDOW (widget), g_variant_get_string (name, NULL));
}

static void
show_title (BklAppWindow *self, const BklQuestion *question)
{
  const char *device = self->workbench->processor->device, *path = self->workbench->document->path;
  g_autofree char *subtitle = question != NULL ? word_subtitle (question->model, device) : g_strdup (device);
  g_autofree char *session = path != NULL ? g_filename_display_basename (path) : NULL;
  g_autofree char *names =
      question != NULL ? g_strjoin (" · ", question->model->title, session, NULL) : g_strdup (_ ("Backlit"));
  g_autofree char *title = g_strconcat (self->workbench->document->is_unsaved ? "• " : "", names, NULL);

  adw_window_title_set_title (self->title, title);
  adw_window_title_set_subtitle (self->title, subtitle);
}

/* Only a download or a conversion is slow enough to be worth moving all else down. */
static void
show_progress (BklAppWindow *self, gboolean has_model)
{
  double fraction = self->workbench->opener->fraction;
  const char *text = self->workbench->opener->progress;

  gtk_widget_set_visible (self->progress_row, text != NULL && (!has_model || self->workbench->opener->is_slow));
  gtk_label_set_text (self->progress_label, text != NULL ? text : "");
  gtk_widget_set_child_visible (GTK_WIDGET (self->progress_bar), fraction >= 0);
  gtk_progress_bar_set_fraction (self->progress_bar, MAX (fraction, 0));
}

static void
update (BklAppWindow *self)
{
  static const char *const need_model[] = { "win.save", "win.save-as", "win.find-layer", "win.step-picture",
                                            "win.remove-picture" };
  const BklQuestion *question = self->workbench->document->question;
  gboolean has_answer = self->workbench->answers->explanation != NULL;
  gboolean is_late = self->workbench->answers->is_outdated || self->workbench->document->album->is_loading;
  gboolean is_opening = self->workbench->opener->is_opening;
  const char *first_page = is_opening ? "opening" : "welcome";

  show_title (self, question);
  bkl_banner_set_message (self->cpu_offer,
                          self->workbench->processor->has_gpu_failed
                              ? _ ("The GPU cannot answer. All your work is kept, and the CPU can go on with it.")
                              : NULL);
  show_progress (self, question != NULL);
  gtk_widget_set_visible (self->history_buttons, question != NULL);
  for (guint i = 0; i < G_N_ELEMENTS (need_model); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_model[i], question != NULL);
  gtk_stack_set_visible_child_name (self->pages, question != NULL ? "workbench" : first_page);
  gtk_widget_set_visible (self->spinner, question != NULL && is_late);
  adw_view_stack_page_set_visible (self->graph_page, question != NULL);
  adw_view_stack_page_set_visible (self->figure_page, question != NULL);
  show_page (self);
  bkl_window_update_export (self);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.undo", self->workbench->document->can_undo && !is_opening);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.redo", self->workbench->document->can_redo && !is_opening);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.find-class", has_answer);
}

void
bkl_window_tell (BklAppWindow *self, const char *text)
{
  bkl_toast_show (self->toasts, text);
}

static void
step (GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_document_step (BKL_WINDOW (widget)->workbench->document, g_str_equal (action, "win.undo") ? -1 : 1);
}

/* For this window only: the preference stays. */
static void
use_cpu (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_banner_set_message (BKL_WINDOW (widget)->failure, NULL);
  bkl_processor_set_device (BKL_WINDOW (widget)->workbench->processor, "cpu", 0);
}

static void
dismiss (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_banner_set_message (BKL_WINDOW (widget)->failure, NULL);
}

static void
find_class (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  if (!gtk_widget_get_visible (GTK_WIDGET (BKL_WINDOW (widget)->start_toggle)))
    bkl_window_show_page (BKL_WINDOW (widget), "explain");
  gtk_toggle_button_set_active (BKL_WINDOW (widget)->start_toggle, TRUE);
  bkl_class_pane_focus_search (BKL_WINDOW (widget)->class_pane);
}

static void
find_layer (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_window_show_page (BKL_WINDOW (widget), "graph");
  bkl_graph_pane_focus_search (BKL_WINDOW (widget)->graph_pane);
}

static void
step_picture (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *by)
{
  BklWorkbench *workbench = BKL_WINDOW (widget)->workbench;
  BklAlbum *album = workbench->document->album;
  int position = bkl_album_find (album, workbench->document->question->input) + g_variant_get_int32 (by);
  const BklAlbumPicture *picture = bkl_album_get_picture (album, (guint) position);

  if (picture != NULL)
    bkl_document_choose_picture (workbench->document, picture->path);
}

static void
remove_picture (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_document_remove_picture (BKL_WINDOW (widget)->workbench->document);
}

static void
toggle_panes (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklAppWindow *self = BKL_WINDOW (widget);
  gboolean shown = gtk_toggle_button_get_active (self->start_toggle) || gtk_toggle_button_get_active (self->end_toggle);

  gtk_toggle_button_set_active (self->start_toggle, !shown);
  gtk_toggle_button_set_active (self->end_toggle, !shown);
}

static void
connect_panes (BklAppWindow *self)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new ();

  g_ptr_array_add (widgets, self);
  for (guint i = 0; i < widgets->len; i++)
    {
      GtkWidget *widget = g_ptr_array_index (widgets, i);

      if (BKL_IS_PANE (widget))
        bkl_pane_set_workbench (BKL_PANE (widget), self->workbench);
      /* A closed expander is not its child's parent. */
      if (GTK_IS_EXPANDER (widget) && !gtk_expander_get_expanded (GTK_EXPANDER (widget)))
        g_ptr_array_add (widgets, gtk_expander_get_child (GTK_EXPANDER (widget)));
      for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
           child = gtk_widget_get_next_sibling (child))
        g_ptr_array_add (widgets, child);
    }
}

BklAppWindow *
bkl_window_new (GtkApplication *application, BklWorkbench *workbench)
{
  BklAppWindow *self = g_object_new (BKL_TYPE_WINDOW, "application", application, NULL);

  self->workbench = g_object_ref (workbench);
  bkl_workbench_watch (workbench,
                       "model drawing path can-undo can-redo is-unsaved is-loading progress fraction explanation "
                       "is-outdated device has-gpu-failed",
                       G_CALLBACK (update), self);
  g_signal_connect_object (workbench->document, "failed", G_CALLBACK (bkl_banner_set_message), self->failure,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workbench->document, "told", G_CALLBACK (bkl_window_tell), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (workbench->opener, "doubted", G_CALLBACK (bkl_window_ask_about_doubt), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workbench->answers, "needs-recipe", G_CALLBACK (bkl_window_ask_for_recipe), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (workbench->opener, "needs-choice", G_CALLBACK (bkl_window_ask_for_choice), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->score_pane, "doubted", G_CALLBACK (bkl_heatmap_pane_set_doubt), self->heatmap_pane,
                           G_CONNECT_SWAPPED);
  bkl_window_connect_audits (self);
  connect_panes (self);

  update (self);
  return self;
}

static void
bkl_window_dispose (GObject *object)
{
  BklAppWindow *self = BKL_WINDOW (object);

  if (self->workbench != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->workbench->document, self);
      bkl_opener_cancel (self->workbench->opener);
    }
  g_clear_pointer (&self->waiting_question, bkl_question_free);
  g_clear_pointer (&self->recovery, bkl_recovery_free);
  g_clear_pointer (&self->waiting_model, g_free);
  g_clear_pointer (&self->waiting_pictures, g_strfreev);
  g_clear_object (&self->hub_name);
  g_clear_object (&self->choice);
  g_clear_object (&self->preferences);
  G_OBJECT_CLASS (bkl_window_parent_class)->dispose (object);
  g_clear_object (&self->workbench);
}

static void
load_style (void)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (provider, BKL_RESOURCE_PATH "/backlit.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (), GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

static void
bkl_window_class_init (BklAppWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const GType children[] = { BKL_TYPE_CLASS_PANE,  BKL_TYPE_GRAPH_PANE,  BKL_TYPE_HEATMAP_PANE, BKL_TYPE_INPUT_PANE,
                             BKL_TYPE_LAYER_PANE,  BKL_TYPE_BANNER,      BKL_TYPE_PICTURE_PANE, BKL_TYPE_RULES_PANE,
                             BKL_TYPE_DEPTH_PANE,  BKL_TYPE_METHOD_PANE, BKL_TYPE_QUERY_PANE,   BKL_TYPE_WHAT_IF_PANE,
                             BKL_TYPE_OBJECT_PANE, BKL_TYPE_LIKE_PANE,   BKL_TYPE_SCORE_PANE,   BKL_TYPE_TUNE_PANE,
                             BKL_TYPE_CHANGE_LIST, BKL_TYPE_PIN_BUTTON };

  G_OBJECT_CLASS (klass)->dispose = bkl_window_dispose;
  load_style ();
  g_type_ensure (BKL_TYPE_FIGURE_PANE);
  for (guint i = 0; i < G_N_ELEMENTS (children); i++)
    g_type_ensure (children[i]);

  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-window.ui");
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, title);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, spinner);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, start_toggle);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, end_toggle);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, export_button);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, failure);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, cpu_offer);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, class_pane);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, end_scroller);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, views);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, graph_page);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, figure_page);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, start_side);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, end_side);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, explain_side);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, graph_side);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, heatmap_pane);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, score_pane);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, graph_pane);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, history_buttons);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, progress_row);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, progress_label);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, BklAppWindow, recent);
  gtk_widget_class_bind_template_callback (widget_class, show_page);

  bkl_window_class_install_file_actions (widget_class);
  bkl_window_class_install_audits (widget_class);
  bkl_window_class_install_export (widget_class);
  bkl_window_class_install_saving (widget_class);
  bkl_window_class_install_desktop (widget_class);
  gtk_widget_class_install_action (widget_class, "win.find-layer", NULL, find_layer);
  gtk_widget_class_install_action (widget_class, "win.step-picture", "i", step_picture);
  gtk_widget_class_install_action (widget_class, "win.remove-picture", NULL, remove_picture);
  gtk_widget_class_install_action (widget_class, "win.show-page", "s", go_to_page);
  gtk_widget_class_install_action (widget_class, "win.undo", NULL, step);
  gtk_widget_class_install_action (widget_class, "win.redo", NULL, step);
  gtk_widget_class_install_action (widget_class, "win.dismiss", NULL, dismiss);
  gtk_widget_class_install_action (widget_class, "win.use-cpu", NULL, use_cpu);
  gtk_widget_class_install_action (widget_class, "win.find-class", NULL, find_class);
  gtk_widget_class_install_action (widget_class, "win.toggle-panes", NULL, toggle_panes);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "win.redo", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.dismiss", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "win.find-class", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_l, GDK_CONTROL_MASK, "win.find-layer", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Up, GDK_CONTROL_MASK, "win.step-picture", "i", -1);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Down, GDK_CONTROL_MASK, "win.step-picture", "i", 1);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_1, GDK_ALT_MASK, "win.show-page", "s", "explain");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_2, GDK_ALT_MASK, "win.show-page", "s", "graph");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_3, GDK_ALT_MASK, "win.show-page", "s", "figure");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F9, 0, "win.toggle-panes", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_q, GDK_CONTROL_MASK, "window.close", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, GDK_CONTROL_MASK, "window.close", NULL);
}

static void
bkl_window_init (BklAppWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  bkl_window_init_export (self);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "win.show-preferences", FALSE);
  bkl_banner_set_button (self->failure, _ ("_Dismiss"), "win.dismiss");
  bkl_banner_set_button (self->cpu_offer, _ ("_Use the CPU"), "win.use-cpu");
  bkl_window_accept_drops (self);
}

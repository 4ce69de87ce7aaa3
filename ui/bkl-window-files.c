#include <glib/gi18n.h>

#include "engine/base/bkl-paths.h"
#include "ui/bkl-compat.h"
#include "ui/bkl-window-private.h"
#include "ui/draw/bkl-export.h"

typedef struct
{
  const char *name;
  BklExportView view;
  gboolean of_chosen_layer;
} ExportKind;

static const ExportKind export_kinds[] = {
  { "heatmap", BKL_EXPORT_HEATMAP, FALSE },      { "overlay", BKL_EXPORT_OVERLAY, FALSE },
  { "layer-heatmap", BKL_EXPORT_HEATMAP, TRUE }, { "layer-overlay", BKL_EXPORT_OVERLAY, TRUE },
  { "layers", BKL_EXPORT_LAYERS, FALSE },        { "graph", BKL_EXPORT_GRAPH, FALSE },
};

typedef struct
{
  BklExplanation *explanation;
  guint layer;
  BklExportOptions options;
  char *path;
  GApplication *application; /* held, so that closing the window does not cut the file short */
} Export;

static void
open_files (BklWindow *self, const char *model, const char *const *pictures)
{
  bkl_notice_set_message (self->failure, NULL);
  bkl_workbench_open (self->workbench, model, pictures);
}

static void
on_model_chosen (GtkWindow *window, const char *const *paths)
{
  open_files (BKL_WINDOW (window), paths[0], NULL);
}

static void
on_pictures_chosen (GtkWindow *window, const char *const *paths)
{
  open_files (BKL_WINDOW (window), NULL, paths);
}

static GtkFileFilter *
new_filter (const char *name, const char *suffix)
{
  GtkFileFilter *filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  gtk_file_filter_add_suffix (filter, suffix);
  return filter;
}

static void
open_model (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open a Model"), .filter = new_filter (_ ("ONNX models"), "onnx") };

  bkl_compat_choose_files (GTK_WINDOW (widget), &request, on_model_chosen);
}

static void
open_pictures (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open Pictures"),
                             .filter = new_filter (_ ("Pictures and arrays"), "npy"),
                             .multiple = TRUE };

  gtk_file_filter_add_mime_type (request.filter, "image/*");
  bkl_compat_choose_files (GTK_WINDOW (widget), &request, on_pictures_chosen);
}

static void
open_sample (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  open_files (BKL_WINDOW (widget), "sample", NULL);
}

static void
open_photos (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = bkl_paths_find_data ("photos", &error);

  if (folder != NULL)
    open_files (BKL_WINDOW (widget), NULL, (const char *const[]){ folder, NULL });
  else
    bkl_notice_set_message (BKL_WINDOW (widget)->failure, error->message);
}

static gboolean
on_drop (BklWindow *self, const GValue *value)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) pictures = NULL;
  const char *model = NULL;

  for (const GSList *link = g_value_get_boxed (value); link != NULL; link = link->next)
    {
      const char *path = g_file_peek_path (link->data);
      g_autofree char *lower = path != NULL ? g_ascii_strdown (path, -1) : NULL;

      if (path == NULL || (model != NULL && g_str_has_suffix (lower, ".onnx")))
        {
          bkl_notice_set_message (self->failure,
                                  path == NULL ? _ ("Only files on this computer can be opened. Save it here first.")
                                               : _ ("One model can be open at a time. Drop only one."));
          return FALSE;
        }
      if (g_str_has_suffix (lower, ".onnx"))
        model = path;
      else if (!g_str_has_suffix (lower, ".onnx.data"))
        g_strv_builder_add (builder, path);
    }
  pictures = g_strv_builder_end (builder);
  open_files (self, model, (const char *const *) pictures);
  return TRUE;
}

void
bkl_window_accept_drops (BklWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

static void
export_free (gpointer data)
{
  Export *export = data;

  bkl_explanation_unref (export->explanation);
  g_free (export->path);
  g_free (export);
}

static void
export_in_thread (GTask *task, gpointer source G_GNUC_UNUSED, gpointer data, GCancellable *cancellable G_GNUC_UNUSED)
{
  const Export *export = data;
  GError *error = NULL;

  if (bkl_export_layer_png (export->explanation, export->layer, &export->options, export->path, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
tell_of_export (BklWindow *self, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *text = g_strdup_printf (_ ("Exported “%s”"), name);
  AdwToast *toast = adw_toast_new ("");

  /* A toast's own title is markup. */
  adw_toast_set_custom_title (toast,
                              g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_set_timeout (toast, 3);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

static void
on_exported (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
  const Export *export = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  BklWindow *self = data;

  /* After cancelling, the window may be gone. */
  if (g_task_propagate_boolean (G_TASK (result), &error))
    tell_of_export (self, export->path);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    bkl_notice_set_message (self->failure, error->message);
  if (export->application != NULL)
    g_application_release (export->application);
}

static const ExportKind *
find_export_kind (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (export_kinds); i++)
    if (g_str_equal (name, export_kinds[i].name))
      return &export_kinds[i];
  g_return_val_if_reached (export_kinds);
}

void
bkl_window_export (BklWindow *self, const char *view, const char *path)
{
  BklExplanation *explanation = bkl_workbench_get_explanation (self->workbench);
  const ExportKind *kind = find_export_kind (view);
  g_autoptr (GTask) task = NULL;
  Export *export;

  /* Another model can arrive while the file is being chosen. */
  bkl_notice_set_message (self->failure, explanation == NULL ? _ ("There is no explanation to export.") : NULL);
  if (explanation == NULL)
    return;

  export = g_new (Export, 1);
  *export = (Export){
    .explanation = bkl_explanation_ref (explanation),
    .layer = kind->of_chosen_layer ? bkl_workbench_get_layer (self->workbench) : 0,
    .options = { .view = kind->view, .legend = TRUE },
    .path = g_strdup (path),
    .application = G_APPLICATION (gtk_window_get_application (GTK_WINDOW (self))),
  };
  if (export->application != NULL)
    g_application_hold (export->application);
  task = g_task_new (NULL, self->closing, on_exported, self);
  g_task_set_task_data (task, export, export_free);
  g_task_run_in_thread (task, export_in_thread);
}

static void
on_export_chosen (GtkWindow *window, const char *const *paths)
{
  bkl_window_export (BKL_WINDOW (window), BKL_WINDOW (window)->view_to_export, paths[0]);
}

static void
choose_export (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *view)
{
  BklWindow *self = BKL_WINDOW (widget);
  const ExportKind *kind = find_export_kind (g_variant_get_string (view, NULL));
  g_autofree char *picture =
      g_filename_display_basename (bkl_workbench_get_explanation (self->workbench)->question->input);
  const char *dot = strrchr (picture, '.');
  g_autofree char *name = g_strdup_printf (
      "%.*s-%s.png", (int) (dot != NULL ? (gsize) (dot - picture) : strlen (picture)), picture, kind->name);
  BklFileRequest request = { .title = _ ("Export"), .filter = new_filter (_ ("PNG images"), "png"), .save_as = name };

  self->view_to_export = kind->name;
  bkl_compat_choose_files (GTK_WINDOW (self), &request, on_export_chosen);
}

void
bkl_window_class_install_file_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.open-model", NULL, open_model);
  gtk_widget_class_install_action (widget_class, "win.open-pictures", NULL, open_pictures);
  gtk_widget_class_install_action (widget_class, "win.open-sample", NULL, open_sample);
  gtk_widget_class_install_action (widget_class, "win.open-photos", NULL, open_photos);
  gtk_widget_class_install_action (widget_class, "win.export", "s", choose_export);
  gtk_widget_class_install_action (widget_class, "win.export-layer", "s", choose_export);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_o, GDK_CONTROL_MASK, "win.open-model", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_p, GDK_CONTROL_MASK, "win.open-pictures", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_e, GDK_CONTROL_MASK, "win.export", "s", "overlay");
}

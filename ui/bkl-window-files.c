#include <glib/gi18n.h>

#include "engine/base/bkl-paths.h"
#include "ui/bkl-compat.h"
#include "ui/bkl-window-private.h"
#include "ui/draw/bkl-export.h"

static void
open_files (BklAppWindow *self, const char *model, const char *const *pictures)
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

static void
open_model (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open a Model"), .filter = bkl_file_filter_new (_ ("ONNX models"), "onnx") };

  bkl_compat_choose_files (GTK_WINDOW (widget), &request, on_model_chosen);
}

static void
open_pictures (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open Pictures"),
                             .filter = bkl_file_filter_new (_ ("Pictures and arrays"), "npy"),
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
on_drop (BklAppWindow *self, const GValue *value)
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
bkl_window_accept_drops (BklAppWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

void
bkl_window_class_install_file_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.open-model", NULL, open_model);
  gtk_widget_class_install_action (widget_class, "win.open-pictures", NULL, open_pictures);
  gtk_widget_class_install_action (widget_class, "win.open-sample", NULL, open_sample);
  gtk_widget_class_install_action (widget_class, "win.open-photos", NULL, open_photos);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_o, GDK_CONTROL_MASK, "win.open-model", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_p, GDK_CONTROL_MASK, "win.open-pictures", NULL);
}

/* How files arrive: by the Open menu, from the hub, dropped or pasted. */

#include <glib/gstdio.h>

#include "engine/audit/bkl-audit-store.h"
#include "engine/base/bkl-draft.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-paths.h"
#include "engine/base/bkl-user-file.h"
#include "engine/formats/bkl-foreign.h"
#include "engine/hub/bkl-hub.h"
#include "engine/zoo/bkl-zoo.h"
#include "ui/draw/bkl-export.h"
#include "ui/widgets/bkl-compat.h"
#include "ui/window/bkl-window-private.h"

#define SUGGESTED_MODEL "microsoft/resnet-50"

static void
open_waiting (BklAppWindow *self)
{
  g_autofree char *model = g_steal_pointer (&self->waiting_model);
  g_auto (GStrv) pictures = g_steal_pointer (&self->waiting_pictures);

  if (!bkl_export_holds_session (model))
    {
      bkl_opener_open (self->workbench->opener, model, (const char *const *) pictures);
      return;
    }
  bkl_opener_open_session (self->workbench->opener, model, FALSE);
  if (pictures != NULL)
    bkl_opener_open (self->workbench->opener, NULL, (const char *const *) pictures);
}

void
bkl_window_open (BklAppWindow *self, const char *model, const char *const *pictures)
{
  bkl_banner_set_message (self->failure, NULL);
  if (model == NULL)
    {
      bkl_opener_open (self->workbench->opener, NULL, pictures);
      return;
    }
  g_free (self->waiting_model);
  g_strfreev (self->waiting_pictures);
  self->waiting_model = g_strdup (model);
  self->waiting_pictures = g_strdupv ((GStrv) pictures);
  bkl_window_after_saving (self, open_waiting);
}

/* Among other files, an exported PNG is only a picture. */
static gboolean
stands_for_model (const char *path, gboolean is_alone)
{
  g_autofree char *config = g_build_filename (path, "config.json", NULL);
  g_autofree char *folder = g_file_test (path, G_FILE_TEST_IS_DIR) ? NULL : bkl_zoo_find (path);

  return folder != NULL || g_file_test (config, G_FILE_TEST_EXISTS) || bkl_user_file_has_suffix (path, ".onnx")
         || bkl_zoo_is_weights (path) || bkl_foreign_is_model (path)
         || bkl_user_file_has_suffix (path, BKL_SESSION_SUFFIX) || (is_alone && bkl_export_holds_session (path));
}

void
bkl_window_open_files (BklAppWindow *self, const char *const *paths)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) pictures = NULL;
  const char *model = NULL;

  if (paths[0] != NULL && paths[1] == NULL && bkl_audit_store_is_at (paths[0]))
    {
      bkl_dataset_page_open (bkl_window_show_audits (self), paths[0]);
      return;
    }
  for (guint i = 0; paths[i] != NULL; i++)
    {
      gboolean is_model = stands_for_model (paths[i], paths[1] == NULL);

      if (is_model && model != NULL)
        {
          bkl_banner_set_message (self->failure, _ ("One model or session can be open at a time. Choose only one."));
          return;
        }
      if (is_model)
        model = paths[i];
      else if (paths[1] == NULL
               || !(bkl_user_file_has_suffix (paths[i], ".onnx.data")
                    || bkl_user_file_has_suffix (paths[i], ".backlit.json")))
        g_strv_builder_add (builder, paths[i]);
    }
  pictures = g_strv_builder_end (builder);
  bkl_window_open (self, model, (const char *const *) pictures);
}

static void
on_model_chosen (gpointer origin, const char *const *paths)
{
  bkl_window_open (BKL_WINDOW (origin), paths[0], NULL);
}

static void
on_files_chosen (gpointer origin, const char *const *paths)
{
  bkl_window_open_files (BKL_WINDOW (origin), paths);
}

static void
open_model (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open a Model or Session"),
                             .filter = bkl_file_filter_new (_ ("Models and sessions"), "onnx") };

  for (const char *const *suffix = (const char *[]){ "backlit", "safetensors", "pt", "pth", "ckpt", NULL };
       *suffix != NULL; suffix++)
    gtk_file_filter_add_suffix (request.filter, *suffix);
  bkl_compat_choose_files (widget, &request, on_model_chosen);
}

static void
open_pictures (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open Pictures"),
                             .filter = bkl_file_filter_new (_ ("Pictures and arrays"), "npy"),
                             .multiple = TRUE };

  gtk_file_filter_add_mime_type (request.filter, "image/*");
  bkl_compat_choose_files (widget, &request, on_files_chosen);
}

static void
open_folder (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_compat_choose_files (widget, &(BklFileRequest){ .title = _ ("Open a Folder"), .of_folder = TRUE },
                           on_files_chosen);
}

static void
open_sample (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_window_open (BKL_WINDOW (widget), "sample", NULL);
}

static void
open_with_photos (BklAppWindow *self, const char *model)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = bkl_paths_find_data ("photos", &error);

  if (folder != NULL)
    bkl_window_open (self, model, (const char *const[]){ folder, NULL });
  else
    bkl_banner_set_message (self->failure, error->message);
}

static void
open_photos (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  open_with_photos (BKL_WINDOW (widget), NULL);
}

/* Someone who has no pictures of their own yet gets the photographs. */
static void
on_hub_answered (GtkWindow *window, const char *response)
{
  BklAppWindow *self = BKL_WINDOW (window);
  const BklQuestion *question = self->workbench->document->question;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  if (!g_str_equal (response, "accept"))
    return;
  name = bkl_hub_tidy_name (gtk_entry_buffer_get_text (self->hub_name), &error);
  if (name == NULL)
    bkl_banner_set_message (self->failure, error->message);
  else if (bkl_album_count (self->workbench->document->album) == 0
           || (question != NULL && g_str_equal (question->model->name, "sample")))
    open_with_photos (self, name);
  else
    bkl_window_open (self, name, NULL);
}

static void
open_from_hub (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklAppWindow *self = BKL_WINDOW (widget);
  BklPrompt prompt = { .heading = _ ("Open From the Hub"),
                       .body = _ ("Give a Hugging Face model’s name or address. A model is downloaded once."),
                       .cancel = _ ("_Cancel"),
                       .accept = _ ("_Open") };

  if (self->hub_name == NULL)
    self->hub_name = gtk_entry_buffer_new (SUGGESTED_MODEL, -1);
  prompt.entry = g_object_new (GTK_TYPE_ENTRY, "buffer", self->hub_name, "activates-default", TRUE, NULL);
  bkl_widget_set_accessible_name (prompt.entry, _ ("The model’s name"));
  bkl_compat_ask (GTK_WINDOW (self), &prompt, on_hub_answered);
}

static void
take_files (BklAppWindow *self, const GSList *files)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (const GSList *link = files; link != NULL; link = link->next)
    {
      if (g_file_peek_path (link->data) == NULL)
        {
          bkl_banner_set_message (self->failure, _ ("Only files on this computer can be opened. Save it here first."));
          return;
        }
      g_ptr_array_add (paths, (gpointer) g_file_peek_path (link->data));
    }
  bkl_window_open_files (self, (const char *const *) paths->pdata);
}

/* Pixels become a file that stays, since a session must find it again. */
static gpointer
keep (gpointer texture, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
  g_autoptr (GBytes) png = gdk_texture_save_to_png_bytes (texture);
  g_autofree char *sum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, png);
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "backlit", "pasted", NULL);
  g_autofree char *path = g_strdup_printf ("%s/pasted-%.12s.png", folder, sum);

  g_mkdir_with_parents (folder, 0700);
  return bkl_file_replace (path, g_bytes_get_data (png, NULL), g_bytes_get_size (png), error) ? g_steal_pointer (&path)
                                                                                              : NULL;
}

static void
on_kept (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (BklWorkbench) workbench = owner;
  g_autofree char *path = result;

  if (error == NULL)
    bkl_opener_open (workbench->opener, NULL, (const char *const[]){ path, NULL });
  else
    bkl_document_fail (workbench->document, error->message);
}

static gboolean
take_value (BklAppWindow *self, const GValue *value)
{
  if (G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    take_files (self, g_value_get_boxed (value));
  else
    bkl_chore_start (NULL, &(BklChore){ keep, g_value_dup_object (value), g_object_unref, g_free }, on_kept,
                     g_object_ref (self->workbench));
  return TRUE;
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (BklAppWindow) self = data;
  const GValue *value = gdk_clipboard_read_value_finish (GDK_CLIPBOARD (clipboard), result, NULL);

  if (self->workbench == NULL)
    return;
  if (value != NULL)
    take_value (self, value);
  else
    bkl_banner_set_message (self->failure, _ ("The clipboard holds no picture and no file."));
}

static void
paste (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  GdkClipboard *clipboard = gtk_widget_get_clipboard (widget);
  gboolean has_files = gdk_content_formats_contain_gtype (gdk_clipboard_get_formats (clipboard), GDK_TYPE_FILE_LIST);

  gdk_clipboard_read_value_async (clipboard, has_files ? GDK_TYPE_FILE_LIST : GDK_TYPE_TEXTURE, G_PRIORITY_DEFAULT,
                                  NULL, on_pasted, g_object_ref (widget));
}

void
bkl_window_accept_drops (BklAppWindow *self)
{
  GType types[] = { GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE };
  GtkDropTarget *target = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);

  gtk_drop_target_set_gtypes (target, types, G_N_ELEMENTS (types));
  g_signal_connect_swapped (target, "drop", G_CALLBACK (take_value), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

static void
cancel_opening (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_opener_cancel (BKL_WINDOW (widget)->workbench->opener);
}

void
bkl_window_class_install_file_actions (GtkWidgetClass *widget_class)
{
  gtk_widget_class_install_action (widget_class, "win.open-model", NULL, open_model);
  gtk_widget_class_install_action (widget_class, "win.open-pictures", NULL, open_pictures);
  gtk_widget_class_install_action (widget_class, "win.open-folder", NULL, open_folder);
  gtk_widget_class_install_action (widget_class, "win.open-from-hub", NULL, open_from_hub);
  gtk_widget_class_install_action (widget_class, "win.open-sample", NULL, open_sample);
  gtk_widget_class_install_action (widget_class, "win.open-photos", NULL, open_photos);
  gtk_widget_class_install_action (widget_class, "win.paste", NULL, paste);
  gtk_widget_class_install_action (widget_class, "win.cancel-opening", NULL, cancel_opening);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_o, GDK_CONTROL_MASK, "win.open-model", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_p, GDK_CONTROL_MASK, "win.open-pictures", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_v, GDK_CONTROL_MASK, "win.paste", NULL);
}

#include "ui/bkl-picture-pane.h"

#include "ui/bkl-resources.h"

#define THUMBNAIL_SIZE 46

struct _BklPicturePane
{
  BklPane parent_instance;
  GtkFlowBox *thumbnails;
  GListModel *pictures; /* the album's */
};

G_DEFINE_FINAL_TYPE (BklPicturePane, bkl_picture_pane, BKL_TYPE_PANE)

static GtkWidget *
create_thumbnail (gpointer picture, gpointer data G_GNUC_UNUSED)
{
  g_autofree char *name = g_filename_display_basename (bkl_picture_get_path (picture));
  GtkWidget *image = gtk_image_new_from_paintable (bkl_picture_get_thumbnail (picture));
  GtkWidget *child = gtk_flow_box_child_new ();

  gtk_image_set_pixel_size (GTK_IMAGE (image), THUMBNAIL_SIZE);
  gtk_widget_set_overflow (image, GTK_OVERFLOW_HIDDEN);
  gtk_flow_box_child_set_child (GTK_FLOW_BOX_CHILD (child), image);
  gtk_widget_set_tooltip_text (child, name);
  bkl_widget_set_accessible_name (child, name);
  return child;
}

static void
on_selection_changed (BklPicturePane *self)
{
  g_autoptr (GList) selected = gtk_flow_box_get_selected_children (self->thumbnails);
  g_autoptr (BklPicture) picture = NULL;

  if (selected == NULL || bkl_pane_is_updating (BKL_PANE (self)))
    return;
  picture = g_list_model_get_item (self->pictures, (guint) gtk_flow_box_child_get_index (selected->data));
  if (picture != NULL)
    bkl_workbench_choose_picture (bkl_pane_get_workbench (BKL_PANE (self)), bkl_picture_get_path (picture));
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklPicturePane *self = BKL_PICTURE_PANE (pane);
  BklAlbum *album = bkl_workbench_get_album (workbench);
  int chosen = bkl_album_find (album, bkl_workbench_get_question (workbench)->input);

  if (self->pictures == NULL)
    {
      self->pictures = bkl_album_get_pictures (album);
      gtk_flow_box_bind_model (self->thumbnails, self->pictures, create_thumbnail, NULL, NULL);
    }
  if (chosen >= 0)
    gtk_flow_box_select_child (self->thumbnails, gtk_flow_box_get_child_at_index (self->thumbnails, chosen));
}

static void
bkl_picture_pane_class_init (BklPicturePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->update = update;
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-picture-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklPicturePane, thumbnails);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
}

static void
bkl_picture_pane_init (BklPicturePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

#include "ui/bkl-picture.h"

#include "ui/draw/bkl-heatmap.h"

/* Twice what is shown, for high-density screens. */
#define THUMBNAIL_SIZE 96

struct _BklPicture
{
  GObject parent_instance;
  char *path;
  GdkTexture *thumbnail;
};

G_DEFINE_FINAL_TYPE (BklPicture, bkl_picture, G_TYPE_OBJECT)

static GdkTexture *
render_thumbnail (const BklInput *input)
{
  gsize stride = (gsize) 4 * THUMBNAIL_SIZE;
  guint8 *pixels = g_malloc0 (stride * THUMBNAIL_SIZE);
  g_autoptr (GBytes) bytes = g_bytes_new_take (pixels, stride * THUMBNAIL_SIZE);
  g_autoptr (cairo_surface_t) picture = bkl_heatmap_render_input (input);
  g_autoptr (cairo_surface_t) thumbnail =
      cairo_image_surface_create_for_data (pixels, CAIRO_FORMAT_ARGB32, THUMBNAIL_SIZE, THUMBNAIL_SIZE, (int) stride);
  g_autoptr (cairo_t) cr = cairo_create (thumbnail);
  BklRect area = bkl_rect_fit (&(BklRect){ 0, 0, THUMBNAIL_SIZE, THUMBNAIL_SIZE }, input->width, input->height);

  bkl_paint_image (cr, picture, &area);
  cairo_surface_flush (thumbnail);
  return gdk_memory_texture_new (THUMBNAIL_SIZE, THUMBNAIL_SIZE, GDK_MEMORY_DEFAULT, bytes, stride);
}

BklPicture *
bkl_picture_load (const char *path, const BklModel *model, GError **error)
{
  g_autoptr (BklInput) input = bkl_input_load (path, &model->facts, &model->settings, error);
  BklPicture *self;

  if (input == NULL)
    return NULL;
  self = g_object_new (BKL_TYPE_PICTURE, NULL);
  self->path = g_strdup (path);
  self->thumbnail = render_thumbnail (input);
  return self;
}

const char *
bkl_picture_get_path (BklPicture *self)
{
  return self->path;
}

GdkPaintable *
bkl_picture_get_thumbnail (BklPicture *self)
{
  return GDK_PAINTABLE (self->thumbnail);
}

static void
bkl_picture_finalize (GObject *object)
{
  BklPicture *self = BKL_PICTURE (object);

  g_free (self->path);
  g_object_unref (self->thumbnail);
  G_OBJECT_CLASS (bkl_picture_parent_class)->finalize (object);
}

static void
bkl_picture_class_init (BklPictureClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = bkl_picture_finalize;
}

static void
bkl_picture_init (BklPicture *self G_GNUC_UNUSED)
{
}

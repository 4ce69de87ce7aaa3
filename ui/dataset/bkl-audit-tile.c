#include "ui/dataset/bkl-audit-tile.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/audit/bkl-concept-words.h"
#include "ui/draw/bkl-heatmap.h"
#include "ui/widgets/bkl-widget.h"
#include "ui/workbench/bkl-chore.h"

#define SIDE 72
#define GAP 2
#define WIDTH (2 * SIDE + GAP)
#define LINE_HEIGHT 17

/* A grid keeps hundreds of tiles and fills them all anew after a jump. So a tile has no children and a fixed size, and
 * even its text is drawn on the other thread: the main one only swaps a texture. */
struct _BklAuditTile
{
  GtkWidget parent_instance;
  struct Job *job; /* what it shows, or NULL */
  GCancellable *cancellable;
  GdkTexture *texture;
};

G_DEFINE_FINAL_TYPE (BklAuditTile, bkl_audit_tile, GTK_TYPE_WIDGET)

typedef struct Job
{
  BklAudit *audit;
  const BklAuditEntry *entry; /* NULL for text alone */
  float *mean;                /* the group's heatmap, to show in the place of the entry's; or NULL */
  char *lines[2], *details;
  gboolean is_wrong;
  const BklConcept *sought; /* whose map is shown, or beside a mean its clearest crop; or NULL */
  int scale;
  const BklPalette *palette;
} Job;

static void
clear_job (gpointer data)
{
  Job *job = data;

  bkl_audit_unref (job->audit);
  g_free (job->lines[0]);
  g_free (job->lines[1]);
  g_free (job->details);
}

static void
unref_job (gpointer job)
{
  g_atomic_rc_box_release_full (job, clear_job);
}

static int
get_text_top (const Job *job)
{
  return job == NULL || job->entry != NULL ? SIDE + GAP : 0;
}

gboolean
bkl_audit_paint_thumbnail (const BklAuditEntry *entry, const BklBounds *crop, cairo_t *cr, const BklRect *area,
                           GError **error)
{
  static const BklBounds whole = { 0, 0, 1, 1 };
  g_autoptr (GBytes) file = bkl_audit_read_thumbnail (entry, error);
  g_autoptr (GdkTexture) texture = file != NULL ? gdk_texture_new_from_bytes (file, error) : NULL;
  g_autoptr (cairo_surface_t) picture = NULL;
  BklRect fitted;
  double zoom;

  if (texture == NULL)
    return FALSE;
  picture = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, gdk_texture_get_width (texture),
                                        gdk_texture_get_height (texture));
  if (cairo_surface_status (picture) == CAIRO_STATUS_SUCCESS)
    gdk_texture_download (texture, cairo_image_surface_get_data (picture), cairo_image_surface_get_stride (picture));
  cairo_surface_mark_dirty (picture);
  fitted = bkl_rect_fit (area, gdk_texture_get_width (texture), gdk_texture_get_height (texture));
  crop = crop != NULL ? crop : &whole;
  zoom = 1 / (crop->right - crop->left);
  cairo_save (cr);
  cairo_rectangle (cr, fitted.x, fitted.y, fitted.width, fitted.height);
  cairo_clip (cr);
  bkl_paint_image (cr, picture,
                   &(BklRect){ fitted.x - crop->left * zoom * fitted.width, fitted.y - crop->top * zoom * fitted.height,
                               zoom * fitted.width, zoom * fitted.height });
  cairo_restore (cr);
  return TRUE;
}

static gboolean
paint_images (const Job *job, cairo_t *cr, GError **error)
{
  const BklAuditHeader *header = job->audit->header;
  gboolean of_concept = job->sought != NULL && job->mean == NULL;
  float values[BKL_AUDIT_MAP_SIDE * BKL_AUDIT_MAP_SIDE];
  const BklMap map = { .width = of_concept ? header->motifs.width : header->map_width,
                       .height = of_concept ? header->motifs.height : header->map_height,
                       .values = job->mean != NULL ? job->mean : values };
  const BklLook look = bkl_look_complete (NULL, job->palette);
  g_autoptr (BklHeatmap) heatmap = NULL;

  if (!(of_concept ? bkl_concept_read_map (job->sought, job->audit, job->entry, values, error)
                   : bkl_audit_read_entry (job->audit, job->entry, values, NULL, error))
      || !bkl_audit_paint_thumbnail (job->entry, job->sought != NULL && !of_concept ? job->sought->crops : NULL, cr,
                                     &(BklRect){ 0, 0, SIDE, SIDE }, error))
    return FALSE;
  heatmap = bkl_heatmap_new (&map, &look, NULL);
  bkl_heatmap_paint (heatmap, cr, &(BklRect){ SIDE + GAP, 0, SIDE, SIDE }, job->palette);
  return TRUE;
}

static void
paint_lines (const Job *job, cairo_t *cr)
{
  const BklPalette *palette = job->palette;

  for (int i = 0; i < 2; i++)
    bkl_paint_text (cr, job->lines[i], &(BklRect){ 0, get_text_top (job) + i * LINE_HEIGHT, WIDTH, LINE_HEIGHT },
                    &(BklTextStyle){ .size = 12.5,
                                     .bold = i == 0 && (job->mean != NULL || job->entry == NULL),
                                     .colour = i == 0          ? palette->text
                                               : job->is_wrong ? palette->error
                                                               : palette->dim_text });
}

/* If the images cannot be read, the tile says why in their place. */
static gpointer
draw_texture (gpointer data, GCancellable *cancellable G_GNUC_UNUSED, GError **failure G_GNUC_UNUSED)
{
  const Job *job = data;
  int width = WIDTH * job->scale, height = (get_text_top (job) + 2 * LINE_HEIGHT) * job->scale;
  g_autoptr (cairo_surface_t) surface = NULL;
  g_autoptr (cairo_t) cr = NULL;
  g_autoptr (GBytes) pixels = NULL;
  g_autoptr (GError) error = NULL;
  GdkTexture *texture;

  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  cr = cairo_create (surface);
  cairo_scale (cr, job->scale, job->scale);
  if (job->entry != NULL && !paint_images (job, cr, &error))
    bkl_paint_text (cr, error->message, &(BklRect){ 0, 0, WIDTH, SIDE },
                    &(BklTextStyle){ .size = 10, .colour = job->palette->error, .wrap = TRUE });
  paint_lines (job, cr);
  cairo_surface_flush (surface);
  pixels = g_bytes_new (cairo_image_surface_get_data (surface), (gsize) 4 * width * height);
  texture = gdk_memory_texture_new (width, height, GDK_MEMORY_DEFAULT, pixels, (gsize) 4 * width);
  g_object_set_data (G_OBJECT (texture), "bkl-has-images", GINT_TO_POINTER (error == NULL));
  return texture;
}

static void
on_drawn (gpointer self, gpointer texture, const GError *error G_GNUC_UNUSED)
{
  BKL_AUDIT_TILE (self)->texture = texture;
  gtk_widget_queue_draw (self);
}

void
bkl_audit_tile_clear (BklAuditTile *self)
{
  bkl_chore_cancel (&self->cancellable);
  g_clear_object (&self->texture);
  g_clear_pointer (&self->job, unref_job);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Takes the texts. */
static void
show (BklAuditTile *self, Job job)
{
  job.audit = bkl_audit_ref (job.audit);
  bkl_audit_tile_clear (self);
  job.scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  job.palette = bkl_get_palette ();
  self->job = g_atomic_rc_box_dup (sizeof job, &job);
  bkl_widget_set_accessible_name (GTK_WIDGET (self), job.details);
  bkl_chore_start (&self->cancellable,
                   &(BklChore){ draw_texture, g_atomic_rc_box_acquire (self->job), unref_job, g_object_unref },
                   on_drawn, self);
}

static void
append_share (GString *text, const char *title, double share)
{
  if (!isnan (share))
    g_string_append_printf (text, "\n%s: %.0f%%", title, 100 * share);
}

void
bkl_audit_tile_show_entry (BklAuditTile *self, BklAudit *audit, const BklAuditEntry *entry, const BklConcept *sought)
{
  const BklAuditPicture *picture = entry->picture;
  g_autofree char *name = g_filename_display_name (picture->file.name);
  g_autofree char *explained = bkl_audit_dup_label (audit, entry->class_index);
  char *verdict = bkl_audit_word_verdict (audit, entry);
  GString *details = g_string_new (NULL);

  if (entry->is_object)
    g_string_printf (details, "%s\n%s", name, verdict);
  else
    /* Translators: a file name, a prediction, and a class. */
    g_string_printf (details, _ ("%s\nPredicted: %s\nExplained: %s"), name, verdict, explained);
  if (entry->is_object && entry->candidate < 0)
    g_string_append_printf (details, "\n%s", _ ("No candidate of the detector lies near enough to be explained."));
  if (entry->group->rank > 0)
    g_string_append_printf (g_string_append_c (details, '\n'), _ ("Group %u"), entry->group->rank);
  append_share (details, _ ("Relevance near the border"), entry->border_share);
  append_share (details, bkl_audit_word_mask (audit), entry->mask_share);
  if (picture->warning != NULL)
    g_string_append_printf (details, "\n%s", picture->warning);
  show (self, (Job){ audit, entry, .lines = { g_strconcat (picture->warning != NULL ? "⚠ " : "", name, NULL), verdict },
                     .details = g_string_free (details, FALSE), .is_wrong = entry->is_right == 0, .sought = sought });
}

void
bkl_audit_tile_show_group (BklAuditTile *self, BklAudit *audit, const BklAuditGroup *group)
{
  g_autofree char *label = group != NULL ? bkl_audit_word_group (audit, group) : NULL,
                  *count = group != NULL ? bkl_audit_word_size (audit, group) : NULL;
  gboolean has_objects = bkl_audit_get_task (audit) == BKL_TASK_DETECT;
  guint size = group != NULL ? group->entries->len : has_objects ? audit->entries->len : audit->pictures->len;
  Job job = { .audit = audit };
  GString *details = g_string_new (NULL);

  if (group != NULL)
    {
      job.entry = group->entries->pdata[0];
      job.mean = group->heatmap;
      job.sought = group->by_concept;
      job.lines[0] = group->rank > 0 ? g_strdup_printf ("%u. %s", group->rank, label) : g_strdup (label);
      /* Translators: two counts of pictures, and a separation. */
      job.lines[1] = isnan (group->separation)
                         ? g_strdup (count)
                         : g_strdup_printf (_ ("%u of %u, %.1f apart"), size, group->class_size, group->separation);
      g_string_printf (details, "%s\n%s", job.lines[0], count);
      append_share (details, _ ("Classed right"), group->right_share);
      append_share (details, _ ("Relevance near the border"), group->border_share);
      append_share (details, bkl_audit_word_mask (audit), group->mask_share);
    }
  else
    {
      job.lines[0] = g_strdup (has_objects ? _ ("All Objects") : _ ("All Pictures"));
      job.lines[1] = g_strdup_printf ("%'u", size);
      g_string_assign (details, job.lines[0]);
    }
  job.details = g_string_free (details, FALSE);
  show (self, job);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

gboolean
bkl_audit_tile_has_images (BklAuditTile *self)
{
  return self->texture != NULL && g_object_get_data (G_OBJECT (self->texture), "bkl-has-images") != NULL;
}

static void
redraw (BklAuditTile *self)
{
  Job job;

  if (self->job == NULL
      || (self->job->palette == bkl_get_palette ()
          && self->job->scale == gtk_widget_get_scale_factor (GTK_WIDGET (self))))
    return;
  job = *self->job;
  job.lines[0] = g_strdup (job.lines[0]);
  job.lines[1] = g_strdup (job.lines[1]);
  job.details = g_strdup (job.details);
  show (self, job);
}

static gboolean
query_tooltip (GtkWidget *widget, int x G_GNUC_UNUSED, int y G_GNUC_UNUSED, gboolean by_keyboard G_GNUC_UNUSED,
               GtkTooltip *tooltip)
{
  const Job *job = BKL_AUDIT_TILE (widget)->job;

  if (job != NULL)
    gtk_tooltip_set_text (tooltip, job->details);
  return job != NULL;
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED, int *minimum, int *natural,
         int *minimum_baseline G_GNUC_UNUSED, int *natural_baseline G_GNUC_UNUSED)
{
  *minimum = *natural =
      orientation == GTK_ORIENTATION_HORIZONTAL ? WIDTH : get_text_top (BKL_AUDIT_TILE (widget)->job) + 2 * LINE_HEIGHT;
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  BklAuditTile *self = BKL_AUDIT_TILE (widget);

  if (self->texture != NULL)
    gtk_snapshot_append_texture (
        snapshot, self->texture,
        &GRAPHENE_RECT_INIT (0, 0, WIDTH, (float) (get_text_top (self->job) + 2 * LINE_HEIGHT)));
}

static void
bkl_audit_tile_dispose (GObject *object)
{
  bkl_audit_tile_clear (BKL_AUDIT_TILE (object));
  G_OBJECT_CLASS (bkl_audit_tile_parent_class)->dispose (object);
}

static void
bkl_audit_tile_class_init (BklAuditTileClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = bkl_audit_tile_dispose;
  widget_class->measure = measure;
  widget_class->snapshot = snapshot;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
bkl_audit_tile_init (BklAuditTile *self)
{
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  gtk_widget_set_halign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (redraw), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (redraw), self,
                           G_CONNECT_SWAPPED);
}

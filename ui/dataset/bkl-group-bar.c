#include "ui/dataset/bkl-group-bar.h"

#include "engine/audit/bkl-concept-words.h"
#include "ui/dataset/bkl-audit-tile.h"
#include "ui/widgets/bkl-resources.h"
#include "ui/widgets/bkl-widget.h"
#include "ui/workbench/bkl-chore.h"

#define N_CLASSES 2
#define SIDE 52
#define STEP (SIDE + 4)

struct _BklGroupBar
{
  AdwBin parent_instance;
  GtkLabel *words;
  GtkWidget *mend, *crops;

  GCancellable *drawing;
  cairo_surface_t *strip;
};

G_DEFINE_FINAL_TYPE (BklGroupBar, bkl_group_bar, ADW_TYPE_BIN)

typedef struct
{
  BklAudit *audit;
  const BklAuditGroup *group;
  int scale;
} Job;

static void
free_job (gpointer job)
{
  bkl_audit_unref (((Job *) job)->audit);
  g_free (job);
}

/* The tiles below say why a picture cannot be read. */
static gpointer
draw_strip (gpointer data, GCancellable *cancellable G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  const Job *job = data;
  cairo_surface_t *strip =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, BKL_CONCEPT_CROPS * STEP * job->scale, SIDE * job->scale);
  g_autoptr (cairo_t) cr = NULL;

  cairo_surface_set_device_scale (strip, job->scale, job->scale);
  cr = cairo_create (strip);
  for (guint i = 0; i < MIN (job->group->entries->len, BKL_CONCEPT_CROPS); i++)
    bkl_audit_paint_thumbnail (job->group->entries->pdata[i], &job->group->by_concept->crops[i], cr,
                               &(BklRect){ i * STEP, 0, SIDE, SIDE }, NULL);
  return strip;
}

static void
on_drawn (gpointer data, gpointer strip, const GError *error G_GNUC_UNUSED)
{
  BklGroupBar *self = data;

  g_clear_pointer (&self->strip, cairo_surface_destroy);
  self->strip = strip;
  gtk_widget_queue_draw (self->crops);
}

/* As many whole crops as there is room for. */
static void
draw (GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height, gpointer self)
{
  int room = width + STEP - SIDE;

  if (BKL_GROUP_BAR (self)->strip == NULL)
    return;
  cairo_set_source_surface (cr, BKL_GROUP_BAR (self)->strip, 0, 0);
  cairo_rectangle (cr, 0, 0, room - room % STEP, height);
  cairo_fill (cr);
}

void
bkl_group_bar_show (BklGroupBar *self, BklAudit *audit, const BklAuditGroup *group)
{
  gboolean has_crops = group != NULL && group->by_concept != NULL;
  g_autofree char *words = has_crops       ? bkl_concept_word_effects (audit, group->by_concept, N_CLASSES)
                           : group != NULL ? bkl_audit_word_size (audit, group)
                                           : bkl_audit_word_shortcuts (audit);

  gtk_label_set_text (self->words, words);
  gtk_widget_set_visible (self->mend, group != NULL && audit->search != BKL_SEARCH_OTHER_TASK);
  bkl_widget_set_css_class (self->mend, "suggested-action", group != NULL && bkl_audit_group_is_shortcut (group));
  gtk_widget_set_visible (self->crops, has_crops);
  if (has_crops)
    {
      const Job job = { bkl_audit_ref (audit), group, gtk_widget_get_scale_factor (self->crops) };

      bkl_chore_start (
          &self->drawing,
          &(BklChore){ draw_strip, g_memdup2 (&job, sizeof job), free_job, (GDestroyNotify) cairo_surface_destroy },
          on_drawn, self);
    }
}

static void
bkl_group_bar_dispose (GObject *object)
{
  bkl_chore_cancel (&BKL_GROUP_BAR (object)->drawing);
  g_clear_pointer (&BKL_GROUP_BAR (object)->strip, cairo_surface_destroy);
  G_OBJECT_CLASS (bkl_group_bar_parent_class)->dispose (object);
}

static void
bkl_group_bar_class_init (BklGroupBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = bkl_group_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-group-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, BklGroupBar, words);
  gtk_widget_class_bind_template_child (widget_class, BklGroupBar, mend);
  gtk_widget_class_bind_template_child (widget_class, BklGroupBar, crops);
}

static void
bkl_group_bar_init (BklGroupBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_content_height (GTK_DRAWING_AREA (self->crops), SIDE);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->crops), draw, self, NULL);
}

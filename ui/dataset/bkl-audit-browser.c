#include "ui/dataset/bkl-audit-browser.h"

#include <glib/gi18n.h>

#include "engine/audit/bkl-audit-filter.h"
#include "engine/explain/bkl-question.h"
#include "ui/dataset/bkl-audit-tile.h"
#include "ui/dataset/bkl-confusion-view.h"
#include "ui/dataset/bkl-group-bar.h"
#include "ui/widgets/bkl-counted-list.h"
#include "ui/widgets/bkl-resources.h"

struct _BklAuditBrowser
{
  AdwBin parent_instance;
  BklCountedList *group_places, *class_places, *entry_places;
  GtkSingleSelection *group_selection; /* "all", then the groups by rank */
  GtkDropDown *classes, *verdict, *order;
  GtkAdjustment *least, *most;
  GtkStack *lists;
  BklConfusionView *matrix;
  BklGroupBar *bar;
  GtkLabel *count, *cell_words;
  GtkWidget *grid, *nothing, *matrix_pane, *all_cells;

  BklAudit *audit;
  BklConfusion *confusion; /* NULL if the audit has none */
  GPtrArray *shown;
  gboolean is_filling, was_left_by_tile;
};

G_DEFINE_FINAL_TYPE (BklAuditBrowser, bkl_audit_browser, ADW_TYPE_BIN)

static const BklAuditGroup *
get_group (BklAuditBrowser *self, guint position)
{
  return position - 1 < self->audit->groups->len ? self->audit->groups->pdata[position - 1] : NULL;
}

const BklAuditGroup *
bkl_audit_browser_get_group (BklAuditBrowser *self)
{
  return self->audit != NULL ? get_group (self, gtk_single_selection_get_selected (self->group_selection)) : NULL;
}

static const BklAuditGroup *
get_whole_class (BklAuditBrowser *self, guint position)
{
  return position - 1 < self->audit->classes->len ? self->audit->classes->pdata[position - 1] : NULL;
}

static int
get_class (BklAuditBrowser *self)
{
  const BklAuditGroup *whole = get_whole_class (self, gtk_drop_down_get_selected (self->classes));

  return whole != NULL ? (int) whole->class_index : BKL_NO_CLASS;
}

static void
describe_cell (BklAuditBrowser *self, int cell)
{
  g_autofree char *words = cell >= 0 ? bkl_confusion_view_word_cell (self->matrix, cell) : NULL;
  const char *hint = self->confusion != NULL && self->confusion->n_others > 0
                         ? _ ("These are the most confused classes. Choose a cell to see its pictures, or another "
                              "class to bring it in.")
                         : _ ("Choose a cell to see its pictures.");

  gtk_label_set_text (self->cell_words, words != NULL ? words : hint);
  gtk_widget_set_visible (self->all_cells, cell >= 0);
}

static void
refilter (BklAuditBrowser *self)
{
  g_autofree char *count = NULL;
  int cell;

  if (self->audit == NULL || self->is_filling)
    return;
  cell = bkl_confusion_view_get_chosen (self->matrix);
  describe_cell (self, cell);
  bkl_group_bar_show (self->bar, self->audit, bkl_audit_browser_get_group (self));
  g_clear_pointer (&self->shown, g_ptr_array_unref);
  self->shown = bkl_audit_filter (self->audit,
                                  &(BklAuditFilter){ .class_index = get_class (self),
                                                     .group = bkl_audit_browser_get_group (self),
                                                     .verdict = gtk_drop_down_get_selected (self->verdict),
                                                     .least_confidence = gtk_adjustment_get_value (self->least) / 100,
                                                     .most_confidence = gtk_adjustment_get_value (self->most) / 100,
                                                     .order = gtk_drop_down_get_selected (self->order),
                                                     .confusion = cell >= 0 ? self->confusion : NULL,
                                                     .cell = cell });
  bkl_counted_list_reset (self->entry_places, self->shown->len);
  /* Translators: how many pictures are shown, of how many. */
  count = g_strdup_printf (_ ("%'u of %'u"), self->shown->len, self->audit->entries->len);
  gtk_label_set_text (self->count, count);
  gtk_widget_set_visible (self->nothing, self->shown->len == 0);
}

static void
count_confusions (BklAuditBrowser *self)
{
  g_autoptr (BklConfusion) old = self->confusion;

  self->confusion = bkl_confusion_new (self->audit, BKL_CONFUSION_VIEW_MOST, get_class (self));
  bkl_confusion_view_show (self->matrix, self->audit, self->confusion);
  gtk_widget_set_visible (self->matrix_pane, self->confusion != NULL);
}

/* The other filters give way, so that the grid holds what the cell has counted. */
static void
on_cell_chosen (BklAuditBrowser *self)
{
  self->is_filling = TRUE;
  gtk_single_selection_set_selected (self->group_selection, 0);
  gtk_drop_down_set_selected (self->classes, 0);
  gtk_drop_down_set_selected (self->verdict, BKL_AUDIT_ALL);
  gtk_adjustment_set_value (self->least, 0);
  gtk_adjustment_set_value (self->most, 100);
  self->is_filling = FALSE;
  refilter (self);
}

static void
let_go_of_cell (BklAuditBrowser *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->matrix));
  bkl_confusion_view_set_chosen (self->matrix, -1);
  refilter (self);
}

static gboolean
has_class (const BklAuditGroup *group, guint class_index)
{
  for (guint i = 0; i < group->entries->len; i++)
    if (((const BklAuditEntry *) group->entries->pdata[i])->class_index == class_index)
      return TRUE;
  return FALSE;
}

/* Where a group and a class exclude each other, the older gives way, and a cell always does. */
static void
on_narrowed (BklAuditBrowser *self, GParamSpec *pspec G_GNUC_UNUSED, gpointer control)
{
  const BklAuditGroup *group;

  if (self->audit == NULL || self->is_filling)
    return;
  bkl_confusion_view_set_chosen (self->matrix, -1);
  if (control == self->classes && self->confusion != NULL && self->confusion->n_others > 0)
    count_confusions (self);
  group = bkl_audit_browser_get_group (self);
  if (group == NULL || get_class (self) == BKL_NO_CLASS || has_class (group, get_class (self)))
    refilter (self);
  else
    g_object_set (control == self->classes ? (gpointer) self->group_selection : self->classes, "selected", 0, NULL);
}

static void
set_up_label (GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                               "max-width-chars", 24, NULL));
}

static void
bind_label (GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (item)),
                      gtk_string_object_get_string (gtk_list_item_get_item (item)));
}

static void
set_up_tile (BklAuditBrowser *self G_GNUC_UNUSED, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (BKL_TYPE_AUDIT_TILE, NULL));
}

static void
bind_group (BklAuditBrowser *self, GtkListItem *item)
{
  bkl_audit_tile_show_group (BKL_AUDIT_TILE (gtk_list_item_get_child (item)), self->audit,
                             get_group (self, gtk_list_item_get_position (item)));
}

static void
bind_class (BklAuditBrowser *self, GtkListItem *item)
{
  bkl_audit_tile_show_group (BKL_AUDIT_TILE (gtk_list_item_get_child (item)), self->audit,
                             get_whole_class (self, gtk_list_item_get_position (item)));
}

static void
bind_entry (BklAuditBrowser *self, GtkListItem *item)
{
  const BklAuditGroup *group = bkl_audit_browser_get_group (self);

  bkl_audit_tile_show_entry (BKL_AUDIT_TILE (gtk_list_item_get_child (item)), self->audit,
                             self->shown->pdata[gtk_list_item_get_position (item)],
                             group != NULL ? group->by_concept : NULL);
}

static void
unbind_tile (GtkListItemFactory *factory G_GNUC_UNUSED, GtkListItem *item)
{
  if (gtk_list_item_get_child (item) != NULL)
    bkl_audit_tile_clear (BKL_AUDIT_TILE (gtk_list_item_get_child (item)));
}

static void
on_activated (BklAuditBrowser *self, guint position)
{
  self->was_left_by_tile = TRUE;
  g_signal_emit_by_name (self, "chosen", self->shown->pdata[position]);
}

/* Who comes back from a picture goes on from its tile. */
static void
map (GtkWidget *widget)
{
  BklAuditBrowser *self = BKL_AUDIT_BROWSER (widget);

  GTK_WIDGET_CLASS (bkl_audit_browser_parent_class)->map (widget);
  if (self->was_left_by_tile && gtk_widget_get_focus_child (self->grid) == NULL)
    gtk_widget_child_focus (self->grid, GTK_DIR_TAB_FORWARD);
  self->was_left_by_tile = FALSE;
}

void
bkl_audit_browser_set_audit (BklAuditBrowser *self, BklAudit *audit)
{
  g_autoptr (GtkStringList) labels = gtk_string_list_new ((const char *[]){ _ ("All classes"), NULL });

  self->is_filling = TRUE;
  bkl_counted_list_reset (self->entry_places, 0);
  bkl_audit_ref (audit);
  g_clear_pointer (&self->audit, bkl_audit_unref);
  self->audit = audit;
  for (guint i = 0; i < audit->classes->len; i++)
    gtk_string_list_take (labels,
                          bkl_audit_dup_label (audit, ((const BklAuditGroup *) audit->classes->pdata[i])->class_index));
  gtk_drop_down_set_model (self->classes, G_LIST_MODEL (labels));
  bkl_counted_list_reset (self->group_places, audit->groups->len + 1);
  bkl_counted_list_reset (self->class_places, audit->classes->len + 1);
  gtk_single_selection_set_selected (self->group_selection, 0);
  gtk_drop_down_set_selected (self->classes, 0);
  gtk_stack_set_visible_child_name (self->lists, audit->groups->len > 0 ? "groups" : "classes");
  count_confusions (self);
  self->is_filling = FALSE;
  refilter (self);
}

BklAudit *
bkl_audit_browser_get_audit (BklAuditBrowser *self)
{
  return self->audit;
}

/* GTK would have Tab visit each of thousands of tiles. Here it leaves their list, in which the arrow keys move. */
static gboolean
move_focus (GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (widget));
  GtkWidget *list = focus != NULL ? gtk_widget_get_ancestor (focus, GTK_TYPE_LIST_BASE) : NULL;
  gboolean leaves = list != NULL && gtk_widget_is_ancestor (list, widget)
                    && (direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD);
  gboolean has_moved;

  if (leaves)
    gtk_widget_set_can_focus (list, FALSE);
  has_moved = GTK_WIDGET_CLASS (bkl_audit_browser_parent_class)->focus (widget, direction);
  if (leaves)
    gtk_widget_set_can_focus (list, TRUE);
  return has_moved;
}

static void
bkl_audit_browser_dispose (GObject *object)
{
  BKL_AUDIT_BROWSER (object)->is_filling = TRUE;
  G_OBJECT_CLASS (bkl_audit_browser_parent_class)->dispose (object);
}

static void
bkl_audit_browser_finalize (GObject *object)
{
  BklAuditBrowser *self = BKL_AUDIT_BROWSER (object);

  g_clear_pointer (&self->shown, g_ptr_array_unref);
  g_clear_pointer (&self->confusion, bkl_confusion_free);
  g_clear_pointer (&self->audit, bkl_audit_unref);
  G_OBJECT_CLASS (bkl_audit_browser_parent_class)->finalize (object);
}

static void
bkl_audit_browser_class_init (BklAuditBrowserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = bkl_audit_browser_dispose;
  G_OBJECT_CLASS (klass)->finalize = bkl_audit_browser_finalize;
  widget_class->map = map;
  widget_class->focus = move_focus;
  g_signal_new ("chosen", BKL_TYPE_AUDIT_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
  g_type_ensure (BKL_TYPE_CONFUSION_VIEW);
  g_type_ensure (BKL_TYPE_COUNTED_LIST);
  g_type_ensure (BKL_TYPE_GROUP_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-audit-browser.ui");
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, group_places);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, entry_places);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, group_selection);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, classes);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, verdict);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, order);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, least);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, most);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, count);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, grid);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, nothing);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, class_places);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, lists);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, matrix);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, bar);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, matrix_pane);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, cell_words);
  gtk_widget_class_bind_template_child (widget_class, BklAuditBrowser, all_cells);
  gtk_widget_class_bind_template_callback (widget_class, refilter);
  gtk_widget_class_bind_template_callback (widget_class, on_cell_chosen);
  gtk_widget_class_bind_template_callback (widget_class, let_go_of_cell);
  gtk_widget_class_bind_template_callback (widget_class, set_up_label);
  gtk_widget_class_bind_template_callback (widget_class, bind_label);
  gtk_widget_class_bind_template_callback (widget_class, bind_class);
  gtk_widget_class_bind_template_callback (widget_class, on_narrowed);
  gtk_widget_class_bind_template_callback (widget_class, set_up_tile);
  gtk_widget_class_bind_template_callback (widget_class, bind_group);
  gtk_widget_class_bind_template_callback (widget_class, bind_entry);
  gtk_widget_class_bind_template_callback (widget_class, unbind_tile);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
}

static void
bkl_audit_browser_init (BklAuditBrowser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

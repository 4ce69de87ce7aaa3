#include "ui/dataset/bkl-dataset-page.h"

#include <glib/gi18n.h>

#include "ui/dataset/bkl-audit-browser.h"
#include "ui/dataset/bkl-audit-form.h"
#include "ui/dataset/bkl-audit-work.h"
#include "ui/dataset/bkl-mending-window.h"
#include "ui/widgets/bkl-banner.h"
#include "ui/widgets/bkl-compat.h"
#include "ui/widgets/bkl-resources.h"

struct _BklDatasetPage
{
  AdwBin parent_instance;
  GtkLabel *title, *summary;
  BklBanner *failure, *caution;
  GtkWidget *switcher, *progress_row;
  GtkLabel *progress_label;
  GtkProgressBar *progress_bar;
  GtkStack *pages;
  BklAuditForm *form;
  BklAuditBrowser *browser;

  BklWorkbench *workbench;
  GCancellable *working, *asking; /* NULL unless that goes on */
  char *out;                      /* of the last audit that was started */
  GPtrArray *notices;
  BklMendCase *to_mend; /* while its file is chosen */
};

G_DEFINE_FINAL_TYPE (BklDatasetPage, bkl_dataset_page, ADW_TYPE_BIN)

static void
update (BklDatasetPage *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const BklQuestion *question = self->workbench->document->question;
  gboolean is_idle = self->working == NULL;

  bkl_audit_form_show_question (self->form, question);
  gtk_widget_set_visible (self->progress_row, !is_idle);
  gtk_widget_action_set_enabled (widget, "audit.start", is_idle && question != NULL);
  gtk_widget_action_set_enabled (widget, "audit.open", is_idle);
  gtk_widget_action_set_enabled (widget, "audit.mend", is_idle);
  gtk_widget_action_set_enabled (widget, "audit.report",
                                 is_idle && bkl_audit_browser_get_audit (self->browser) != NULL);
}

static void
show_progress (gpointer data, double fraction, const char *text)
{
  BklDatasetPage *self = data;

  gtk_label_set_text (self->progress_label, text);
  gtk_widget_set_child_visible (GTK_WIDGET (self->progress_bar), fraction >= 0);
  gtk_progress_bar_set_fraction (self->progress_bar, MAX (fraction, 0));
}

static void
begin (BklDatasetPage *self, const char *text)
{
  bkl_banner_set_message (self->failure, NULL);
  show_progress (self, -1, text);
  update (self);
}

static gpointer
finish (BklDatasetPage *self, gpointer result, const GError *error)
{
  if (error != NULL)
    bkl_banner_set_message (self->failure, error->message);
  update (self);
  return result;
}

static void
on_opened (gpointer data, gpointer result, const GError *error)
{
  BklDatasetPage *self = data;
  g_autoptr (BklAudit) audit = finish (self, result, error);
  g_autofree char *title = NULL;
  g_autofree char *summary = NULL;

  if (audit == NULL)
    return;
  title = g_strdup_printf (_ ("Audit of %s"), audit->header->title);
  summary = bkl_audit_summarise (audit);
  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary);
  gtk_widget_set_visible (self->switcher, TRUE);
  bkl_notices_extend (self->notices, audit->notices);
  if (audit->skipped->len > 0)
    /* Translators: %s is a sentence with the cause. */
    bkl_notices_add (self->notices, BKL_NOTICE_DATA_SET,
                     _ ("The report lists all pictures that were skipped. The first: %s"),
                     ((const BklAuditPicture *) audit->skipped->pdata[0])->problem);
  bkl_banner_set_notices (self->caution, self->notices);
  bkl_audit_browser_set_audit (self->browser, audit);
  gtk_widget_set_visible (GTK_WIDGET (self->browser), TRUE);
  gtk_stack_set_visible_child_name (self->pages, "results");
  update (self);
}

void
bkl_dataset_page_open (BklDatasetPage *self, const char *place)
{
  BklChore chore = bkl_audit_work_open (place);

  g_ptr_array_set_size (self->notices, 0);
  bkl_chore_start (&self->working, &chore, on_opened, self);
  begin (self, _ ("Finding the groups"));
}

static void
on_audited (gpointer data, gpointer result, const GError *error)
{
  BklDatasetPage *self = data;
  g_autoptr (BklAuditOutcome) outcome = finish (self, result, error);

  if (outcome == NULL)
    return;
  bkl_dataset_page_open (self, self->out);
  bkl_notices_extend (self->notices, outcome->notices);
}

static void
start (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklDatasetPage *self = BKL_DATASET_PAGE (widget);
  g_autoptr (GError) error = NULL;
  BklAuditRequest *request = bkl_audit_form_make_request (self->form, self->workbench->document->question, &error);
  BklWork work;

  if (request == NULL)
    {
      bkl_banner_set_message (self->failure, error->message);
      return;
    }
  g_free (self->out);
  self->out = g_strdup (request->out);
  work = bkl_audit_work_run (request, show_progress, self);
  bkl_chore_start_on (&self->working, self->workbench->processor->engine, &work, BKL_PRIORITY_BULK, on_audited, self);
  begin (self, _ ("Listing the pictures"));
}

static void
stop (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_chore_cancel (&BKL_DATASET_PAGE (widget)->working);
  update (BKL_DATASET_PAGE (widget));
}

static void
on_folder_chosen (gpointer origin, const char *const *paths)
{
  bkl_dataset_page_open (BKL_DATASET_PAGE (origin), paths[0]);
}

static void
open_audit (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_compat_choose_files (widget, &(BklFileRequest){ .title = _ ("Open an Audit’s Folder"), .of_folder = TRUE },
                           on_folder_chosen);
}

static void
on_reported (gpointer data, gpointer result, const GError *error)
{
  BklDatasetPage *self = data;
  g_autofree char *path = finish (self, result, error);
  g_autofree char *shown = path != NULL ? g_filename_display_name (path) : NULL;
  g_autofree char *text = path != NULL ? g_strdup_printf (_ ("Wrote “%s”"), shown) : NULL;

  bkl_document_tell (self->workbench->document, text);
}

static void
report (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklDatasetPage *self = BKL_DATASET_PAGE (widget);
  BklChore chore = bkl_audit_work_report (bkl_audit_browser_get_audit (self->browser));

  bkl_chore_start (&self->working, &chore, on_reported, self);
  begin (self, _ ("Writing the report"));
}

static void
on_mended (gpointer self, gpointer result, const GError *error)
{
  if (finish (self, result, error) != NULL)
    bkl_mending_window_present (GTK_WINDOW (gtk_widget_get_root (self)), result);
}

static void
on_mended_file_chosen (gpointer origin, const char *const *paths)
{
  BklDatasetPage *self = origin;
  BklWork work = bkl_audit_work_mend (g_steal_pointer (&self->to_mend), paths[0], show_progress, self);

  bkl_chore_start_on (&self->working, self->workbench->processor->engine, &work, BKL_PRIORITY_BULK, on_mended, self);
  begin (self, _ ("Mending"));
}

static void
on_mend_checked (gpointer data, gpointer result, const GError *error)
{
  BklDatasetPage *self = data;
  g_autofree char *name = NULL;

  if (finish (self, result, error) == NULL)
    return;
  g_clear_pointer (&self->to_mend, bkl_mend_case_free);
  self->to_mend = result;
  name = bkl_file_suggest_name (self->to_mend->question->model->path, "mended", "onnx");
  bkl_compat_choose_files (self,
                           &(BklFileRequest){ .title = _ ("Save the Mended Model"),
                                              .filter = bkl_file_filter_new ("ONNX", "onnx"),
                                              .save_as = name },
                           on_mended_file_chosen);
}

static void
mend (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklDatasetPage *self = BKL_DATASET_PAGE (widget);
  const BklAuditGroup *group = bkl_audit_browser_get_group (self->browser);
  BklChore chore;

  if (group == NULL)
    return;
  chore =
      bkl_audit_work_check_mend (bkl_audit_browser_get_audit (self->browser), group, self->workbench->document->model);
  bkl_chore_start (&self->working, &chore, on_mend_checked, self);
  begin (self, _ ("Checking the model"));
}

static void
on_asked (gpointer self, gpointer result, const GError *error)
{
  g_autoptr (BklQuestion) question = finish (self, result, error);

  if (question != NULL)
    g_signal_emit_by_name (self, "asked", question);
}

static void
on_chosen (BklDatasetPage *self, const BklAuditEntry *entry)
{
  BklChore chore;

  if (entry->is_object && entry->candidate < 0)
    {
      bkl_banner_set_message (self->failure, _ ("No candidate of the detector lies near enough to be explained."));
      return;
    }
  chore = bkl_audit_work_ask (bkl_audit_browser_get_audit (self->browser), entry, self->workbench->document->model);
  bkl_banner_set_message (self->failure, NULL);
  bkl_chore_start (&self->asking, &chore, on_asked, self);
}

static void
dismiss (GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
  BklDatasetPage *self = BKL_DATASET_PAGE (widget);

  bkl_banner_set_message (g_str_equal (action, "audit.dismiss") ? self->failure : self->caution, NULL);
}

/* Without a failure of its own to dismiss, the page leaves the key to the window. */
static gboolean
on_escape (GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
  return gtk_widget_get_visible (GTK_WIDGET (BKL_DATASET_PAGE (widget)->failure))
         && gtk_widget_activate_action (widget, "audit.dismiss", NULL);
}

gboolean
bkl_dataset_page_is_busy (BklDatasetPage *self)
{
  return self->working != NULL || self->asking != NULL;
}

static void
on_listed (BklDatasetPage *self, const BklAlbum *album)
{
  bkl_audit_form_suggest_folder (self->form, album->folder);
}

void
bkl_dataset_page_set_workbench (BklDatasetPage *self, BklWorkbench *workbench)
{
  self->workbench = g_object_ref (workbench);
  bkl_workbench_watch (workbench, "question", G_CALLBACK (update), self);
  g_signal_connect_object (workbench->document->album, "listed", G_CALLBACK (on_listed), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
bkl_dataset_page_dispose (GObject *object)
{
  BklDatasetPage *self = BKL_DATASET_PAGE (object);

  bkl_chore_cancel (&self->working);
  bkl_chore_cancel (&self->asking);
  g_clear_object (&self->workbench);
  g_clear_pointer (&self->out, g_free);
  g_clear_pointer (&self->to_mend, bkl_mend_case_free);
  g_clear_pointer (&self->notices, g_ptr_array_unref);
  G_OBJECT_CLASS (bkl_dataset_page_parent_class)->dispose (object);
}

static void
bkl_dataset_page_class_init (BklDatasetPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = bkl_dataset_page_dispose;
  g_signal_new ("asked", BKL_TYPE_DATASET_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
  g_type_ensure (BKL_TYPE_AUDIT_BROWSER);
  g_type_ensure (BKL_TYPE_AUDIT_FORM);
  g_type_ensure (BKL_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-dataset-page.ui");
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, title);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, failure);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, caution);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, progress_row);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, progress_label);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, summary);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, switcher);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, pages);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, form);
  gtk_widget_class_bind_template_child (widget_class, BklDatasetPage, browser);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);

  gtk_widget_class_install_action (widget_class, "audit.start", NULL, start);
  gtk_widget_class_install_action (widget_class, "audit.stop", NULL, stop);
  gtk_widget_class_install_action (widget_class, "audit.open", NULL, open_audit);
  gtk_widget_class_install_action (widget_class, "audit.report", NULL, report);
  gtk_widget_class_install_action (widget_class, "audit.mend", NULL, mend);
  gtk_widget_class_install_action (widget_class, "audit.dismiss", NULL, dismiss);
  gtk_widget_class_install_action (widget_class, "audit.dismiss-caution", NULL, dismiss);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, on_escape, NULL);
}

static void
bkl_dataset_page_init (BklDatasetPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->notices = bkl_notices_new ();
  bkl_banner_set_button (self->failure, _ ("_Dismiss"), "audit.dismiss");
  bkl_banner_set_button (self->caution, _ ("_Hide"), "audit.dismiss-caution");
}

#include "ui/panes/bkl-method-pane.h"

#include <glib/gi18n.h>

#include "ui/widgets/bkl-chooser.h"
#include "ui/widgets/bkl-resources.h"

struct _BklMethodPane
{
  BklPane parent_instance;
  BklChooser *chooser;
  GtkLabel *summary;
  GtkSpinButton *numbers[BKL_N_PARAMETERS];
};

G_DEFINE_FINAL_TYPE (BklMethodPane, bkl_method_pane, BKL_TYPE_PANE)

/* Setting the same number would undo what the user is typing. */
static void
show_number (GtkSpinButton *button, double value, gboolean is_used)
{
  if (gtk_spin_button_get_value (button) != value)
    gtk_spin_button_set_value (button, value);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (button)), is_used);
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklMethodPane *self = BKL_METHOD_PANE (pane);
  const BklQuestion *question = workbench->document->question;
  const BklMethodInfo *info = bkl_method_get_info (question->method);
  BklSampling sampling =
      bkl_sampling_suit (&question->sampling, question->model->settings.width, question->model->settings.height);
  BklOption options[BKL_N_METHODS];

  for (BklMethod method = 0; method < BKL_N_METHODS; method++)
    options[method] =
        (BklOption){ method, _ (bkl_method_get_info (method)->title), _ (bkl_method_get_info (method)->summary) };
  bkl_chooser_set_options (self->chooser, options + BKL_METHOD_LRP, BKL_N_METHODS - BKL_METHOD_LRP, question->method);
  gtk_label_set_text (self->summary, _ (info->summary));
  gtk_widget_set_visible (GTK_WIDGET (self->summary), question->method != BKL_METHOD_LRP);
  for (BklMethodParameter p = 0; p < BKL_N_PARAMETERS; p++)
    show_number (self->numbers[p], sampling.of[p], bkl_method_uses (question->method, p));
  gtk_widget_set_visible (GTK_WIDGET (self), workbench->document->problem == NULL);
}

static void
on_method_chosen (BklMethodPane *self, guint method)
{
  BklQuestion *question = bkl_pane_copy_question (BKL_PANE (self));

  question->method = method;
  g_clear_pointer (&question->layer, g_free);
  bkl_pane_ask (BKL_PANE (self), question);
}

static void
on_number_changed (BklMethodPane *self)
{
  BklQuestion *question;
  double *of;

  if (bkl_pane_is_updating (BKL_PANE (self)))
    return;
  question = bkl_pane_copy_question (BKL_PANE (self));
  of = question->sampling.of;
  for (BklMethodParameter p = 0; p < BKL_N_PARAMETERS; p++)
    if (bkl_method_uses (question->method, p))
      of[p] = gtk_spin_button_get_value (self->numbers[p]);
  of[BKL_PARAMETER_STRIDE] = MIN (of[BKL_PARAMETER_STRIDE], of[BKL_PARAMETER_SIDE]);
  bkl_document_ask (bkl_pane_get_workbench (BKL_PANE (self))->document, question, "sampling");
}

static void
bkl_method_pane_class_init (BklMethodPaneClass *klass)
{
  static const char *const numbers[BKL_N_PARAMETERS] = { "passes", "noise", "seed", "side", "stride" };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->watches = "question";
  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_CHOOSER);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-method-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklMethodPane, chooser);
  gtk_widget_class_bind_template_child (widget_class, BklMethodPane, summary);
  for (gssize p = 0; p < BKL_N_PARAMETERS; p++)
    gtk_widget_class_bind_template_child_full (
        widget_class, numbers[p], FALSE, G_STRUCT_OFFSET (BklMethodPane, numbers) + p * (gssize) sizeof (gpointer));
  gtk_widget_class_bind_template_callback (widget_class, on_method_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_number_changed);
}

static void
bkl_method_pane_init (BklMethodPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  bkl_chooser_set_name (self->chooser, _ ("Method"));
}

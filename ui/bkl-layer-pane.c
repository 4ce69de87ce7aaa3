#include "ui/bkl-layer-pane.h"

#include <glib/gi18n.h>

#include "ui/bkl-fact-list.h"
#include "ui/bkl-resources.h"
#include "ui/bkl-rule-editor.h"
#include "ui/draw/bkl-wording.h"

struct _BklLayerPane
{
  BklPane parent_instance;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkLabel *problem;
  BklRuleEditor *editor;
  BklFactList *facts;
  GtkWidget *hint;
};

G_DEFINE_FINAL_TYPE (BklLayerPane, bkl_layer_pane, BKL_TYPE_PANE)

static void
show_whole_account (BklLayerPane *self, const BklAccount *account)
{
  g_autofree char *start = bkl_word_signed (account->start);
  g_autofree char *input = bkl_word_signed (account->input);
  g_autofree char *absorbed = bkl_word_signed (account->absorbed);
  g_autofree char *unexplained = bkl_word_signed (account->unexplained);
  const BklFact facts[] = {
    { _ ("Starts at the logits"), start, _ ("The target’s logit, less the rival’s"), FALSE },
    { _ ("Reaches the input"), input, _ ("The sum of the input’s heatmap"), FALSE },
    { _ ("Absorbed"), absorbed, _ ("Taken by biases, constants and stabilisers"), FALSE },
    { _ ("Unexplained"), unexplained, _ ("What is left over; it should be no more than rounding"), !account->balances },
    { _ ("Balances"), account->balances ? _ ("yes") : _ ("no"),
      _ ("Whether under a thousandth of each layer’s relevance is unexplained"), !account->balances },
  };

  bkl_fact_list_set (self->facts, facts, G_N_ELEMENTS (facts));
}

static char *
word_amount (const BklEntry *entry, double amount)
{
  return entry != NULL ? bkl_word_signed (amount) : NULL;
}

static void
show_layer_account (BklLayerPane *self, const BklLayer *layer, const BklEntry *entry)
{
  const BklEntry amounts = entry != NULL ? *entry : (BklEntry){ 0 };
  g_autofree char *positive = word_amount (entry, amounts.positive);
  g_autofree char *negative = word_amount (entry, amounts.negative);
  g_autofree char *leaves = word_amount (entry, amounts.leaves);
  g_autofree char *absorbed = word_amount (entry, amounts.absorbed);
  g_autofree char *unexplained = word_amount (entry, amounts.unexplained);
  g_autofree char *parameters =
      layer->n_parameters > 0 ? g_strdup_printf ("%'" G_GUINT64_FORMAT, layer->n_parameters) : NULL;
  const BklFact facts[] = {
    { _ ("Rule"), layer->rules == 0 ? layer->fixed_rule : NULL, _ ("This kind of layer offers no choice"), FALSE },
    { _ ("Arrives, for"), positive, _ ("The positive relevance at this layer’s output"), FALSE },
    { _ ("Arrives, against"), negative, _ ("The negative relevance at this layer’s output"), FALSE },
    { _ ("Leaves"), leaves, _ ("What goes on to this layer’s inputs"), FALSE },
    { _ ("Absorbed"), absorbed, _ ("Taken by biases, constants and stabilisers"), FALSE },
    { _ ("Unexplained"), unexplained, _ ("What is left over; it should be no more than rounding"), FALSE },
    { _ ("Parameters"), parameters, NULL, FALSE },
  };

  bkl_fact_list_set (self->facts, facts, G_N_ELEMENTS (facts));
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklLayerPane *self = BKL_LAYER_PANE (pane);
  const BklExplanation *explanation = bkl_workbench_get_explanation (workbench);
  guint index = bkl_workbench_get_outline (workbench)->parts[bkl_workbench_get_part (workbench)].layer;
  const BklLayer *layer = &bkl_workbench_get_question (workbench)->model->layers[index];
  gboolean is_whole = index == 0 && explanation != NULL;
  g_autofree char *shape = bkl_word_shape (layer);
  g_autofree char *subtitle = g_strdup_printf ("%s · %s", layer->type, shape);

  gtk_label_set_text (self->title, is_whole ? _ ("Where the relevance went") : layer->title);
  gtk_label_set_text (self->subtitle, subtitle);
  gtk_widget_set_visible (GTK_WIDGET (self->subtitle), !is_whole);
  gtk_label_set_text (self->problem, layer->problem != NULL ? layer->problem : "");
  gtk_widget_set_visible (GTK_WIDGET (self->problem), layer->problem != NULL);
  gtk_widget_set_visible (self->hint, index == 0);
  bkl_rule_editor_set_row (self->editor, _ ("This layer"),
                           bkl_workbench_get_problem (workbench) == NULL ? layer->selector : NULL);
  bkl_widget_set_css_class (GTK_WIDGET (self->facts), "outdated", bkl_workbench_is_outdated (workbench));

  if (is_whole)
    show_whole_account (self, &explanation->account);
  else
    show_layer_account (self, layer, explanation != NULL ? &explanation->entries[index] : NULL);
}

static void
bkl_layer_pane_class_init (BklLayerPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_FACT_LIST);
  g_type_ensure (BKL_TYPE_RULE_EDITOR);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-layer-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, title);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, subtitle);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, problem);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, editor);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, facts);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, hint);
}

static void
bkl_layer_pane_init (BklLayerPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  bkl_rule_editor_show_summary (self->editor);
}

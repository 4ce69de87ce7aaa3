#include "ui/bkl-rule-editor.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/bkl-chooser.h"
#include "ui/bkl-resources.h"
#include "ui/bkl-rule-choice.h"
#include "ui/draw/bkl-wording.h"

struct _BklRuleEditor
{
  BklPane parent_instance;
  GtkLabel *title;
  GtkWidget *reset_button;
  BklChooser *chooser;
  GtkLabel *summary;
  GtkWidget *slider_row;
  GtkLabel *symbol;
  GtkRange *slider;
  GtkLabel *value;
  char *selector;
  BklRule rule;
};

G_DEFINE_FINAL_TYPE (BklRuleEditor, bkl_rule_editor, BKL_TYPE_PANE)

/* A slider runs from 0 to 1 and sets a rule's first parameter on a logarithmic scale. */
typedef struct
{
  const char *symbol;
  double least, most;
} Slider;

static const Slider sliders[BKL_N_RULES] = {
  [BKL_RULE_EPSILON] = { "ε", 1e-6, 10 },
  [BKL_RULE_ALPHABETA] = { "α", 1, 8 },
  [BKL_RULE_GAMMA] = { "γ", 0.01, 100 },
};

/* Rounded to two digits, so that the number shown is the number used. */
static double
get_slider_value (BklRuleEditor *self)
{
  const Slider *slider = &sliders[self->rule.kind];
  double value = slider->least * pow (slider->most / slider->least, gtk_range_get_value (self->slider));
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, "%.2g", value), NULL);
}

static void
show_slider (BklRuleEditor *self)
{
  const Slider *slider = &sliders[self->rule.kind];
  double value = self->rule.parameters[0];
  g_autofree char *number = bkl_word_number (value);
  g_autofree char *name = NULL;

  gtk_widget_set_visible (self->slider_row, slider->symbol != NULL);
  if (slider->symbol == NULL)
    return;

  /* Under the user's hand the knob stays where it is, between two rounded values. */
  if (get_slider_value (self) != value)
    gtk_range_set_value (self->slider,
                         log (MAX (value, slider->least) / slider->least) / log (slider->most / slider->least));
  gtk_label_set_text (self->symbol, slider->symbol);
  gtk_label_set_text (self->value, number);
  name = g_strdup_printf ("%s, %s", gtk_label_get_text (self->title), slider->symbol);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->slider), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT, number, -1);
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklRuleEditor *self = BKL_RULE_EDITOR (pane);
  BklRuleChoice choice = { 0 };
  BklOption options[BKL_N_RULES];
  guint n_options = 0;

  if (self->selector != NULL)
    choice = bkl_rule_choice_get (bkl_workbench_get_question (workbench), self->selector);
  gtk_widget_set_visible (GTK_WIDGET (self), choice.offered != 0);
  if (choice.offered == 0)
    return;

  for (guint kind = 0; kind < BKL_N_RULES; kind++)
    if (choice.offered & 1U << kind)
      options[n_options++] =
          (BklOption){ kind, _ (bkl_rule_get_info (kind)->title), _ (bkl_rule_get_info (kind)->summary) };
  self->rule = choice.rule;
  bkl_chooser_set_options (self->chooser, options, n_options, choice.rule.kind);
  gtk_label_set_text (self->summary, _ (bkl_rule_get_info (choice.rule.kind)->summary));
  gtk_widget_set_visible (self->reset_button, choice.is_changed);
  show_slider (self);
}

static void
set_rule (BklRuleEditor *self, const BklRule *rule, const char *control)
{
  BklQuestion *question = bkl_pane_copy_question (BKL_PANE (self));

  bkl_rule_choice_set (question, self->selector, rule);
  bkl_workbench_adjust (bkl_pane_get_workbench (BKL_PANE (self)), question, control);
}

static void
on_rule_chosen (BklRuleEditor *self, guint kind)
{
  set_rule (self, &bkl_rule_get_info (kind)->defaults, NULL);
}

static void
on_slider_moved (BklRuleEditor *self)
{
  BklRule rule = self->rule;

  if (bkl_pane_is_updating (BKL_PANE (self)) || sliders[rule.kind].symbol == NULL)
    return;
  rule.parameters[0] = get_slider_value (self);
  if (rule.kind == BKL_RULE_ALPHABETA)
    rule.parameters[1] = rule.parameters[0] - 1;
  if (rule.parameters[0] != self->rule.parameters[0])
    set_rule (self, &rule, self->selector);
}

static void
reset (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  set_rule (BKL_RULE_EDITOR (widget), NULL, NULL);
}

void
bkl_rule_editor_set_row (BklRuleEditor *self, const char *title, const char *selector)
{
  g_free (self->selector);
  self->selector = g_strdup (selector);
  gtk_label_set_text (self->title, title);
  bkl_chooser_set_name (self->chooser, title);
  bkl_pane_update (BKL_PANE (self));
}

void
bkl_rule_editor_show_summary (BklRuleEditor *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->summary), TRUE);
}

static void
bkl_rule_editor_finalize (GObject *object)
{
  g_free (BKL_RULE_EDITOR (object)->selector);
  G_OBJECT_CLASS (bkl_rule_editor_parent_class)->finalize (object);
}

static void
bkl_rule_editor_class_init (BklRuleEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = bkl_rule_editor_finalize;
  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_CHOOSER);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-rule-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, title);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, reset_button);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, chooser);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, summary);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, slider_row);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, symbol);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, slider);
  gtk_widget_class_bind_template_child (widget_class, BklRuleEditor, value);
  gtk_widget_class_bind_template_callback (widget_class, on_rule_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_slider_moved);
  gtk_widget_class_install_action (widget_class, "rule.reset", NULL, reset);
}

/* Scrolling the side pane must not change a rule whose slider passes under the pointer. */
static void
ignore_scrolling (GtkWidget *slider)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (slider);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_EVENT_CONTROLLER_SCROLL (controller))
        gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (controller), GTK_PHASE_NONE);
    }
}

static void
bkl_rule_editor_init (BklRuleEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ignore_scrolling (GTK_WIDGET (self->slider));
}

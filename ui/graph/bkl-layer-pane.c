#include "ui/graph/bkl-layer-pane.h"

#include <glib/gi18n.h>

#include "engine/passes/bkl-choice.h"
#include "ui/draw/bkl-wording.h"
#include "ui/graph/bkl-value-plots.h"
#include "ui/panes/bkl-rule-editor.h"
#include "ui/widgets/bkl-fact-list.h"
#include "ui/widgets/bkl-resources.h"

/* Of more, only the count is shown. */
#define MOST_NAMED 8

struct _BklLayerPane
{
  BklPane parent_instance;
  GtkLabel *title;
  GtkLabel *subtitle;
  GtkLabel *problem;
  BklRuleEditor *editor;
  BklFactList *facts, *parameters, *costs;
  GtkWidget *hint;
};

G_DEFINE_FINAL_TYPE (BklLayerPane, bkl_layer_pane, BKL_TYPE_PANE)

/* A card's or a block's layers together; for the input, the whole model's. */
typedef struct
{
  BklEntry entry;
  BklCost cost;
  guint64 n_parameters;
  guint n_named;
  const BklParameter *named[MOST_NAMED];
} Sum;

static void
add_entry (Sum *sum, const BklOutline *outline, guint part, const BklEntry *entry)
{
  sum->entry.absorbed += entry->absorbed;
  sum->entry.apart += entry->apart;
  sum->entry.unexplained += entry->unexplained;
  for (const BklShare *share = entry->shares; share < entry->shares + entry->n_shares; share++)
    if (!bkl_outline_holds (outline, part, outline->card_of_layer[share->to]))
      sum->entry.leaves += share->positive + share->negative;
}

static void
add_cost (BklCost *sum, const BklCost *cost)
{
  sum->parameter_bytes += cost->parameter_bytes;
  sum->trace_bytes += cost->trace_bytes;
  sum->relevance_bytes += cost->relevance_bytes;
  sum->forward_ms += cost->forward_ms;
  sum->backward_ms += cost->backward_ms;
}

static Sum
sum_up (const BklOutline *outline, guint part, const BklEntry *entries, const BklCost *costs)
{
  Sum sum = { .n_named = 0 };

  if (entries != NULL)
    {
      sum.entry.positive = entries[outline->parts[part].output].positive;
      sum.entry.map.off_grid = entries[outline->parts[part].output].map.off_grid;
      sum.entry.negative = entries[outline->parts[part].output].negative;
    }

  for (guint i = 0; i < outline->model->n_layers; i++)
    {
      const BklLayer *layer = &outline->model->layers[i];

      if (part > 0 && !bkl_outline_holds (outline, part, outline->card_of_layer[i]))
        continue;
      sum.n_parameters += layer->n_parameters;
      for (guint k = 0; k < layer->parameters->len; k++, sum.n_named++)
        if (sum.n_named < MOST_NAMED)
          sum.named[sum.n_named] = &g_array_index (layer->parameters, BklParameter, k);
      if (entries != NULL)
        add_entry (&sum, outline, part, &entries[i]);
      if (costs != NULL)
        add_cost (&sum.cost, &costs[i]);
    }
  return sum;
}

/* Within its layer, a parameter needs only the end of its name. */
static const char *
shorten (const char *name, const BklPart *part, const BklOutline *outline)
{
  const char *block = part->parent != BKL_NO_PART ? outline->parts[part->parent].title : "";

  return g_str_has_prefix (name, block) && name[strlen (block)] == '.' ? name + strlen (block) + 1 : name;
}

static void
show_parameters (BklLayerPane *self, const BklOutline *outline, const BklPart *part, const Sum *sum)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *count = g_strdup_printf ("%'" G_GUINT64_FORMAT, sum->n_parameters);
  BklFact facts[MOST_NAMED + 1] = { { _ ("Parameters"), sum->n_parameters > 0 ? count : NULL, NULL, FALSE } };
  guint n_named = sum->n_named <= MOST_NAMED ? sum->n_named : 0;

  for (guint i = 0; i < n_named; i++)
    {
      g_ptr_array_add (texts, bkl_shape_to_string (&sum->named[i]->shape));
      facts[i + 1] =
          (BklFact){ shorten (sum->named[i]->name, part, outline), texts->pdata[i], sum->named[i]->name, FALSE };
    }
  bkl_fact_list_set (self->parameters, facts, n_named + 1);
}

static char *
word_bytes (gint64 bytes)
{
  return bytes > 0 ? g_format_size ((guint64) bytes) : NULL;
}

static char *
word_time (double milliseconds)
{
  g_autofree char *number = bkl_word_number (milliseconds);

  /* Translators: a time in milliseconds. */
  return milliseconds > 0 ? g_strdup_printf (_ ("%s ms"), number) : NULL;
}

static void
show_costs (BklLayerPane *self, const Sum *sum)
{
  g_autofree char *host = word_bytes ((gint64) (sum->n_parameters * sizeof (float)));
  g_autofree char *device = word_bytes (sum->cost.parameter_bytes);
  g_autofree char *trace = word_bytes (sum->cost.trace_bytes);
  g_autofree char *relevance = word_bytes (sum->cost.relevance_bytes);
  g_autofree char *forward = word_time (sum->cost.forward_ms);
  g_autofree char *backward = word_time (sum->cost.backward_ms);
  const char *timed = _ ("Under the preset’s rules: the least of a few runs on its own");
  const BklFact facts[] = {
    { _ ("Parameters, host"), host, _ ("The weights as they were read"), FALSE },
    { _ ("Parameters, device"), device, _ ("The device’s own copies, as the preset’s rules need them"), FALSE },
    { _ ("Trace, device"), trace, _ ("What is kept of a picture’s forward pass"), FALSE },
    { _ ("Relevance, device"), relevance, _ ("What is kept for a target; shared scratch memory is not counted"),
      FALSE },
    { _ ("Time, forward"), forward, timed, FALSE },
    { _ ("Time, backward"), backward, timed, FALSE },
  };

  bkl_fact_list_set (self->costs, facts, G_N_ELEMENTS (facts));
}

static void
show_whole_account (BklLayerPane *self, const BklAccount *account)
{
  g_autofree char *start = bkl_word_signed (account->start);
  g_autofree char *input = bkl_word_signed (account->input);
  g_autofree char *absorbed = bkl_word_signed (account->absorbed);
  g_autofree char *apart = account->apart != 0 ? bkl_word_signed (account->apart) : NULL;
  g_autofree char *unexplained = bkl_word_signed (account->unexplained);
  const BklFact facts[] = {
    { _ ("Starts at the logits"), start, _ ("The target’s logit, less the rival’s"), FALSE },
    { _ ("Reaches the input"), input, _ ("The sum of the input’s heatmap"), FALSE },
    { _ ("Absorbed"), absorbed, _ ("Taken by biases, constants and stabilisers"), FALSE },
    { _ ("Lost in softmax"), apart, _ ("A softmax does not conserve relevance; a negative number is a gain"), FALSE },
    { _ ("Unexplained"), unexplained, _ ("What is left over; it should be no more than rounding"), !account->balances },
    { _ ("Balances"), account->balances ? _ ("yes") : _ ("no"),
      _ ("Whether under a thousandth of each layer’s relevance is unexplained"), !account->balances },
  };

  bkl_fact_list_set (self->facts, facts, G_N_ELEMENTS (facts));
}

static char *
word_amount (gboolean is_known, double amount)
{
  return is_known ? bkl_word_signed (amount) : NULL;
}

static void
show_account (BklLayerPane *self, const char *fixed_rule, const BklExplanation *explanation, const BklEntry *entry)
{
  gboolean is_lrp = explanation != NULL && explanation->question->method == BKL_METHOD_LRP;
  g_autofree char *positive = word_amount (explanation != NULL && !entry->map.is_missing, entry->positive);
  g_autofree char *negative = word_amount (explanation != NULL && !entry->map.is_missing, entry->negative);
  g_autofree char *leaves = word_amount (is_lrp, entry->leaves);
  g_autofree char *absorbed = word_amount (is_lrp, entry->absorbed);
  g_autofree char *off_grid = word_amount (entry->map.off_grid != 0, entry->map.off_grid);
  g_autofree char *apart = word_amount (is_lrp && entry->apart != 0, entry->apart);
  g_autofree char *unexplained = word_amount (is_lrp, entry->unexplained);
  const BklFact facts[] = {
    { _ ("Rule"), is_lrp ? fixed_rule : NULL, _ ("This kind of layer offers no choice"), FALSE },
    { _ ("Arrives, for"), positive, _ ("The positive relevance at its output"), FALSE },
    { _ ("Arrives, against"), negative, _ ("The negative relevance at its output"), FALSE },
    { _ ("On extra tokens"), off_grid, _ ("On class and register tokens, which have no place in the map"), FALSE },
    { _ ("Leaves"), leaves, _ ("What goes on to its inputs"), FALSE },
    { _ ("Absorbed"), absorbed, _ ("Taken by biases, constants and stabilisers"), FALSE },
    { _ ("Lost in softmax"), apart, _ ("A softmax does not conserve relevance; a negative number is a gain"), FALSE },
    { _ ("Unexplained"), unexplained, _ ("What is left over; it should be no more than rounding"), FALSE },
  };

  bkl_fact_list_set (self->facts, facts, G_N_ELEMENTS (facts));
}

static char *
word_subtitle (const BklOutline *outline, guint index)
{
  const BklPart *part = &outline->parts[index];
  const BklLayer *layers = outline->model->layers, *first = &layers[part->layer];
  g_autofree char *type = bkl_word_part (outline, index, FALSE);
  g_autofree char *from = first->n_inputs > 0 ? bkl_word_shape (&layers[first->inputs[0]]) : NULL;
  g_autofree char *to = bkl_word_shape (&layers[part->output]);

  if (from == NULL || g_str_equal (from, to))
    return g_strdup_printf ("%s\n%s", type, to);
  return g_strdup_printf ("%s\n%s → %s", type, from, to);
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklLayerPane *self = BKL_LAYER_PANE (pane);
  const BklExplanation *explanation = workbench->answers->explanation;
  const BklOutline *outline = workbench->cursor->outline;
  guint index = workbench->cursor->part;
  const BklPart *part = &outline->parts[index];
  const BklLayer *layer = &outline->model->layers[part->layer];
  gboolean is_whole = index == 0 && explanation != NULL && explanation->question->method == BKL_METHOD_LRP;
  gboolean has_rules = workbench->document->problem == NULL && workbench->document->question->method == BKL_METHOD_LRP;
  g_autofree char *subtitle = word_subtitle (outline, index);
  g_autofree char *selector = part->is_block ? bkl_selector_for_block (part->title) : g_strdup (layer->selector);
  Sum sum = sum_up (outline, index, explanation != NULL ? explanation->entries : NULL, workbench->answers->costs);

  gtk_label_set_text (self->title, is_whole ? _ ("Where the relevance went") : part->title);
  gtk_label_set_text (self->subtitle, subtitle);
  bkl_widget_set_tooltip (GTK_WIDGET (self->title), part->is_block || is_whole ? NULL : layer->name);
  gtk_widget_set_visible (GTK_WIDGET (self->subtitle), !is_whole);
  gtk_label_set_text (self->problem, layer->problem != NULL ? layer->problem : "");
  gtk_widget_set_visible (GTK_WIDGET (self->problem), layer->problem != NULL);
  gtk_widget_set_visible (self->hint, index == 0);
  bkl_rule_editor_set_row (self->editor, part->is_block ? _ ("This block") : _ ("This layer"),
                           has_rules ? selector : NULL);
  bkl_widget_set_css_class (GTK_WIDGET (self->facts), "outdated", workbench->answers->is_outdated);
  if (is_whole)
    show_whole_account (self, &explanation->account);
  else
    show_account (self, layer->rules == 0 && !part->is_block ? layer->fixed_rule : NULL, explanation, &sum.entry);
  show_parameters (self, outline, part, &sum);
  show_costs (self, &sum);
}

static void
bkl_layer_pane_class_init (BklLayerPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->watches = "question explanation costs is-outdated outline part";
  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_FACT_LIST);
  g_type_ensure (BKL_TYPE_RULE_EDITOR);
  g_type_ensure (BKL_TYPE_VALUE_PLOTS);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-layer-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, title);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, subtitle);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, problem);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, editor);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, facts);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, parameters);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, costs);
  gtk_widget_class_bind_template_child (widget_class, BklLayerPane, hint);
}

static void
bkl_layer_pane_init (BklLayerPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  bkl_rule_editor_show_summary (self->editor);
}

#include "ui/panes/bkl-input-pane.h"

#include <glib/gi18n.h>

#include "ui/draw/bkl-wording.h"
#include "ui/panes/bkl-settings-editor.h"
#include "ui/widgets/bkl-dialog.h"
#include "ui/widgets/bkl-fact-list.h"
#include "ui/widgets/bkl-resources.h"

struct _BklInputPane
{
  BklPane parent_instance;
  BklFactList *facts;
  GtkLabel *brief, *guessed, *remarks;
  GtkPopover *details;
};

G_DEFINE_FINAL_TYPE (BklInputPane, bkl_input_pane, BKL_TYPE_PANE)

static const struct
{
  BklSetting setting;
  const char *title;
} rows[] = {
  { BKL_SETTING_SIZE, N_ ("Size") },     { BKL_SETTING_FIT, N_ ("Fit") },
  { BKL_SETTING_FILTER, N_ ("Filter") }, { BKL_SETTING_LEVELS, N_ ("Levels") },
  { BKL_SETTING_MEAN, N_ ("Mean") },     { BKL_SETTING_STD, N_ ("Deviation") },
  { BKL_SETTING_BGR, N_ ("Channels") },  { BKL_SETTING_HEAD, N_ ("Head") },
  { BKL_SETTING_LOGITS, N_ ("Logits") }, { BKL_SETTING_LABELS, N_ ("Labels") },
  { BKL_SETTING_TASK, N_ ("Task") },     { BKL_SETTING_ARCHITECTURE, N_ ("Architecture") },
};

static char *
word_channels (const double *values, guint n_channels)
{
  GString *text = g_string_new (NULL);
  guint n = n_channels == 1 || (values[0] == values[1] && values[1] == values[2]) ? 1 : 3;

  for (guint i = 0; i < n; i++)
    {
      g_autofree char *number = bkl_word_number (values[i]);

      g_string_append_printf (text, "%s%s", i > 0 ? " " : "", number);
    }
  return g_string_free (text, FALSE);
}

static char *
word_fit (const BklSettings *settings)
{
  g_autofree char *percent = bkl_word_number (100 * settings->crop);

  if (settings->fit == BKL_FIT_CROP)
    return g_strdup_printf (_ ("centre crop, %s%%"), percent);
  if (settings->fit == BKL_FIT_SQUASH)
    return g_strdup_printf (_ ("stretched, then cropped to %s%%"), percent);
  if (settings->fit == BKL_FIT_SIDES)
    return g_strdup (_ ("in its own proportions"));
  return g_strdup (settings->fit == BKL_FIT_PAD ? _ ("padded") : _ ("stretched"));
}

/* NULL for what is not worth a row. */
static char *
word_setting (const BklSettings *settings, BklSetting setting, guint n_channels)
{
  g_autofree char *option = bkl_settings_to_string (settings, setting);

  switch (setting)
    {
    case BKL_SETTING_SIZE:
      return g_strdup_printf ("%u × %u", settings->height, settings->width);
    case BKL_SETTING_FIT:
      return word_fit (settings);
    case BKL_SETTING_FILTER:
      /* Translators: the name of a filter, such as “bilinear”. */
      return settings->antialias ? g_strdup (option) : g_strdup_printf (_ ("%s, no antialiasing"), option);
    case BKL_SETTING_LEVELS:
      return settings->levels == BKL_LEVELS_FORMAT || settings->levels == BKL_LEVELS_DECLARED ? NULL
                                                                                              : g_strdup (option);
    case BKL_SETTING_MEAN:
      return word_channels (settings->mean, n_channels);
    case BKL_SETTING_STD:
      return word_channels (settings->std, n_channels);
    case BKL_SETTING_BGR:
      if (n_channels == 1)
        return g_strdup (_ ("grey"));
      return g_strdup (settings->bgr ? "BGR" : "RGB");
    case BKL_SETTING_LOGITS:
    case BKL_SETTING_ARCHITECTURE:
      return *option != '\0' ? g_utf8_make_valid (option, -1) : NULL;
    case BKL_SETTING_LABELS:
      return g_strdup (settings->labels != NULL ? option : _ ("none"));
    default:
      return g_strdup (option);
    }
}

/* It is in view whatever the window's size. */
static void
show_brief (BklInputPane *self, const BklModel *model, const char *guesses)
{
  g_autofree char *fit = word_fit (&model->settings);
  g_autofree char *brief = g_strdup_printf ("%u × %u, %s", model->settings.height, model->settings.width, fit);

  /* Translators: the names of settings. */
  g_autofree char *guessed = g_strdup_printf (_ ("Guessed: %s"), guesses);
  gboolean has_remark = FALSE;

  for (guint i = 0; i < model->notices->len; i++)
    has_remark |= ((const BklNotice *) model->notices->pdata[i])->kind != BKL_NOTICE_GUESS;
  gtk_label_set_text (self->brief, brief);
  gtk_label_set_text (self->guessed, *guesses != '\0' ? guessed : _ ("There are remarks on this model"));
  gtk_widget_set_visible (GTK_WIDGET (self->guessed), *guesses != '\0' || has_remark);
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklInputPane *self = BKL_INPUT_PANE (pane);
  const BklQuestion *question = workbench->document->question;
  const BklModel *model = question->model;
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) remarks = g_string_new (NULL);
  BklFact facts[G_N_ELEMENTS (rows)];
  g_autoptr (GString) guesses = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    {
      BklSource source = question->model->settings.sources[rows[i].setting];
      char *value = word_setting (&question->model->settings, rows[i].setting, model->facts.channels);
      gboolean is_guess = (source == BKL_SOURCE_GUESS || source == BKL_SOURCE_FOLDERS) && value != NULL;

      /* Translators: a setting's name, marked as a guess. */
      char *name = is_guess ? g_strdup_printf (_ ("%s*"), _ (rows[i].title)) : g_strdup (_ (rows[i].title));

      facts[i] = (BklFact){ name, value, bkl_source_get_description (source), is_guess };
      if (is_guess)
        g_string_append_printf (guesses, "%s%s", guesses->len > 0 ? ", " : "", _ (rows[i].title));
      g_ptr_array_add (texts, name);
      g_ptr_array_add (texts, value);
    }
  bkl_fact_list_set (self->facts, facts, G_N_ELEMENTS (facts));

  show_brief (self, model, guesses->str);
  if (guesses->len > 0)
    g_string_append (remarks, _ ("* Guessed: the model does not say. A wrong guess spoils its predictions."));
  for (guint i = 0; i < model->notices->len; i++)
    {
      const BklNotice *notice = model->notices->pdata[i];

      if (notice->kind != BKL_NOTICE_GUESS)
        g_string_append_printf (remarks, "%s%s", remarks->len > 0 ? "\n" : "", notice->text);
    }
  gtk_label_set_text (self->remarks, remarks->str);
  gtk_widget_set_visible (GTK_WIDGET (self->remarks), remarks->len > 0);
}

static void
correct (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  GtkWidget *editor = g_object_new (BKL_TYPE_SETTINGS_EDITOR, NULL);

  bkl_pane_set_workbench (BKL_PANE (editor), bkl_pane_get_workbench (BKL_PANE (widget)));
  gtk_popover_popdown (BKL_INPUT_PANE (widget)->details);
  bkl_dialog_show (widget, _ ("What the Model Sees"), editor, FALSE);
}

static void
bkl_input_pane_class_init (BklInputPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->watches = "model";
  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_FACT_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-input-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, BklInputPane, facts);
  gtk_widget_class_bind_template_child (widget_class, BklInputPane, brief);
  gtk_widget_class_bind_template_child (widget_class, BklInputPane, guessed);
  gtk_widget_class_bind_template_child (widget_class, BklInputPane, remarks);
  gtk_widget_class_bind_template_child (widget_class, BklInputPane, details);
  gtk_widget_class_install_action (widget_class, "input.correct", NULL, correct);
}

static void
bkl_input_pane_init (BklInputPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

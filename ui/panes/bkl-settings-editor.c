#include "ui/panes/bkl-settings-editor.h"

#include <glib/gi18n.h>
#include <langinfo.h>

#include "engine/base/bkl-numbers.h"
#include "engine/model/bkl-recipes.h"
#include "ui/widgets/bkl-banner.h"
#include "ui/widgets/bkl-compat.h"
#include "ui/widgets/bkl-resources.h"

struct _BklSettingsEditor
{
  BklPane parent_instance;
  BklBanner *mistake;
  GtkGrid *grid;
  GtkLabel *remark;
  GtkWidget *controls[BKL_N_SETTINGS];
  GtkLabel *sources[BKL_N_SETTINGS];
  gconstpointer shown; /* the model whose settings the controls have */
};

G_DEFINE_FINAL_TYPE (BklSettingsEditor, bkl_settings_editor, BKL_TYPE_PANE)

/* A setting is typed, or is one of a few words, which have titles. */
static const struct
{
  const char *title, *hint;
  const char *words[BKL_N_TASKS], *titles[BKL_N_TASKS];
} rows[BKL_N_SETTINGS] = {
  [BKL_SETTING_SIZE] = { .title = N_ ("Size"), .hint = N_ ("Height and width, as in 224x224") },
  [BKL_SETTING_FIT] = { .title = N_ ("Fit"), .hint = N_ ("stretch, pad, or a centre crop such as crop:0.875") },
  [BKL_SETTING_MARGIN] = { N_ ("Odd margins"),
                           NULL,
                           { "round", "floor" },
                           { N_ ("As in torchvision"), N_ ("As in transformers") } },
  [BKL_SETTING_ALPHA] = { .title = N_ ("Transparency"),
                          .hint = N_ ("white, black, a colour such as 128,128,128, or drop") },
  [BKL_SETTING_EXIF] = { N_ ("Orientation"), NULL, { "true", "false" }, { N_ ("Upright"), N_ ("As stored") } },
  [BKL_SETTING_FILTER] = { N_ ("Filter"),
                           NULL,
                           { "nearest", "bilinear", "bicubic" },
                           { N_ ("Nearest"), N_ ("Bilinear"), N_ ("Bicubic") } },
  [BKL_SETTING_ANTIALIAS] = { N_ ("Antialiasing"),
                              NULL,
                              { "true", "false" },
                              { N_ ("On, as in Pillow"), N_ ("Off, as in OpenCV") } },
  [BKL_SETTING_LEVELS] = { .title = N_ ("Levels"),
                           .hint = N_ ("declared, format, auto, or the stored black and white, as in 0,4095") },
  [BKL_SETTING_MEAN] = { .title = N_ ("Mean"),
                         .hint = N_ ("Subtracted from values between 0 and 1: one number, or three") },
  [BKL_SETTING_STD] = { .title = N_ ("Deviation"), .hint = N_ ("What they are then divided by: one number, or three") },
  [BKL_SETTING_BGR] = { N_ ("Channels"), NULL, { "false", "true" }, { N_ ("RGB"), N_ ("BGR") } },
  [BKL_SETTING_HEAD] = { N_ ("Head"),
                         NULL,
                         { "softmax", "sigmoid", "none" },
                         { N_ ("Softmax: one class"), N_ ("Sigmoid: any classes"), N_ ("None: raw logits") } },
  [BKL_SETTING_TASK] = { N_ ("Task"),
                         NULL,
                         { "classify", "detect", "segment", "regress", "embed", "none" },
                         { N_ ("Classes"), N_ ("Objects"), N_ ("Regions"), N_ ("Values"), N_ ("An embedding"),
                           N_ ("None: any tensor") } },
  [BKL_SETTING_MIN_SCORE] = { .title = N_ ("Least score"), .hint = N_ ("Objects that score less are dropped") },
  [BKL_SETTING_IOU] = { .title = N_ ("Overlap"), .hint = N_ ("Objects that overlap a better one by more are dropped") },
  [BKL_SETTING_PROTOTYPES] = { .title = N_ ("Prototypes"),
                               .hint = N_ ("A table of labels and vectors, which become the classes") },
  [BKL_SETTING_LOGITS] = { .title = N_ ("Logits"), .hint = N_ ("The output or inner tensor that holds the logits") },
  [BKL_SETTING_ARCHITECTURE] = { .title = N_ ("Architecture"),
                                 .hint = N_ ("The network of weights that do not tell theirs") },
  [BKL_SETTING_LABELS] = { .title = N_ ("Labels"), .hint = N_ ("The classes’ names in their order, as in cat, dog") },
};

/* More are not shown, and come from a file. */
#define MOST_TYPED_LABELS 30

static const struct
{
  const char *word, *title;
} fits[] = {
  { "stretch", N_ ("Stretch it") },
  { "crop:0.875", N_ ("Crop the middle 87.5%, as for ImageNet") },
  { "crop:1", N_ ("Crop the largest middle") },
  { "pad", N_ ("Pad it with black") },
  { "pad:114", N_ ("Pad it with grey, as for YOLO") },
};

static char *
spell (const BklSettings *settings, BklSetting setting)
{
  gboolean can_be_typed = settings->labels != NULL && g_strv_length (settings->labels) <= MOST_TYPED_LABELS;

  if (setting != BKL_SETTING_LABELS)
    return bkl_settings_to_string (settings, setting);
  for (guint i = 0; can_be_typed && settings->labels[i] != NULL; i++)
    can_be_typed = strchr (settings->labels[i], ',') == NULL;
  return can_be_typed ? g_strjoinv (", ", settings->labels) : g_strdup ("");
}

static gboolean
applies (const BklSettings *settings, BklSetting setting)
{
  if (setting == BKL_SETTING_PROTOTYPES)
    return settings->task == BKL_TASK_EMBED;
  if (setting == BKL_SETTING_ARCHITECTURE)
    return settings->architecture != NULL;
  return (setting != BKL_SETTING_MIN_SCORE && setting != BKL_SETTING_IOU) || settings->task == BKL_TASK_DETECT;
}

static void
show_value (BklSettingsEditor *self, const BklSettings *settings, BklSetting setting)
{
  g_autofree char *text = spell (settings, setting);
  GtkWidget *control = self->controls[setting];

  for (int column = 0; column < 3; column++)
    gtk_widget_set_visible (gtk_grid_get_child_at (self->grid, column, setting), applies (settings, setting));

  gtk_label_set_text (self->sources[setting], bkl_source_get_description (settings->sources[setting]));
  bkl_widget_set_css_class (GTK_WIDGET (self->sources[setting]), "warning",
                            settings->sources[setting] == BKL_SOURCE_GUESS);
  if (GTK_IS_ENTRY (control))
    gtk_editable_set_text (GTK_EDITABLE (control), text);
  for (guint i = 0; i < G_N_ELEMENTS (rows[setting].words); i++)
    if (g_strcmp0 (rows[setting].words[i], text) == 0)
      gtk_drop_down_set_selected (GTK_DROP_DOWN (control), i);
}

static void
update (BklPane *pane, BklWorkbench *workbench)
{
  BklSettingsEditor *self = BKL_SETTINGS_EDITOR (pane);
  const BklQuestion *question = workbench->document->question;

  /* What is being typed stays while answers come and go. */
  if (self->shown == question->model)
    return;
  self->shown = question->model;
  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    show_value (self, &question->model->settings, setting);
  gtk_label_set_text (self->remark,
                      bkl_model_name_is_path (question->model->name)
                          ? _ ("Corrections are kept in a file beside the model, which backlit-cli reads too.")
                          : _ ("This model is not a file of yours, so only a saved session keeps corrections."));
}

static void
correct_by_name (BklSettingsEditor *self, const char *name, const char *text)
{
  BklWorkbench *workbench = bkl_pane_get_workbench (BKL_PANE (self));
  g_auto (BklSettings) settings = { 0 };
  g_autoptr (GError) error = NULL;

  bkl_settings_copy (&workbench->document->question->model->settings, &settings);
  if (bkl_settings_parse (&settings, name, text, &error))
    bkl_opener_correct (workbench->opener, &settings);
  bkl_banner_set_message (self->mistake, error != NULL ? error->message : NULL);
}

static void
correct (BklSettingsEditor *self, BklSetting setting, const char *text)
{
  correct_by_name (self, bkl_setting_get_name (setting), text);
}

static void
choose (GtkWidget *widget, const char *action, GVariant *word)
{
  correct_by_name (BKL_SETTINGS_EDITOR (widget), strchr (action, '.') + 1, g_variant_get_string (word, NULL));
}

static void
type_labels (BklSettingsEditor *self, const char *text)
{
  BklWorkbench *workbench = bkl_pane_get_workbench (BKL_PANE (self));
  const BklModel *model = workbench->document->model;
  g_auto (GStrv) labels = g_strsplit (text, ",", -1);
  g_auto (BklSettings) settings = { 0 };
  g_autofree char *mistake = g_strdup_printf (
      g_dngettext (NULL, "The model has %u class. Type a label for it.",
                   "The model has %u classes. Type a label for each, with commas between them.", model->n_classes),
      model->n_classes);
  gboolean is_whole = g_strv_length (labels) == model->n_classes;

  for (guint i = 0; labels[i] != NULL; i++)
    is_whole &= *g_strstrip (labels[i]) != '\0';
  bkl_banner_set_message (self->mistake, is_whole ? NULL : mistake);
  if (!is_whole)
    return;
  bkl_settings_copy (&model->settings, &settings);
  settings.sources[BKL_SETTING_LABELS] = BKL_SOURCE_NONE;
  bkl_settings_offer_labels (&settings, BKL_SOURCE_USER, g_steal_pointer (&labels), NULL);
  bkl_opener_correct (workbench->opener, &settings);
}

static BklSetting
find_setting (BklSettingsEditor *self, gpointer control)
{
  BklSetting setting = 0;

  while (self->controls[setting] != control)
    setting++;
  return setting;
}

static void
on_typed (BklSettingsEditor *self, GtkEditable *entry)
{
  BklSetting setting = find_setting (self, entry);
  const char *typed = gtk_editable_get_text (entry);
  g_autofree char *text =
      *nl_langinfo (RADIXCHAR) == ',' && setting < BKL_SETTING_LOGITS && setting != BKL_SETTING_ALPHA
          ? bkl_numbers_from_commas (typed, setting == BKL_SETTING_LEVELS ? 2 : 1)
          : g_strdup (typed);

  if (setting == BKL_SETTING_LABELS)
    type_labels (self, text);
  else
    correct (self, setting, text);
}

static void
on_focus_left (BklSettingsEditor *self, GtkEventController *focus)
{
  GtkWidget *entry = gtk_event_controller_get_widget (focus);
  BklWorkbench *workbench = bkl_pane_get_workbench (BKL_PANE (self));
  g_autofree char *text =
      workbench != NULL ? spell (&workbench->document->question->model->settings, find_setting (self, entry)) : NULL;

  if (text != NULL && !g_str_equal (text, gtk_editable_get_text (GTK_EDITABLE (entry))))
    on_typed (self, GTK_EDITABLE (entry));
}

static void
on_selected (BklSettingsEditor *self, GParamSpec *property G_GNUC_UNUSED, GtkDropDown *drop_down)
{
  BklSetting setting = find_setting (self, drop_down);

  if (!bkl_pane_is_updating (BKL_PANE (self)) && gtk_drop_down_get_selected (drop_down) != GTK_INVALID_LIST_POSITION)
    correct (self, setting, rows[setting].words[gtk_drop_down_get_selected (drop_down)]);
}

static void
on_labels_chosen (gpointer origin, const char *const *paths)
{
  correct (origin, BKL_SETTING_LABELS, paths[0]);
}

static void
choose_labels (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  BklFileRequest request = { .title = _ ("Open Labels"),
                             .filter = bkl_file_filter_new (_ ("Text, CSV and JSON"), "txt") };

  gtk_file_filter_add_suffix (request.filter, "csv");
  gtk_file_filter_add_suffix (request.filter, "json");
  bkl_compat_choose_files (widget, &request, on_labels_chosen);
}

static void
drop (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  bkl_banner_set_message (BKL_SETTINGS_EDITOR (widget)->mistake, NULL);
  bkl_opener_correct (bkl_pane_get_workbench (BKL_PANE (widget))->opener, NULL);
}

static GtkWidget *
new_control (BklSettingsEditor *self, BklSetting setting)
{
  const char *titles[G_N_ELEMENTS (rows[0].titles) + 1] = { NULL };
  GtkEventController *focus;
  GtkWidget *control;

  for (guint i = 0; i < G_N_ELEMENTS (rows[0].titles) && rows[setting].titles[i] != NULL; i++)
    titles[i] = _ (rows[setting].titles[i]);
  if (titles[0] != NULL)
    {
      control = gtk_drop_down_new_from_strings (titles);
      g_signal_connect_swapped (control, "notify::selected", G_CALLBACK (on_selected), self);
      return control;
    }
  control = gtk_entry_new ();
  focus = gtk_event_controller_focus_new ();
  g_signal_connect_swapped (control, "activate", G_CALLBACK (on_typed), self);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_focus_left), self);
  gtk_widget_add_controller (control, focus);
  return control;
}

static void
add_choice (GMenu *menu, const char *title, const char *action, const char *word)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (_ (title), NULL);

  g_menu_item_set_action_and_target (item, action, "s", word);
  g_menu_append_item (menu, item);
}

/* The control, with a button for the usual values if there are any. */
static GtkWidget *
add_offers (GtkWidget *control, BklSetting setting)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  const char *name = setting == BKL_SETTING_LABELS ? _ ("Open a file of labels") : _ ("Choose a usual one");
  GtkWidget *box, *button;

  for (guint i = 0; setting == BKL_SETTING_FIT && i < G_N_ELEMENTS (fits); i++)
    add_choice (menu, fits[i].title, "settings.fit", fits[i].word);
  for (guint i = 0; setting == BKL_SETTING_MEAN && i < BKL_N_RECIPES; i++)
    add_choice (menu, bkl_recipes[i].title, "settings.normalise", bkl_recipes[i].name);
  if (setting == BKL_SETTING_LABELS)
    button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic", "action-name",
                           "settings.choose-labels", NULL);
  else if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) > 0)
    button = g_object_new (GTK_TYPE_MENU_BUTTON, "menu-model", menu, NULL);
  else
    return control;
  box = g_object_new (GTK_TYPE_BOX, "css-classes", (const char *[]){ "linked", "horizontal", NULL }, NULL);
  bkl_widget_set_tooltip (button, name);
  bkl_widget_set_accessible_name (button, name);
  gtk_box_append (GTK_BOX (box), control);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

static void
bkl_settings_editor_class_init (BklSettingsEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  BKL_PANE_CLASS (klass)->watches = "model";
  BKL_PANE_CLASS (klass)->update = update;
  g_type_ensure (BKL_TYPE_BANNER);
  gtk_widget_class_set_template_from_resource (widget_class, BKL_RESOURCE_PATH "/bkl-settings-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, BklSettingsEditor, mistake);
  gtk_widget_class_bind_template_child (widget_class, BklSettingsEditor, grid);
  gtk_widget_class_bind_template_child (widget_class, BklSettingsEditor, remark);
  gtk_widget_class_install_action (widget_class, "settings.choose-labels", NULL, choose_labels);
  gtk_widget_class_install_action (widget_class, "settings.fit", "s", choose);
  gtk_widget_class_install_action (widget_class, "settings.normalise", "s", choose);
  gtk_widget_class_install_action (widget_class, "settings.drop", NULL, drop);
}

static void
bkl_settings_editor_init (BklSettingsEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (int i = 0; i < BKL_N_SETTINGS; i++)
    {
      self->controls[i] = new_control (self, i);
      self->sources[i] =
          g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "width-chars", 16, "max-width-chars", 16, NULL);
      gtk_widget_add_css_class (GTK_WIDGET (self->sources[i]), "caption");
      gtk_widget_set_hexpand (self->controls[i], TRUE);
      bkl_widget_set_tooltip (self->controls[i], rows[i].hint != NULL ? _ (rows[i].hint) : NULL);
      bkl_widget_set_accessible_name (self->controls[i], _ (rows[i].title));
      gtk_grid_attach (self->grid, g_object_new (GTK_TYPE_LABEL, "label", _ (rows[i].title), "xalign", 0.0, NULL), 0, i,
                       1, 1);
      gtk_grid_attach (self->grid, add_offers (self->controls[i], i), 1, i, 1, 1);
      gtk_grid_attach (self->grid, GTK_WIDGET (self->sources[i]), 2, i, 1, 1);
    }
}

/* What the window asks about a model that does not say. */

#include <glib/gi18n.h>

#include "ui/widgets/bkl-compat.h"
#include "ui/widgets/bkl-widget.h"
#include "ui/window/bkl-window-private.h"

/* Any other can be typed. */
#define MOST_CHOICES 10

typedef struct
{
  const char *heading, *body, *entry;
} Wording;

static const Wording for_logits = { N_ ("Which Output Should Be Explained?"),
                                    N_ ("The model has several. Choose one, or type the name of an inner tensor."),
                                    N_ ("The output or inner tensor that holds the logits") };
static const Wording for_architecture = {
  N_ ("Which Architecture Is It?"),
  N_ ("The weights fit several, which compute differently. Choose the one that they were trained as."),
  N_ ("The network of weights that do not tell theirs")
};

static void
on_choice_answered (GtkWindow *window, const char *response)
{
  BklAppWindow *self = BKL_WINDOW (window);

  if (g_str_equal (response, "accept") && self->workbench->opener->choices != NULL)
    bkl_opener_choose (self->workbench->opener, self->workbench->opener->asked,
                       gtk_entry_buffer_get_text (self->choice));
  else
    bkl_opener_cancel (self->workbench->opener);
}

static void
on_choice_toggled (GtkCheckButton *button, GtkEntryBuffer *choice)
{
  if (gtk_check_button_get_active (button))
    gtk_entry_buffer_set_text (choice, gtk_check_button_get_label (button), -1);
}

void
bkl_window_ask_for_choice (BklAppWindow *self, const char *message)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 6), *entry;
  const BklOpener *opener = self->workbench->opener;
  const Wording *wording = opener->asked == BKL_SETTING_LOGITS ? &for_logits : &for_architecture;
  BklPrompt prompt = { .heading = _ (wording->heading),
                       .body =
                           g_strv_length (opener->choices) > 1 && !opener->has_refused ? _ (wording->body) : message,
                       .cancel = _ ("_Cancel"),
                       .accept = _ ("_Open"),
                       .entry = box };

  g_clear_object (&self->choice);
  self->choice = gtk_entry_buffer_new (NULL, 0);
  for (guint i = 0; opener->choices[i] != NULL && i < MOST_CHOICES; i++)
    {
      GtkWidget *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", opener->choices[i], "group",
                                        gtk_widget_get_first_child (box), NULL);

      g_signal_connect_object (button, "toggled", G_CALLBACK (on_choice_toggled), self->choice, 0);
      gtk_check_button_set_active (GTK_CHECK_BUTTON (button), i == 0);
      gtk_box_append (GTK_BOX (box), button);
    }
  entry = g_object_new (GTK_TYPE_ENTRY, "buffer", self->choice, "activates-default", TRUE, NULL);
  bkl_widget_set_accessible_name (entry, _ (wording->entry));
  gtk_box_append (GTK_BOX (box), entry);
  bkl_compat_ask (GTK_WINDOW (self), &prompt, on_choice_answered);
}

static void
on_recipe_answered (GtkWindow *window, const char *response)
{
  BklAppWindow *self = BKL_WINDOW (window);

  if (g_str_equal (response, "accept"))
    bkl_answers_choose_recipe (self->workbench->answers, self->recipe);
  else
    bkl_banner_set_message (self->failure,
                            _ ("There is no map without a normalisation. Choose a picture to be asked "
                               "again, or give the mean and the deviation under “What the model sees”."));
}

static void
on_recipe_toggled (GtkCheckButton *button, BklAppWindow *self)
{
  if (gtk_check_button_get_active (button))
    self->recipe = g_object_get_data (G_OBJECT (button), "recipe");
}

static void
add_cells (GtkGrid *grid, GStrv texts, int row, const char *style)
{
  for (int i = 0; texts[i] != NULL; i++)
    {
      GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", texts[i], "xalign", 0.0, "ellipsize",
                                       PANGO_ELLIPSIZE_MIDDLE, "width-chars", 13, "max-width-chars", 16, NULL);

      gtk_widget_add_css_class (label, style);
      bkl_widget_set_tooltip (label, texts[i]);
      gtk_grid_attach (grid, label, i + 1, row, 1, 1);
    }
}

void
bkl_window_ask_for_recipe (BklAppWindow *self, const char *title)
{
  const BklNormalisationTrial *trial = self->workbench->answers->trial;
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, NULL);
  g_autofree char *body = g_strdup_printf (
      _ ("“%s” does not say. Choose the way that it was trained with. These are its answers under each."), title);
  BklPrompt prompt = { .heading = _ ("How Are Its Pictures Normalised?"),
                       .body = body,
                       .cancel = _ ("_Cancel"),
                       .accept = _ ("_Use"),
                       .entry = GTK_WIDGET (grid) };

  add_cells (grid, trial->pictures, 0, "caption-heading");
  for (int i = 0; i < (int) trial->n_recipes; i++)
    {
      const BklRecipe *recipe = trial->recipes[i].recipe;
      GtkWidget *button = g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ (recipe->title), "group",
                                        gtk_grid_get_child_at (grid, 0, 1), NULL);

      g_object_set_data (G_OBJECT (button), "recipe", (gpointer) recipe);
      g_signal_connect_object (button, "toggled", G_CALLBACK (on_recipe_toggled), self, 0);
      gtk_check_button_set_active (GTK_CHECK_BUTTON (button), i == 0);
      gtk_grid_attach (grid, button, 0, i + 1, 1, 1);
      add_cells (grid, trial->recipes[i].answers, i + 1, "caption");
    }
  bkl_compat_ask (GTK_WINDOW (self), &prompt, on_recipe_answered);
}

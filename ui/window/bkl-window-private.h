/* What the window's files share. */

#pragma once

#include "ui/graph/bkl-graph-pane.h"
#include "ui/panes/bkl-class-pane.h"
#include "ui/widgets/bkl-banner.h"
#include "ui/window/bkl-window.h"
#include "ui/workbench/bkl-recovery.h"

typedef void (*BklWindowFunc) (BklAppWindow *self);

struct _BklAppWindow
{
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  GtkWidget *spinner;
  GtkToggleButton *start_toggle, *end_toggle;
  GtkWidget *export_button;
  BklBanner *failure, *cpu_offer;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  BklClassPane *class_pane;
  AdwViewStack *views;
  AdwViewStackPage *graph_page, *figure_page;
  GtkWidget *start_side, *end_side, *end_scroller, *explain_side, *graph_side;
  GtkWidget *heatmap_pane, *score_pane;
  BklGraphPane *graph_pane;
  GtkWidget *history_buttons, *progress_row;
  GtkLabel *progress_label;
  GtkProgressBar *progress_bar;
  GMenu *recent;
  BklDatasetPage *dataset;

  BklWorkbench *workbench;
  GSettings *preferences; /* these two may be NULL */
  BklRecovery *recovery;
  gboolean is_choosing_device;
  GtkEntryBuffer *hub_name, *choice;
  const BklRecipe *recipe; /* that is marked in the prompt */

  /* What waits for the question about unsaved work. */
  BklWindowFunc after_saving;
  char *waiting_model;
  GStrv waiting_pictures;
  BklQuestion *waiting_question;

  GActionMap *export_options;
  const char *kind_to_export; /* while its file is being chosen */
};

/* bkl-window-audit.c */
void bkl_window_class_install_audits (GtkWidgetClass *widget_class);
void bkl_window_connect_audits (BklAppWindow *self);

/* bkl-window-desktop.c */
void bkl_window_class_install_desktop (GtkWidgetClass *widget_class);

/* bkl-window-saving.c */
void bkl_window_class_install_saving (GtkWidgetClass *widget_class);
void bkl_window_ask_about_doubt (BklAppWindow *self, const char *message);

/* Calls `then` once there is no unsaved work, or the user has given it up. */
void bkl_window_after_saving (BklAppWindow *self, BklWindowFunc then);

/* bkl-window-export.c */
void bkl_window_class_install_export (GtkWidgetClass *widget_class);
void bkl_window_init_export (BklAppWindow *self);
void bkl_window_update_export (BklAppWindow *self);

/* bkl-window-files.c: opening, dropping and pasting. */
void bkl_window_class_install_file_actions (GtkWidgetClass *widget_class);
void bkl_window_ask_for_choice (BklAppWindow *self, const char *message);
void bkl_window_ask_for_recipe (BklAppWindow *self, const char *title);
void bkl_window_accept_drops (BklAppWindow *self);

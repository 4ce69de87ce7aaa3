/* What the window's files share. */

#pragma once

#include "ui/bkl-class-pane.h"
#include "ui/bkl-notice.h"
#include "ui/bkl-window.h"

struct _BklAppWindow
{
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *title;
  GtkWidget *spinner;
  GtkToggleButton *start_toggle, *end_toggle;
  GtkWidget *export_button;
  BklNotice *failure;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  BklClassPane *class_pane;
  GtkScrolledWindow *end_scroller;
  GtkWidget *layer_pane;

  BklWorkbench *workbench;
  guint revealed_layer;
  GActionMap *export_options;
  const char *kind_to_export; /* while its file is being chosen */
};

/* bkl-window-export.c */
void bkl_window_class_install_export (GtkWidgetClass *widget_class);
void bkl_window_init_export (BklAppWindow *self);
void bkl_window_update_export (BklAppWindow *self);

/* bkl-window-files.c: opening, dropping and pasting. */
void bkl_window_class_install_file_actions (GtkWidgetClass *widget_class);
void bkl_window_accept_drops (BklAppWindow *self);

/* What needs API that GTK deprecated after 4.8 without a replacement in 4.8. */

#pragma once

#include <gtk/gtk.h>

typedef struct
{
  const char *title;
  GtkFileFilter *filter; /* taken */
  gboolean multiple;
  const char *save_as; /* the suggested name; NULL to open */
} BklFileRequest;

GtkFileFilter *bkl_file_filter_new (const char *name, const char *suffix);

/* There is at least one path. */
typedef void (*BklFilesChosen) (GtkWindow *parent, const char *const *paths);

/* `chosen` is not called if the user cancels. The dialog ends with its parent, or when the next one is shown. */
void bkl_compat_choose_files (GtkWindow *parent, const BklFileRequest *request, BklFilesChosen chosen);

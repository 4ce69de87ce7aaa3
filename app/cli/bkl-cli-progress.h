/* Shows on the standard error how far long work has come: as a bar on a terminal, and else as a line now and then. */

#pragma once

#include <glib.h>

/* All zeros is one that has shown nothing. */
typedef struct
{
  gint64 shown_at;
  gboolean is_on_screen;
} BklCliProgress;

/* `fraction` is from 0 to 1. The second is for work of a few long stages, of which none is to be passed over. */
void bkl_cli_progress_show (BklCliProgress *progress, double fraction, const char *text);
void bkl_cli_progress_show_now (BklCliProgress *progress, double fraction, const char *text);

/* Takes the bar away. */
void bkl_cli_progress_clear (BklCliProgress *progress);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklCliProgress, bkl_cli_progress_clear)

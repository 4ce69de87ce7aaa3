#include "app/cli/bkl-cli-progress.h"

#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 20
#define TERMINAL_INTERVAL (G_USEC_PER_SEC / 10)
#define LOG_INTERVAL (30 * G_USEC_PER_SEC)
#define ERASE_LINE "\r\033[K"

void
bkl_cli_progress_show (BklCliProgress *progress, double fraction, const char *text)
{
  gint64 now = g_get_monotonic_time ();

  if (progress->shown_at == 0)
    progress->shown_at = now;
  if (now - progress->shown_at >= (isatty (STDERR_FILENO) ? TERMINAL_INTERVAL : LOG_INTERVAL))
    bkl_cli_progress_show_now (progress, fraction, text);
}

void
bkl_cli_progress_show_now (BklCliProgress *progress, double fraction, const char *text)
{
  gboolean on_terminal = isatty (STDERR_FILENO);
  char bar[BAR_WIDTH + 1] = "";

  progress->shown_at = g_get_monotonic_time ();
  progress->is_on_screen = on_terminal;
  fraction = CLAMP (fraction, 0, 1);
  for (int i = 0; i < BAR_WIDTH; i++)
    bar[i] = i < (int) (fraction * BAR_WIDTH) ? '#' : '-';
  (void) fprintf (stderr, "%s[%s] %3d%%  %s%s", on_terminal ? ERASE_LINE : "", bar, (int) (100 * fraction), text,
                  on_terminal ? "" : "\n");
}

void
bkl_cli_progress_clear (BklCliProgress *progress)
{
  if (progress->is_on_screen)
    (void) fputs (ERASE_LINE, stderr);
  *progress = (BklCliProgress){ 0 };
}

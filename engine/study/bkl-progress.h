/* How far a study has come, and what stops it. */

#pragma once

#include <gio/gio.h>

/* All zeros is one that tells nobody and is never stopped. */
typedef struct
{
  GCancellable *cancellable;
  void (*report) (double fraction, gpointer data); /* on the study's thread */
  gpointer data;
  guint64 done, total; /* the study's own */
} BklProgress;

static inline void
bkl_progress_advance (BklProgress *progress, guint64 amount)
{
  progress->done += amount;
  if (progress->report != NULL && progress->total > 0)
    progress->report (MIN ((double) progress->done / (double) progress->total, 1), progress->data);
}

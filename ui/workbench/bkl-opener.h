/* Opens models and sessions, and corrects settings, off the main thread. One such thing happens at a time.
 *
 * Signals, after which it waits to be told how to go on, or cancelled:
 *   doubted (const char *)        a session's file is missing or has changed, as `doubt` says
 *   needs-choice (const char *)   the model does not tell its logits or its architecture, as `asked` says */

#pragma once

#include "ui/workbench/bkl-cursor.h"

#define BKL_TYPE_OPENER (bkl_opener_get_type ())
G_DECLARE_FINAL_TYPE (BklOpener, bkl_opener, BKL, OPENER, GObject)

struct _BklOpener
{
  GObject parent_instance;

  gboolean is_opening; /* FALSE while it waits for the user */
  gboolean is_slow;    /* it downloads or converts */
  char *progress;      /* for people, while it is opening */
  double fraction;     /* of that, or else −1 */
  guint n_figures;     /* how many exported figures it has opened */

  /* While it waits. */
  BklFault doubt;
  BklSetting asked;
  GStrv choices;        /* some to choose from */
  gboolean has_refused; /* one was named, and will not do */

  /* Private. */
  BklDocument *document;
  BklCursor *cursor;
  struct BklOpening *opening;
  GCancellable *working;
  BklSettings next;
};

BklOpener *bkl_opener_new (BklDocument *document, BklCursor *cursor);

/* `model` is what bkl_model_open() takes; with NULL the pictures are added to those that are open. A new model is shown
 * the pictures given, or else those that were open. The sample has pictures of its own, which come and go with it. */
void bkl_opener_open (BklOpener *self, const char *model, const char *const *pictures);

/* A session's file or an exported PNG. With `as_unsaved`, saving will not go to that file. */
void bkl_opener_open_session (BklOpener *self, const char *path, gboolean as_unsaved);

/* Starts anew with this question and its picture, at once. */
void bkl_opener_open_question (BklOpener *self, const BklQuestion *question);

/* Corrects the model's settings. With NULL, all corrections but the logits and the architecture are dropped. */
void bkl_opener_correct (BklOpener *self, const BklSettings *settings);

/* `place` is where the file is now. With NULL it goes on as bkl_session_accept() does. */
void bkl_opener_resolve_doubt (BklOpener *self, const char *place);

/* The logits or the architecture: for the model that waits, beside which the choice is then kept; or else for the next
 * one that is opened. NULL chooses nothing. */
void bkl_opener_choose (BklOpener *self, BklSetting setting, const char *text);
void bkl_opener_cancel (BklOpener *self);

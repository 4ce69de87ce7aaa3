/* All that a window shows, apart from any widget: the question, its pictures, and the latest answer. No call waits for
 * a file or for the engine.
 *
 * Signals:
 *   changed ()              any of the getters below may give something else
 *   failed (const char *)   a message for the user; what was open is still open */

#pragma once

#include "engine/bkl-explanation.h"
#include "ui/bkl-album.h"

#define BKL_TYPE_WORKBENCH (bkl_workbench_get_type ())
G_DECLARE_FINAL_TYPE (BklWorkbench, bkl_workbench, BKL, WORKBENCH, GObject)

/* The arguments are those of bkl_engine_new(). */
BklWorkbench *bkl_workbench_new (const char *device, guint threads);

/* `model` is a file or "sample"; with NULL the pictures are added to those that are open. A new model is shown the
 * pictures given, or else those that were open. The sample has pictures of its own, which come and go with it. */
void bkl_workbench_open (BklWorkbench *self, const char *model, const char *const *pictures);

/* Takes an edited copy of the question. If the engine refuses it, the last one that was answered comes back. */
void bkl_workbench_ask (BklWorkbench *self, BklQuestion *question);

/* Asks about the likeliest class of this picture. */
void bkl_workbench_choose_picture (BklWorkbench *self, const char *path);

/* The layer that is inspected; 0 is the input. It is not part of the question, since an answer covers every layer. */
void bkl_workbench_choose_layer (BklWorkbench *self, guint layer);
guint bkl_workbench_get_layer (BklWorkbench *self);

/* NULL without a model. Its input is NULL without a picture. */
const BklQuestion *bkl_workbench_get_question (BklWorkbench *self);

/* Always about the question's model, but it may answer an earlier question. NULL if there is none yet. */
BklExplanation *bkl_workbench_get_explanation (BklWorkbench *self);

/* Why the model cannot be explained, or NULL. */
const char *bkl_workbench_get_problem (BklWorkbench *self);

/* The device that last answered; before that, the one that was asked for. */
const char *bkl_workbench_get_device (BklWorkbench *self);

BklAlbum *bkl_workbench_get_album (BklWorkbench *self);

/* Whether a file is being read or a question answered. */
gboolean bkl_workbench_is_busy (BklWorkbench *self);

/* Whether a new answer has been awaited for long enough that the user should be told. */
gboolean bkl_workbench_is_outdated (BklWorkbench *self);

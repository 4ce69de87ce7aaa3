/* One long-lived thread that owns a device and answers questions, so that the main loop never waits. */

#pragma once

#include <gio/gio.h>

#include "engine/bkl-explanation.h"

typedef struct BklEngine BklEngine;

typedef enum
{
  BKL_PRIORITY_USER,
  BKL_PRIORITY_BACKGROUND, /* waits while the user has a question, and leaves the user's trace alone */
} BklPriority;

/* Returns at once. `device` is "auto" or a device's name; if it cannot be opened, every question fails with why. */
BklEngine *bkl_engine_new (const char *device, guint threads);

/* Cancels all questions and joins the thread, which takes until the running segment ends. */
void bkl_engine_free (BklEngine *engine);

/* Copies the question. The callback runs in the caller's main context, with no source object. A cancelled question
 * stops between segments, and what it had computed serves the next. */
void bkl_engine_ask (BklEngine *engine, const BklQuestion *question, BklPriority priority, GCancellable *cancellable,
                     GAsyncReadyCallback callback, gpointer user_data);

/* The caller owns the explanation. After cancelling, the error is G_IO_ERROR_CANCELLED even if the work had ended. */
BklExplanation *bkl_engine_ask_finish (GAsyncResult *result, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklEngine, bkl_engine_free)

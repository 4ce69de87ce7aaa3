#pragma once

#include "engine/session/bkl-session.h"

/* With no model, and with NULL for its three objects. */
BklSession *bkl_session_new_empty (void);

/* As bkl_session_parse(), but the pins in its view stay as they were written. */
BklSession *bkl_session_parse_alone (const char *text, const char *path, GError **error);

/* A copy of a view that was read from `file`, or is in use if that is NULL. Its pins' paths are from `folder`, as for
 * bkl_session_to_text(). */
JsonObject *bkl_pins_move (JsonObject *view, const char *file, const char *folder);

#pragma once

#include "engine/session/bkl-session.h"

/* With no model, and with NULL for its three objects. */
BklSession *bkl_session_new_empty (void);

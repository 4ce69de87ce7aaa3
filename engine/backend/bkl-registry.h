/* Finds the back end behind a device's name, and loads its module. Any thread may call this. */

#pragma once

#include "engine/backend/bkl-backend.h"

/* The table, which lasts as long as the process, and the number of the device among the back end's. */
const BklBackend *bkl_registry_find (const char *name, guint *index, GError **error);

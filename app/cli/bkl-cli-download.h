#pragma once

#include <glib.h>

/* Brings a model of the hub into the cache, and shows the progress. Ctrl-C cancels it. */
gboolean bkl_cli_download (const char *name, GError **error);

/* Tells one file from another, at the speed of memory. It is no defence against forgery. */

#pragma once

#include <glib.h>

/* "xxh128:" and the digits that `cat FILE… | xxhsum -H2` prints. The caller frees it. */
char *bkl_checksum_files (const char *const *paths, guint n_paths, GError **error);

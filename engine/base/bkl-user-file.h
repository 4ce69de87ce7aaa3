/* Opening the files that users bring. Every error names the file. */

#pragma once

#include <glib.h>

gboolean bkl_user_file_has_suffix (const char *path, const char *lower_case_suffix);

/* A text that is the same for all names of one file or folder, or NULL if there is none. The caller frees it. */
char *bkl_user_file_identify (const char *path);

/* From now on, this file is refused as an input under any of its names. It is called before there are other threads. */
void bkl_user_file_guard (const char *path);
gboolean bkl_user_file_check_unguarded (const char *path, GError **error);

/* Whether there is a regular file that is not empty, and has none of `marks` near its start or its end. */
gboolean bkl_user_file_is_foreign (const char *path, const char *const *marks);

/* Each takes a regular file that is not empty. The first gives a descriptor, or −1. A mapped file must not be cut short
 * while it is read. */
int bkl_user_file_open (const char *path, GError **error);
GBytes *bkl_user_file_read (const char *path, guint most_mib, GError **error);
GBytes *bkl_user_file_map (const char *path, GError **error);

/* Text in UTF-8, without a byte-order mark. The caller frees it. */
char *bkl_user_file_read_text (const char *path, GError **error);
char *bkl_user_file_read_long_text (const char *path, guint most_mib, GError **error);

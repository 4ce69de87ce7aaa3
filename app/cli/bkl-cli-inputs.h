/* The pictures that a verb's operands stand for, and the names that their results get in another folder. */

#pragma once

#include <glib.h>

/* The operands, with each folder's pictures in its place, but for those in `left_out`, which may be NULL. The caller
 * frees them. */
GStrv bkl_cli_inputs_list (char *const *operands, const char *left_out, GPtrArray *notices, GError **error);

/* For each picture, its path below the deepest folder that holds all operands. It has no suffix, unless two would be
 * the same without. The caller frees them. */
GStrv bkl_cli_inputs_name (char *const *operands, char *const *pictures);

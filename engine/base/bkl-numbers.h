/* Numbers in options and files, with a decimal point in every locale. */

#pragma once

#include <glib.h>

/* Reads "A,B,…" into `values`. Returns how many there were, or -1 if there are more than `most` or one is not a finite
 * number. */
int bkl_numbers_parse (const char *text, double *values, guint most);

/* Writes "A,B,…", as short as reading them back into float32 allows. The caller frees it. */
char *bkl_numbers_to_string (const double *values, guint n);

/* Comma-separated values, with any delimiter. */

#pragma once

#include <glib.h>

/* The rows that hold anything, each a GStrv of trimmed cells without the empty ones at its end. Lines end in "\n". */
GPtrArray *bkl_csv_parse (const char *text, char delimiter);

/* Appends a cell that stays text in a spreadsheet: one that would be taken for a formula gets an apostrophe in front.
 */
void bkl_csv_append_text (GString *csv, const char *text);

/* With seven digits. One that is not finite leaves the cell empty. */
void bkl_csv_append_number (GString *csv, double number);

#include "engine/formats/bkl-csv.h"

#include <math.h>

#include "engine/formats/bkl-label-list.h"

/* Reads a cell in double quotes and returns where it ends. A cell that only begins with a quote gives NULL. */
static const char *
read_quoted (const char *start, const char *ends, GString *cell)
{
  const char *c = start + strspn (start, " ");

  if (*c != '"')
    return NULL;
  for (c++; *c != '"' || c[1] == '"'; c += *c == '"' ? 2 : 1)
    {
      if (*c == '\0')
        return NULL;
      g_string_append_c (cell, *c);
    }
  c += 1 + strspn (c + 1, " ");
  return strchr (ends, *c) != NULL ? c : NULL;
}

static char *
read_cell (const char **cursor, const char *ends)
{
  GString *cell = g_string_new (NULL);
  const char *end = read_quoted (*cursor, ends, cell);

  if (end == NULL)
    {
      end = *cursor + strcspn (*cursor, ends);
      g_string_append_len (g_string_truncate (cell, 0), *cursor, end - *cursor);
    }
  *cursor = end;
  return bkl_label_trim (g_string_free (cell, FALSE));
}

GPtrArray *
bkl_csv_parse (const char *text, char delimiter)
{
  const char ends[] = { '\n', delimiter, '\0' };
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  while (*text != '\0')
    {
      g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
      char end;

      do
        {
          g_ptr_array_add (cells, read_cell (&text, ends));
          end = *text;
          text += end != '\0';
        }
      while (end != '\n' && end != '\0');

      while (cells->len > 0 && *(char *) cells->pdata[cells->len - 1] == '\0')
        g_ptr_array_remove_index (cells, cells->len - 1);
      if (cells->len > 0)
        {
          g_ptr_array_add (cells, NULL);
          g_ptr_array_add (rows, g_ptr_array_steal (cells, NULL));
        }
    }
  return rows;
}

void
bkl_csv_append_text (GString *csv, const char *text)
{
  char first = text[strspn (text, " \t\r\n")];

  if (*text == '\0')
    return;
  g_string_append (csv, first != '\0' && strchr ("=+-@'", first) != NULL ? "\"'" : "\"");
  for (const char *c = text; *c != '\0'; c++)
    {
      if (*c == '"')
        g_string_append_c (csv, '"');
      g_string_append_c (csv, *c);
    }
  g_string_append_c (csv, '"');
}

void
bkl_csv_append_number (GString *csv, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (isfinite (number))
    g_string_append (csv, g_ascii_formatd (digits, sizeof digits, "%.7g", number));
}

#include "tests/support/bkl-test-weights.h"

#include <math.h>

#include "tests/support/bkl-test-files.h"

static float
make_number (guint number, guint32 index, const char *name, guint rank, gsize fan_in)
{
  guint32 x = (index + number * 1000003) * 0x9E3779B1;
  double even;

  x = (x ^ x >> 15) * 0x85EBCA6B;
  even = (x ^ x >> 13) / 2147483648.0 - 1;
  if (rank > 1)
    return (float) (even * sqrt (6 / (double) fan_in));
  return (float) (g_str_has_suffix (name, "bias") || g_str_has_suffix (name, "mean") ? 0.1 * even : 1 + 0.3 * even);
}

static void
add_weight (GString *header, GArray *numbers, guint number, const char *line)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  g_autofree char *shape = g_strjoinv (",", words + 1);
  guint rank = g_strv_length (words) - 1;
  gsize count = 1, fan_in = 1, start = numbers->len;

  for (guint i = 1; i <= rank; i++)
    {
      count *= g_ascii_strtoull (words[i], NULL, 10);
      fan_in *= i > 1 ? g_ascii_strtoull (words[i], NULL, 10) : 1;
    }
  g_array_set_size (numbers, start + count);
  for (gsize i = 0; i < count; i++)
    g_array_index (numbers, float, start + i) = make_number (number, i, words[0], rank, fan_in);
  g_string_append_printf (header, ",\"%s\":{\"dtype\":\"F32\",\"shape\":[%s],\"data_offsets\":[%zu,%zu]}", words[0],
                          shape, start * sizeof (float), (start + count) * sizeof (float));
}

const char *
bkl_test_write_weights (const char *name, const char *zoo_case, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern != NULL ? pattern : "^", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GString) file = g_string_new ("{\"__metadata__\":{}");
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (float));
  g_autofree char *text = NULL, *changed = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 length;

  g_assert_true (g_file_get_contents (bkl_test_zoo_file (zoo_case, "shapes.txt"), &text, NULL, NULL));
  changed = g_regex_replace (regex, g_strchomp (text), -1, 0, pattern != NULL ? replacement : "", 0, NULL);
  lines = g_strsplit (changed, "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++)
    if (*lines[i] != '\0')
      add_weight (file, numbers, i, lines[i]);
  length = g_string_append_c (file, '}')->len;
  g_string_prepend_len (file, (const char *) &length, sizeof length);
  g_string_append_len (file, numbers->data, (gssize) (numbers->len * sizeof (float)));
  return bkl_test_write (name, file->str, (gssize) file->len);
}

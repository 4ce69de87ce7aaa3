/* Labels in a table. A comma alone makes none, for ImageNet's names hold commas: "tench, Tinca tinca". Text is a table
 * if it has a header that says so, or a column of numbers or of WordNet ids. */

#include "engine/base/bkl-error.h"
#include "engine/formats/bkl-csv.h"
#include "engine/formats/bkl-label-list.h"

#define DELIMITERS "\t;,|"
#define MAX_ROWS_ABOVE 8 /* titles and the header */
#define MAX_COLUMNS 64
#define NO_COLUMN G_MAXUINT

typedef struct
{
  GPtrArray *rows;
  char delimiter;
  guint first_row; /* of labels; the one before is the header */
  guint n_columns;
} Table;

static const char *
get_cell (const Table *table, guint row, guint column)
{
  char **cells = table->rows->pdata[row];

  for (guint i = 0; i <= column; i++)
    if (cells[i] == NULL)
      return "";
  return cells[column];
}

static guint
count_cells (const Table *table, guint row)
{
  return g_strv_length (table->rows->pdata[row]);
}

static const char *
get_heading (const Table *table, guint column)
{
  return table->first_row > 0 ? get_cell (table, table->first_row - 1, column) : "";
}

static gboolean
is_number (const char *cell)
{
  return bkl_label_parse_number (cell) != BKL_UNNUMBERED;
}

static gboolean
is_key (const char *cell)
{
  return is_number (cell) || (cell[0] == 'n' && strlen (cell) == 9 && is_number (cell + 1));
}

static gboolean
is_key_or_empty (const char *cell)
{
  return *cell == '\0' || is_key (cell);
}

static gboolean
column_is (const Table *table, guint column, gboolean (*test) (const char *))
{
  for (guint row = table->first_row; row < table->rows->len; row++)
    if (!test (get_cell (table, row, column)))
      return FALSE;
  return TRUE;
}

static gboolean
is_header (const Table *table, guint row)
{
  gboolean is_named = FALSE;

  if (count_cells (table, row) < 2 || count_cells (table, row) > MAX_COLUMNS)
    return FALSE;
  for (char **cell = table->rows->pdata[row]; *cell != NULL; cell++)
    {
      if (is_key (*cell))
        return FALSE;
      is_named |= bkl_label_rate_name_heading (*cell) > 0 || bkl_label_is_number_heading (*cell);
    }
  return is_named;
}

/* Whether the rows from `row` on all have a key in one column, and something beside it. */
static gboolean
starts_keyed_rows (Table *table, guint row)
{
  table->first_row = row;
  if (count_cells (table, row) < 2 || count_cells (table, table->rows->len - 1) < 2)
    return FALSE;
  for (guint column = 0; column < table->n_columns; column++)
    if (column_is (table, column, is_key))
      return TRUE;
  return FALSE;
}

static gboolean
find_first_row (Table *table)
{
  /* A header or a title has at least two rows of labels below it. */
  for (guint row = 0; row < MAX_ROWS_ABOVE && row + 1 < table->rows->len; row++)
    {
      if (starts_keyed_rows (table, row))
        return TRUE;
      table->first_row = row + 1;
      if (is_header (table, row) && (count_cells (table, row + 1) > 1 || is_key (get_cell (table, row + 1, 0))))
        return TRUE;
    }
  table->first_row = 0;
  return FALSE;
}

static gboolean
counts_rows (const Table *table, guint column)
{
  g_autoptr (GArray) list = bkl_label_list_new ();

  for (guint row = table->first_row; row < table->rows->len; row++)
    bkl_label_list_add (list, bkl_label_parse_number (get_cell (table, row, column)), "");
  return bkl_label_list_is_numbered (list);
}

/* Other numbers, such as a count of pictures, are not taken for those of the classes. */
static guint
find_number_column (const Table *table)
{
  for (guint column = 0; column < table->n_columns; column++)
    if (bkl_label_is_number_heading (get_heading (table, column))
        && is_number (get_cell (table, table->first_row, column)))
      return column;

  /* From the right: pandas puts a count of rows in front of the user's own columns. */
  for (guint column = table->n_columns; column-- > 0;)
    if (counts_rows (table, column))
      return column;
  return column_is (table, 0, is_number) ? 0 : NO_COLUMN;
}

/* The column of text with the best heading, or else the first. `n_rivals` counts others that are as good. */
static guint
find_name_column (const Table *table, guint *n_rivals)
{
  guint best = NO_COLUMN, best_rating = 0;

  *n_rivals = 0;
  for (guint column = 0; column < table->n_columns; column++)
    {
      guint rating = bkl_label_rate_name_heading (get_heading (table, column));

      if (bkl_label_is_number_heading (get_heading (table, column)) || column_is (table, column, is_key_or_empty))
        continue;
      if (best == NO_COLUMN || rating > best_rating)
        {
          best = column;
          best_rating = rating;
          *n_rivals = 0;
        }
      else if (rating == best_rating)
        (*n_rivals)++;
    }
  return best;
}

/* The classes are digits, or have only WordNet ids. */
static guint
find_key_as_name_column (const Table *table, guint number_column)
{
  for (guint column = table->n_columns; column-- > 0;)
    if (column != number_column && column_is (table, column, is_key))
      return column;
  return NO_COLUMN;
}

/* Whether the last column's names hold delimiters without quotes, so that they spill into further cells. */
static gboolean
names_spill (const Table *table, guint name_column)
{
  guint first = table->first_row > 0 ? table->first_row - 1 : 0;

  for (guint row = first; row < (table->first_row > 0 ? table->first_row : table->rows->len); row++)
    if (count_cells (table, row) == name_column + 1)
      return TRUE;
  return FALSE;
}

static gboolean
add_rows (GArray *list, const Table *table, const char *origin, GError **error)
{
  const char joint[] = { table->delimiter, ' ', '\0' };
  guint n_rivals;
  guint number_column = find_number_column (table);
  guint name_column = find_name_column (table, &n_rivals);
  gboolean spills;

  if (name_column == NO_COLUMN)
    name_column = find_key_as_name_column (table, number_column);
  spills = name_column != NO_COLUMN && names_spill (table, name_column);
  if (name_column == NO_COLUMN || (n_rivals > 0 && !spills))
    return BKL_FAIL (error, INPUT,
                     _ ("It is not clear which column of “%s” holds the labels. Add a header that calls it “name”."),
                     origin);

  for (guint row = table->first_row; row < table->rows->len; row++)
    {
      char **cells = table->rows->pdata[row];
      g_autofree char *name = spills && count_cells (table, row) > name_column
                                  ? g_strjoinv (joint, cells + name_column)
                                  : g_strdup (get_cell (table, row, name_column));

      bkl_label_list_add (list, bkl_label_parse_number (get_cell (table, row, number_column)), name);
    }
  return TRUE;
}

static gboolean
is_grid (const Table *table)
{
  for (guint row = 0; row < table->rows->len; row++)
    if (count_cells (table, row) != table->n_columns)
      return FALSE;
  return table->n_columns > 1 && table->rows->len > 1;
}

static Table
table_for (GPtrArray *rows, char delimiter)
{
  Table table = { rows, delimiter, 0, 0 };

  for (guint row = 0; row < rows->len; row++)
    table.n_columns = MAX (table.n_columns, count_cells (&table, row));
  table.n_columns = MIN (table.n_columns, MAX_COLUMNS);
  return table;
}

gboolean
bkl_label_list_add_table (GArray *list, const char *text, gboolean named_as_table, const char *origin, GError **error)
{
  /* Signs of a table under any delimiter count for more than the file's name. */
  for (guint by_name = 0; by_name <= (named_as_table ? 1 : 0); by_name++)
    for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++)
      {
        g_autoptr (GPtrArray) rows = bkl_csv_parse (text, *delimiter);
        Table table = table_for (rows, *delimiter);

        if (by_name ? is_grid (&table) : find_first_row (&table))
          return add_rows (list, &table, origin, error);
      }
  return TRUE;
}

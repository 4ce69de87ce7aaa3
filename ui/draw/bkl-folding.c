#include "ui/draw/bkl-folding.h"

#define MOST_CARDS_OF_SMALL_MODEL 16
#define SHARE_OF_MAIN_BLOCK 0.67

GBytes *
bkl_folding_new_first (const BklOutline *outline)
{
  guint8 *unfolded = g_new0 (guint8, outline->n_parts);
  guint n_cards = 0;

  for (guint i = 0; i < outline->n_parts; i = outline->parts[i].end)
    n_cards += outline->parts[i].n_cards;
  for (guint i = 0; i < outline->n_parts; i++)
    unfolded[i] =
        outline->parts[i].is_block
        && (n_cards <= MOST_CARDS_OF_SMALL_MODEL || outline->parts[i].n_cards > SHARE_OF_MAIN_BLOCK * n_cards);
  return g_bytes_new_take (unfolded, outline->n_parts);
}

GBytes *
bkl_folding_new_from_names (const BklOutline *outline, const char *const *names)
{
  guint8 *unfolded = g_new0 (guint8, outline->n_parts);

  for (guint i = 0; i < outline->n_parts; i++)
    unfolded[i] = outline->parts[i].is_block && (names == NULL || g_strv_contains (names, outline->parts[i].title));
  return g_bytes_new_take (unfolded, outline->n_parts);
}

GStrv
bkl_folding_list_names (const BklOutline *outline, GBytes *folding)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < outline->n_parts; i++)
    if (bkl_folding_is_unfolded (folding, i))
      g_strv_builder_add (names, outline->parts[i].title);
  return g_strv_builder_end (names);
}

static guint8 *
copy_bytes (GBytes *folding)
{
  return g_memdup2 (g_bytes_get_data (folding, NULL), g_bytes_get_size (folding));
}

GBytes *
bkl_folding_new_toggled (GBytes *folding, guint block)
{
  guint8 *unfolded = copy_bytes (folding);

  unfolded[block] = !unfolded[block];
  return g_bytes_new_take (unfolded, g_bytes_get_size (folding));
}

GBytes *
bkl_folding_new_revealing (const BklOutline *outline, GBytes *folding, guint part)
{
  guint8 *unfolded = copy_bytes (folding);

  while ((part = outline->parts[part].parent) != BKL_NO_PART)
    unfolded[part] = TRUE;
  return g_bytes_new_take (unfolded, outline->n_parts);
}

gboolean
bkl_folding_is_unfolded (GBytes *folding, guint part)
{
  return ((const guint8 *) g_bytes_get_data (folding, NULL))[part];
}

guint
bkl_folding_find_visible (const BklOutline *outline, GBytes *folding, guint part)
{
  guint visible = part;

  while ((part = outline->parts[part].parent) != BKL_NO_PART)
    if (!bkl_folding_is_unfolded (folding, part))
      visible = part;
  return visible;
}

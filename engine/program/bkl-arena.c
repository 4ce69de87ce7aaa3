#include "engine/program/bkl-arena.h"

#define ALIGNMENT 64

typedef struct
{
  gint64 start, end;
} Gap;

struct BklArena
{
  GArray *gaps; /* in order and apart; the last has no end */
  gint64 length;
};

static gint64
round_up (gint64 length)
{
  return (length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

BklArena *
bkl_arena_new (void)
{
  BklArena *arena = g_new0 (BklArena, 1);
  Gap everything = { 0, G_MAXINT64 };

  arena->gaps = g_array_new (FALSE, FALSE, sizeof (Gap));
  g_array_append_val (arena->gaps, everything);
  return arena;
}

void
bkl_arena_free (BklArena *arena)
{
  g_array_unref (arena->gaps);
  g_free (arena);
}

/* The lowest gap that fits: low addresses are reused most, so they are the likeliest to be in the cache. */
gint64
bkl_arena_take (BklArena *arena, gint64 length)
{
  Gap *gaps = &g_array_index (arena->gaps, Gap, 0);
  guint i = 0;
  gint64 offset;

  length = round_up (length);
  while (gaps[i].end - gaps[i].start < length)
    i++;
  offset = gaps[i].start;
  gaps[i].start += length;
  if (gaps[i].start == gaps[i].end)
    g_array_remove_index (arena->gaps, i);
  arena->length = MAX (arena->length, offset + length);
  return offset;
}

void
bkl_arena_give_back (BklArena *arena, gint64 offset, gint64 length)
{
  Gap freed = { offset, offset + round_up (length) };
  Gap *gaps = &g_array_index (arena->gaps, Gap, 0);
  guint after = 0;

  while (gaps[after].start < offset)
    after++;
  if (gaps[after].start == freed.end)
    {
      freed.end = gaps[after].end;
      g_array_remove_index (arena->gaps, after);
    }
  if (after > 0 && gaps[after - 1].end == freed.start)
    gaps[after - 1].end = freed.end;
  else
    g_array_insert_val (arena->gaps, after, freed);
}

gint64
bkl_arena_get_length (const BklArena *arena)
{
  return arena->length;
}

/* Plans the places of buffers that share one block of memory. It allocates none of it. */

#pragma once

#include <glib.h>

typedef struct BklArena BklArena;

BklArena *bkl_arena_new (void);
void bkl_arena_free (BklArena *arena);

/* Lengths and offsets count floats. Offsets are multiples of 256 bytes. */
gint64 bkl_arena_take (BklArena *arena, gint64 length);
void bkl_arena_give_back (BklArena *arena, gint64 offset, gint64 length);

/* The length of a block that holds all that was ever taken. */
gint64 bkl_arena_get_length (const BklArena *arena);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklArena, bkl_arena_free)

/* Colour maps for signed values, and the palettes of all that is drawn around them. */

#pragma once

#include <glib.h>

/* 0xRRGGBB */
typedef guint32 BklColour;

#define BKL_N_COLOUR_STOPS 7

/* The stops are evenly spaced, from the strongest against (blue), through zero, to the strongest for (red). */
typedef struct
{
  const char *name;
  const char *title, *summary; /* marked for translation */
  BklColour stops[BKL_N_COLOUR_STOPS];
} BklColourMap;

typedef struct
{
  BklColour background, card, border, edge, text, dim_text, accent, error;
  BklColour frames[2];         /* of blocks, by turns with their depth */
  const BklColourMap *colours; /* one whose zero is close to `card` */
} BklPalette;

const BklColourMap *bkl_colour_maps_list (guint *n_maps);

/* NULL names the default. Fails with BKL_ERROR_USAGE. */
const BklColourMap *bkl_colour_maps_find (const char *name, GError **error);

/* `strength` runs from −1 to 1, and is clamped to that. */
BklColour bkl_colour_map_lookup (const BklColourMap *colours, double strength);

/* The premultiplied ARGB to lay over a grey picture: clear at zero, and opaque at both ends. */
guint32 bkl_colour_map_lookup_tint (const BklColourMap *colours, double strength);

const BklPalette *bkl_palette_get (gboolean dark);

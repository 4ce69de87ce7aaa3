/* How maps are drawn. It changes no number. */

#pragma once

#include "ui/draw/bkl-colours.h"

#define BKL_MOST_CLIP 10.0
#define BKL_MOST_SMOOTHING 5.0

/* All three numbers are percentages. */
typedef struct
{
  const BklColourMap *colours; /* NULL: those that suit the background */
  double clip;                 /* of a map's non-zero values, which may lie beyond the ends of the scale */
  double strength;             /* of an overlay's colours */
  double smoothing;            /* the deviation of a blur, of the map's longer side */
} BklLook;

extern const BklLook bkl_look_default;

gboolean bkl_look_equal (const BklLook *a, const BklLook *b);

/* Fails with BKL_ERROR_USAGE for a number out of range. */
gboolean bkl_look_check (const BklLook *look, GError **error);

/* `look`, or the default for NULL, with the palette's colours if it has none. */
BklLook bkl_look_complete (const BklLook *look, const BklPalette *palette);

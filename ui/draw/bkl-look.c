#include "ui/draw/bkl-look.h"

#include "engine/base/bkl-error.h"

/* A little is clipped, so that a few hot pixels do not wash a map out. */
const BklLook bkl_look_default = { .clip = 0.5, .strength = 100 };

gboolean
bkl_look_equal (const BklLook *a, const BklLook *b)
{
  return a->colours == b->colours && a->clip == b->clip && a->strength == b->strength && a->smoothing == b->smoothing;
}

static gboolean
check_percentage (const char *name, double value, double most, GError **error)
{
  return (value >= 0 && value <= most)
         || BKL_FAIL (error, USAGE, _ ("“%s” is %g, but must be from 0 to %g per cent."), name, value, most);
}

gboolean
bkl_look_check (const BklLook *look, GError **error)
{
  return check_percentage ("clip", look->clip, BKL_MOST_CLIP, error)
         && check_percentage ("strength", look->strength, 100, error)
         && check_percentage ("smooth", look->smoothing, BKL_MOST_SMOOTHING, error);
}

BklLook
bkl_look_complete (const BklLook *look, const BklPalette *palette)
{
  BklLook complete = look != NULL ? *look : bkl_look_default;

  if (complete.colours == NULL)
    complete.colours = palette->colours;
  return complete;
}

#include "ui/draw/bkl-colours.h"

#include <math.h>

#include "engine/base/bkl-error.h"

static const BklColourMap colour_maps[] = {
  { "light",
    N_ ("Blue and red"),
    N_ ("White at zero. For light backgrounds and print."),
    { 0x1250b4, 0x4a90e2, 0xa8cbf4, 0xffffff, 0xffb999, 0xf0603c, 0xb8101e } },
  { "dark",
    N_ ("Blue and red on black"),
    N_ ("Black at zero. For dark backgrounds."),
    { 0x6cc4ff, 0x2f84ec, 0x234c8c, 0x1c1c20, 0x842426, 0xe43c2c, 0xff9460 } },
  { "amber",
    N_ ("Blue and amber"),
    N_ ("Furthest apart for red–green colour blindness."),
    { 0x08408c, 0x2f7fc8, 0x9cc8ea, 0xffffff, 0xffdc8a, 0xe89c14, 0x8f4e00 } },
  { "teal",
    N_ ("Teal and red"),
    N_ ("For blue–yellow colour blindness."),
    { 0x005a78, 0x1ea0c0, 0x96dcec, 0xffffff, 0xffb4a8, 0xe8503c, 0x9c0c10 } },
  { "pure",
    N_ ("Pure blue and red"),
    N_ ("As in most papers on LRP."),
    { 0x0000ff, 0x5555ff, 0xaaaaff, 0xffffff, 0xffaaaa, 0xff5555, 0xff0000 } },
};

const BklColourMap *
bkl_colour_maps_list (guint *n_maps)
{
  *n_maps = G_N_ELEMENTS (colour_maps);
  return colour_maps;
}

const BklColourMap *
bkl_colour_maps_find (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (colour_maps); i++)
    {
      if (name == NULL || g_str_equal (name, colour_maps[i].name))
        return &colour_maps[i];
      g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", colour_maps[i].name);
    }
  g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE, _ ("There are no colours called “%s”. Choose one of: %s."), name,
               known->str);
  return NULL;
}

static BklColour
mix (BklColour from, BklColour to, double share)
{
  BklColour mixed = 0;

  for (guint shift = 0; shift < 24; shift += 8)
    mixed |= (BklColour) lround (((from >> shift) & 0xff) * (1 - share) + ((to >> shift) & 0xff) * share) << shift;
  return mixed;
}

BklColour
bkl_colour_map_lookup (const BklColourMap *colours, double strength)
{
  double position = (CLAMP (strength, -1, 1) + 1) / 2 * (BKL_N_COLOUR_STOPS - 1);
  guint below = MIN ((guint) position, BKL_N_COLOUR_STOPS - 2);

  return mix (colours->stops[below], colours->stops[below + 1], position - below);
}

guint32
bkl_colour_map_lookup_tint (const BklColourMap *colours, double strength)
{
  double opacity = MIN (fabs (strength), 1);

  /* Only the map's vivid outer parts are used: its pale middle would fog the picture. */
  BklColour colour = bkl_colour_map_lookup (colours, copysign (0.65 + 0.25 * opacity, strength));

  return (guint32) lround (255 * opacity) << 24 | mix (0, colour, opacity);
}

const BklPalette *
bkl_palette_get (gboolean dark)
{
  static const BklPalette light_palette = {
    .background = 0xffffff,
    .card = 0xffffff,
    .border = 0xd2d2d6,
    .edge = 0xb0b0b6,
    .text = 0x2e3034,
    .dim_text = 0x68686e,
    .accent = 0x3584e4,
    .error = 0xc01c28,
    .frames = { 0xf6f6f7, 0xebebee },
    .colours = &colour_maps[0],
  };
  static const BklPalette dark_palette = {
    .background = 0x1e1e1e,
    .card = 0x2e2e31,
    .border = 0x4a4a4f,
    .edge = 0x68686e,
    .text = 0xf2f2f2,
    .dim_text = 0xaaaab0,
    .accent = 0x78aeed,
    .error = 0xff7b63,
    .frames = { 0x262629, 0x343438 },
    .colours = &colour_maps[1],
  };

  return dark ? &dark_palette : &light_palette;
}

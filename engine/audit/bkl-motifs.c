#include "engine/audit/bkl-motifs.h"

#include <math.h>

#include "engine/audit/bkl-audit-record.h"
#include "engine/audit/bkl-grouping.h"
#include "engine/audit/bkl-lanes.h"
#include "engine/passes/bkl-probe.h"

#define CELLS_TO_A_MOTIF 3

/* So much of the picture's mean is taken from each motif. A mark then depends less on what it lies on. */
#define CONTEXT 0.5F

struct BklMotifCutter
{
  BklTaps taps;
  BklPlaces seen, pushed;
  BklMotifShape shape;
  int *cells;   /* of the seen places, in the motifs' grid */
  float *signs; /* of the channels, in their count sketch */
  guint counts[BKL_MOTIF_MOST_CELLS];
};

BklMotifCutter *
bkl_motif_cutter_new (const BklModel *model)
{
  const BklTaps taps = bkl_probe_find_taps (model);
  BklMotifCutter *cutter = taps.seen != NULL ? g_new0 (BklMotifCutter, 1) : NULL;
  const BklPlaces *seen;
  BklMotifShape *shape;
  guint factor;

  if (cutter == NULL)
    return NULL;
  cutter->taps = taps;
  bkl_places_init (&cutter->seen, taps.seen);
  bkl_places_init (&cutter->pushed, taps.pushed);
  seen = &cutter->seen;
  shape = &cutter->shape;
  factor = (MAX (seen->width, seen->height) - 1) / BKL_MOTIF_GRID_SIDE + 1;
  shape->width = (seen->width - 1) / factor + 1;
  shape->height = (seen->height - 1) / factor + 1;
  shape->count = CLAMP (shape->width * shape->height / CELLS_TO_A_MOTIF, 1, BKL_MOST_MOTIFS);
  shape->length = MIN (bkl_lanes_round_up (seen->n_channels), BKL_MOTIF_MOST_LENGTH);
  cutter->cells = g_new (int, seen->n_places);
  for (guint i = 0; i < seen->n_places; i++)
    {
      guint x = seen->cells[i] % seen->width * shape->width / seen->width;
      guint y = seen->cells[i] / seen->width * shape->height / seen->height;

      cutter->cells[i] = seen->cells[i] >= 0 ? (int) (y * shape->width + x) : -1;
      if (cutter->cells[i] >= 0)
        cutter->counts[cutter->cells[i]]++;
    }
  cutter->signs = g_new (float, seen->n_channels);
  for (guint i = 0; i < seen->n_channels; i++)
    cutter->signs[i] = bkl_sketch_get_sign (i);
  return cutter;
}

void
bkl_motif_cutter_free (BklMotifCutter *cutter)
{
  bkl_places_clear (&cutter->seen);
  bkl_places_clear (&cutter->pushed);
  g_free (cutter->cells);
  g_free (cutter->signs);
  g_free (cutter);
}

BklMotifShape
bkl_motif_cutter_get_shape (const BklMotifCutter *cutter)
{
  return cutter->shape;
}

const char *
bkl_motif_cutter_get_layer (const BklMotifCutter *cutter)
{
  return cutter->taps.seen->name;
}

/* Each cell gets the count sketch of its places' mean. */
static void
pool (const BklMotifCutter *cutter, const float *places, float *rows)
{
  gsize n_channels = cutter->seen.n_channels, length = cutter->shape.length;

  for (gsize i = 0; i < cutter->seen.n_places; i++)
    for (gsize first = 0; cutter->cells[i] >= 0 && first < n_channels; first += length)
      {
        float *row = rows + cutter->cells[i] * length, share = 1 / (float) cutter->counts[cutter->cells[i]];

        for (gsize k = 0; k < MIN (length, n_channels - first); k++)
          row[k] += share * cutter->signs[first + k] * places[i * n_channels + first + k];
      }
}

/* Divides each cell by its length and half of their mean, so that a mark looks alike at any contrast with its ground.
 */
static void
level (float *rows, gsize n_cells, gsize length)
{
  double sizes[BKL_MOTIF_MOST_CELLS] = { 0 }, least = 0;

  for (gsize i = 0; i < n_cells; i++)
    {
      sizes[i] = sqrt (bkl_lanes_dot (rows + i * length, rows + i * length, length));
      least += sizes[i] / (double) (2 * n_cells);
    }
  for (gsize i = 0; least > 0 && i < n_cells; i++)
    for (gsize k = 0; k < length; k++)
      rows[i * length + k] *= (float) (1 / (sizes[i] + least));
}

/* By ¼, ½, ¼ along one axis, so that a mark looks the same wherever it falls between the layer's strides. */
static void
smooth (const BklMotifShape *shape, const float *rows, gboolean across, float *smoothed)
{
  gsize length = shape->length, step = across ? 1 : shape->width, side = across ? shape->width : shape->height;

  memset (smoothed, 0, (gsize) shape->width * shape->height * length * sizeof (float));
  for (gsize y = 0, cell = 0; y < shape->height; y++)
    for (gsize x = 0; x < shape->width; x++, cell++)
      {
        gsize at = across ? x : y;

        bkl_lanes_add (smoothed + cell * length, rows + (at > 0 ? cell - step : cell) * length, 0.25F, length);
        bkl_lanes_add (smoothed + cell * length, rows + cell * length, 0.5F, length);
        bkl_lanes_add (smoothed + cell * length, rows + (at + 1 < side ? cell + step : cell) * length, 0.25F, length);
      }
}

/* The first motif lies around the mean, where the rows are centred, and each next one around the cell that is furthest
 * from all before. So what is small and odd gets one of its own. */
static void
assign_cells (const BklMotifShape *shape, const float *rows, guint8 *cells)
{
  gsize n_cells = (gsize) shape->width * shape->height, length = shape->length;
  double squares[BKL_MOTIF_MOST_CELLS] = { 0 }, distances[BKL_MOTIF_MOST_CELLS] = { 0 };

  for (gsize i = 0; i < n_cells; i++)
    distances[i] = squares[i] = bkl_lanes_dot (rows + i * length, rows + i * length, length);
  for (guint motif = 1; motif < shape->count; motif++)
    {
      gsize centre = 0;

      for (gsize i = 0; i < n_cells; i++)
        centre = distances[i] > distances[centre] ? i : centre;
      for (gsize i = 0; i < n_cells; i++)
        {
          double distance =
              squares[i] + squares[centre] - 2 * bkl_lanes_dot (rows + i * length, rows + centre * length, length);

          if (distance < distances[i])
            {
              distances[i] = distance;
              cells[i] = motif;
            }
        }
    }
}

/* A pushed place shares its push among the cells that it covers. */
static void
add_pushes (const BklMotifCutter *cutter, const float *pushes, BklMotifs *motifs)
{
  const BklPlaces *places = &cutter->pushed;
  guint width = cutter->shape.width, height = cutter->shape.height;

  for (guint i = 0; i < places->n_places; i++)
    if (places->cells[i] >= 0)
      {
        guint column = places->cells[i] % places->width, row = places->cells[i] / places->width;
        guint left = column * width / places->width, right = MAX ((column + 1) * width / places->width, left + 1);
        guint top = row * height / places->height, bottom = MAX ((row + 1) * height / places->height, top + 1);

        for (guint y = top; y < bottom; y++)
          for (guint x = left; x < right; x++)
            motifs->cell_pushes[y * width + x] += pushes[i] / (float) ((right - left) * (bottom - top));
      }
}

static gsize
count_push_bytes (const BklMotifShape *shape)
{
  return sizeof (float) + (gsize) shape->width * shape->height * sizeof (gint16);
}

static gsize
count_bytes (const BklMotifShape *shape)
{
  return sizeof (gint32) + count_push_bytes (shape) + (gsize) shape->width * shape->height
         + shape->count * (sizeof (float) + shape->length);
}

static GBytes *
pack (const BklMotifs *motifs, const BklMotifShape *shape)
{
  GByteArray *bytes = g_byte_array_sized_new (count_bytes (shape));
  g_autoptr (GBytes) pushes = bkl_audit_pack (motifs->cell_pushes, (gsize) shape->width * shape->height);

  g_byte_array_append (bytes, (const guint8 *) &(gint32){ motifs->rival }, sizeof (gint32));
  g_byte_array_append (bytes, g_bytes_get_data (pushes, NULL), g_bytes_get_size (pushes));
  g_byte_array_append (bytes, motifs->cells, shape->width * shape->height);
  for (gsize motif = 0; motif < shape->count; motif++)
    {
      const float *vector = motifs->vectors + motif * shape->length;
      gint8 counts[BKL_MOTIF_MOST_LENGTH] = { 0 };
      float peak = 0;

      for (guint i = 0; i < shape->length; i++)
        peak = MAX (peak, fabsf (vector[i]));
      for (guint i = 0; peak > 0 && i < shape->length; i++)
        counts[i] = (gint8) (vector[i] / peak * G_MAXINT8 + copysignf (0.5F, vector[i]));
      g_byte_array_append (bytes, (const guint8 *) &(float){ peak / G_MAXINT8 }, sizeof (float));
      g_byte_array_append (bytes, (const guint8 *) counts, shape->length);
    }
  return g_byte_array_free_to_bytes (bytes);
}

GBytes *
bkl_motif_cutter_cut (const BklMotifCutter *cutter, const BklExplanation *explanation)
{
  const BklMotifShape *shape = &cutter->shape;
  const guint *ranking = explanation->prediction.ranking;
  gsize n_cells = (gsize) shape->width * shape->height, length = shape->length;
  g_autofree float *rows = g_malloc0_n (2 * n_cells, length * sizeof (float));
  g_autofree BklMotifs *motifs = g_new0 (BklMotifs, 1);
  float mean[BKL_MOTIF_MOST_LENGTH] = { 0 };

  pool (cutter, explanation->probe->floats, rows);
  level (rows, n_cells, length);
  smooth (shape, rows, TRUE, rows + n_cells * length);
  smooth (shape, rows + n_cells * length, FALSE, rows);
  for (gsize i = 0; i < n_cells; i++)
    bkl_lanes_add (mean, rows + i * length, 1 / (float) n_cells, length);
  for (gsize i = 0; i < n_cells; i++)
    bkl_lanes_add (rows + i * length, mean, -1, length);
  assign_cells (shape, rows, motifs->cells);
  for (gsize i = 0; i < n_cells; i++)
    if (motifs->areas[motifs->cells[i]]++ == 0)
      bkl_lanes_add (motifs->vectors + motifs->cells[i] * length, mean, 1 - CONTEXT, length);
  for (gsize i = 0; i < n_cells; i++)
    bkl_lanes_add (motifs->vectors + motifs->cells[i] * length, rows + i * length,
                   1 / (float) motifs->areas[motifs->cells[i]], length);
  add_pushes (cutter, explanation->probe->floats + (gsize) cutter->seen.n_places * cutter->seen.n_channels, motifs);
  motifs->rival = cutter->taps.has_rivals && explanation->question->model->n_classes > 1
                      ? (int) ranking[ranking[0] == explanation->target.class_index]
                      : -1;
  return bkl_floats_are_finite (motifs->vectors, (gint64) (shape->count * length))
                 && bkl_floats_are_finite (motifs->cell_pushes, (gint64) n_cells)
             ? pack (motifs, shape)
             : NULL;
}

gboolean
bkl_motif_shape_is_sound (const BklMotifShape *shape)
{
  return shape->width - 1 < BKL_MOTIF_GRID_SIDE && shape->height - 1 < BKL_MOTIF_GRID_SIDE
         && shape->count - 1 < BKL_MOST_MOTIFS && shape->length - 1 < BKL_MOTIF_MOST_LENGTH
         && shape->length % BKL_LANES == 0;
}

gboolean
bkl_motifs_unpack (BklMotifs *motifs, const BklMotifShape *shape, const void *bytes, gsize size)
{
  const guint8 *next = bytes;
  gint32 rival;

  if (size != count_bytes (shape)
      || !bkl_audit_unpack (next + sizeof rival, count_push_bytes (shape), motifs->cell_pushes,
                            (gsize) shape->width * shape->height))
    return FALSE;
  memcpy (&rival, next, sizeof rival);
  next += sizeof rival + count_push_bytes (shape);
  motifs->rival = MAX (rival, -1);
  memset (motifs->areas, 0, sizeof motifs->areas);
  memset (motifs->pushes, 0, sizeof motifs->pushes);
  for (guint i = 0; i < shape->width * shape->height; i++)
    {
      if ((motifs->cells[i] = *next++) >= shape->count)
        return FALSE;
      motifs->areas[motifs->cells[i]]++;
      motifs->pushes[motifs->cells[i]] += motifs->cell_pushes[i];
    }
  for (gsize motif = 0; motif < shape->count; motif++)
    {
      float unit;

      memcpy (&unit, next, sizeof unit);
      next += sizeof unit;
      if (!isfinite (unit * G_MININT8))
        return FALSE;
      for (guint i = 0; i < shape->length; i++)
        motifs->vectors[motif * shape->length + i] = unit * (float) (gint8) *next++;
    }
  return TRUE;
}

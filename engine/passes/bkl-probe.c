#include "engine/passes/bkl-probe.h"

#include <math.h>

#include "engine/outputs/bkl-survey.h"
#include "engine/passes/bkl-observer.h"

/* Marks look most alike about a third of the way up, where places are still small. Their gradients there are mostly
 * noise, and at the very end a transformer's patches have none. */
#define SEEN_DEPTH (1.0 / 3)
#define DEEPEST_STAGE_END 0.55
#define PUSHED_DEPTH 0.76
#define ENOUGH_CHANNELS 32
#define LEAST_SIDE 3

static BklShape
get_rows (const BklTensor *tensor)
{
  return (BklShape){ 2, { bkl_tensor_count_places (tensor), tensor->shape.dims[tensor->channel_axis] } };
}

static gint64
find_first (const BklPlaces *places, guint place)
{
  return place / places->step * places->step * places->n_channels + place % places->step;
}

void
bkl_places_init (BklPlaces *places, const BklTensor *tensor)
{
  const BklShape rows = get_rows (tensor);
  g_autoptr (BklArray) of_elements = bkl_observer_find_cells (tensor);
  const BklMap map = bkl_observer_lay_out (tensor);

  *places = (BklPlaces){ rows.dims[0], rows.dims[1], map.width, map.height, 1, g_new (int, rows.dims[0]) };
  for (guint axis = tensor->channel_axis + 1; axis < tensor->shape.rank; axis++)
    places->step *= tensor->shape.dims[axis];
  for (guint place = 0; place < places->n_places; place++)
    places->cells[place] = (int) of_elements->integers[find_first (places, place)];
}

void
bkl_places_copy_row (const BklPlaces *places, const float *values, guint place, float *row)
{
  for (gint64 c = 0, first = find_first (places, place); c < places->n_channels; c++)
    row[c] = values[first + c * places->step];
}

void
bkl_places_clear (BklPlaces *places)
{
  g_clear_pointer (&places->cells, g_free);
}

static double
get_depth (const BklTensor *waist)
{
  return waist->producer->waist_depth;
}

gboolean
bkl_probe_can_see (const BklTensor *tensor)
{
  const BklMap map = bkl_tensor_count_places (tensor) > 1 ? bkl_observer_lay_out (tensor) : (BklMap){ 0 };

  return MIN (map.width, map.height) >= LEAST_SIDE;
}

/* From the input on. Of several with no linear layer between them, only the last is listed. */
static GPtrArray *
list_waists (const BklNetwork *network)
{
  GPtrArray *waists = g_ptr_array_new ();

  for (guint i = 0; i < network->graph->nodes->len; i++)
    {
      const BklNode *node = network->graph->nodes->pdata[i];
      BklTensor *output = bkl_node_output (node, 0);

      if (node->waist_depth == 0 || !bkl_probe_can_see (output))
        continue;
      if (waists->len > 0 && get_depth (waists->pdata[waists->len - 1]) == node->waist_depth)
        g_ptr_array_set_size (waists, (int) waists->len - 1);
      g_ptr_array_add (waists, output);
    }
  return waists;
}

/* A tensor with too few channels is taken only for want of another. */
static guint
find_nearest (const GPtrArray *waists, guint first, double depth)
{
  double least = INFINITY;
  guint best = first;

  for (guint i = first; i < waists->len; i++)
    {
      double distance =
          fabs (get_depth (waists->pdata[i]) - depth) + (get_rows (waists->pdata[i]).dims[1] < ENOUGH_CHANNELS);

      if (distance < least)
        {
          least = distance;
          best = i;
        }
    }
  return best;
}

BklTaps
bkl_probe_find_taps (const BklModel *model)
{
  g_autoptr (GPtrArray) waists = list_waists (model->network);
  guint seen = find_nearest (waists, 0, SEEN_DEPTH), end = seen;

  if (waists->len == 0 || model->detector != NULL || !bkl_tensor_is_vector (model->network->logits))
    return (BklTaps){ 0 };
  while (end + 1 < waists->len
         && bkl_tensor_count_places (waists->pdata[end + 1]) == bkl_tensor_count_places (waists->pdata[seen]))
    end++;
  if (get_depth (waists->pdata[end]) <= DEEPEST_STAGE_END)
    seen = end;
  return (BklTaps){ waists->pdata[seen], waists->pdata[find_nearest (waists, seen, PUSHED_DEPTH)],
                    model->settings.task == BKL_TASK_CLASSIFY && model->settings.head != BKL_HEAD_SIGMOID };
}

static BklView
record_rows (BklRecorder *recorder, const BklTensor *tensor, BklView view)
{
  const BklShape rows = get_rows (tensor);

  return bkl_record_reshape (recorder, bkl_view_move_axis (view, tensor->channel_axis + 1, view.rank - 1), &rows);
}

static BklView
record_pushes (BklRecorder *recorder, const BklTensor *tensor, BklView value, BklView gradient)
{
  const guint over_places = 1U << 1, over_channels = 1U << 2;
  BklView rows = record_rows (recorder, tensor, value);
  BklView mean = BKL_SUM (recorder, over_places, DIVIDE, rows, bkl_recorder_number (recorder, (float) rows.dims[1]));

  return BKL_SUM (recorder, over_channels, MULTIPLY, BKL_MAP (recorder, SUBTRACT, rows, mean),
                  record_rows (recorder, tensor, bkl_view_broadcast (gradient, value)));
}

BklView
bkl_probe_record (BklRecorder *recorder, const BklTaps *taps, const BklView *trace, BklView gradient)
{
  const BklView pieces[] = { record_rows (recorder, taps->seen, trace[taps->seen->index]),
                             record_pushes (recorder, taps->pushed, trace[taps->pushed->index], gradient) };
  const BklShape joined = { 1, { bkl_shape_count (&taps->seen->shape) + bkl_tensor_count_places (taps->pushed) } };
  BklView places[G_N_ELEMENTS (pieces)];

  for (guint i = 0; i < G_N_ELEMENTS (pieces); i++)
    {
      const BklShape shape = bkl_view_shape (pieces[i]);

      places[i] = bkl_view_new (pieces[0].dims[0], &shape);
      places[i].offset = i * bkl_shape_count (&taps->seen->shape);
      places[i].strides[0] = joined.dims[0];
    }
  return bkl_record_pieces (recorder, bkl_view_new (pieces[0].dims[0], &joined), places, pieces, G_N_ELEMENTS (pieces));
}

int
bkl_probe_find_rival (const float *start, const float *logits, guint n_logits)
{
  int rival = -1;

  for (guint i = 0; i < n_logits; i++)
    if (start[i] == 0 && (rival < 0 || logits[i] > logits[rival]))
      rival = (int) i;
  return rival;
}

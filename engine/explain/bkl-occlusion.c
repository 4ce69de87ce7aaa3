#include "engine/explain/bkl-occlusion.h"

#include "engine/backend/bkl-backend.h"
#include "engine/base/bkl-error.h"
#include "engine/passes/bkl-observer.h"

/* The last square of a row or column is cut off by the edge, as in Captum. */
typedef struct
{
  gint64 width, height, side, stride, across, down;
} Squares;

static Squares
lay_out (const BklQuestion *question)
{
  const BklSettings *settings = &question->model->settings;
  BklSampling sampling = bkl_sampling_suit (&question->sampling, settings->width, settings->height);
  Squares squares = { settings->width,
                      settings->height,
                      (gint64) sampling.of[BKL_PARAMETER_SIDE],
                      (gint64) sampling.of[BKL_PARAMETER_STRIDE],
                      0,
                      0 };

  squares.across = bkl_divide_up (MAX (squares.width - squares.side, 0), squares.stride) + 1;
  squares.down = bkl_divide_up (MAX (squares.height - squares.side, 0), squares.stride) + 1;
  return squares;
}

gboolean
bkl_occlusion_check (const BklQuestion *question, GError **error)
{
  Squares squares = lay_out (question);

  return squares.across * squares.down <= BKL_MOST_PASSES
         || BKL_FAIL (error, QUESTION, _ ("Occlusion would take %lld passes, and may take %d. Choose a larger stride."),
                      (long long) (squares.across * squares.down), BKL_MOST_PASSES);
}

typedef struct
{
  const BklExplanation *explanation;
  Squares squares;
  const gint64 *pixels; /* of each of the input's elements */
  guint8 *is_covered;   /* for each pixel */
  float *varied;
  double whole, *losses; /* the target's value, and for each pixel the sum of what it lost */
  guint *counts;
} Sliding;

/* Pass 0 covers nothing. It runs in the same batches as the others, so that a square which changes nothing gets 0. */
static void
cover (const Sliding *sliding, guint pass)
{
  const Squares *s = &sliding->squares;
  gint64 left = (pass - 1) % s->across * s->stride, top = (pass - 1) / s->across * s->stride;

  memset (sliding->is_covered, FALSE, s->width * s->height);
  for (gint64 y = top; pass > 0 && y < MIN (top + s->side, s->height); y++)
    memset (sliding->is_covered + y * s->width + left, TRUE, MIN (s->side, s->width - left));
}

static const float *
vary (gpointer data, guint pass)
{
  const Sliding *sliding = data;
  const BklArray *input = sliding->explanation->input->tensor;

  cover (sliding, pass);
  for (gint64 i = 0; i < input->count; i++)
    sliding->varied[i] = sliding->is_covered[sliding->pixels[i]] ? 0 : input->floats[i];
  return sliding->varied;
}

static const float *
weigh (gpointer data, guint pass, guint round G_GNUC_UNUSED, const float *results)
{
  Sliding *sliding = data;
  double value = bkl_target_weigh (&sliding->explanation->target, results);

  if (pass == 0)
    sliding->whole = value;
  cover (sliding, pass);
  for (gint64 i = 0; i < sliding->squares.width * sliding->squares.height; i++)
    if (sliding->is_covered[i])
      {
        sliding->losses[i] += sliding->whole - value;
        sliding->counts[i]++;
      }
  return NULL;
}

static BklEntry *
make_empty_entries (const BklModel *model)
{
  BklEntry *entries = g_new0 (BklEntry, model->n_layers);

  for (guint i = 0; i < model->n_layers; i++)
    {
      BklMap *map = &entries[i].map;

      *map = bkl_observer_lay_out (bkl_network_get_output (model->network, i));
      map->values = g_new0 (float, (gsize) map->width * map->height);
      map->is_missing = i > 0;
    }
  return entries;
}

gboolean
bkl_occlusion_run (BklRunner *runner, const BklPlan *plan, BklExplanation *explanation, GCancellable *cancellable,
                   GError **error)
{
  const BklQuestion *question = explanation->question;
  const BklArray *input = explanation->input->tensor;
  Squares squares = lay_out (question);
  gsize area = squares.width * squares.height;
  g_autofree gint64 *pixels = g_new (gint64, input->count);
  g_autofree guint8 *is_covered = g_new (guint8, area);
  g_autofree float *varied = g_new (float, input->count);
  g_autofree double *losses = g_new0 (double, area);
  g_autofree guint *counts = g_new0 (guint, area);
  Sliding sliding = { explanation, squares, pixels, is_covered, varied, 0, losses, counts };
  const BklBatch batch = { squares.across * squares.down + 1, vary, weigh, NULL, &sliding };
  guint pictures = bkl_runner_suggest (runner, plan, batch.n_inputs, error);

  for (gint64 i = 0; i < input->count; i++)
    pixels[i] = question->model->facts.channels_last ? i / question->model->facts.channels : i % (gint64) area;
  if (pictures == 0 || !bkl_runner_run (runner, plan, pictures, &batch, cancellable, error))
    return FALSE;
  explanation->values = bkl_array_new (BKL_TYPE_FLOAT, &input->shape);
  for (gint64 i = 0; i < input->count; i++)
    explanation->values->floats[i] = (float) (losses[pixels[i]] / counts[pixels[i]]);
  explanation->entries = question->every_layer ? make_empty_entries (question->model) : NULL;
  return TRUE;
}

#include "engine/program/bkl-program.h"

#include "engine/program/bkl-arena.h"

/* A value's part in this program. */
typedef struct
{
  BklValue *value;
  const BklStep *steps; /* the value's own, or `fused`; NULL if nothing runs for it */
  BklStep *fused;
  guint n_reads;
  gboolean is_result, is_kept;
  guint segment;
  guint last_read; /* a place in the schedule */
  gint64 offset;   /* in the scratch block */
  guint64 due;     /* when a variable that it depends on last changed */
} Task;

typedef struct
{
  guint first, end; /* places in the schedule */
  BklSegment *compiled;
  gboolean is_wanted;
} Segment;

struct BklProgram
{
  BklRecorder *recorder;
  BklRunMode mode;
  guint n_tasks;
  Task *tasks;         /* by the values' indices */
  GPtrArray *schedule; /* the tasks that run */
  GArray *segments;
  guint n_segments_run; /* under BKL_RUN_ONCE */
  BklBuffer scratch;
  gboolean has_memory;
  BklProgramStats stats;
};

/* Steps through the operands of a task: `for (guint at = 0; (operand = next_operand (program, task, &at));)`. */
static Task *
next_operand (BklProgram *program, const Task *task, guint *at)
{
  for (; task->steps != NULL && *at < task->value->n_steps * BKL_MAX_OPERANDS; ++*at)
    {
      const BklStep *step = &task->steps[*at / BKL_MAX_OPERANDS];

      if (*at % BKL_MAX_OPERANDS < step->n_inputs)
        return &program->tasks[bkl_value_of (step->in[(*at)++ % BKL_MAX_OPERANDS])->index];
    }
  return NULL;
}

static gboolean
lie_alike (const BklView *a, const BklView *b)
{
  for (guint i = 0; i < a->rank; i++)
    if (a->dims[i] > 1 && a->strides[i] != b->strides[i])
      return FALSE;
  return a->offset == b->offset && a->buffer->length == b->buffer->length;
}

/* A convolution that only a ReLU reads writes the ReLU's output itself. */
static void
fuse_relu (BklProgram *program, Task *task)
{
  const BklStep *relu = task->steps;
  Task *conv;

  if (relu == NULL || relu->kernel != BKL_KERNEL_MAP || relu->formula != BKL_FORMULA_POSITIVE)
    return;
  conv = &program->tasks[bkl_value_of (relu->in[0])->index];
  if (conv->steps == NULL || conv->steps->kernel != BKL_KERNEL_CONV || conv->n_reads > 1 || conv->is_result
      || !lie_alike (&relu->in[0], &relu->out))
    return;
  task->steps = task->fused = g_memdup2 (conv->steps, sizeof (BklStep));
  task->fused->relu = TRUE;
  task->fused->out.buffer = &task->value->buffer;
  conv->steps = NULL;
}

/* Tasks with one key make a segment, and segments run in the order of their keys. Weights get a segment for each layer,
 * so that one layer's parameter repacks only its own. */
static guint64
segment_key (const BklProgram *program, const Task *task)
{
  const BklValue *value = task->value;

  if (program->mode == BKL_RUN_ONCE)
    return value->layer / BKL_LAYERS_PER_SEGMENT;
  return (guint64) value->stage << 32 | value->layer / (value->stage <= BKL_STAGE_RULES ? 1 : BKL_LAYERS_PER_SEGMENT);
}

static int
compare_tasks (gconstpointer a, gconstpointer b, gpointer program)
{
  guint64 of_a = segment_key (program, *(Task *const *) a), of_b = segment_key (program, *(Task *const *) b);

  return (of_a > of_b) - (of_a < of_b);
}

static void
cut_into_segments (BklProgram *program)
{
  GPtrArray *schedule = program->schedule;
  Segment segment = { 0 };

  g_ptr_array_sort_with_data (schedule, compare_tasks, program); /* which is stable */
  for (guint place = 0; place < schedule->len; place++)
    {
      Task *task = schedule->pdata[place], *operand;

      task->segment = program->segments->len;
      program->stats.n_steps += task->value->n_steps;
      for (guint at = 0; (operand = next_operand (program, task, &at));)
        {
          operand->last_read = place;
          operand->is_kept |= program->mode == BKL_RUN_OFTEN && operand->segment != task->segment;
        }
      segment.end = place + 1;
      if (segment.end == schedule->len || compare_tasks (&task, &schedule->pdata[segment.end], program) != 0)
        {
          g_array_append_val (program->segments, segment);
          segment.first = segment.end;
        }
    }
}

static void
plan_memory (BklProgram *program)
{
  g_autoptr (BklArena) arena = bkl_arena_new ();

  for (guint place = 0; place < program->schedule->len; place++)
    {
      Task *task = program->schedule->pdata[place], *operand;

      if (!task->is_kept)
        task->offset = bkl_arena_take (arena, task->value->buffer.length);
      for (guint at = 0; (operand = next_operand (program, task, &at));)
        if (!operand->is_kept && operand->last_read == place)
          {
            bkl_arena_give_back (arena, operand->offset, operand->value->buffer.length);
            operand->last_read = G_MAXUINT;
          }
    }
  program->stats.scratch_bytes = bkl_arena_get_length (arena) * (gint64) sizeof (float);

  for (guint i = 0; i < program->n_tasks; i++)
    {
      BklValue *value = program->tasks[i].value;
      gint64 *total = value->constant != NULL ? &program->stats.constant_bytes : &program->stats.kept_bytes;

      if (program->tasks[i].is_kept)
        *total += value->buffer.length * (gint64) sizeof (float);
      else
        bkl_value_drop_memory (value);
    }
}

BklProgram *
bkl_program_new (BklRecorder *recorder, const BklView *results, guint n_results, BklRunMode mode, GError **error)
{
  GPtrArray *values = bkl_recorder_finish (recorder, results, n_results, error);
  BklProgram *program;

  if (values == NULL)
    return NULL;
  program = g_new0 (BklProgram, 1);
  program->recorder = recorder;
  program->mode = mode;
  program->n_tasks = values->len;
  program->tasks = g_new0 (Task, values->len);
  program->schedule = g_ptr_array_new ();
  program->segments = g_array_new (FALSE, FALSE, sizeof (Segment));

  for (guint i = 0; i < n_results; i++)
    program->tasks[bkl_value_of (results[i])->index].is_result = TRUE;
  for (guint i = 0; i < values->len; i++)
    {
      Task *task = &program->tasks[i], *operand;

      task->value = values->pdata[i];
      task->steps = task->value->steps;
      task->is_kept = task->is_result || task->steps == NULL;
      for (guint at = 0; (operand = next_operand (program, task, &at));)
        operand->n_reads++;
    }
  for (guint i = 0; i < values->len; i++)
    fuse_relu (program, &program->tasks[i]);
  for (guint i = 0; i < values->len; i++)
    if (program->tasks[i].steps != NULL)
      g_ptr_array_add (program->schedule, &program->tasks[i]);
  cut_into_segments (program);
  plan_memory (program);
  return program;
}

void
bkl_program_free (BklProgram *program)
{
  for (guint i = 0; i < program->segments->len; i++)
    g_clear_pointer (&g_array_index (program->segments, Segment, i).compiled, bkl_segment_free);
  for (guint i = 0; i < program->n_tasks; i++)
    g_free (program->tasks[i].fused);
  if (program->scratch.device != NULL)
    bkl_device_release (&program->scratch);
  g_array_unref (program->segments);
  g_ptr_array_unref (program->schedule);
  g_free (program->tasks);
  g_free (program);
}

static gboolean
take_memory (BklProgram *program, GError **error)
{
  BklDevice *device = bkl_recorder_get_device (program->recorder);
  gint64 length = program->stats.scratch_bytes / (gint64) sizeof (float);

  if (program->scratch.device == NULL && !bkl_device_allocate (device, MAX (length, 1), &program->scratch, error))
    return FALSE;
  for (guint i = 0; i < program->n_tasks; i++)
    {
      const Task *task = &program->tasks[i];

      if (!task->is_kept)
        task->value->buffer = (BklBuffer){ device, program->scratch.data + task->offset, task->value->buffer.length };
      else if (!bkl_value_own_memory (task->value, device, error))
        return FALSE;
    }
  program->has_memory = TRUE;
  return TRUE;
}

static void
want_if_stale (BklProgram *program, const Task *task)
{
  if (task->steps != NULL && task->is_kept && task->value->written_at < task->due)
    g_array_index (program->segments, Segment, task->segment).is_wanted = TRUE;
}

static void
want_stale_segments (BklProgram *program, const Task *result)
{
  Task *operand;

  for (guint i = 0; i < program->n_tasks; i++)
    {
      Task *task = &program->tasks[i];

      task->due = task->value->is_variable ? task->value->written_at : 1;
      for (guint at = 0; (operand = next_operand (program, task, &at));)
        task->due = MAX (task->due, operand->due);
    }
  want_if_stale (program, result);
  for (guint place = program->schedule->len; place-- > 0;)
    {
      const Task *task = program->schedule->pdata[place];

      if (g_array_index (program->segments, Segment, task->segment).is_wanted)
        for (guint at = 0; (operand = next_operand (program, task, &at));)
          want_if_stale (program, operand);
    }
}

static gboolean
compile (BklProgram *program, Segment *segment, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (BklStep));

  for (guint place = segment->first; place < segment->end; place++)
    {
      const Task *task = program->schedule->pdata[place];

      g_array_append_vals (steps, task->steps, task->value->n_steps);
    }
  segment->compiled =
      bkl_segment_new (bkl_recorder_get_device (program->recorder), (BklStep *) steps->data, steps->len, error);
  return segment->compiled != NULL;
}

static gboolean
run (BklProgram *program, Segment *segment, GError **error)
{
  gboolean ran =
      (segment->compiled != NULL || compile (program, segment, error)) && bkl_segment_run (segment->compiled, error);

  for (guint place = segment->first; place < segment->end; place++)
    {
      const Task *task = program->schedule->pdata[place];

      task->value->written_at = ran && task->is_kept ? bkl_recorder_get_clock (program->recorder) : 0;
      program->stats.steps_run += task->value->n_steps;
    }
  return ran;
}

gboolean
bkl_program_read (BklProgram *program, BklView result, float *numbers, GCancellable *cancellable, GError **error)
{
  const Task *task = &program->tasks[bkl_value_of (result)->index];

  g_assert (task->is_result && bkl_view_is_dense (result));
  if (!program->has_memory && !take_memory (program, error))
    return FALSE;

  for (guint i = 0; i < program->segments->len; i++)
    g_array_index (program->segments, Segment, i).is_wanted =
        program->mode == BKL_RUN_ONCE && task->steps != NULL && i >= program->n_segments_run && i <= task->segment;
  if (program->mode == BKL_RUN_OFTEN)
    want_stale_segments (program, task);

  for (guint i = 0; i < program->segments->len; i++)
    {
      Segment *segment = &g_array_index (program->segments, Segment, i);

      if (!segment->is_wanted)
        continue;
      if (g_cancellable_set_error_if_cancelled (cancellable, error) || !run (program, segment, error))
        return FALSE;
      program->n_segments_run = i + 1;
    }
  return bkl_device_read (result.buffer, result.offset, numbers, bkl_view_count (result), error);
}

const BklProgramStats *
bkl_program_get_stats (const BklProgram *program)
{
  return &program->stats;
}

GArray *
bkl_program_list_work (const BklProgram *program)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (BklValueWork));

  for (guint i = 0; i < program->n_tasks; i++)
    if (program->tasks[i].value->n_steps == 0)
      g_array_append_vals (all, &(BklValueWork){ .value = program->tasks[i].value, .is_kept = TRUE }, 1);
  for (guint place = 0; place < program->schedule->len; place++)
    {
      const Task *task = program->schedule->pdata[place];

      g_array_append_vals (all, &(BklValueWork){ task->value, task->steps, task->value->n_steps, task->is_kept }, 1);
    }
  return all;
}

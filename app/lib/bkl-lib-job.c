#include "app/lib/bkl-lib-job.h"

#include "engine/explain/bkl-planning.h"
#include "engine/passes/bkl-observer.h"

BacklitJob *
bkl_lib_job_new (BklLibWork work, guint option_groups, const char *operand, const char *const *options)
{
  BacklitJob *job = g_atomic_rc_box_new0 (BacklitJob);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();

  g_strv_builder_add (arguments, "backlit");
  if (options != NULL)
    g_strv_builder_addv (arguments, (const char **) options);
  job->arguments = g_strv_builder_end (arguments);
  job->work = work;
  job->option_groups = option_groups;
  job->operand = g_strdup (operand);
  job->cancellable = g_cancellable_new ();
  job->fraction = -1;
  g_mutex_init (&job->mutex);
  g_cond_init (&job->has_ended);
  return job;
}

BacklitJob *
bkl_lib_job_ref (BacklitJob *job)
{
  return g_atomic_rc_box_acquire (job);
}

static void
clear_job (gpointer data)
{
  BacklitJob *job = data;

  g_strfreev (job->arguments);
  g_free (job->operand);
  g_clear_pointer (&job->earlier, bkl_lib_job_unref);
  g_object_unref (job->cancellable);
  g_clear_pointer (&job->explanation, bkl_explanation_unref);
  g_free (job->report);
  g_free (job->error);
  g_free (job->progress);
  g_clear_pointer (&job->planes, bkl_array_unref);
  g_cond_clear (&job->has_ended);
  g_mutex_clear (&job->mutex);
}

void
bkl_lib_job_unref (BacklitJob *job)
{
  g_atomic_rc_box_release_full (job, clear_job);
}

void
backlit_job_free (BacklitJob *job)
{
  if (job == NULL)
    return;
  g_cancellable_cancel (job->cancellable);
  bkl_lib_job_unref (job);
}

/* GLib would answer --help by ending the process. */
static gboolean
parse_options (BacklitJob *job, BklCliOptions *options, GError **error)
{
  const char *stray = NULL;

  for (char **argument = job->arguments + 1; *argument != NULL; argument++)
    if (!g_str_has_prefix (*argument, "--") || g_str_has_prefix (*argument, "--help"))
      stray = *argument;
  if (stray == NULL && !bkl_cli_options_parse (options, job->option_groups, NULL, NULL, &job->arguments, error))
    return FALSE;
  stray = stray != NULL ? stray : job->arguments[1];
  return stray == NULL || BKL_FAIL (error, USAGE, _ ("“%s” is no option here. Write each as --NAME=VALUE."), stray);
}

static BacklitStatus
find_status (const GError *error)
{
  if (error == NULL)
    return BACKLIT_DONE;
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return BACKLIT_CANCELLED;
  if (error->domain != BKL_ERROR)
    return error->domain == G_OPTION_ERROR ? BACKLIT_BAD_USAGE : BACKLIT_BAD_INPUT;
  switch (error->code)
    {
    case BKL_ERROR_USAGE:
      return BACKLIT_BAD_USAGE;
    case BKL_ERROR_INPUT:
      return BACKLIT_BAD_INPUT;
    case BKL_ERROR_QUESTION:
      return BACKLIT_BAD_QUESTION;
    case BKL_ERROR_DEVICE:
      return BACKLIT_BAD_DEVICE;
    case BKL_ERROR_OUTPUT:
      return BACKLIT_BAD_OUTPUT;
    default:
      return BACKLIT_BAD_MODEL;
    }
}

static char *
write_report (const BklCliReport *report)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), report->json);

  bkl_cli_report_list_warnings (report);
  return json_to_string (root, FALSE);
}

void
bkl_lib_job_run (BacklitJob *job, BklLibState *state)
{
  BklCli *cli = &state->cli;
  g_autoptr (GError) error = NULL;

  cli->report = bkl_cli_report_new ();
  if (!g_cancellable_set_error_if_cancelled (job->cancellable, &error) && parse_options (job, &cli->options, &error)
      && job->work (state, job, &error))
    job->report = write_report (cli->report);
  else
    job->error = g_utf8_make_valid (error->message, -1);
  g_clear_pointer (&cli->report, bkl_cli_report_free);
  bkl_cli_options_clear (&cli->options);

  g_mutex_lock (&job->mutex);
  job->status = find_status (error);
  g_cond_broadcast (&job->has_ended);
  g_mutex_unlock (&job->mutex);
}

BacklitStatus
backlit_job_wait (BacklitJob *job, int milliseconds)
{
  gint64 end = milliseconds >= 0 ? g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND : 0;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);

  while (job->status == BACKLIT_RUNNING)
    if (milliseconds < 0)
      g_cond_wait (&job->has_ended, &job->mutex);
    else if (!g_cond_wait_until (&job->has_ended, &job->mutex, end))
      break;
  return job->status;
}

void
bkl_lib_job_show_progress (const char *text, double fraction, gpointer data)
{
  BacklitJob *job = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);

  g_free (job->progress);
  job->progress = g_strdup (text);
  job->fraction = fraction;
}

double
backlit_job_get_progress (BacklitJob *job, char *text, size_t size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);

  g_strlcpy (text, job->progress != NULL ? job->progress : "", size);
  return job->fraction;
}

const char *
backlit_job_get_error (BacklitJob *job)
{
  return backlit_job_wait (job, 0) != BACKLIT_RUNNING ? job->error : NULL;
}

const char *
backlit_job_get_report (BacklitJob *job)
{
  return backlit_job_wait (job, 0) != BACKLIT_RUNNING ? job->report : NULL;
}

static gboolean
has_channels_first (const BklTensor *tensor)
{
  for (int axis = 0; axis < tensor->channel_axis; axis++)
    if (tensor->shape.dims[axis] > 1)
      return FALSE;
  return tensor->grid.cells == NULL;
}

/* The elements that go to one cell of the map are its channels, in their order. */
static BklArray *
arrange_planes (const BklExplanation *explanation)
{
  const BklArray *values = explanation->values;
  const BklTensor *tensor = bkl_planning_find_wanted (explanation->question, NULL);
  const BklMap *map = &explanation->map;
  gint64 n_cells = (gint64) map->width * map->height, n_planes = 0;
  g_autoptr (BklArray) cells = NULL;
  g_autofree gint64 *counts = NULL;
  BklArray *planes;

  if (explanation->question->method == BKL_METHOD_GRAD_CAM || has_channels_first (tensor))
    return bkl_array_copy (values, &(BklShape){ 3, { values->count / n_cells, map->height, map->width } });
  cells = bkl_observer_find_cells (tensor);
  counts = g_new0 (gint64, n_cells);
  for (gint64 i = 0; i < cells->count; i++)
    if (cells->integers[i] >= 0)
      {
        gint64 plane = counts[cells->integers[i]]++;

        cells->integers[i] += plane * n_cells;
        n_planes = MAX (n_planes, plane + 1);
      }
  planes = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 3, { n_planes, map->height, map->width } });
  for (gint64 i = 0; i < cells->count; i++)
    if (cells->integers[i] >= 0)
      planes->floats[cells->integers[i]] = values->floats[i];
  return planes;
}

const float *
backlit_job_get_array (BacklitJob *job, BacklitArray which, size_t *rank, const int64_t **shape)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->mutex);
  const BklExplanation *explanation = job->status == BACKLIT_DONE ? job->explanation : NULL;
  const BklArray *array;

  if (explanation == NULL)
    return NULL;
  if (which == BACKLIT_MAP)
    {
      job->map_shape[0] = explanation->map.height;
      job->map_shape[1] = explanation->map.width;
      *rank = 2;
      *shape = job->map_shape;
      return explanation->map.values;
    }
  if (which == BACKLIT_PLANES && job->planes == NULL)
    job->planes = arrange_planes (explanation);
  array = which == BACKLIT_PLANES  ? job->planes
          : which == BACKLIT_INPUT ? explanation->input->tensor
                                   : explanation->values;
  *rank = array->shape.rank;
  *shape = array->shape.dims;
  return array->floats;
}

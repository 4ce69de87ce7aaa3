/* A model's thread. The device belongs to it, so all of the state is made, used and freed there. */

#include "app/lib/bkl-lib-work.h"

#define QUESTION_OPTIONS                                                                                               \
  (BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET | BKL_OPTIONS_METHOD | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER)

struct BacklitModel
{
  GThread *thread;
  GMutex mutex; /* for all below */
  GCond changed;
  GQueue jobs; /* the first is at work */
  gboolean is_closing;
};

const char *
backlit_get_version (void)
{
  return BKL_VERSION;
}

void
backlit_set_python (const char *program)
{
  bkl_bridge_set_python (program);
}

/* NULL once the model closes and no job is left. */
static BacklitJob *
take_next (BacklitModel *model, BacklitJob *ended)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&model->mutex);

  if (ended != NULL)
    bkl_lib_job_unref (g_queue_pop_head (&model->jobs));
  while (g_queue_is_empty (&model->jobs) && !model->is_closing)
    g_cond_wait (&model->changed, &model->mutex);
  return g_queue_peek_head (&model->jobs);
}

static gpointer
serve (gpointer model)
{
  BklLibState state = { 0 };

  for (BacklitJob *job = take_next (model, NULL); job != NULL; job = take_next (model, job))
    bkl_lib_job_run (job, &state);
  g_clear_pointer (&state.opened, bkl_model_unref);
  bkl_cli_clear (&state.cli);
  return NULL;
}

BacklitModel *
backlit_model_new (void)
{
  BacklitModel *model = g_new0 (BacklitModel, 1);

  g_mutex_init (&model->mutex);
  g_cond_init (&model->changed);
  model->thread = g_thread_new ("backlit-model", serve, model);
  return model;
}

void
backlit_model_free (BacklitModel *model)
{
  if (model == NULL)
    return;
  g_mutex_lock (&model->mutex);
  model->is_closing = TRUE;
  for (const GList *link = model->jobs.head; link != NULL; link = link->next)
    g_cancellable_cancel (((BacklitJob *) link->data)->cancellable);
  g_cond_signal (&model->changed);
  g_mutex_unlock (&model->mutex);

  g_thread_join (model->thread);
  g_cond_clear (&model->changed);
  g_mutex_clear (&model->mutex);
  g_free (model);
}

static BacklitJob *
begin (BacklitModel *model, BacklitJob *job)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&model->mutex);

  g_queue_push_tail (&model->jobs, bkl_lib_job_ref (job));
  g_cond_signal (&model->changed);
  return job;
}

BacklitJob *
backlit_model_open (BacklitModel *model, const char *name, const char *const *options)
{
  return begin (model, bkl_lib_job_new (bkl_lib_open, BKL_OPTIONS_MODEL | BKL_OPTIONS_DEVICE, name, options));
}

BacklitJob *
backlit_model_predict (BacklitModel *model, const char *input, const char *const *options)
{
  return begin (model, bkl_lib_job_new (bkl_lib_predict, BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER | BKL_OPTIONS_LIKE,
                                        input, options));
}

BacklitJob *
backlit_model_explain (BacklitModel *model, const char *input, const char *const *options)
{
  return begin (model, bkl_lib_job_new (bkl_lib_explain, QUESTION_OPTIONS, input, options));
}

BacklitJob *
backlit_model_account (BacklitModel *model, const char *input, const char *const *options)
{
  return begin (model, bkl_lib_job_new (bkl_lib_account, QUESTION_OPTIONS, input, options));
}

BacklitJob *
backlit_model_save (BacklitModel *model, BacklitJob *explained, const char *path, const char *const *options)
{
  BacklitJob *job = bkl_lib_job_new (bkl_lib_save, BKL_OPTIONS_DRAWING, path, options);

  job->earlier = bkl_lib_job_ref (explained);
  return begin (model, job);
}

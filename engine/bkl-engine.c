#include "engine/bkl-engine.h"

#include "engine/bkl-explainer.h"
#include "engine/explain/bkl-auto-device.h"

#define N_PRIORITIES (BKL_PRIORITY_BACKGROUND + 1)

struct BklEngine
{
  char *device_name;
  guint threads;
  GThread *thread;

  GMutex mutex; /* for all below */
  GCond changed;
  GQueue waiting[N_PRIORITIES]; /* tasks whose data is a question */
  GCancellable *running;        /* stops the question that is being answered */
  gboolean is_closing;
};

/* Waits for the next task, and returns NULL once the engine closes and none is left. */
static GTask *
take_task (BklEngine *engine, GCancellable *stop, BklPriority *priority)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&engine->mutex);

  for (;; g_cond_wait (&engine->changed, &engine->mutex))
    {
      g_set_object (&engine->running, stop);
      if (engine->is_closing)
        g_cancellable_cancel (stop);
      for (*priority = 0; *priority < N_PRIORITIES; ++*priority)
        if (!g_queue_is_empty (&engine->waiting[*priority]))
          return g_queue_pop_head (&engine->waiting[*priority]);
      if (engine->is_closing)
        return NULL;
    }
}

static void
pass_on_cancelling (GCancellable *source G_GNUC_UNUSED, gpointer stop)
{
  g_cancellable_cancel (stop);
}

static void
answer (BklExplainer *explainer, GTask *task, GCancellable *stop)
{
  GCancellable *own = g_task_get_cancellable (task);
  gulong handler = own != NULL ? g_cancellable_connect (own, G_CALLBACK (pass_on_cancelling), stop, NULL) : 0;
  BklExplanation *explanation = NULL;
  GError *error = NULL;

  if (!g_cancellable_set_error_if_cancelled (stop, &error))
    explanation = bkl_explainer_ask (explainer, g_task_get_task_data (task), stop, &error);
  g_cancellable_disconnect (own, handler);
  if (explanation != NULL)
    g_task_return_pointer (task, explanation, (GDestroyNotify) bkl_explanation_unref);
  else
    g_task_return_error (task, error);
}

static gpointer
serve (gpointer data)
{
  BklEngine *engine = data;
  g_autoptr (GError) no_device = NULL;
  g_autofree char *why_not_gpu = NULL;
  g_autoptr (BklDevice) device = bkl_auto_device_open (engine->device_name, engine->threads, &why_not_gpu, &no_device);
  g_autoptr (BklExplainer) for_user = bkl_explainer_new (device, BKL_RUN_OFTEN);
  g_autoptr (BklExplainer) for_background = bkl_explainer_new (device, BKL_RUN_OFTEN);

  if (why_not_gpu != NULL)
    g_info ("No GPU is used. %s", why_not_gpu);
  for (;;)
    {
      g_autoptr (GCancellable) stop = g_cancellable_new ();
      BklPriority priority;
      g_autoptr (GTask) task = take_task (engine, stop, &priority);

      if (task == NULL)
        return NULL;
      if (device == NULL)
        g_task_return_error (task, g_error_copy (no_device));
      else
        answer (priority == BKL_PRIORITY_USER ? for_user : for_background, task, stop);
    }
}

BklEngine *
bkl_engine_new (const char *device, guint threads)
{
  BklEngine *engine = g_new0 (BklEngine, 1);

  engine->device_name = g_strdup (device);
  engine->threads = threads;
  g_mutex_init (&engine->mutex);
  g_cond_init (&engine->changed);
  engine->thread = g_thread_new ("engine", serve, engine);
  return engine;
}

void
bkl_engine_free (BklEngine *engine)
{
  g_mutex_lock (&engine->mutex);
  engine->is_closing = TRUE;
  g_cancellable_cancel (engine->running);
  g_cond_signal (&engine->changed);
  g_mutex_unlock (&engine->mutex);
  g_thread_join (engine->thread);

  g_clear_object (&engine->running);
  g_cond_clear (&engine->changed);
  g_mutex_clear (&engine->mutex);
  g_free (engine->device_name);
  g_free (engine);
}

void
bkl_engine_ask (BklEngine *engine, const BklQuestion *question, BklPriority priority, GCancellable *cancellable,
                GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&engine->mutex);

  g_task_set_task_data (task, bkl_question_copy (question), (GDestroyNotify) bkl_question_free);
  g_queue_push_tail (&engine->waiting[priority], task);
  g_cond_signal (&engine->changed);
}

BklExplanation *
bkl_engine_ask_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

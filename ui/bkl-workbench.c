#include "ui/bkl-workbench.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-paths.h"
#include "engine/bkl-engine.h"

/* An answer that comes sooner replaces the last without dimming it first, which would flicker. */
#define PATIENCE_MS 250

struct _BklWorkbench
{
  GObject parent_instance;
  BklEngine *engine;
  char *device;
  BklAlbum *album;
  BklQuestion *question;
  BklExplanation *explanation;
  char *problem;
  gboolean is_sample;
  guint layer;

  GCancellable *opening;
  char *model_to_open;
  GPtrArray *pictures_to_open; /* NULL-terminated */

  GCancellable *asking;
  gboolean has_newer_question;
  guint patience;
  gboolean is_outdated;
};

G_DEFINE_FINAL_TYPE (BklWorkbench, bkl_workbench, G_TYPE_OBJECT)

static guint changed_signal, failed_signal;

static void send_question (BklWorkbench *self);

static void
announce (BklWorkbench *self, const char *failure)
{
  g_signal_emit (self, changed_signal, 0);
  if (failure != NULL)
    g_signal_emit (self, failed_signal, 0, failure);
}

static void
cancel (GCancellable **cancellable)
{
  g_cancellable_cancel (*cancellable);
  g_clear_object (cancellable);
}

static void
set_question (BklWorkbench *self, BklQuestion *question)
{
  g_clear_pointer (&self->question, bkl_question_free);
  self->question = question;
}

static void
on_patience_over (gpointer data)
{
  BklWorkbench *self = data;

  self->patience = 0;
  self->is_outdated = TRUE;
  announce (self, NULL);
}

static void
stop_waiting (BklWorkbench *self)
{
  cancel (&self->asking);
  g_clear_handle_id (&self->patience, g_source_remove);
  self->is_outdated = FALSE;
}

static void
on_answered (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  BklExplanation *explanation = bkl_engine_ask_finish (result, &error);
  BklWorkbench *self = data;
  gboolean was_outdated;

  /* After cancelling, the workbench may be gone. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  was_outdated = self->is_outdated;
  stop_waiting (self);
  if (explanation != NULL)
    {
      g_clear_pointer (&self->explanation, bkl_explanation_unref);
      self->explanation = explanation;
      g_free (self->device);
      self->device = g_strdup (explanation->device);
    }

  if (self->has_newer_question)
    {
      /* On a slow model, a drag keeps the heatmap dim rather than making it blink with each answer. */
      self->is_outdated = was_outdated;
      g_clear_error (&error);
      send_question (self);
    }
  else if (error != NULL && self->explanation != NULL)
    set_question (self, bkl_question_copy (self->explanation->question));
  announce (self, error != NULL ? error->message : NULL);
}

static void
send_question (BklWorkbench *self)
{
  cancel (&self->asking);
  self->has_newer_question = FALSE;
  self->asking = g_cancellable_new ();
  bkl_engine_ask (self->engine, self->question, BKL_PRIORITY_USER, self->asking, on_answered, self);
  if (self->patience == 0 && !self->is_outdated)
    self->patience = g_timeout_add_once (PATIENCE_MS, on_patience_over, self);
}

void
bkl_workbench_ask (BklWorkbench *self, BklQuestion *question)
{
  const BklQuestion *old = self->question;
  gboolean same_subject = g_strcmp0 (old->input, question->input) == 0 && old->target == question->target
                          && old->against == question->against;

  set_question (self, question);

  /* A dragged slider asks faster than the engine answers. If each question cancelled the last, none would be drawn. */
  if (self->asking != NULL && same_subject)
    self->has_newer_question = TRUE;
  else if (question->input != NULL)
    send_question (self);
  announce (self, NULL);
}

void
bkl_workbench_choose_picture (BklWorkbench *self, const char *path)
{
  BklQuestion *question = bkl_question_copy (self->question);

  g_free (question->input);
  question->input = g_strdup (path);
  question->target = question->against = BKL_NO_CLASS;
  bkl_workbench_ask (self, question);
}

void
bkl_workbench_choose_layer (BklWorkbench *self, guint layer)
{
  g_return_if_fail (self->question != NULL && layer < self->question->model->n_layers);

  self->layer = layer;
  announce (self, NULL);
}

static void
on_picture_arrived (BklWorkbench *self, BklPicture *picture)
{
  bkl_workbench_choose_picture (self, bkl_picture_get_path (picture));
}

static void
take_model (BklWorkbench *self, BklModel *model, GError **error)
{
  gboolean is_sample = g_str_equal (self->model_to_open, "sample");
  g_autofree char *chosen_picture = self->question != NULL ? g_strdup (self->question->input) : NULL;
  g_autoptr (GError) problem = NULL;

  stop_waiting (self);
  g_clear_pointer (&self->explanation, bkl_explanation_unref);
  g_clear_pointer (&self->problem, g_free);
  set_question (self, bkl_question_new (model, NULL));
  self->layer = 0;
  if (!bkl_model_check (model, &problem))
    self->problem = g_strdup (problem->message);

  if (is_sample && self->pictures_to_open->len == 0)
    {
      char *folder = bkl_paths_find_data ("sample/pictures", error);

      if (folder != NULL)
        g_ptr_array_add (self->pictures_to_open, folder);
    }
  if (self->is_sample || self->pictures_to_open->len > 0)
    bkl_album_clear (self->album);
  self->is_sample = is_sample;
  bkl_album_set_model (self->album, self->problem == NULL ? model : NULL, chosen_picture);
}

static void
on_model_opened (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (BklModel) model = g_task_propagate_pointer (G_TASK (result), &error);
  BklWorkbench *self = data;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_clear_object (&self->opening);
  if (model != NULL)
    take_model (self, model, &error);

  /* Pictures that came with a bad model are not for the one that stays open, but they can wait for a first one. */
  if ((model != NULL || self->question == NULL) && self->pictures_to_open->len > 0)
    bkl_album_add (self->album, (const char *const *) self->pictures_to_open->pdata);
  announce (self, error != NULL ? error->message : NULL);
}

static void
open_in_thread (GTask *task, gpointer source G_GNUC_UNUSED, gpointer name, GCancellable *cancellable G_GNUC_UNUSED)
{
  GError *error = NULL;
  BklModel *model = bkl_model_open (name, NULL, NULL, &error);

  if (model != NULL)
    g_task_return_pointer (task, model, (GDestroyNotify) bkl_model_unref);
  else
    g_task_return_error (task, error);
}

static void
open_model (BklWorkbench *self, const char *name)
{
  g_autoptr (GTask) task = NULL;

  cancel (&self->opening);
  g_free (self->model_to_open);
  self->model_to_open = g_strdup (name);
  g_ptr_array_set_size (self->pictures_to_open, 0);
  self->opening = g_cancellable_new ();
  task = g_task_new (NULL, self->opening, on_model_opened, self);
  g_task_set_task_data (task, g_strdup (name), g_free);
  g_task_run_in_thread (task, open_in_thread);
}

void
bkl_workbench_open (BklWorkbench *self, const char *model, const char *const *pictures)
{
  gboolean must_wait;

  if (model != NULL)
    open_model (self, model);
  for (guint i = 0; self->opening != NULL && pictures != NULL && pictures[i] != NULL; i++)
    g_ptr_array_add (self->pictures_to_open, g_strdup (pictures[i]));
  if (self->opening == NULL && pictures != NULL)
    bkl_album_add (self->album, pictures);

  must_wait = self->opening == NULL && (self->question == NULL || self->problem != NULL);
  announce (self, must_wait ? _ ("The pictures need a model that can be explained. Open one to see them.") : NULL);
}

guint
bkl_workbench_get_layer (BklWorkbench *self)
{
  return self->layer;
}

const BklQuestion *
bkl_workbench_get_question (BklWorkbench *self)
{
  return self->question;
}

BklExplanation *
bkl_workbench_get_explanation (BklWorkbench *self)
{
  return self->explanation;
}

const char *
bkl_workbench_get_problem (BklWorkbench *self)
{
  return self->problem;
}

const char *
bkl_workbench_get_device (BklWorkbench *self)
{
  return self->device;
}

BklAlbum *
bkl_workbench_get_album (BklWorkbench *self)
{
  return self->album;
}

gboolean
bkl_workbench_is_busy (BklWorkbench *self)
{
  return self->opening != NULL || self->asking != NULL || bkl_album_is_loading (self->album);
}

gboolean
bkl_workbench_is_outdated (BklWorkbench *self)
{
  return self->is_outdated || self->opening != NULL;
}

static void
bkl_workbench_finalize (GObject *object)
{
  BklWorkbench *self = BKL_WORKBENCH (object);

  stop_waiting (self);
  cancel (&self->opening);
  g_object_unref (self->album);
  bkl_engine_free (self->engine);
  set_question (self, NULL);
  g_clear_pointer (&self->explanation, bkl_explanation_unref);
  g_ptr_array_unref (self->pictures_to_open);
  g_free (self->model_to_open);
  g_free (self->problem);
  g_free (self->device);
  G_OBJECT_CLASS (bkl_workbench_parent_class)->finalize (object);
}

static void
bkl_workbench_class_init (BklWorkbenchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = bkl_workbench_finalize;
  changed_signal = g_signal_new ("changed", BKL_TYPE_WORKBENCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  failed_signal = g_signal_new ("failed", BKL_TYPE_WORKBENCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                                G_TYPE_STRING);
}

static void
bkl_workbench_init (BklWorkbench *self)
{
  self->pictures_to_open = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->album = bkl_album_new ();
  g_signal_connect_object (self->album, "arrived", G_CALLBACK (on_picture_arrived), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->album, "finished", G_CALLBACK (announce), self, G_CONNECT_SWAPPED);
}

BklWorkbench *
bkl_workbench_new (const char *device, guint threads)
{
  BklWorkbench *self = g_object_new (BKL_TYPE_WORKBENCH, NULL);
  g_autofree char *name = g_utf8_make_valid (device, -1);

  self->engine = bkl_engine_new (device, threads);
  /* Translators: “auto”, or a name such as “cuda”. */
  self->device = g_strdup_printf (_ ("Device: %s"), name);
  return self;
}

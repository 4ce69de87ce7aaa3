#include "ui/workbench/bkl-opener.h"

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-paths.h"
#include "engine/explain/bkl-conversion.h"
#include "engine/hub/bkl-hub.h"
#include "engine/session/bkl-question-json.h"
#include "ui/draw/bkl-export.h"
#include "ui/workbench/bkl-properties.h"

G_DEFINE_FINAL_TYPE (BklOpener, bkl_opener, G_TYPE_OBJECT)

/* While its thread runs, the main thread touches only the pictures. */
typedef struct BklOpening
{
  GWeakRef opener;
  GPtrArray *pictures; /* NULL-terminated */

  /* What is opened: a model by its name, a session by its path, or a model to correct. */
  char *name, *path;
  BklModel *to_correct;
  BklSettings settings;
  gboolean as_unsaved, drops_corrections, remembers;

  BklSession *session;
  BklFault fault;
  BklSetting asked;
  GStrv choices;
  BklQuestion *question;
} Opening;

static void
clear_opening (gpointer data)
{
  Opening *opening = data;

  g_weak_ref_clear (&opening->opener);
  g_ptr_array_unref (opening->pictures);
  g_free (opening->name);
  g_free (opening->path);
  g_clear_pointer (&opening->to_correct, bkl_model_unref);
  bkl_settings_clear (&opening->settings);
  g_clear_pointer (&opening->session, bkl_session_unref);
  g_strfreev (opening->choices);
  g_clear_pointer (&opening->question, bkl_question_free);
}

static void
unref_opening (gpointer opening)
{
  g_atomic_rc_box_release_full (opening, clear_opening);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Opening, unref_opening)

/* Takes the text, which is NULL when nothing is being opened. */
static void
show_progress (BklOpener *self, char *text, double fraction, gboolean is_slow)
{
  self->doubt = (BklFault){ BKL_FAULT_NONE, NULL };
  self->choices = NULL;
  BKL_PUBLISH_TEXT (self, progress, text);
  BKL_PUBLISH (self, fraction, fraction);
  BKL_PUBLISH (self, is_slow, is_slow);
  BKL_PUBLISH (self, is_opening, text != NULL);
}

void
bkl_opener_cancel (BklOpener *self)
{
  bkl_chore_cancel (&self->working);
  g_clear_pointer (&self->opening, unref_opening);
  show_progress (self, NULL, -1, FALSE);
}

static Opening *
new_opening (BklOpener *self)
{
  bkl_opener_cancel (self);
  self->opening = g_atomic_rc_box_new0 (Opening);
  g_weak_ref_init (&self->opening->opener, self);
  self->opening->pictures = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  return self->opening;
}

/* A stage of a conversion, on its way to the main thread. */
typedef struct
{
  Opening *opening;
  GCancellable *cancellable;
  char *text;
  double fraction;
} Stage;

static void
show_stage (gpointer data)
{
  g_autofree Stage *stage = data;
  g_autoptr (BklOpener) self = g_weak_ref_get (&stage->opening->opener);

  if (self != NULL && self->working == stage->cancellable)
    show_progress (self, g_steal_pointer (&stage->text), stage->fraction, TRUE);
  unref_opening (stage->opening);
  g_object_unref (stage->cancellable);
  g_free (stage->text);
}

static void
on_stage (const char *text, double fraction, gpointer data)
{
  const Stage *own = data;
  Stage stage = { g_atomic_rc_box_acquire (own->opening), g_object_ref (own->cancellable), g_strdup (text), fraction };

  g_idle_add_once (show_stage, g_memdup2 (&stage, sizeof stage));
}

static BklModel *
open_model (Opening *opening, GCancellable *cancellable, GError **error)
{
  const BklWaiting waiting = { cancellable, on_stage, &(Stage){ opening, .cancellable = cancellable } };
  BklModel *old = opening->to_correct;

  if (old != NULL && !opening->drops_corrections)
    return bkl_model_correct (old, &opening->settings, error);
  return old == NULL || bkl_model_remember (old, &opening->settings, error)
             ? bkl_conversion_open (opening->name, &opening->settings, &waiting, error)
             : NULL;
}

/* A session takes two turns, since its model may have to be downloaded between them. */
static gpointer
read_files (gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *opening = data;
  g_autoptr (BklModel) model = NULL;

  g_clear_pointer (&opening->choices, g_strfreev);
  if (opening->session != NULL)
    opening->question = bkl_session_restore (opening->session, NULL, &opening->fault, error);
  else if (opening->path != NULL)
    opening->session = bkl_export_read_session (opening->path, error);
  else if ((model = open_model (opening, cancellable, error)) != NULL)
    opening->question = bkl_question_new (model, NULL);
  else if (opening->to_correct == NULL)
    opening->choices = bkl_model_list_choices (opening->name, *error, &opening->asked);
  return NULL;
}

/* What is pinned stays, to be compared with the new model. */
static void
take_model (BklOpener *self, Opening *opening, GError **error)
{
  BklDocument *document = self->document;
  const BklModel *model = opening->question->model;
  g_autofree char *place = bkl_reference_dup_place (BKL_ROLE_MODEL, model->name);
  char *folder = g_str_equal (opening->name, "sample") && opening->pictures->len == 0
                     ? bkl_paths_find_data ("sample/pictures", error)
                     : NULL;

  if (folder != NULL)
    g_ptr_array_add (opening->pictures, folder);
  if (opening->pictures->len > 0 || (document->model != NULL && g_str_equal (document->model->name, "sample")))
    bkl_album_clear (document->album);
  bkl_document_begin (document, bkl_question_copy (opening->question), &document->drawing, &document->pins);
  bkl_document_take_folder_labels (document);
  g_signal_emit_by_name (document, "opened", place);
  if (opening->remembers)
    bkl_model_remember (model, &model->settings, error);
}

/* Other logits stand for other classes. */
static void
take_correction (BklOpener *self, BklModel *model)
{
  BklQuestion *question = bkl_question_copy (self->document->question);

  if (g_strcmp0 (model->settings.logits, question->model->settings.logits) != 0
      || model->settings.task != question->model->settings.task || model->n_classes != question->model->n_classes)
    bkl_aim_set (&question->aim, BKL_AIM_LIKELIEST);
  bkl_question_set_model (question, model);
  bkl_document_ask (self->document, question, NULL);
}

/* An exported map of a layer has that layer in its question. The window has all layers' maps, and chooses its card.
 * Only Grad-CAM's answer depends on the layer. */
static guint
take_layer (BklQuestion *question)
{
  const BklTensor *tensor = question->layer != NULL && question->method != BKL_METHOD_GRAD_CAM
                                ? bkl_network_find_tensor (question->model->network, question->layer, NULL)
                                : NULL;

  if (tensor != NULL)
    bkl_question_set_layer (question, NULL);
  return tensor != NULL ? bkl_tensor_get_layer (tensor) : 0;
}

static void
take_session (BklOpener *self, const Opening *opening, GError **error)
{
  const BklSession *session = opening->session;
  g_auto (BklExportOptions) drawing = bkl_export_options_default ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  gboolean is_own = !opening->as_unsaved && g_str_has_suffix (opening->path, BKL_SESSION_SUFFIX);
  const BklOutline *outline;
  const BklReference *picture;
  guint layer, part;

  if (!bkl_export_options_read_json (&drawing, session->view, error))
    {
      g_prefix_error (error, "%s ", _ ("The session cannot be opened."));
      return;
    }
  layer = take_layer (opening->question);
  while ((picture = bkl_session_get_file (session, BKL_ROLE_PICTURE, paths->len)) != NULL)
    g_ptr_array_add (paths, picture->place);
  bkl_album_clear (self->document->album);
  bkl_document_begin (self->document, bkl_question_copy (opening->question), &drawing, &session->pins);
  bkl_album_add_quietly (self->document->album, (const char *const *) paths->pdata);
  bkl_document_mark_saved (self->document, is_own ? opening->path : NULL, !opening->as_unsaved);
  self->n_figures += session->pins.n_pins > 0 && !g_str_has_suffix (opening->path, BKL_SESSION_SUFFIX);

  outline = self->cursor->outline;
  part = bkl_outline_find (outline, drawing.part);
  if (drawing.unfolded != NULL)
    bkl_cursor_fold (self->cursor, bkl_folding_new_from_names (outline, (const char *const *) drawing.unfolded));
  bkl_cursor_choose_part (self->cursor, part != BKL_NO_PART ? part : outline->card_of_layer[layer]);
}

static void start (BklOpener *self);

static void
on_read (gpointer owner, gpointer result G_GNUC_UNUSED, const GError *failure)
{
  BklOpener *self = owner;
  g_autoptr (Opening) opening = g_atomic_rc_box_acquire (self->opening);
  g_autoptr (GError) error = NULL;

  if (failure == NULL && opening->question == NULL)
    {
      start (self);
      return;
    }
  if (failure != NULL && (opening->fault.kind != BKL_FAULT_NONE || opening->choices != NULL))
    {
      show_progress (self, NULL, -1, FALSE);
      self->doubt = opening->fault;
      self->choices = opening->choices;
      self->asked = opening->asked;
      self->has_refused = bkl_settings_is_own (&opening->settings, opening->asked);
      g_signal_emit_by_name (self, opening->choices != NULL ? "needs-choice" : "doubted", failure->message);
      return;
    }
  if (failure != NULL)
    error = g_error_copy (failure);
  else if (opening->to_correct != NULL)
    take_correction (self, opening->question->model);
  else if (opening->session == NULL)
    take_model (self, opening, &error);
  else
    take_session (self, opening, &error);

  /* Pictures that came with a bad model are not for the one that stays open, but they can wait for a first one. */
  if (failure == NULL || self->document->model == NULL)
    bkl_album_add (self->document->album, (const char *const *) opening->pictures->pdata);
  bkl_opener_cancel (self);
  bkl_document_fail (self->document, error != NULL ? error->message : NULL);
}

static void
start_reading (BklOpener *self)
{
  Opening *opening = self->opening;
  g_autofree char *name = g_filename_display_basename (opening->path != NULL ? opening->path : opening->name);

  show_progress (self, g_strdup_printf (_ ("Opening “%s”"), name), -1, FALSE);
  bkl_chore_start (&self->working, &(BklChore){ read_files, g_atomic_rc_box_acquire (opening), unref_opening, NULL },
                   on_read, self);
}

static void
on_downloading (const char *file, guint64 done, guint64 total, gpointer self)
{
  g_autofree char *come = g_format_size (done), *all = g_format_size (total);

  if (total > 0)
    /* Translators: a file name and two sizes. */
    show_progress (self, g_strdup_printf (_ ("Downloading “%s”: %s of %s"), file, come, all),
                   (double) done / (double) total, TRUE);
  else
    /* Translators: a file name and a size. */
    show_progress (self, g_strdup_printf (_ ("Downloading “%s”: %s"), file, come), -1, TRUE);
}

static void
on_downloaded (GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = bkl_hub_fetch_finish (result, &error);

  if (folder != NULL)
    start_reading (self);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      bkl_opener_cancel (self);
      bkl_document_fail (BKL_OPENER (self)->document, error->message);
    }
}

static void
start (BklOpener *self)
{
  const Opening *opening = self->opening;
  const char *model =
      opening->session != NULL ? bkl_session_get_file (opening->session, BKL_ROLE_MODEL, 0)->place : opening->name;

  if (model == NULL || !bkl_hub_is_name (model) || opening->to_correct != NULL)
    {
      start_reading (self);
      return;
    }
  self->working = g_cancellable_new ();
  show_progress (self, g_strdup (_ ("Looking for the model on the hub")), -1, TRUE);
  bkl_hub_fetch_async (model, self->working, on_downloading, on_downloaded, self);
}

void
bkl_opener_open (BklOpener *self, const char *model, const char *const *pictures)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (model != NULL)
    {
      new_opening (self)->name = g_strdup (model);
      self->opening->settings = self->next;
      self->next = (BklSettings){ 0 };
      start (self);
    }
  else if (!self->is_opening)
    bkl_opener_cancel (self);
  for (guint i = 0; pictures != NULL && pictures[i] != NULL; i++)
    g_ptr_array_add (self->is_opening ? self->opening->pictures : paths, g_canonicalize_filename (pictures[i], NULL));
  bkl_album_add (self->document->album, (const char *const *) paths->pdata);
  if (!self->is_opening && (self->document->model == NULL || self->document->problem != NULL))
    bkl_document_fail (self->document, _ ("The pictures need a model that can be explained. Open one to see them."));
}

void
bkl_opener_open_session (BklOpener *self, const char *path, gboolean as_unsaved)
{
  char *whole_path = g_canonicalize_filename (path, NULL);

  new_opening (self)->path = whole_path;
  self->opening->as_unsaved = as_unsaved;
  start (self);
}

void
bkl_opener_open_question (BklOpener *self, const BklQuestion *question)
{
  bkl_opener_cancel (self);
  bkl_album_clear (self->document->album);
  bkl_document_begin (self->document, bkl_question_copy (question), &self->document->drawing, &(BklPins){ 0 });
  bkl_album_add_quietly (self->document->album, (const char *[]){ question->input, NULL });
}

static void
keep_choice (BklSettings *settings, const BklModel *model, BklSetting setting)
{
  g_autofree char *text = bkl_settings_to_string (&model->settings, setting);

  if (*text != '\0' && bkl_settings_is_own (&model->settings, setting))
    bkl_settings_parse (settings, bkl_setting_get_name (setting), text, NULL);
}

void
bkl_opener_correct (BklOpener *self, const BklSettings *settings)
{
  Opening *opening = new_opening (self);
  BklModel *model = self->document->model;

  opening->to_correct = bkl_model_ref (model);
  opening->name = g_strdup (model->name);
  opening->drops_corrections = settings == NULL;
  if (settings != NULL)
    bkl_settings_copy (settings, &opening->settings);
  else
    {
      keep_choice (&opening->settings, model, BKL_SETTING_LOGITS);
      keep_choice (&opening->settings, model, BKL_SETTING_ARCHITECTURE);
    }
  start (self);
}

void
bkl_opener_resolve_doubt (BklOpener *self, const char *place)
{
  g_autofree char *folder = place != NULL ? g_path_get_dirname (place) : NULL;

  if (self->doubt.kind == BKL_FAULT_NONE)
    return;
  if (place == NULL)
    bkl_session_accept (self->opening->session, &self->doubt);
  else
    {
      bkl_reference_relocate (self->doubt.reference, place);
      bkl_session_look_in (self->opening->session, folder);
    }
  start (self);
}

void
bkl_opener_choose (BklOpener *self, BklSetting setting, const char *text)
{
  if (text != NULL)
    bkl_settings_parse (self->choices != NULL ? &self->opening->settings : &self->next, bkl_setting_get_name (setting),
                        text, NULL);
  if (self->choices == NULL)
    return;
  self->opening->remembers = TRUE;
  start (self);
}

BklOpener *
bkl_opener_new (BklDocument *document, BklCursor *cursor)
{
  BklOpener *self = g_object_new (BKL_TYPE_OPENER, NULL);

  self->document = g_object_ref (document);
  self->cursor = g_object_ref (cursor);
  return self;
}

static void
bkl_opener_finalize (GObject *object)
{
  BklOpener *self = BKL_OPENER (object);

  bkl_chore_cancel (&self->working);
  g_clear_pointer (&self->opening, unref_opening);
  g_object_unref (self->cursor);
  g_object_unref (self->document);
  g_free (self->progress);
  bkl_settings_clear (&self->next);
  G_OBJECT_CLASS (bkl_opener_parent_class)->finalize (object);
}

static void
bkl_opener_class_init (BklOpenerClass *klass)
{
  static const BklProperty properties[] = {
    BKL_PROPERTY (BklOpener, is_opening, BOOLEAN),
    BKL_PROPERTY (BklOpener, is_slow, BOOLEAN),
    BKL_PROPERTY (BklOpener, progress, STRING),
    BKL_PROPERTY (BklOpener, fraction, DOUBLE),
  };

  G_OBJECT_CLASS (klass)->finalize = bkl_opener_finalize;
  bkl_properties_install (klass, properties, G_N_ELEMENTS (properties));
  bkl_signal_new_for_text (klass, "doubted");
  bkl_signal_new_for_text (klass, "needs-choice");
}

static void
bkl_opener_init (BklOpener *self)
{
  self->fraction = -1;
}

#include "engine/session/bkl-session.h"

#include "engine/base/bkl-checksum.h"
#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-conversion.h"
#include "engine/session/bkl-question-json.h"

static void
clear_reference (gpointer reference)
{
  g_free (((BklReference *) reference)->place);
  g_free (((BklReference *) reference)->checksum);
}

static void
add_aim_files (BklSession *session, const BklQuestion *question)
{
  const BklArrayFile *prototypes = question->model->settings.prototypes, *start = question->aim.start;
  const char *like = question->aim.like;
  g_autofree char *checksum = like != NULL ? bkl_checksum_files (&like, 1, NULL) : NULL;

  if (prototypes != NULL)
    bkl_session_add_file (session, BKL_ROLE_PROTOTYPES, prototypes->path, prototypes->checksum);
  if (start != NULL)
    bkl_session_add_file (session, BKL_ROLE_START, start->path, start->checksum);
  if (like != NULL)
    bkl_session_add_file (session, BKL_ROLE_LIKE, like, checksum);
}

BklSession *
bkl_session_new (const BklQuestion *question)
{
  BklSession *session = g_atomic_rc_box_new0 (BklSession);

  session->files = g_array_new (FALSE, TRUE, sizeof (BklReference));
  g_array_set_clear_func (session->files, clear_reference);
  if (question == NULL)
    return session;
  bkl_session_add_file (session, BKL_ROLE_MODEL, question->model->name, question->model->checksum);
  for (guint i = 0; i < question->edits->len; i++)
    {
      const BklEdit *edit = question->edits->pdata[i];

      if (edit->array != NULL)
        bkl_session_add_file (session, BKL_ROLE_ARRAY, edit->action.path, edit->checksum);
    }
  add_aim_files (session, question);
  bkl_settings_copy (&question->model->settings, &session->settings);
  if (question->model->is_unsettled)
    session->settings.sources[BKL_SETTING_MEAN] = session->settings.sources[BKL_SETTING_STD] = BKL_SOURCE_NONE;
  session->question = bkl_question_to_json (question);
  session->view = json_object_new ();
  return session;
}

BklSession *
bkl_session_new_for (const BklExplanation *explanation)
{
  BklSession *session = bkl_session_new (explanation->question);

  bkl_session_add_file (session, BKL_ROLE_PICTURE, explanation->question->input, explanation->input->checksum);
  return session;
}

BklSession *
bkl_session_ref (BklSession *session)
{
  return g_atomic_rc_box_acquire (session);
}

static void
clear_session (gpointer data)
{
  BklSession *session = data;

  g_array_unref (session->files);
  bkl_settings_clear (&session->settings);
  g_clear_pointer (&session->question, json_object_unref);
  g_clear_pointer (&session->view, json_object_unref);
  bkl_pins_clear (&session->pins);
}

void
bkl_session_unref (BklSession *session)
{
  g_atomic_rc_box_release_full (session, clear_session);
}

BklReference *
bkl_session_add_file (BklSession *session, BklRole role, const char *name, const char *checksum)
{
  BklReference file = { role, name != NULL ? bkl_reference_dup_place (role, name) : NULL, g_strdup (checksum) };

  return &g_array_index (g_array_append_val (session->files, file), BklReference, session->files->len - 1);
}

BklReference *
bkl_session_get_file (const BklSession *session, BklRole role, guint index)
{
  BklReference *files = (BklReference *) session->files->data;
  guint first = 0;

  while (first < session->files->len && files[first].role != role)
    first++;
  return (gsize) first + index < session->files->len && files[first + index].role == role ? &files[first + index]
                                                                                          : NULL;
}

static gboolean
is_missing (const BklReference *reference)
{
  return bkl_model_name_is_path (reference->place)
         && !g_file_test (reference->place,
                          reference->role == BKL_ROLE_MODEL ? G_FILE_TEST_EXISTS : G_FILE_TEST_IS_REGULAR);
}

static gboolean
blame (BklReference *reference, BklFaultKind kind, BklFault *fault, GError **error)
{
  g_autofree char *name = g_filename_display_name (reference->place);

  *fault = (BklFault){ kind, reference };
  if (kind == BKL_FAULT_MISSING)
    return BKL_FAIL (error, INPUT, _ ("“%s” is not there. It may have been moved or renamed."), name);
  return BKL_FAIL (error, INPUT, _ ("“%s” is not the file that it was then, so the numbers may differ."), name);
}

static gboolean
check_file (BklReference *file, BklFault *fault, GError **error)
{
  g_autofree char *checksum = NULL;

  if (is_missing (file))
    return blame (file, BKL_FAULT_MISSING, fault, error);
  return file->checksum == NULL
         || ((checksum = bkl_checksum_files ((const char *const *) &file->place, 1, error)) != NULL
             && (g_str_equal (checksum, file->checksum) || blame (file, BKL_FAULT_CHANGED, fault, error)));
}

static gboolean
has_settings (const BklModel *model, const BklSettings *settings)
{
  for (BklSetting setting = 0; setting < BKL_SETTING_LABELS; setting++)
    {
      g_autofree char *own = bkl_settings_to_string (&model->settings, setting),
                      *stored = bkl_settings_to_string (settings, setting);

      if (!g_str_equal (own, stored))
        return FALSE;
    }
  return settings->labels == NULL
         || (model->settings.labels != NULL
             && g_strv_equal ((const char *const *) settings->labels, (const char *const *) model->settings.labels));
}

/* What is stored beats all that lies with the model now, though a guess is still a guess. */
static BklModel *
open_as_stored (const BklSettings *stored, const char *place, GError **error)
{
  BklSettings settings = *stored;
  BklModel *model;

  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    if (settings.sources[setting] != BKL_SOURCE_NONE || setting == BKL_SETTING_LOGITS
        || setting == BKL_SETTING_PROTOTYPES)
      settings.sources[setting] = BKL_SOURCE_USER;
  model = bkl_conversion_open (place, &settings, NULL, error);
  for (BklSetting setting = 0; model != NULL && setting < BKL_N_SETTINGS; setting++)
    if (model->settings.sources[setting] == BKL_SOURCE_USER)
      model->settings.sources[setting] = stored->sources[setting];
  return model;
}

/* The open model stands in for a file that has gone or changed, if it has that one's checksum. */
static BklModel *
restore_model (const BklSession *session, const BklSettings *settings, BklModel *open, BklFault *fault, GError **error)
{
  BklReference *file = bkl_session_get_file (session, BKL_ROLE_MODEL, 0);
  gboolean is_open = open != NULL && g_strcmp0 (file->checksum, open->checksum) == 0;
  g_autofree char *open_place = is_open ? bkl_reference_dup_place (BKL_ROLE_MODEL, open->name) : NULL;
  g_autoptr (BklModel) model = NULL;

  if (g_strcmp0 (open_place, file->place) != 0)
    {
      GError **own_error = is_open ? NULL : error;

      if ((!is_missing (file) || blame (file, BKL_FAULT_MISSING, fault, own_error))
          && (model = open_as_stored (settings, file->place, own_error)) != NULL
          && (file->checksum == NULL || g_str_equal (file->checksum, model->checksum)
              || blame (file, BKL_FAULT_CHANGED, fault, own_error)))
        return g_steal_pointer (&model);
    }
  if (!is_open)
    return NULL;
  fault->kind = BKL_FAULT_NONE;
  return has_settings (open, settings) ? bkl_model_ref (open) : open_as_stored (settings, open->name, error);
}

BklQuestion *
bkl_session_restore (const BklSession *session, BklModel *open, BklFault *fault, GError **error)
{
  const BklReference *picture = bkl_session_get_file (session, BKL_ROLE_PICTURE, session->chosen);
  const BklReference *start = bkl_session_get_file (session, BKL_ROLE_START, 0),
                     *like = bkl_session_get_file (session, BKL_ROLE_LIKE, 0);
  BklReference *prototypes = bkl_session_get_file (session, BKL_ROLE_PROTOTYPES, 0);
  g_autoptr (BklQuestion) question = NULL;
  g_autoptr (BklModel) model = NULL;
  g_autoptr (JsonObject) asked = NULL;
  g_auto (BklSettings) settings = { 0 };

  *fault = (BklFault){ BKL_FAULT_NONE, NULL };
  bkl_settings_copy (&session->settings, &settings);
  if (prototypes != NULL
      && !(check_file (prototypes, fault, error)
           && bkl_settings_parse (&settings, "prototypes", prototypes->place, error)))
    return NULL;
  model = restore_model (session, &settings, open, fault, error);
  if (model == NULL)
    return NULL;
  for (guint i = 1; i < session->files->len; i++)
    if (!check_file (&g_array_index (session->files, BklReference, i), fault, error))
      return NULL;
  question = bkl_question_new (model, picture != NULL ? picture->place : NULL);
  question->aim.like = like != NULL ? g_strdup (like->place) : NULL;
  if (start != NULL && (question->aim.start = bkl_array_file_read (start->place, error)) == NULL)
    return NULL;
  asked = session->is_version_1 ? bkl_question_upgrade_json (session->question, model)
                                : json_object_ref (session->question);
  return bkl_question_read_json (question, asked, bkl_session_get_file (session, BKL_ROLE_ARRAY, 0), error)
             ? g_steal_pointer (&question)
             : NULL;
}

void
bkl_reference_relocate (BklReference *reference, const char *name)
{
  g_free (reference->place);
  reference->place = bkl_reference_dup_place (reference->role, name);
}

static void
look_in (BklSession *session, const char *folder)
{
  for (guint i = 0; i < session->files->len; i++)
    {
      BklReference *file = &g_array_index (session->files, BklReference, i);
      g_autofree char *name = g_path_get_basename (file->place);
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (is_missing (file) && g_file_test (path, G_FILE_TEST_EXISTS))
        bkl_reference_relocate (file, path);
    }
}

void
bkl_session_look_in (BklSession *session, const char *folder)
{
  look_in (session, folder);
  for (guint i = 0; i < session->pins.n_pins; i++)
    look_in (session->pins.pins[i].session, folder);
}

/* The classes and objects that were chosen for one picture mean nothing for another. */
static void
leave_out (BklSession *session, guint picture)
{
  g_array_remove_index (session->files, bkl_session_get_file (session, BKL_ROLE_PICTURE, picture)
                                            - (BklReference *) session->files->data);
  if (picture == session->chosen)
    for (const char *const *name = (const char *[]){ "target", "against", "object", "candidate", "at", NULL };
         *name != NULL; name++)
      json_object_remove_member (session->question, *name);
  if (picture <= session->chosen && session->chosen > 0)
    session->chosen--;
}

/* The pins that knew the file as it was go on with it too. */
static void
accept_change (BklSession *session, BklReference *file)
{
  g_autofree char *old = g_steal_pointer (&file->checksum);

  for (BklPin *pin = session->pins.pins; old != NULL && pin < session->pins.pins + session->pins.n_pins; pin++)
    {
      g_autofree char *now =
          g_strcmp0 (pin->home, old) == 0 ? bkl_checksum_files ((const char *const *) &file->place, 1, NULL) : NULL;

      if (now != NULL)
        {
          g_ref_string_release (pin->home);
          pin->home = g_ref_string_new (now);
        }
      for (guint i = 0; i < pin->session->files->len; i++)
        {
          BklReference *own = &g_array_index (pin->session->files, BklReference, i);

          if (own->role == file->role && g_strcmp0 (own->checksum, old) == 0)
            {
              bkl_reference_relocate (own, file->place);
              g_clear_pointer (&own->checksum, g_free);
            }
        }
    }
}

void
bkl_session_accept (BklSession *session, const BklFault *fault)
{
  BklRole role = fault->reference->role;

  for (guint i = session->files->len; i-- > 0;)
    {
      BklReference *file = bkl_session_get_file (session, role, i);

      if (file != NULL && fault->kind == BKL_FAULT_CHANGED && !is_missing (file))
        accept_change (session, file);
      else if (file != NULL && fault->kind == BKL_FAULT_MISSING && role == BKL_ROLE_PICTURE && is_missing (file))
        leave_out (session, i);
    }
}

void
bkl_session_keep_only_chosen (BklSession *session, gboolean keeps_rows)
{
  for (guint i = session->files->len; i-- > 0;)
    {
      const BklReference *picture = bkl_session_get_file (session, BKL_ROLE_PICTURE, i);

      if (i != session->chosen && picture != NULL
          && (!keeps_rows || bkl_pins_is_left_out (&session->pins, picture->checksum)))
        leave_out (session, i);
    }
}

#include "engine/session/bkl-figure.h"

#include "engine/base/bkl-checksum.h"
#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-conversion.h"

/* Takes the model. */
static BklModel *
follow_normalisation (BklModel *model, const BklModel *first, GPtrArray *notices, GError **error)
{
  g_autoptr (BklModel) unsettled = model;
  BklSettings settings = model->settings;

  memcpy (settings.mean, first->settings.mean, sizeof settings.mean);
  memcpy (settings.std, first->settings.std, sizeof settings.std);
  settings.bgr = first->settings.bgr;
  bkl_notices_add (notices, BKL_NOTICE_SETTING,
                   _ ("“%s” does not say how pictures are normalised, and gets them as “%s” does."), model->title,
                   first->title);
  return bkl_model_vary (unsettled, &settings, error);
}

BklPin
bkl_pin_for_model (const BklExplanation *explanation, const char *name, gboolean follows, GPtrArray *notices,
                   GError **error)
{
  g_autoptr (BklQuestion) question = bkl_question_copy (explanation->question);
  g_auto (BklSettings) settings = { 0 };
  g_autoptr (BklModel) model = NULL;
  BklPin pin = { 0 };

  bkl_settings_copy (&question->model->settings, &settings);
  settings.sources[BKL_SETTING_LOGITS] = settings.sources[BKL_SETTING_ARCHITECTURE] = BKL_SOURCE_NONE;
  bkl_settings_keep_from (&settings, BKL_SOURCE_SIDECAR);
  for (BklSetting setting = 0; setting < BKL_N_SETTINGS; setting++)
    settings.sources[setting] = MIN (settings.sources[setting], BKL_SOURCE_GUESS);
  model = bkl_conversion_open (name, &settings, NULL, error);
  if (model != NULL)
    {
      g_autoptr (BklModel) opened = model;

      model = bkl_model_suit_file (opened, question->input, error);
    }
  if (model != NULL && model->is_unsettled)
    model = follow_normalisation (model, question->model, notices, error);
  if (model == NULL || !bkl_question_carry (question, model, notices, error))
    return pin;
  if (!follows)
    bkl_explanation_pass_on_class (explanation, question, notices);
  pin = bkl_pin_new (question, explanation->input->checksum);
  pin.session->keeps_labels = settings.labels != NULL;
  pin.follows = follows;
  return pin;
}

BklQuestion *
bkl_pin_ask_about (const BklPin *pin, const char *path, const char *checksum)
{
  BklQuestion *question = bkl_question_copy (pin->question);

  if (question->input != NULL)
    return question;
  bkl_question_set_input (question, path);
  if (pin->home != NULL && g_strcmp0 (pin->home, checksum) != 0)
    question->aim.where = (BklWhere){ 0 };
  return question;
}

/* A figure on its way. */
typedef struct
{
  BklFigure *figure;
  const BklFigure *last;
  BklExplainer *explainer;
  BklProgress *progress;
} Making;

static gboolean
blame_column (guint column, GError **error)
{
  /* Translators: a letter; a sentence with the cause follows. */
  g_prefix_error (error, _ ("The pinned map %c cannot be shown. "), 'A' + column);
  return FALSE;
}

static gboolean
restore_column (const Making *making, guint column, BklModel *open, GError **error)
{
  BklPin *pins = making->figure->columns.pins, *pin = &pins[column];
  const char *checksum = bkl_session_get_file (pin->session, BKL_ROLE_MODEL, 0)->checksum;
  int known = making->last != NULL ? bkl_pins_find (&making->last->columns, pin->session) : -1;

  if (pin->question != NULL)
    return TRUE;
  for (guint i = 0; i < column && (open == NULL || g_strcmp0 (open->checksum, checksum) != 0); i++)
    open = pins[i].question->model;
  pin->question = known >= 0 ? bkl_question_copy (making->last->columns.pins[known].question)
                             : bkl_session_restore (pin->session, open, &(BklFault){ 0 }, error);
  return pin->question != NULL || blame_column (column, error);
}

static const BklFigureRow *
find_known_row (const BklFigure *last, const BklFigureRow *row)
{
  for (guint i = 0; last != NULL && i < last->n_rows; i++)
    if (g_str_equal (last->rows[i].path, row->path) && g_str_equal (last->rows[i].checksum, row->checksum))
      return &last->rows[i];
  return NULL;
}

static BklExplanation *
find_known_answer (const Making *making, const BklFigureRow *row, guint column)
{
  const BklFigureRow *known = find_known_row (making->last, row);
  const BklPins *now = &making->figure->columns, *then = known != NULL ? &making->last->columns : NULL;
  int index = known != NULL ? bkl_pins_find (then, now->pins[column].session) : -1;

  if (index < 0 || !then->pins[index].follows != !now->pins[column].follows
      || (now->pins[column].follows && then->pins[0].session != now->pins[0].session))
    return NULL;
  return known->comparison->sides[index];
}

/* Columns of one model share its form for this picture, so that they share a forward pass. */
static gboolean
suit (const BklPin *pins, guint column, BklExplanation *const *sides, BklQuestion *question, GError **error)
{
  g_autoptr (BklModel) suited = NULL;

  for (guint i = 0; suited == NULL && i < column; i++)
    if (pins[i].question->model == question->model && g_str_equal (sides[i]->question->input, question->input))
      suited = bkl_model_ref (sides[i]->question->model);
  if (suited == NULL && (suited = bkl_model_suit_file (question->model, question->input, error)) == NULL)
    return FALSE;
  bkl_question_set_model (question, suited);
  return TRUE;
}

static BklExplanation *
answer (const Making *making, const BklFigureRow *row, guint column, BklExplanation *const *sides, GError **error)
{
  const BklPin *pins = making->figure->columns.pins;
  BklExplanation *known = find_known_answer (making, row, column);
  g_autoptr (BklQuestion) question = bkl_pin_ask_about (&pins[column], row->path, row->checksum);

  if (known != NULL)
    return bkl_explanation_ref (known);
  if (!suit (pins, column, sides, question, error))
    return NULL;
  if (pins[column].follows && column > 0 && g_str_equal (question->input, sides[0]->question->input))
    {
      /* An object's rank is another once a class is named. */
      if (sides[0]->target.object != NULL && question->model->settings.task == BKL_TASK_DETECT)
        question->aim.where = (BklWhere){ 0 };
      bkl_explanation_pass_on_class (sides[0], question, making->figure->notices);
    }
  return bkl_explainer_ask (making->explainer, question, making->progress->cancellable, error);
}

/* Each layer's entry closes the account, which warns of a map that is not to be trusted. The maps of all layers in all
 * panels would take much memory. */
static void
drop_entries (BklExplanation *explanation)
{
  bkl_entries_free (g_steal_pointer (&explanation->entries), explanation->question->model->n_layers);
}

static gboolean
add_row (const Making *making, const char *path, GError **error)
{
  BklFigure *figure = making->figure;
  BklFigureRow *row = &figure->rows[figure->n_rows++];
  BklExplanation *sides[BKL_MOST_SIDES] = { NULL };
  guint n = 0;

  row->path = g_strdup (path);
  row->checksum = bkl_checksum_files (&path, 1, error);
  while (row->checksum != NULL && n < figure->columns.n_pins
         && (sides[n] = answer (making, row, n, sides, error)) != NULL)
    {
      if (sides[n]->entries != NULL)
        drop_entries (sides[n]);
      bkl_progress_advance (making->progress, 1);
      n++;
    }
  if (n == figure->columns.n_pins)
    row->comparison = bkl_comparison_new (figure->n_rows == 1 ? making->explainer : NULL, sides, n,
                                          making->last != NULL ? making->last->rows[0].comparison : NULL,
                                          making->progress->cancellable, error);
  else if (row->checksum != NULL)
    blame_column (n, error);
  while (n > 0)
    bkl_explanation_unref (sides[--n]);
  return row->comparison != NULL;
}

BklFigure *
bkl_figure_new (BklExplainer *explainer, const BklPins *pins, const char *const *pictures, BklModel *open,
                const BklFigure *last, BklProgress *progress, GError **error)
{
  g_autoptr (BklFigure) figure = g_atomic_rc_box_new0 (BklFigure);
  Making making = { figure, last, explainer, progress };
  guint n_rows = g_strv_length ((GStrv) pictures);

  g_assert (pins->n_pins > 0 && n_rows > 0 && n_rows <= BKL_MOST_ROWS);
  figure->columns = bkl_pins_copy_questions (pins);
  figure->notices = bkl_notices_new ();
  progress->total = (guint64) n_rows * pins->n_pins;
  for (guint i = 0; i < pins->n_pins; i++)
    if (!restore_column (&making, i, open, error))
      return NULL;
  for (guint i = 0; i < n_rows; i++)
    if (!add_row (&making, pictures[i], error))
      return NULL;
  return g_steal_pointer (&figure);
}

BklFigure *
bkl_figure_ref (const BklFigure *figure)
{
  return g_atomic_rc_box_acquire ((BklFigure *) figure);
}

static void
clear_figure (gpointer data)
{
  BklFigure *figure = data;

  for (BklFigureRow *row = figure->rows; row < figure->rows + figure->n_rows; row++)
    {
      g_free (row->path);
      g_free (row->checksum);
      g_clear_pointer (&row->comparison, bkl_comparison_free);
    }
  bkl_pins_clear (&figure->columns);
  g_ptr_array_unref (figure->notices);
}

void
bkl_figure_unref (BklFigure *figure)
{
  g_atomic_rc_box_release_full (figure, clear_figure);
}

BklArray *
bkl_figure_stack_maps (const BklFigure *figure)
{
  guint n = figure->columns.n_pins, width = 0, height = 0;
  BklArray *array;

  for (guint i = 0; i < figure->n_rows; i++)
    {
      width = MAX (width, figure->rows[i].comparison->maps->width);
      height = MAX (height, figure->rows[i].comparison->maps->height);
    }
  array = bkl_array_new (BKL_TYPE_FLOAT, figure->n_rows > 1 ? &(BklShape){ 4, { figure->n_rows, n, height, width } }
                                                            : &(BklShape){ 3, { n, height, width } });
  for (gsize i = 0; i < (gsize) figure->n_rows * n; i++)
    {
      BklMap map = bkl_map_resample (&figure->rows[i / n].comparison->maps[i % n], width, height);

      memcpy (array->floats + i * width * height, map.values, sizeof (float) * width * height);
      g_free (map.values);
    }
  return array;
}

BklSession *
bkl_figure_make_session (const BklFigure *figure, const BklPins *pins)
{
  g_autoptr (BklQuestion) first =
      bkl_pin_ask_about (&figure->columns.pins[0], figure->rows[0].path, figure->rows[0].checksum);
  BklSession *session = bkl_session_new (first);

  session->keeps_labels = figure->columns.pins[0].session->keeps_labels;
  session->pins = bkl_pins_copy (&figure->columns);
  session->pins.form = pins->form;
  for (BklPin *pin = session->pins.pins; pin < session->pins.pins + session->pins.n_pins; pin++)
    if (bkl_pins_find (pins, pin->session) >= 0)
      bkl_pin_set_caption (pin, pins->pins[bkl_pins_find (pins, pin->session)].caption);
  for (const BklFigureRow *row = figure->rows; row < figure->rows + figure->n_rows; row++)
    {
      bkl_session_add_file (session, BKL_ROLE_PICTURE, row->path, row->checksum);
      bkl_pins_set_row_caption (&session->pins, row->checksum, bkl_pins_get_row_caption (pins, row->checksum));
    }
  return session;
}

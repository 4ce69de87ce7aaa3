#include "engine/explain/bkl-explainer.h"

#include <math.h>

#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-averaging.h"
#include "engine/explain/bkl-occlusion.h"
#include "engine/explain/bkl-planning.h"
#include "engine/formats/bkl-npy.h"
#include "engine/passes/bkl-observer.h"

struct BklExplainer
{
  BklDevice *device;
  BklRunMode mode;
  void (*pause) (gpointer data);
  gpointer pause_data;

  BklModel *model;
  BklRunner *runner;
  BklInput *input;
  char *input_version; /* changes when the file does */
  BklArray *likeness;  /* the vector of the last aim's `like` */
  char *likeness_version;
};

BklExplainer *
bkl_explainer_new (BklDevice *device, BklRunMode mode)
{
  return g_memdup2 (&(BklExplainer){ .device = device, .mode = mode }, sizeof (BklExplainer));
}

void
bkl_explainer_set_pause (BklExplainer *explainer, void (*pause) (gpointer data), gpointer data)
{
  explainer->pause = pause;
  explainer->pause_data = data;
}

BklDevice *
bkl_explainer_get_device (const BklExplainer *explainer)
{
  return explainer->device;
}

static void
drop_input (BklExplainer *explainer)
{
  g_clear_pointer (&explainer->input, bkl_input_unref);
  g_clear_pointer (&explainer->input_version, g_free);
}

static void
drop_model (BklExplainer *explainer)
{
  drop_input (explainer);
  g_clear_pointer (&explainer->likeness, bkl_array_unref);
  g_clear_pointer (&explainer->likeness_version, g_free);
  g_clear_pointer (&explainer->model, bkl_model_unref);
}

void
bkl_explainer_free (BklExplainer *explainer)
{
  g_clear_pointer (&explainer->runner, bkl_runner_free);
  drop_model (explainer);
  g_free (explainer);
}

static gboolean
make_plan (BklExplainer *explainer, const BklQuestion *question, BklPlanning *planning, GError **error)
{
  if (question->model != explainer->model)
    {
      if (!bkl_model_check (question->model, error))
        return FALSE;
      if (explainer->model != NULL && explainer->model->network != question->model->network)
        g_clear_pointer (&explainer->runner, bkl_runner_free);
      drop_model (explainer);
      explainer->model = bkl_model_ref (question->model);
      if (explainer->runner == NULL)
        explainer->runner = bkl_runner_new (question->model->network, explainer->device, explainer->mode,
                                            explainer->pause, explainer->pause_data);
    }
  return bkl_planning_init (planning, question, error);
}

static char *
get_version (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_ETAG_VALUE, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return g_strconcat (path, "\n", info != NULL ? g_file_info_get_etag (info) : NULL, NULL);
}

/* It stays the explainer's. */
static BklInput *
load_input (BklExplainer *explainer, const char *path, GError **error)
{
  g_autofree char *version = get_version (path);
  BklInput *input;

  if (g_strcmp0 (version, explainer->input_version) == 0)
    return explainer->input;
  input = bkl_input_load (path, &explainer->model->facts, &explainer->model->settings, error);
  if (input == NULL)
    return NULL;
  drop_input (explainer);
  explainer->input_version = g_steal_pointer (&version);
  return explainer->input = input;
}

/* The caller owns the result. */
static BklInput *
edit_input (const BklModel *model, const BklPlanning *planning, BklInput *input)
{
  const BklChange *edit = bkl_changes_find (planning->input_edits, model->network->input);

  return edit != NULL
             ? bkl_input_new_changed (input, bkl_change_apply (edit, input->tensor), &model->facts, &model->settings)
             : bkl_input_ref (input);
}

/* A forward pass of one input, which starts no relevance. */
typedef struct
{
  const BklInput *input;
  BklYield yield;
} Forward;

static const float *
get_forward_input (gpointer forward, guint index G_GNUC_UNUSED)
{
  return ((Forward *) forward)->input->tensor->floats;
}

static const float *
get_unused_start (gpointer forward G_GNUC_UNUSED, guint index G_GNUC_UNUSED, guint round, const float *results)
{
  return round == 0 ? results : NULL;
}

static void
take_forward (gpointer forward, guint index G_GNUC_UNUSED, guint round G_GNUC_UNUSED, BklYield yield)
{
  ((Forward *) forward)->yield = yield;
}

static gboolean
run_forward (BklExplainer *explainer, const BklPlan *plan, Forward *forward, GCancellable *cancellable, GError **error)
{
  return bkl_runner_run (explainer->runner, plan, 1,
                         &(BklBatch){ 1, get_forward_input, get_unused_start, take_forward, forward }, cancellable,
                         error);
}

/* Runs the forward pass again, watching every layer, to name the first whose output is not finite. */
static gboolean
find_not_finite (BklExplainer *explainer, const BklPlan *failed, const BklInput *input, GError **problem,
                 GCancellable *cancellable, GError **error)
{
  const BklModel *model = explainer->model;
  Forward forward = { .input = input };
  guint layer = 0;

  if (!run_forward (explainer,
                    &(BklPlan){ .wanted = model->network->logits, .every_layer = TRUE, .edits = failed->edits },
                    &forward, cancellable, error))
    return FALSE;
  while (layer < model->n_layers - 1
         && isfinite (forward.yield.entries[layer].positive - forward.yield.entries[layer].negative))
    layer++;
  bkl_entries_free (forward.yield.entries, model->n_layers);
  bkl_array_unref (forward.yield.values);
  g_set_error (problem, BKL_ERROR, BKL_ERROR_INPUT,
               _ ("For this input, the model’s values stop being finite at “%s”. Check the preprocessing."),
               model->layers[layer].title);
  return TRUE;
}

/* An array of the embedding's length is the vector itself. Any other file is an input, which no edit changes. */
static gboolean
find_likeness (BklExplainer *explainer, const BklQuestion *question, GCancellable *cancellable, GError **error)
{
  const BklModel *model = question->model;
  const char *path = question->aim.like;
  g_autofree char *version = get_version (path), *name = g_filename_display_name (path);
  g_autoptr (BklArray) vector = NULL;
  g_autoptr (BklInput) input = NULL;
  Forward forward = { 0 };

  if (explainer->likeness != NULL && g_strcmp0 (version, explainer->likeness_version) == 0)
    return TRUE;
  if (bkl_input_is_array (path) && (vector = bkl_npy_read (path, error)) == NULL)
    return FALSE;
  if (vector == NULL || vector->count != model->facts.n_logits)
    {
      g_clear_pointer (&vector, bkl_array_unref);
      if ((forward.input = input = bkl_input_load (path, &model->facts, &model->settings, error)) == NULL
          || !run_forward (explainer, &(BklPlan){ .wanted = model->network->logits }, &forward, cancellable, error))
        return FALSE;
      vector = forward.yield.values;
    }
  if (!bkl_floats_are_finite (vector->floats, vector->count))
    return BKL_FAIL (error, INPUT, _ ("The vector of “%s” is not finite. Check the preprocessing."), name);
  g_clear_pointer (&explainer->likeness, bkl_array_unref);
  g_free (explainer->likeness_version);
  explainer->likeness = g_steal_pointer (&vector);
  explainer->likeness_version = g_steal_pointer (&version);
  return TRUE;
}

typedef struct
{
  const BklQuestion *question;
  const BklPlan *plan;
  BklDevice *device;
  const float *likeness;

  BklCase *cases;
  GPtrArray *inputs; /* theirs, edited */
} Asking;

static const float *
get_input (gpointer asking, guint index)
{
  return ((const BklInput *) ((Asking *) asking)->inputs->pdata[index])->tensor->floats;
}

/* A prediction alone ignores a query, and has no map to say anything of. */
static BklExplanation *
add_explanation (const Asking *asking, BklCase *one, const BklSight *sight, BklAim aim)
{
  BklExplanation *explanation = bkl_explanation_new (asking->question, (BklInput *) sight->input);
  gboolean has_map = asking->question->method != BKL_METHOD_NONE;

  bkl_question_set_input (explanation->question, one->input->path);
  bkl_aim_set (&explanation->question->aim, aim);
  aim.query = has_map ? aim.query : NULL;
  bkl_task_aim (sight, &aim, &explanation->prediction, &explanation->target, explanation->notices, &one->problem);
  if (!has_map)
    g_ptr_array_set_size (explanation->notices, 0);
  g_ptr_array_add (one->explanations, explanation);
  return explanation;
}

/* A method that samples runs its own passes later. */
static const float *
get_start (gpointer data, guint index, guint round, const float *results)
{
  const Asking *asking = data;
  BklCase *one = &asking->cases[index];
  const BklSight sight = { asking->question->model, asking->inputs->pdata[index], results, asking->likeness };

  if (round == 0 && bkl_floats_are_finite (results, bkl_network_count_results (sight.model->network)))
    {
      if (one->choose != NULL)
        one->choose (one->data, &sight, one->aims);
      if (one->aims->len == 0)
        g_array_append_val (one->aims, asking->question->aim);
    }
  for (; round < one->aims->len && one->problem == NULL; round++)
    {
      const BklExplanation *explanation =
          add_explanation (asking, one, &sight, g_array_index (one->aims, BklAim, round));

      if (one->problem == NULL && !bkl_method_samples (asking->question->method))
        return explanation->target.weights;
    }
  return NULL;
}

static void
finish (const Asking *asking, BklExplanation *explanation)
{
  const BklPlan *plan = asking->plan;
  const BklQuestion *question = explanation->question;
  const BklMap *map = &explanation->map;

  explanation->device = g_strdup (bkl_device_get_description (asking->device));
  explanation->rules =
      plan->rules != NULL ? g_memdup2 (plan->rules, question->model->n_layers * sizeof *plan->rules) : NULL;
  explanation->layer = bkl_tensor_get_layer (plan->wanted);
  explanation->map = bkl_observer_pool (plan->wanted, explanation->values->floats);
  if (bkl_method_samples (question->method) && explanation->entries != NULL && explanation->layer == 0)
    bkl_averaging_fill_entry (&explanation->entries[0], explanation->values, map);
  if (plan->method == BKL_METHOD_GRAD_CAM)
    {
      bkl_array_unref (explanation->values);
      explanation->values = bkl_array_new (BKL_TYPE_FLOAT, &(BklShape){ 4, { 1, 1, map->height, map->width } });
      memcpy (explanation->values->floats, map->values, explanation->values->count * sizeof (float));
    }
  bkl_explanation_judge (explanation);
}

/* Of the explanation with this index, once it has its values. */
static void
hand_over (const Asking *asking, BklCase *one, guint index)
{
  finish (asking, one->explanations->pdata[index]);
  if (one->take == NULL)
    return;
  one->take (one->data, one->explanations->pdata[index]);
  g_ptr_array_remove_index (one->explanations, index);
}

static void
take_yield (gpointer asking, guint index, guint round G_GNUC_UNUSED, BklYield yield)
{
  BklCase *one = &((Asking *) asking)->cases[index];
  BklExplanation *explanation = one->explanations->pdata[one->explanations->len - 1];

  explanation->values = yield.values;
  explanation->channels = yield.channels;
  explanation->probe = yield.probe;
  explanation->entries = yield.entries;
  hand_over (asking, one, one->explanations->len - 1);
}

static gboolean
answer (BklExplainer *explainer, const BklQuestion *question, const BklPlanning *planning, BklCase *cases,
        guint n_cases, guint pictures, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_input_unref);
  const BklPlan *plan = &planning->plan;
  Asking asking = { question, plan, explainer->device, NULL, cases, inputs };

  if (question->aim.like != NULL
      && !(bkl_aim_check (&question->aim, question->model, error)
           && find_likeness (explainer, question, cancellable, error)))
    return FALSE;
  asking.likeness = question->aim.like != NULL ? explainer->likeness->floats : NULL;
  for (BklCase *one = cases; one < cases + n_cases; one++)
    {
      g_ptr_array_add (inputs, edit_input (question->model, planning, one->input));
      one->aims = g_array_new (FALSE, FALSE, sizeof (BklAim));
      one->explanations = g_ptr_array_new_with_free_func ((GDestroyNotify) bkl_explanation_unref);
    }
  if (!bkl_runner_run (explainer->runner, plan, pictures,
                       &(BklBatch){ n_cases, get_input, get_start, take_yield, &asking }, cancellable, error))
    return FALSE;
  for (BklCase *one = cases; one < cases + n_cases; one++)
    {
      if (one->aims->len == 0
          && !find_not_finite (explainer, plan, inputs->pdata[one - cases], &one->problem, cancellable, error))
        return FALSE;
      for (guint i = 0; bkl_method_samples (question->method) && one->problem == NULL && i < one->explanations->len;
           i += one->take == NULL)
        {
          if (!(question->method == BKL_METHOD_OCCLUSION ? bkl_occlusion_run : bkl_averaging_run) (
                  explainer->runner, plan, one->explanations->pdata[i], cancellable, error))
            return FALSE;
          hand_over (&asking, one, i);
        }
    }
  return TRUE;
}

gboolean
bkl_explainer_ask_many (BklExplainer *explainer, const BklQuestion *question, BklCase *cases, guint n_cases,
                        guint pictures, GCancellable *cancellable, GError **error)
{
  g_auto (BklPlanning) planning = { 0 };

  return make_plan (explainer, question, &planning, error)
         && answer (explainer, question, &planning, cases, n_cases, pictures, cancellable, error);
}

void
bkl_case_clear (BklCase *one)
{
  g_clear_pointer (&one->aims, g_array_unref);
  g_clear_pointer (&one->explanations, g_ptr_array_unref);
  g_clear_error (&one->problem);
}

static const BklProgram *
get_program (const BklExplainer *explainer)
{
  return bkl_trace_get_program (bkl_runner_get_trace (explainer->runner));
}

BklCost *
bkl_explainer_count_costs (const BklExplainer *explainer)
{
  return bkl_costs_count (get_program (explainer), explainer->device, explainer->model->n_layers);
}

BklExplanation *
bkl_explainer_ask (BklExplainer *explainer, const BklQuestion *question, GCancellable *cancellable, GError **error)
{
  g_auto (BklCase) one = { 0 };
  g_auto (BklPlanning) planning = { 0 };
  BklExplanation *explanation;

  g_return_val_if_fail (!question->with_costs || explainer->mode == BKL_RUN_OFTEN, NULL);

  if (!make_plan (explainer, question, &planning, error)
      || (one.input = load_input (explainer, question->input, error)) == NULL
      || !answer (explainer, question, &planning, &one, 1, 1, cancellable, error))
    return NULL;
  if (one.problem != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&one.problem));
      return NULL;
    }
  explanation = one.explanations->pdata[0];
  explanation->costs = question->with_costs ? bkl_explainer_count_costs (explainer) : NULL;
  return !question->with_costs
                 || bkl_costs_time (get_program (explainer), explainer->device, explanation->costs, cancellable, error)
             ? bkl_explanation_ref (explanation)
             : NULL;
}

guint
bkl_explainer_suggest_pictures (BklExplainer *explainer, const BklQuestion *question, GError **error)
{
  g_auto (BklPlanning) planning = { 0 };

  return make_plan (explainer, question, &planning, error)
             ? bkl_runner_suggest (explainer->runner, &planning.plan, G_MAXINT, error)
             : 0;
}

typedef struct
{
  const BklWeighing *weighing;
  const BklTarget *target;
  float *input;
} Scales;

static const float *
fill_scales (gpointer data, guint index)
{
  const Scales *scales = data;

  scales->weighing->fill (scales->weighing->data, index, scales->input);
  return scales->input;
}

static const float *
read_scales (gpointer data, guint index, guint round G_GNUC_UNUSED, const float *results)
{
  const Scales *scales = data;

  scales->weighing->take (scales->weighing->data, index, bkl_target_weigh (scales->target, results));
  return NULL;
}

/* One at a time, the question's own plan keeps its recording. */
gboolean
bkl_explainer_weigh (BklExplainer *explainer, const BklExplanation *explanation, const BklWeighing *weighing,
                     GCancellable *cancellable, GError **error)
{
  g_autofree float *input = g_new (float, explanation->input->tensor->count);
  const BklBatch batch = { weighing->n_inputs, fill_scales, read_scales, NULL,
                           &(Scales){ weighing, &explanation->target, input } };
  BklPlan forward = { .wanted = explanation->target.tensor, .randomised = explanation->question->randomised };
  g_auto (BklPlanning) planning = { 0 };
  guint pictures;

  if (!make_plan (explainer, explanation->question, &planning, error))
    return FALSE;
  forward.edits = planning.plan.edits;
  pictures = bkl_runner_suggest (explainer->runner, &forward, weighing->n_inputs, error);
  return pictures > 0
         && bkl_runner_run (explainer->runner, pictures > 1 ? &forward : &planning.plan, pictures, &batch, cancellable,
                            error);
}

BklArray *
bkl_explainer_read_activations (BklExplainer *explainer, const BklQuestion *question, GCancellable *cancellable,
                                GError **error)
{
  g_auto (BklPlanning) planning = { 0 };
  g_autoptr (BklInput) input = NULL;
  Forward forward = { 0 };

  if (!make_plan (explainer, question, &planning, error) || load_input (explainer, question->input, error) == NULL)
    return NULL;
  forward.input = input = edit_input (question->model, &planning, explainer->input);
  run_forward (explainer, &(BklPlan){ .edits = planning.plan.edits, .randomised = question->randomised }, &forward,
               cancellable, error);
  return forward.yield.values;
}

gboolean
bkl_explainer_plan (BklExplainer *explainer, const BklQuestion *question, GError **error)
{
  g_auto (BklPlanning) planning = { 0 };

  return make_plan (explainer, question, &planning, error)
         && bkl_trace_prepare (bkl_runner_get_trace (explainer->runner), &planning.plan, error);
}

const BklProgramStats *
bkl_explainer_get_stats (const BklExplainer *explainer)
{
  return bkl_program_get_stats (get_program (explainer));
}

void
bkl_explainer_forget_picture (BklExplainer *explainer)
{
  if (explainer->runner != NULL)
    bkl_runner_forget_inputs (explainer->runner);
}

/* An operator that can run on a picture needs no second definition for constants: its forward pass runs once. */

#include <math.h>

#include "engine/fold/bkl-evaluator.h"
#include "engine/ops/bkl-parts.h"
#include "engine/program/bkl-program.h"

/* Up to here, float32 holds every integer. */
#define LARGEST_EXACT 0x1p24

static gboolean
run (const BklNode *node, BklArray *input, BklArray *output, GError **error)
{
  g_autoptr (BklDevice) device = bkl_device_open ("cpu", 1, error);
  g_autoptr (BklRecorder) recorder = device != NULL ? bkl_recorder_new (device) : NULL;
  g_autoptr (BklProgram) program = NULL;
  BklView trace[2], result;

  if (device == NULL)
    return FALSE;
  bkl_recorder_restart (recorder);
  trace[0] = bkl_recorder_variable (recorder, "input", BKL_STAGE_PICTURE, bkl_view_new (1, &input->shape));
  bkl_node_forward (&(BklCall){ .recorder = recorder, .node = node, .trace = trace });
  result = bkl_record_dense (recorder, trace[1]);
  program = bkl_program_new (recorder, &result, 1, BKL_RUN_ONCE, error);
  return program != NULL && bkl_recorder_assign (recorder, trace[0], input->floats, error)
         && bkl_program_read (program, result, output->floats, NULL, error);
}

BklArray *
bkl_evaluator_run_operator (BklNode *given, GError **error)
{
  BklArray *value = bkl_node_constant (given, 0);
  g_autoptr (BklNode) node = bkl_node_new_like (given);
  g_autoptr (BklArray) input = bkl_array_convert (value, BKL_TYPE_FLOAT);
  g_autoptr (BklArray) output = NULL;
  BklTensor x = {
    .name = bkl_node_input (given, 0)->name, .has_shape = TRUE, .shape = value->shape, .channel_axis = BKL_NO_AXIS
  };
  BklTensor y = { .name = bkl_node_output (given, 0)->name, .index = 1 };
  gboolean fits = input->count > 0;

  for (gint64 i = 0; !bkl_type_is_real (value->type) && i < input->count; i++)
    fits &= fabsf (input->floats[i]) < LARGEST_EXACT;
  if (!fits && !bkl_infer_bad (x.name, error))
    return NULL;
  g_ptr_array_set_size (node->outputs, 1);
  node->inputs->pdata[0] = &x;
  node->outputs->pdata[0] = &y;
  node->op = given->op;
  if (!bkl_op_infer (node, error) || (output = bkl_evaluator_allocate (BKL_TYPE_FLOAT, &y.shape, error)) == NULL
      || !run (node, input, output, error))
    return NULL;
  return bkl_array_convert (output, value->type);
}

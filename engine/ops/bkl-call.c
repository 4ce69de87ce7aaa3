#include "engine/ops/bkl-call.h"

BklView
bkl_call_input (BklCall *call, guint index)
{
  const BklTensor *input = bkl_node_input (call->node, index);

  return input->value != NULL ? bkl_recorder_constant (call->recorder, input->value) : call->trace[input->index];
}

BklView
bkl_call_number (BklCall *call, double number)
{
  return bkl_recorder_number (call->recorder, (float) number);
}

void
bkl_call_set_output (BklCall *call, guint index, BklView value)
{
  const BklTensor *output = bkl_node_output (call->node, index);

  if (output != NULL)
    call->trace[output->index] = bkl_view_expand (value, &output->shape);
}

BklView
bkl_call_output (BklCall *call)
{
  const BklView *rectified = &call->arriving[0].rectified;

  return rectified->buffer != NULL ? *rectified : call->trace[bkl_node_output (call->node, 0)->index];
}

BklView
bkl_call_arriving (BklCall *call)
{
  return call->arriving[0].view;
}

static void
send (BklCall *call, guint index, BklView flow, gboolean zero_at_zero)
{
  const BklShape *shape = &bkl_node_input (call->node, index)->shape;

  if (bkl_node_is_live (call->node, index))
    call->leaving[index] =
        (BklFlow){ .view = bkl_record_unbroadcast (call->recorder, flow, shape), .zero_at_zero = zero_at_zero };
}

void
bkl_call_send (BklCall *call, guint index, BklView flow)
{
  send (call, index, flow, FALSE);
}

void
bkl_call_send_share (BklCall *call, guint index, BklView flow)
{
  send (call, index, flow, TRUE);
}

void
bkl_call_send_back (BklCall *call, guint index, BklView flow)
{
  gboolean zero_at_zero = TRUE;

  for (guint i = 0; i < call->node->outputs->len; i++)
    zero_at_zero &= call->arriving[i].view.buffer == NULL || call->arriving[i].zero_at_zero;
  send (call, index, flow, zero_at_zero);
}

void
bkl_call_absorb (BklCall *call, BklFormula formula, const BklView *operands)
{
  const guint all_but_pictures = ~1U;
  BklView sum;

  if (call->absorbed == NULL)
    return;
  sum = bkl_record_sum (call->recorder, all_but_pictures, formula, operands);
  g_array_append_val (call->absorbed, sum);
}

void
bkl_call_pass_unchanged (BklCall *call)
{
  bkl_call_send (call, 0, bkl_call_arriving (call));
}

void
bkl_call_pass_in_proportion (BklCall *call, void (*gradient) (BklCall *call), BklView constant)
{
  BklView relevance = bkl_call_arriving (call), z = bkl_call_output (call);
  BklView epsilon = bkl_call_number (call, BKL_STABILISER);
  BklFlow arriving = call->arriving[0];

  call->arriving[0] = (BklFlow){ .view = BKL_MAP (call->recorder, RATIO, relevance, z, epsilon) };
  gradient (call);
  call->arriving[0] = arriving;
  bkl_call_send_share (call, 0, BKL_MAP (call->recorder, MULTIPLY, bkl_call_input (call, 0), call->leaving[0].view));
  BKL_ABSORB (call, ABSORBED, relevance, constant, z, epsilon);
}

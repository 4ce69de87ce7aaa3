/* The formulas, and the flat steps of a chain, for one element. A formula is an argument and not a template's: all
 * threads take the same branch, and the time goes into memory. */

#pragma once

#include "engine/gpu/bkl-gpu-kernel.cuh"

struct BklGpuInput
{
  const float *data; /* NULL for a link */
  gint64 stride;     /* of a link, the number of the step that makes it */
  BklDivisor repeats, length;
};

struct BklGpuChain
{
  unsigned first, n_steps; /* `first` is 1 if the head is not flat, so that a kernel of its own computes it */
  struct
  {
    BklFormula formula;
    unsigned n_inputs;
    BklGpuInput in[BKL_MAX_OPERANDS];
    float *out; /* NULL if there is nothing to store */
  } steps[BKL_MOST_JOINED];
};

struct BklGpuOperands
{
  float of[BKL_MAX_OPERANDS];
};

/* The kernels share one copy of all formulas. */
static __device__ __attribute__ ((noinline)) float
bkl_apply_formula (BklFormula formula, BklGpuOperands operands)
{
#define BKL_GPU_OPERAND(k) operands.of[k]
#define BKL_GPU_CASE(NAME, name, arity)                                                                                \
  case BKL_FORMULA_##NAME:                                                                                             \
    return BKL_FORMULA_CALL (name, arity, BKL_GPU_OPERAND);
  switch (formula)
    {
      BKL_FORMULAS (BKL_GPU_CASE)
    case BKL_N_FORMULAS:
      break;
    }
  return NAN;
}

/* An array that is indexed by a variable would leave the registers, so links are picked by comparing. */
BKL_DEVICE float
bkl_chain_fetch (const BklGpuInput &in, const float (&results)[BKL_MOST_JOINED], unsigned element)
{
  float value = 0;

  if (in.data != nullptr)
    {
      bkl_split (element, in.repeats);
      return in.data[bkl_split (element, in.length) * in.stride];
    }
  for (int i = 0; i < BKL_MOST_JOINED; i++)
    value = i == (int) in.stride ? results[i] : value;
  return value;
}

/* Stores what the chain keeps of one element. `head` is its value there, unless the head is flat. */
BKL_DEVICE void
bkl_chain_finish (const BklGpuChain &chain, unsigned element, float head)
{
  float results[BKL_MOST_JOINED] = {}, value = head;

  for (unsigned i = 0; i < chain.n_steps; i++)
    {
      BklGpuOperands operands;

      for (unsigned k = 0; k < BKL_MAX_OPERANDS; k++)
        operands.of[k] = k < chain.steps[i].n_inputs ? bkl_chain_fetch (chain.steps[i].in[k], results, element) : 0;
      if (i >= chain.first)
        value = bkl_apply_formula (chain.steps[i].formula, operands);
      for (unsigned j = 0; j < BKL_MOST_JOINED; j++)
        results[j] = j == i ? value : results[j];
      if (chain.steps[i].out != nullptr)
        chain.steps[i].out[element] = value;
    }
}

static inline BklGpuChain
bkl_gpu_chain (const BklStep *steps, guint n_steps)
{
  BklGpuChain chain = {};

  chain.n_steps = n_steps;
  for (guint i = 0; i < n_steps; i++)
    {
      const BklStep &step = steps[i];
      BklLane lanes[BKL_MAX_OPERANDS];

      chain.steps[i].out = step.transient ? nullptr : bkl_view_data (&step.out);
      if (!bkl_step_is_flat (&step, lanes))
        {
          chain.first = 1;
          continue;
        }
      chain.steps[i].formula = step.formula;
      chain.steps[i].n_inputs = step.n_inputs;
      for (guint k = 0; k < step.n_inputs; k++)
        if (step.links[k] > 0)
          chain.steps[i].in[k].stride = i - step.links[k];
        else
          chain.steps[i].in[k] = { bkl_view_data (&step.in[k]), lanes[k].stride, bkl_divisor (lanes[k].repeats),
                                   bkl_divisor (lanes[k].length) };
    }
  return chain;
}

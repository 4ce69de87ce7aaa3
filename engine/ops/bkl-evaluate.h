/* Element-wise operators on single numbers, on the host. Folding tells activations apart and fills tables with them. */

#pragma once

#include "engine/ops/bkl-op.h"

float bkl_formula_evaluate (BklFormula formula, const float *operands);
#define BKL_EVALUATE(formula, ...) bkl_formula_evaluate (formula, (const float[BKL_MAX_OPERANDS]){ __VA_ARGS__ })

/* What bkl_call_combine_inputs() records. */
float bkl_op_combine_numbers (const BklNode *node, const float *inputs);

/* Computes on the host what a node gives for an element `x` of its only live input, with or without the file's
 * rounding. FALSE if it is not one and the same function of each element. */
gboolean bkl_node_evaluate (const BklNode *node, float x, gboolean with_rounding, float *result);

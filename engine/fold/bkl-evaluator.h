/* What the interpreter's operators share. */

#pragma once

#include "engine/ops/bkl-infer.h"

typedef struct
{
  const char *type;
  guint n_inputs; /* that it needs */
  /* Returns the value of the only output. */
  BklArray *(*evaluate) (BklNode *node, GError **error);
} BklEvaluator;

typedef struct
{
  const BklEvaluator *evaluators;
  guint n_evaluators;
} BklEvaluatorFamily;

extern const BklEvaluatorFamily bkl_index_evaluators, bkl_layout_evaluators, bkl_math_evaluators;

/* Evaluates a node by its operator's forward pass. */
BklArray *bkl_evaluator_run_operator (BklNode *given, GError **error);

/* A new array of zeros, unless it would be too large to fold. */
BklArray *bkl_evaluator_allocate (BklType type, const BklShape *shape, GError **error);

/* A dense view of an array, with no buffer and one picture. */
BklView bkl_evaluator_view (const BklArray *array);

/* Copies between views of equal dims, converting the type. */
void bkl_evaluator_copy (BklArray *to, BklView to_view, const BklArray *from, BklView from_view);

/* A new array with the elements of a view of `array`. */
BklArray *bkl_evaluator_gather (const BklArray *array, BklView view, GError **error);

static inline void
bkl_evaluator_copy_element (BklArray *to, gint64 to_index, const BklArray *from, gint64 from_index)
{
  if (bkl_type_is_wide_integer (from->type))
    bkl_array_set_integer (to, to_index, from->integers[from_index]);
  else if (to->type == from->type)
    to->floats[to_index] = from->floats[from_index];
  else
    bkl_array_set (to, to_index, from->floats[from_index]);
}

/* Turns a question into a plan for the passes, and finds what is wrong with it. It runs nothing. */

#pragma once

#include "engine/explain/bkl-question.h"

/* It owns all that the plan points to. */
typedef struct
{
  BklPlan plan;
  BklLayerRules *rules;
  float *bounds;
  GArray *input_edits; /* at most one; it is made on the host, so that the picture shows it */
} BklPlanning;

/* The model must have no unsupported layer. The planning must be cleared even after a failure. */
gboolean bkl_planning_init (BklPlanning *planning, const BklQuestion *question, GError **error);

void bkl_planning_clear (BklPlanning *planning);

/* The last layer with rows and columns, which Grad-CAM takes if none is named. 0 if only the input has them. */
guint bkl_planning_find_last_map (const BklModel *model);

/* The tensor whose numbers answer the question. */
const BklTensor *bkl_planning_find_wanted (const BklQuestion *question, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklPlanning, bkl_planning_clear)

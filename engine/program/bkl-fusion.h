/* Joins element-wise steps to the steps that make their operands, so that what passes between them stays out of
 * memory. engine/backend/bkl-chain.h says what a back end does with that. */

#pragma once

#include "engine/program/bkl-task.h"

/* Makes chains within each segment, and reorders the schedule so that each lies in one piece. Sets the tasks' `head`,
 * `next`, `place` and `is_stored`. */
void bkl_fusion_join (BklTask *tasks, GPtrArray *schedule);

/* Appends the task's steps, with their places in its chain. */
void bkl_fusion_append_steps (BklTask *tasks, const BklTask *task, GArray *steps);

/* Whether the task's output needs memory. */
gboolean bkl_fusion_needs_memory (const BklTask *task);

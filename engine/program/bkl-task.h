/* A value's part in a program. */

#pragma once

#include "engine/program/bkl-recorder.h"

typedef struct BklTask BklTask;
struct BklTask
{
  BklValue *value;
  gboolean is_result, is_kept;
  guint segment;
  BklTask *head, *next; /* of its chain, and in it */
  gboolean is_stored;   /* whether anything outside its chain reads it */
  gboolean has_place;   /* in the scratch block */
  gint64 offset;
  guint place, last_read; /* in the schedule */
  guint64 due;            /* when a variable that it depends on last changed */
  float *copy;            /* of a small result, on the host */
  guint64 copied_at;
};

/* Steps through the operands of a task: `for (guint at = 0; (operand = bkl_task_next_operand (tasks, task, &at));)`.
 * `tasks` has them by their values' indices. */
static inline BklTask *
bkl_task_next_operand (BklTask *tasks, const BklTask *task, guint *at)
{
  for (; *at < task->value->n_steps * BKL_MAX_OPERANDS; ++*at)
    {
      const BklStep *step = &task->value->steps[*at / BKL_MAX_OPERANDS];

      if (*at % BKL_MAX_OPERANDS < step->n_inputs)
        return &tasks[bkl_value_of (step->in[(*at)++ % BKL_MAX_OPERANDS])->index];
    }
  return NULL;
}

/* A program is a recording that is cut into segments and given memory. It reruns only the segments that are stale. */

#pragma once

#include <gio/gio.h>

#include "engine/program/bkl-recorder.h"

typedef struct BklProgram BklProgram;

typedef enum
{
  /* Steps are grouped by their stage. What passes from one segment to another is kept; the rest is scratch. */
  BKL_RUN_OFTEN,
  /* Steps run as they were recorded, and only the results are kept. Each result is read once, in that order. */
  BKL_RUN_ONCE,
} BklRunMode;

typedef struct
{
  gint64 constant_bytes, kept_bytes, scratch_bytes;
  gint64 picture_bytes; /* the most that the values of the pictures take, kept and scratch, without the weights' */
  guint n_steps;
  guint64 steps_run;
} BklProgramStats;

/* Finishes the recording. The results must be dense. Memory is taken at the first read. */
BklProgram *bkl_program_new (BklRecorder *recorder, const BklView *results, guint n_results, BklRunMode mode,
                             GError **error);

void bkl_program_free (BklProgram *program);

/* Runs what `result` needs, and copies it to the host. The other results of its stage are made and fetched with it, so
 * the variables of that stage must have been assigned. */
gboolean bkl_program_read (BklProgram *program, BklView result, float *numbers, GCancellable *cancellable,
                           GError **error);

const BklProgramStats *bkl_program_get_stats (const BklProgram *program);

/* For a program of one picture: how many pictures a pass should take on its device, within the memory that is free. */
guint bkl_program_suggest_pictures (const BklProgram *program);

typedef struct
{
  const BklValue *value;
  guint n_steps;
  gboolean is_kept;
  gboolean is_joined; /* to the value before it, without which it cannot run */
} BklValueWork;

/* A BklValueWork for each constant and variable, then for each value in the order in which they run. */
GArray *bkl_program_list_work (const BklProgram *program);

/* Appends what really runs for one of those values. */
void bkl_program_append_steps (const BklProgram *program, const BklValue *value, GArray *steps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklProgram, bkl_program_free)

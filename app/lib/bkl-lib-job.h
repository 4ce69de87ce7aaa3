/* A piece of work for a model's thread. Until it has ended, other threads touch only what the mutex guards. */

#pragma once

#include "app/cli/bkl-cli.h"
#include "app/lib/backlit.h"

/* What a model's thread keeps from one job to the next. */
typedef struct
{
  BklCli cli;       /* its model suits the last input, and its options and report are those of the job at work */
  BklModel *opened; /* NULL until a job has opened one */
} BklLibState;

typedef gboolean (*BklLibWork) (BklLibState *state, BacklitJob *job, GError **error);

struct BacklitJob
{
  BklLibWork work;
  guint option_groups;
  GStrv arguments; /* a program's name, then the options */
  char *operand;
  BacklitJob *earlier; /* whose explanation it works on, or NULL */
  GCancellable *cancellable;

  BklExplanation *explanation;
  char *report, *error;

  GMutex mutex; /* for all below */
  GCond has_ended;
  BacklitStatus status;
  char *progress;
  double fraction;
  BklArray *planes; /* made when they are asked for */
  gint64 map_shape[2];
};

BacklitJob *bkl_lib_job_new (BklLibWork work, guint option_groups, const char *operand, const char *const *options);
BacklitJob *bkl_lib_job_ref (BacklitJob *job);
void bkl_lib_job_unref (BacklitJob *job);

/* Both are for the model's thread. The first parses the options, does the work, and wakes all who wait. The data
 * of the second is the job. */
void bkl_lib_job_run (BacklitJob *job, BklLibState *state);
void bkl_lib_job_show_progress (const char *text, double fraction, gpointer data);

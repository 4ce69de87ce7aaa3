/* The one way to run a network: any number of inputs under one plan, some to a pass. It keeps a trace for single inputs
 * and one for batches, and belongs to the device's thread. */

#pragma once

#include "engine/passes/bkl-trace.h"

/* What one backward pass gives for one input. */
typedef struct
{
  BklArray *values;   /* the plan's wanted tensor */
  BklArray *channels; /* NULL unless the plan asks for them */
  BklEntry *entries;  /* likewise */
  BklArray *probe;    /* likewise */
} BklYield;

/* Each function gets `data`, and the index of an input. */
typedef struct
{
  guint n_inputs;

  /* The result need last only until the next call. */
  const float *(*get_input) (gpointer data, guint index);

  /* One forward pass serves rounds of backward passes. This gives the weights to start one from, or NULL once the input
   * needs no more. */
  const float *(*get_start) (gpointer data, guint index, guint round, const float *results);

  /* Follows each round that had a start, and takes all that the yield has. */
  void (*take) (gpointer data, guint index, guint round, BklYield yield);
  gpointer data;
} BklBatch;

typedef struct BklRunner BklRunner;

/* `pause` is called before each forward pass, and may be NULL. The network and the device must outlive the runner. */
BklRunner *bkl_runner_new (const BklNetwork *network, BklDevice *device, BklRunMode mode, void (*pause) (gpointer data),
                           gpointer data);
void bkl_runner_free (BklRunner *runner);

/* How many inputs to a pass suit the device, so that the passes for `n_inputs` are of nearly equal size. 0 on failure.
 */
guint bkl_runner_suggest (BklRunner *runner, const BklPlan *plan, guint n_inputs, GError **error);

gboolean bkl_runner_run (BklRunner *runner, const BklPlan *plan, guint pictures, const BklBatch *batch,
                         GCancellable *cancellable, GError **error);

/* The trace for single inputs. */
BklTrace *bkl_runner_get_trace (const BklRunner *runner);

/* Makes all that depends on the inputs stale, even if the next ones are the same. */
void bkl_runner_forget_inputs (BklRunner *runner);

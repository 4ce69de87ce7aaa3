/* Records the forward pass, and the backward pass that a plan asks for. */

#pragma once

#include "engine/passes/bkl-observer.h"
#include "engine/passes/bkl-plan.h"

typedef struct
{
  /* Variables. The start is a weight for each logit, and so is the lead, which only a probe has. */
  BklView input, start, lead;
  /* All dense. `results` are the network's. `report` is the observer's, and has no buffer without one. If a plan
   * without a method wants no tensor, `wanted` holds all layers' values, one after another. */
  BklView results, wanted, report;
  BklView channels, probe; /* have no buffer unless the plan asks for them */
} BklPasses;

/* `observer` may be NULL. */
BklPasses bkl_passes_record (BklRecorder *recorder, const BklNetwork *network, gint64 pictures, const BklPlan *plan,
                             BklObserver *observer);

/* Gives the rules' variables the plan's parameters. */
gboolean bkl_passes_assign_rules (BklRecorder *recorder, const BklNetwork *network, const BklPlan *plan,
                                  GError **error);

/* The answer to a question. It is immutable, lies on the host, and any thread may read it. */

#pragma once

#include "engine/explain/bkl-question.h"
#include "engine/model/bkl-input.h"
#include "engine/model/bkl-query.h"
#include "engine/model/bkl-task.h"
#include "engine/passes/bkl-account.h"
#include "engine/passes/bkl-costs.h"

typedef struct
{
  BklQuestion *question;
  BklInput *input; /* with the edits that were made to it */
  char *device;    /* for people: "CPU, 8 threads" */

  BklPrediction prediction;
  BklTarget target;

  /* The relevance, gradient or activations of question->layer, in the file's shape and axis order. */
  BklArray *values;
  guint layer;        /* the layer that gives them */
  BklMap map;         /* the same, summed over channels */
  BklArray *channels; /* if question->channels_of; else NULL */
  BklArray *probe;    /* if question->with_probe; else NULL */

  BklLayerRules *rules; /* for each layer, under LRP; else NULL */
  BklEntry *entries;    /* for each layer, if question->every_layer; else NULL */
  BklAccount account;   /* under LRP, if there are entries */
  BklCost *costs;       /* for each layer, if question->with_costs; else NULL */

  GPtrArray *notices; /* on why not to trust it, with the input's */
} BklExplanation;

/* An empty one, for the explainer to fill. */
BklExplanation *bkl_explanation_new (const BklQuestion *question, BklInput *input);

/* Closes the account and words the notices, once all else is filled in. */
void bkl_explanation_judge (BklExplanation *explanation);

/* Has a question about the same picture explain the same candidate, or under another network the same box. */
void bkl_explanation_hold_object (const BklExplanation *explanation, BklQuestion *question);

/* Has a question about the same network keep the class, and the object or region, whatever its prediction becomes. */
void bkl_explanation_hold_target (const BklExplanation *explanation, BklQuestion *question);

/* Has a question that names no class or object explain this one's, or else say why it cannot. Their models may differ.
 */
void bkl_explanation_pass_on_class (const BklExplanation *explanation, BklQuestion *question, GPtrArray *notices);

BklExplanation *bkl_explanation_ref (BklExplanation *explanation);
void bkl_explanation_unref (BklExplanation *explanation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklExplanation, bkl_explanation_unref)

/* The answer to a question. It is immutable, lies on the host, and any thread may read it. */

#pragma once

#include "engine/bkl-question.h"
#include "engine/explain/bkl-account.h"
#include "engine/formats/bkl-input.h"

typedef struct
{
  BklQuestion *question;
  BklInput *input;
  char *device; /* for people: "CPU, 8 threads" */

  /* One for each of the model's classes. With the head `none`, the probabilities are NULL. */
  float *logits;
  float *probabilities;
  guint *ranking; /* the likeliest first */
  guint target;

  /* The relevance, gradient or activations of question->layer, in the file's shape and axis order. */
  BklArray *values;
  guint layer; /* the layer that gives them */
  BklMap map;  /* the same, summed over channels */

  BklRule *rules;     /* for each layer, under LRP; else NULL */
  BklEntry *entries;  /* for each layer, if question->every_layer and there is a method; else NULL */
  BklAccount account; /* under LRP, if there are entries */

  /* A negative logit has turned the sign of the whole map. The line `last=epsilon` mends that. */
  gboolean sign_turned;

  /* Whole sentences on why not to trust it: the turned sign, a blow-up, an all-zero map, and the input's warnings. */
  GPtrArray *warnings;
} BklExplanation;

/* An empty one, for the explainer to fill. */
BklExplanation *bkl_explanation_new (const BklQuestion *question, BklInput *input);

BklExplanation *bkl_explanation_ref (BklExplanation *explanation);
void bkl_explanation_unref (BklExplanation *explanation);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklExplanation, bkl_explanation_unref)

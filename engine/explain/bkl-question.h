/* One plain record holds all that an explanation depends on. The window edits it and the command line parses it. */

#pragma once

#include "engine/model/bkl-aim.h"
#include "engine/passes/bkl-choice.h"
#include "engine/passes/bkl-edit.h"
#include "engine/passes/bkl-plan.h"

/* It owns all that it points to. */
typedef struct
{
  BklModel *model; /* with its preprocessing */
  char *input;     /* the path of a picture or of a .npy array */

  BklMethod method;
  BklSampling sampling;
  BklAim aim;
  char *preset;     /* see bkl_presets_find() */
  GPtrArray *rules; /* BklRuleLine, which follow the preset's */
  gboolean ignore_bias;

  GPtrArray *through; /* BklPlace, which all relevance must pass */
  GPtrArray *edits;   /* BklEdit */
  guint randomised;   /* how many of the last linear layers get random weights, for the sanity check */
  char *layer;       /* the tensor or layer whose numbers are wanted; NULL: the input, or for a prediction the logits */
  char *channels_of; /* one whose relevance is wanted too, summed for each channel; may be NULL */
  gboolean with_probe;  /* also the probe of bkl-probe.h, if the network has taps */
  gboolean every_layer; /* also a map and an account for each layer; with no method, of its activations */
  gboolean with_costs;  /* also each layer's memory and time, which takes a few more passes */
} BklQuestion;

/* LRP for the likeliest class on every layer, with the preset `auto`. */
BklQuestion *bkl_question_new (BklModel *model, const char *input);

BklQuestion *bkl_question_copy (const BklQuestion *question);
void bkl_question_free (BklQuestion *question);

/* Whether they have the same map. */
gboolean bkl_question_equal (const BklQuestion *a, const BklQuestion *b);

/* Each copies the text, which may be the question's own. */
void bkl_question_set_input (BklQuestion *question, const char *input);
void bkl_question_set_layer (BklQuestion *question, const char *layer);
void bkl_question_set_preset (BklQuestion *question, const char *preset);

/* The first is for the same classes, as after a correction of the settings. The second finds them by their labels. */
void bkl_question_set_model (BklQuestion *question, BklModel *model);
gboolean bkl_question_carry (BklQuestion *question, BklModel *model, GPtrArray *notices, GError **error);

/* Replaces the line for `selector`, or removes it if `rule` is NULL. A new line goes where it wins over broader ones
 * and loses to narrower ones: `conv` and `dense`, then `first` and `last`, then names. */
void bkl_question_set_rule (BklQuestion *question, const char *selector, const BklRule *rule);

/* The lines that its preset has for its model, which the caller owns. */
GPtrArray *bkl_question_dup_preset_lines (const BklQuestion *question, GError **error);

/* The rules of each of the model's layers, which the caller frees. It runs nothing, and is quick enough for the window.
 */
BklLayerRules *bkl_question_choose_rules (const BklQuestion *question, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklQuestion, bkl_question_free)

#pragma once

#include "engine/model/bkl-recipes.h"
#include "engine/model/bkl-settings.h"
#include "engine/passes/bkl-plan.h"
#include "engine/passes/bkl-presets.h"
#include "engine/session/bkl-pins.h"
#include "engine/study/bkl-score.h"
#include "ui/draw/bkl-export.h"

/* The options that a verb takes, beside --json. */
typedef enum
{
  BKL_OPTIONS_DEVICE = 1 << 0,
  BKL_OPTIONS_MODEL = 1 << 1,
  BKL_OPTIONS_RULES = 1 << 2,
  BKL_OPTIONS_TARGET = 1 << 3,
  BKL_OPTIONS_LAYER = 1 << 4,
  BKL_OPTIONS_NPY = 1 << 5,
  BKL_OPTIONS_DRAWING = 1 << 6,
  BKL_OPTIONS_RUNS = 1 << 7,
  BKL_OPTIONS_LIKE = 1 << 8,
  BKL_OPTIONS_BATCH = 1 << 9,
  BKL_OPTIONS_CHECKS = 1 << 11,
  BKL_OPTIONS_SCORING = 1 << 12,
  BKL_OPTIONS_TOP = 1 << 13,
  BKL_OPTIONS_VERSUS = 1 << 14,
  BKL_OPTIONS_SIDE = 1 << 15, /* within --versus */
  BKL_OPTIONS_SESSION = 1 << 24,
  BKL_OPTIONS_METHOD = 1 << 16,
  BKL_OPTIONS_EDITS = 1 << 17,
  BKL_OPTIONS_FIGURE = 1 << 18,
  BKL_OPTIONS_MEND = 1 << 27,
  BKL_OPTIONS_AUDIT = 1 << 28,
  BKL_OPTIONS_OUT = 1 << 29,
} BklOptionGroups;

/* Texts are NULL where the option was not given. */
typedef struct
{
  gboolean json;
  char *device;
  guint threads, runs;
  BklSettings settings;
  const BklRecipe *recipe;
  char *preset;
  GStrv rules, through, edits;
  gboolean ignore_bias;
  BklMethod method; /* BKL_METHOD_NONE if none was given */
  BklSampling sampling;
  BklScoring scoring;
  gboolean no_checks;
  guint top;
  GStrv versus, row_captions;
  char *other_model, *other_input, *caption;
  JsonObject *given_form; /* the options of a figure that were given, as a session holds them */
  char *target, *against, *query, *layer, *like, *start;
  BklWhere where;
  guint n_wheres; /* how many options gave it */
  char *npy, *png;
  char *folder;   /* for the results of many pictures */
  GStrv suffixes; /* of the files that each of them gets */
  gboolean overwrites;
  JsonObject *given_drawing; /* the options of a drawing that were given, as a session's view holds them */
  BklExportOptions drawing;

  char *moved_model, *moved_input;
  gboolean accept_changes;

  char *out, *classes, *masks;
  gboolean explains_prediction, no_concepts;
  char *mended;
  guint group, shard, n_shards, batch; /* 0 if they were not given */
  gboolean processor_time;
} BklCliOptions;

/* Takes the options out of `arguments`, whose first is the verb. What can be checked without a model is checked here.
 */
gboolean bkl_cli_options_parse (BklCliOptions *options, guint groups, const char *operands, const char *summary,
                                char ***arguments, GError **error);

/* Takes from a session's view what the options do not say. */
gboolean bkl_cli_options_draw_as (BklCliOptions *options, JsonObject *view, GError **error);
void bkl_cli_options_clear (BklCliOptions *options);

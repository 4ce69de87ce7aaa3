/* What a model's graph does not say: how pictures are prepared for it, and how its logits are read. */

#pragma once

#include <glib.h>

#include "engine/base/bkl-json.h"
#include "engine/base/bkl-notice.h"
#include "engine/formats/bkl-array-file.h"

/* The longest side that --size takes. */
#define BKL_MAX_SIDE 8192

typedef enum
{
  BKL_FIT_STRETCH,
  BKL_FIT_PAD,
  BKL_FIT_CROP,
  BKL_FIT_SQUASH, /* stretches, and then crops */
  BKL_FIT_SIDES,  /* the input takes the picture's proportions where it can, and else pads */
} BklFit;

static inline gboolean
bkl_fit_has_fraction (BklFit fit)
{
  return fit == BKL_FIT_CROP || fit == BKL_FIT_SQUASH;
}

typedef enum
{
  BKL_FILTER_NEAREST,
  BKL_FILTER_BILINEAR,
  BKL_FILTER_BICUBIC,
} BklFilter;

typedef enum
{
  BKL_LEVELS_FORMAT,
  BKL_LEVELS_AUTO,
  BKL_LEVELS_GIVEN,
  BKL_LEVELS_DECLARED,
} BklLevels;

typedef enum
{
  BKL_HEAD_SOFTMAX,
  BKL_HEAD_SIGMOID,
  BKL_HEAD_NONE,
} BklHead;

typedef enum
{
  BKL_TASK_CLASSIFY,
  BKL_TASK_DETECT,
  BKL_TASK_SEGMENT,
  BKL_TASK_REGRESS,
  BKL_TASK_EMBED,
  BKL_TASK_NONE, /* a tensor whose weights are given by hand */
  BKL_N_TASKS
} BklTaskKind;

typedef enum
{
  BKL_SETTING_SIZE,
  BKL_SETTING_FIT,
  BKL_SETTING_MARGIN,
  BKL_SETTING_FILTER,
  BKL_SETTING_ANTIALIAS,
  BKL_SETTING_LEVELS,
  BKL_SETTING_ALPHA,
  BKL_SETTING_EXIF,
  BKL_SETTING_MEAN,
  BKL_SETTING_STD,
  BKL_SETTING_BGR,
  BKL_SETTING_HEAD,
  BKL_SETTING_TASK,
  BKL_SETTING_MIN_SCORE,
  BKL_SETTING_IOU,
  BKL_SETTING_LOGITS,
  BKL_SETTING_PROTOTYPES,
  BKL_SETTING_ARCHITECTURE,
  BKL_SETTING_LABELS,
  BKL_N_SETTINGS
} BklSetting;

/* Where a setting came from. A later source wins over an earlier one. */
typedef enum
{
  BKL_SOURCE_NONE,
  BKL_SOURCE_GUESS,
  BKL_SOURCE_TRIAL,    /* the recipe under which the shipped photographs are classed best */
  BKL_SOURCE_FOLDERS,  /* the names of a data set's sub-folders, as labels */
  BKL_SOURCE_GRAPH,    /* the input's shape and type, or the first and last operators */
  BKL_SOURCE_CONFIG,   /* config.json or preprocessor_config.json */
  BKL_SOURCE_METADATA, /* the ONNX file's: the key "backlit", and exporters' own */
  BKL_SOURCE_SIDECAR,  /* MODEL.backlit.json */
  BKL_SOURCE_USER,
} BklSource;

/* A plain record. All zeros is one in which nothing is set. */
typedef struct
{
  guint height, width;
  BklFit fit;
  double crop;
  double grey;                      /* of padding, from 0 to 255 */
  guint shorter, longest, multiple; /* of BKL_FIT_SIDES */
  gboolean floors_margin;
  BklFilter filter;
  gboolean antialias;
  BklLevels levels;
  double black, white;
  gboolean drops_alpha, ignores_exif;
  double fill[3]; /* under transparency, from 0 to 255 */
  double mean[3], std[3];
  gboolean bgr;
  BklHead head;
  BklTaskKind task;
  double min_score, iou;    /* of a detector */
  char *logits;             /* the tensor that holds them; NULL for the model's output */
  BklArrayFile *prototypes; /* an embedding's classes, a vector in each row; or NULL */
  char *architecture;       /* of weights that come without one; else NULL */
  GStrv labels;
  GStrv label_ids; /* WordNet's, one for each label; or NULL */
  BklSource sources[BKL_N_SETTINGS];
} BklSettings;

/* What the graph says of a model, from which the remaining settings are guessed. */
typedef struct
{
  guint height, width, channels;
  gboolean channels_last;
  gboolean has_open_size;    /* the file takes other sizes too */
  guint n_logits;            /* of the picture, or of each candidate or cell */
  gboolean may_find_nothing; /* under a softmax, the last logit stands for no class */
  gboolean has_head;         /* the file makes probabilities of them */
  BklHead head;
  double input_scale; /* what the graph multiplies its input by before the first linear layer; else 1 */
} BklModelFacts;

/* One logit z stands for the two classes −z and z, unless it is a value or a detector's. */
guint bkl_settings_count_classes (const BklSettings *settings, const BklModelFacts *facts);

void bkl_settings_clear (BklSettings *settings);

/* `copy` holds nothing yet. */
void bkl_settings_copy (const BklSettings *settings, BklSettings *copy);

/* Whether the user chose it, now or in the file beside the model. */
static inline gboolean
bkl_settings_is_own (const BklSettings *settings, BklSetting setting)
{
  return settings->sources[setting] >= BKL_SOURCE_SIDECAR;
}

/* Whether anything has said how pictures are normalised, if only a stored guess. */
static inline gboolean
bkl_settings_have_normalisation (const BklSettings *settings)
{
  return settings->sources[BKL_SETTING_MEAN] != BKL_SOURCE_NONE
         || settings->sources[BKL_SETTING_STD] != BKL_SOURCE_NONE;
}

/* Unsets those that came from a source below `least`. */
void bkl_settings_keep_from (BklSettings *settings, BklSource least);

/* Whether both turn a picture into the same tensor. */
gboolean bkl_settings_preprocess_equal (const BklSettings *a, const BklSettings *b);

/* Sets one from the text of a command-line option, with BKL_SOURCE_USER. `name` is a setting's, or range or normalise.
 * A switch takes "true" or "false", and labels and prototypes a file's path. Malformed text is BKL_ERROR_USAGE. */
gboolean bkl_settings_parse (BklSettings *settings, const char *name, const char *text, GError **error);

/* The same for a value from `source`, which is not looked at if the setting has as good a source already. */
gboolean bkl_settings_offer (BklSettings *settings, BklSource source, const char *name, const char *text,
                             GError **error);

/* The same for names and good values in turn, or for NULL. */
void bkl_settings_offer_all (BklSettings *settings, BklSource source, const char *const *pairs);

/* Takes `labels` and `ids`, which may be NULL, and keeps them unless the present ones have as good a source. */
void bkl_settings_offer_labels (BklSettings *settings, BklSource source, GStrv labels, GStrv ids);

/* The same for those in `node`. `origin` is what the error calls the file. */
gboolean bkl_settings_offer_json_labels (BklSettings *settings, BklSource source, JsonNode *node, const char *origin,
                                         GError **error);

/* Sets the size from the graph, and all that is still unset. Fails if a setting cannot suit this model. Labels may stay
 * NULL. What the user should know, such as that a guess was made, is added to `notices`. */
gboolean bkl_settings_complete (BklSettings *settings, const BklModelFacts *facts, GPtrArray *notices, GError **error);

/* Adds a notice on those guesses that can ruin a prediction. */
void bkl_settings_warn_of_guesses (const BklSettings *settings, GPtrArray *notices);

/* Adds the one of those that is about the labels, if there is one. */
void bkl_settings_warn_of_labels (const BklSettings *settings, GPtrArray *notices);

/* The option's name; its value as bkl_settings_parse() takes it (for labels, their count; empty for one that the task
 * has not), which the caller frees. */
const char *bkl_setting_get_name (BklSetting setting);
char *bkl_settings_to_string (const BklSettings *settings, BklSetting setting);

/* A fixed word for scripts, and translated words for people. */
const char *bkl_source_get_name (BklSource source);
const char *bkl_source_get_description (BklSource source);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklSettings, bkl_settings_clear)

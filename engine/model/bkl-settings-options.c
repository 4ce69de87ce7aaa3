/* Each setting's spelling as an option. */

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-numbers.h"
#include "engine/formats/bkl-labels.h"
#include "engine/model/bkl-recipes.h"
#include "engine/model/bkl-settings.h"

#define MIN_CROP 0.1

/* Keeps (x − mean) / std finite in float32. */
#define MAX_MAGNITUDE 1e9

static const char *const filter_names[] = { "nearest", "bilinear", "bicubic", NULL };
static const char *const fit_names[] = { "stretch", "pad", "crop", "squash", "sides", NULL };
static const char *const task_names[] = { "classify", "detect", "segment", "regress", "embed", "none", NULL };
static const char *const margin_names[] = { "round", "floor", NULL };
static const char *const head_names[] = { "softmax", "sigmoid", "none", NULL };
static const char *const truth_names[] = { "false", "true", NULL };

/* Each parser gets trimmed text in lower case. One that fails may have changed its own setting. */

static int
find_word (const char *const *words, const char *text)
{
  for (int i = 0; words[i] != NULL; i++)
    if (g_str_equal (words[i], text))
      return i;
  return -1;
}

static gboolean
parse_size (BklSettings *settings, const char *text)
{
  g_auto (GStrv) sides = g_regex_split_simple ("\\s*[x×,]\\s*", text, 0, 0);
  guint n = g_strv_length (sides);
  guint64 height, width;

  if (n < 1 || n > 2 || !g_ascii_string_to_unsigned (sides[0], 10, 1, BKL_MAX_SIDE, &height, NULL)
      || !g_ascii_string_to_unsigned (sides[n - 1], 10, 1, BKL_MAX_SIDE, &width, NULL))
    return FALSE;
  settings->height = height;
  settings->width = width;
  return TRUE;
}

static gboolean
parse_fit (BklSettings *settings, const char *text)
{
  g_autofree char *word = g_strndup (text, strcspn (text, ":"));
  double numbers[3] = { 0, 0, 1 };
  int found = find_word (fit_names, word),
      n = text[strlen (word)] == ':' ? bkl_numbers_parse (text + strlen (word) + 1, numbers, 3) : -2;
  gboolean has_sides = found == BKL_FIT_SIDES && n >= 2 && numbers[2] >= 1 && numbers[2] <= numbers[0]
                       && numbers[0] <= numbers[1] && numbers[1] <= BKL_MAX_SIDE;

  settings->fit = (BklFit) found;
  settings->crop = numbers[0];
  settings->grey = found == BKL_FIT_PAD ? numbers[0] : 0;
  settings->shorter = has_sides ? (guint) numbers[0] : 0;
  settings->longest = has_sides ? (guint) numbers[1] : 0;
  settings->multiple = has_sides ? (guint) numbers[2] : 0;
  if (bkl_fit_has_fraction (settings->fit))
    return n == 1 && settings->crop >= MIN_CROP && settings->crop <= 1;
  if (found == BKL_FIT_PAD && n == 1)
    return settings->grey >= 0 && settings->grey <= 255;
  return found == BKL_FIT_SIDES ? has_sides : found >= 0 && n == -2;
}

static gboolean
parse_filter (BklSettings *settings, const char *text)
{
  int found = find_word (filter_names, text);

  settings->filter = (BklFilter) found;
  return found >= 0;
}

static gboolean
parse_head (BklSettings *settings, const char *text)
{
  int found = find_word (head_names, text);

  settings->head = (BklHead) found;
  return found >= 0;
}

static gboolean
parse_task (BklSettings *settings, const char *text)
{
  int found = find_word (task_names, text);

  settings->task = (BklTaskKind) found;
  return found >= 0;
}

static gboolean
parse_share (const char *text, double *share)
{
  return bkl_numbers_parse (text, share, 1) == 1 && *share >= 0 && *share <= 1;
}

static gboolean
parse_min_score (BklSettings *settings, const char *text)
{
  return parse_share (text, &settings->min_score);
}

static gboolean
parse_iou (BklSettings *settings, const char *text)
{
  return parse_share (text, &settings->iou);
}

static gboolean
parse_antialias (BklSettings *settings, const char *text)
{
  settings->antialias = find_word (truth_names, text);
  return settings->antialias >= 0;
}

static gboolean
parse_bgr (BklSettings *settings, const char *text)
{
  settings->bgr = find_word (truth_names, text);
  return settings->bgr >= 0;
}

static gboolean
parse_levels (BklSettings *settings, const char *text)
{
  double levels[2];

  settings->levels = g_str_equal (text, "auto") ? BKL_LEVELS_AUTO : BKL_LEVELS_FORMAT;
  if (g_str_equal (text, "declared"))
    settings->levels = BKL_LEVELS_DECLARED;
  if (settings->levels != BKL_LEVELS_FORMAT || g_str_equal (text, "format"))
    return TRUE;
  if (bkl_numbers_parse (text, levels, 2) != 2 || levels[0] >= levels[1])
    return FALSE;
  settings->levels = BKL_LEVELS_GIVEN;
  settings->black = levels[0];
  settings->white = levels[1];
  return TRUE;
}

static gboolean
parse_margin (BklSettings *settings, const char *text)
{
  settings->floors_margin = find_word (margin_names, text);
  return settings->floors_margin >= 0;
}

static gboolean
parse_exif (BklSettings *settings, const char *text)
{
  settings->ignores_exif = find_word (truth_names, text) == 0;
  return find_word (truth_names, text) >= 0;
}

static gboolean
all_within (const double *channels, double least, double most)
{
  for (guint c = 0; c < 3; c++)
    if (!(channels[c] >= least && channels[c] <= most))
      return FALSE;
  return TRUE;
}

static gboolean
parse_channels (const char *text, double least, double *channels)
{
  int n = bkl_numbers_parse (text, channels, 3);

  if (n == 1)
    channels[1] = channels[2] = channels[0];
  return (n == 1 || n == 3) && all_within (channels, least, MAX_MAGNITUDE);
}

static gboolean
parse_mean (BklSettings *settings, const char *text)
{
  return parse_channels (text, -MAX_MAGNITUDE, settings->mean);
}

static gboolean
parse_std (BklSettings *settings, const char *text)
{
  return parse_channels (text, 1 / MAX_MAGNITUDE, settings->std);
}

static gboolean
parse_alpha (BklSettings *settings, const char *text)
{
  settings->drops_alpha = g_str_equal (text, "drop");
  text = g_str_equal (text, "white") ? "255" : settings->drops_alpha || g_str_equal (text, "black") ? "0" : text;
  return parse_channels (text, 0, settings->fill) && all_within (settings->fill, 0, 255);
}

/* The numbers follow the order of the channels that is set, unless the recipe has one of its own. */
static gboolean
parse_normalise (BklSettings *settings, const char *text)
{
  const BklRecipe *recipe = bkl_recipes_find (text);
  gboolean bgr =
      recipe != NULL && (recipe->bgr || (settings->sources[BKL_SETTING_BGR] != BKL_SOURCE_NONE && settings->bgr));

  for (guint c = 0; recipe != NULL && c < 3; c++)
    {
      settings->mean[c] = recipe->mean[bgr ? 2 - c : c];
      settings->std[c] = recipe->std[bgr ? 2 - c : c];
    }
  return recipe != NULL;
}

/* (x − mean) / std is LOW at 0 and HIGH at 1. */
static gboolean
parse_range (BklSettings *settings, const char *text)
{
  double range[2];

  if (bkl_numbers_parse (text, range, 2) != 2 || range[0] >= range[1])
    return FALSE;
  for (guint c = 0; c < 3; c++)
    {
      settings->mean[c] = (0 - range[0]) / (range[1] - range[0]);
      settings->std[c] = 1 / (range[1] - range[0]);
    }
  return all_within (settings->mean, -MAX_MAGNITUDE, MAX_MAGNITUDE)
         && all_within (settings->std, 1 / MAX_MAGNITUDE, MAX_MAGNITUDE);
}

typedef struct
{
  const char *name;
  BklSetting first, last; /* the settings that it sets */
  gboolean (*parse) (BklSettings *settings, const char *text);
  const char *advice;
} Option;

/* In the order of BklSetting, and then those that are other ways to say the mean and the deviation. */
static const Option options[] = {
  { "size", BKL_SETTING_SIZE, BKL_SETTING_SIZE, parse_size,
    N_ ("Give the height and width, such as 224x224, each from 1 to 8192.") },
  { "fit", BKL_SETTING_FIT, BKL_SETTING_FIT, parse_fit,
    N_ ("Give stretch; pad, perhaps with a grey, as in pad:114; crop or squash with a fraction from 0.1 to 1, as in "
        "crop:0.875; or the shorter and the longest side, as in sides:800,1333.") },
  { "margin", BKL_SETTING_MARGIN, BKL_SETTING_MARGIN, parse_margin, N_ ("Give round or floor.") },
  { "filter", BKL_SETTING_FILTER, BKL_SETTING_FILTER, parse_filter, N_ ("Give nearest, bilinear or bicubic.") },
  { "antialias", BKL_SETTING_ANTIALIAS, BKL_SETTING_ANTIALIAS, parse_antialias, N_ ("Give true or false.") },
  { "levels", BKL_SETTING_LEVELS, BKL_SETTING_LEVELS, parse_levels,
    N_ ("Give declared, auto, format, or the values of black and of white, such as 0,4095.") },
  { "alpha", BKL_SETTING_ALPHA, BKL_SETTING_ALPHA, parse_alpha,
    N_ ("Give white, black, drop, or a colour from 0 to 255, such as 128,128,128.") },
  { "exif", BKL_SETTING_EXIF, BKL_SETTING_EXIF, parse_exif, N_ ("Give true or false.") },
  { "mean", BKL_SETTING_MEAN, BKL_SETTING_MEAN, parse_mean,
    N_ ("Give one number or three, with a decimal point, such as 0.485,0.456,0.406.") },
  { "std", BKL_SETTING_STD, BKL_SETTING_STD, parse_std,
    N_ ("Give one number or three, above 0 and with a decimal point, such as 0.229,0.224,0.225.") },
  { "bgr", BKL_SETTING_BGR, BKL_SETTING_BGR, parse_bgr, N_ ("Give true or false.") },
  { "head", BKL_SETTING_HEAD, BKL_SETTING_HEAD, parse_head, N_ ("Give softmax, sigmoid or none.") },
  { "task", BKL_SETTING_TASK, BKL_SETTING_TASK, parse_task,
    N_ ("Give classify, detect, segment, regress, embed or none.") },
  { "min-score", BKL_SETTING_MIN_SCORE, BKL_SETTING_MIN_SCORE, parse_min_score, N_ ("Give a number from 0 to 1.") },
  { "iou", BKL_SETTING_IOU, BKL_SETTING_IOU, parse_iou, N_ ("Give a number from 0 to 1.") },
  { "logits", BKL_SETTING_LOGITS, BKL_SETTING_LOGITS, NULL, NULL },
  { "prototypes", BKL_SETTING_PROTOTYPES, BKL_SETTING_PROTOTYPES, NULL, NULL },
  { "architecture", BKL_SETTING_ARCHITECTURE, BKL_SETTING_ARCHITECTURE, NULL, NULL },
  { "labels", BKL_SETTING_LABELS, BKL_SETTING_LABELS, NULL, NULL },
  { "range", BKL_SETTING_MEAN, BKL_SETTING_STD, parse_range,
    N_ ("Give what black and white become, the lower first, such as 0,255 or -1,1.") },
  { "normalise", BKL_SETTING_MEAN, BKL_SETTING_STD, parse_normalise,
    N_ ("Give imagenet, unit, signed, bytes, caffe or clip.") },
};

static const Option *
find_option (const char *name, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if (g_str_equal (options[i].name, name))
      return &options[i];
  g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE,
               _ ("There is no setting “%s”. There are size, fit, margin, filter, antialias, levels, alpha, exif, "
                  "mean, std, range, normalise, bgr, head, task, min-score, iou, logits, prototypes, architecture "
                  "and labels."),
               name);
  return NULL;
}

/* Sets those of the option's settings whose source is below `unless`. On failure nothing changes. */
static gboolean
set_option (BklSettings *settings, const Option *option, const char *text, BklSource source, BklSource unless,
            GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  /* Brackets come along when a list is copied from Python. */
  g_autofree char *plain = g_strstrip (g_strdelimit (g_ascii_strdown (valid, -1), "[]()", ' '));
  BklSettings changed = *settings;

  if (option->first == BKL_SETTING_LOGITS)
    {
      g_free (changed.logits);
      changed.logits = *text != '\0' ? g_strdup (text) : NULL;
    }
  else if (option->first == BKL_SETTING_ARCHITECTURE)
    {
      g_free (changed.architecture);
      changed.architecture = *g_strstrip (valid) != '\0' ? g_strdup (valid) : NULL;
    }
  else if (option->first == BKL_SETTING_PROTOTYPES)
    {
      if (*text != '\0' && (changed.prototypes = bkl_array_file_read_rows (text, error)) == NULL)
        return FALSE;
      bkl_array_file_unref (settings->prototypes);
      changed.prototypes = *text != '\0' ? changed.prototypes : NULL;
    }
  else if (!option->parse (&changed, plain))
    /* Translators: a value, the name of a setting, and a sentence that says which values it takes. */
    return BKL_FAIL (error, USAGE, _ ("“%s” is no value for “%s”. %s"), valid, option->name, _ (option->advice));

  if (settings->sources[BKL_SETTING_MEAN] >= unless)
    memcpy (changed.mean, settings->mean, sizeof changed.mean);
  if (settings->sources[BKL_SETTING_STD] >= unless)
    memcpy (changed.std, settings->std, sizeof changed.std);
  for (BklSetting setting = option->first; setting <= option->last; setting++)
    changed.sources[setting] = MAX (source, settings->sources[setting]);
  if (option->parse == parse_normalise && bkl_recipes_find (plain)->bgr)
    {
      changed.bgr = TRUE;
      changed.sources[BKL_SETTING_BGR] = source;
    }
  *settings = changed;
  return TRUE;
}

gboolean
bkl_settings_parse (BklSettings *settings, const char *name, const char *text, GError **error)
{
  const Option *option = find_option (name, error);
  GStrv labels, ids = NULL;

  if (option == NULL)
    return FALSE;
  if (option->first != BKL_SETTING_LABELS)
    return set_option (settings, option, text, BKL_SOURCE_USER, BKL_SOURCE_USER + 1, error);

  labels = bkl_labels_read (text, &ids, error);
  if (labels == NULL)
    return FALSE;
  settings->sources[BKL_SETTING_LABELS] = BKL_SOURCE_NONE;
  bkl_settings_offer_labels (settings, BKL_SOURCE_USER, labels, ids);
  return TRUE;
}

gboolean
bkl_settings_offer (BklSettings *settings, BklSource source, const char *name, const char *text, GError **error)
{
  const Option *option = find_option (name, error);

  if (option == NULL)
    return FALSE;
  g_return_val_if_fail (option->first != BKL_SETTING_LABELS, FALSE);
  if (MIN (settings->sources[option->first], settings->sources[option->last]) >= source)
    return TRUE;
  return set_option (settings, option, text, source, source, error);
}

const char *
bkl_setting_get_name (BklSetting setting)
{
  return options[setting].name;
}

static char *
channels_to_string (const double *channels)
{
  return bkl_numbers_to_string (channels, all_within (channels, channels[0], channels[0]) ? 1 : 3);
}

static char *
fit_to_string (const BklSettings *settings)
{
  g_autofree char *numbers = NULL;

  if (settings->fit == BKL_FIT_SIDES)
    numbers = bkl_numbers_to_string ((double[]){ settings->shorter, settings->longest, settings->multiple },
                                     settings->multiple > 1 ? 3 : 2);
  else if (bkl_fit_has_fraction (settings->fit) || settings->grey > 0)
    numbers = bkl_numbers_to_string (settings->fit == BKL_FIT_PAD ? &settings->grey : &settings->crop, 1);
  return g_strjoin (":", fit_names[settings->fit], numbers, NULL);
}

char *
bkl_settings_to_string (const BklSettings *settings, BklSetting setting)
{
  switch (setting)
    {
    case BKL_SETTING_SIZE:
      return g_strdup_printf ("%ux%u", settings->height, settings->width);
    case BKL_SETTING_FIT:
      return fit_to_string (settings);
    case BKL_SETTING_MARGIN:
      return g_strdup (margin_names[settings->floors_margin]);
    case BKL_SETTING_FILTER:
      return g_strdup (filter_names[settings->filter]);
    case BKL_SETTING_ANTIALIAS:
      return g_strdup (truth_names[!!settings->antialias]);
    case BKL_SETTING_LEVELS:
      if (settings->levels == BKL_LEVELS_GIVEN)
        return bkl_numbers_to_string ((double[]){ settings->black, settings->white }, 2);
      return g_strdup (settings->levels == BKL_LEVELS_AUTO     ? "auto"
                       : settings->levels == BKL_LEVELS_FORMAT ? "format"
                                                               : "declared");
    case BKL_SETTING_ALPHA:
      if (all_within (settings->fill, 0, 0))
        return g_strdup (settings->drops_alpha ? "drop" : "black");
      return all_within (settings->fill, 255, 255) ? g_strdup ("white") : channels_to_string (settings->fill);
    case BKL_SETTING_EXIF:
      return g_strdup (truth_names[!settings->ignores_exif]);
    case BKL_SETTING_MEAN:
      return channels_to_string (settings->mean);
    case BKL_SETTING_STD:
      return channels_to_string (settings->std);
    case BKL_SETTING_BGR:
      return g_strdup (truth_names[!!settings->bgr]);
    case BKL_SETTING_HEAD:
      return g_strdup (head_names[settings->head]);
    case BKL_SETTING_TASK:
      return g_strdup (task_names[settings->task]);
    case BKL_SETTING_MIN_SCORE:
    case BKL_SETTING_IOU:
      return bkl_numbers_to_string (setting == BKL_SETTING_IOU ? &settings->iou : &settings->min_score,
                                    settings->sources[setting] != BKL_SOURCE_NONE);
    case BKL_SETTING_PROTOTYPES:
      return g_strdup (settings->prototypes != NULL ? settings->prototypes->path : "");
    case BKL_SETTING_LOGITS:
      return g_strdup (settings->logits != NULL ? settings->logits : "");
    case BKL_SETTING_ARCHITECTURE:
      return g_strdup (settings->architecture != NULL ? settings->architecture : "");
    case BKL_SETTING_LABELS:
      return g_strdup_printf ("%u", settings->labels != NULL ? g_strv_length (settings->labels) : 0);
    default:
      g_return_val_if_reached (NULL);
    }
}

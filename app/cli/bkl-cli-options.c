#include "app/cli/bkl-cli-options.h"

#include "engine/audit/bkl-audit-request.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-numbers.h"
#include "engine/passes/bkl-choice.h"
#include "engine/passes/bkl-edit.h"

#define MOST_THREADS 1024
#define MOST_RUNS 100000
#define DEFAULT_RUNS 5
#define DEFAULT_TOP 6

/* Every value is taken as the bytes that were given, which GLib calls a file name: a label in UTF-8 then works in any
 * locale. */
#define TEXT(name, letter, place, help, value)                                                                         \
  {                                                                                                                    \
    name, letter, 0, G_OPTION_ARG_FILENAME, place, help, value                                                         \
  }
#define LINES(name, place, help, value)                                                                                \
  {                                                                                                                    \
    name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, place, help, value                                                        \
  }
#define FLAG(name, flags, place, help)                                                                                 \
  {                                                                                                                    \
    name, 0, flags, G_OPTION_ARG_NONE, place, help, NULL                                                               \
  }
#define CALL(name, function, help, value)                                                                              \
  {                                                                                                                    \
    name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (gpointer) (function), help, value                         \
  }
#define SWITCH(name, function, help)                                                                                   \
  {                                                                                                                    \
    name, 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, (gpointer) (function), help, NULL                            \
  }

/* The index of `value` among `words`, in which there may be gaps, or -1. */
static int
find_word (const char *option, const char *value, const char *const *words, guint n_words, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < n_words; i++)
    {
      if (g_strcmp0 (words[i], value) == 0)
        return (int) i;
      if (words[i] != NULL)
        g_string_append_printf (known, "%s%s", known->len > 0 ? ", " : "", words[i]);
    }
  g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE, _ ("%s cannot be “%s”. Choose one of: %s."), option, value,
               known->str);
  return -1;
}

static gboolean
take_method (const char *option G_GNUC_UNUSED, const char *value, BklCliOptions *options, GError **error)
{
  return bkl_method_parse (value, &options->method, &options->sampling, error);
}

static gboolean
take_drawing_word (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  gboolean is_known;

  if (g_str_equal (option, "--view"))
    is_known = find_word (option, value, bkl_export_view_names, BKL_N_EXPORT_VIEWS, error) >= 0;
  else if (g_str_equal (option, "--cards"))
    is_known = find_word (option, value, bkl_card_content_names, BKL_N_CARD_CONTENTS, error) >= 0;
  else
    is_known = bkl_colour_maps_find (value, error) != NULL;
  json_object_set_string_member (options->given_drawing, option + strlen ("--"), value);
  return is_known;
}

static gboolean
take_preset (const char *option G_GNUC_UNUSED, const char *value, BklCliOptions *options, GError **error)
{
  double gamma;
  const BklPreset *preset = bkl_presets_find (value, &gamma, error);

  g_free (options->preset);
  options->preset = preset != NULL ? bkl_preset_to_string (preset, gamma) : NULL;
  return preset != NULL;
}

static gboolean
take_count (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  const struct
  {
    const char *name;
    guint *place, most;
  } counts[] = { { "--group", &options->group, G_MAXINT },
                 { "--threads", &options->threads, MOST_THREADS },
                 { "--runs", &options->runs, MOST_RUNS },
                 { "--batch", &options->batch, BKL_AUDIT_LARGEST_BATCH },
                 { "--patch", &options->scoring.patch, G_MAXUINT16 },
                 { "--steps", &options->scoring.steps, BKL_MOST_PASSES },
                 { "--top", &options->top, BKL_MOST_PASSES } };
  guint i = 0;
  guint64 count;

  while (i < G_N_ELEMENTS (counts) - 1 && !g_str_equal (option, counts[i].name))
    i++;
  if (!g_ascii_string_to_unsigned (value, 10, 1, counts[i].most, &count, NULL))
    return BKL_FAIL (error, USAGE, _ ("%s cannot be “%s”. Give a whole number from 1 to %u."), option, value,
                     counts[i].most);
  *counts[i].place = count;
  return TRUE;
}

static gboolean
take_drawing_number (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  double number;

  if (bkl_numbers_parse (value, &number, 1) != 1)
    return BKL_FAIL (error, USAGE, _ ("%s cannot be “%s”. Give a number."), option, value);
  json_object_set_double_member (options->given_drawing, option + strlen ("--"), number);
  return TRUE;
}

static gboolean
take_legend (const char *option, const char *value G_GNUC_UNUSED, BklCliOptions *options, GError **error G_GNUC_UNUSED)
{
  json_object_set_boolean_member (options->given_drawing, "legend", g_str_equal (option, "--legend"));
  return TRUE;
}

static gboolean
take_form (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  gboolean is_negated = g_str_has_prefix (option, "--no-");
  const char *name = option + strlen (is_negated ? "--no-" : "--");
  double number;

  if (value == NULL)
    json_object_set_boolean_member (options->given_form, name, !is_negated);
  else if (bkl_numbers_parse (value, &number, 1) == 1)
    json_object_set_double_member (options->given_form, name, number);
  else
    bkl_json_set_text (options->given_form, name, value);
  return bkl_figure_form_read_json (&(BklFigureForm){ 0 }, options->given_form, error);
}

static gboolean
take_shard (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (value, "/", -1);
  guint64 shard, n_shards;

  if (g_strv_length (parts) != 2
      || !g_ascii_string_to_unsigned (parts[1], 10, 1, BKL_AUDIT_MOST_SHARDS, &n_shards, NULL)
      || !g_ascii_string_to_unsigned (parts[0], 10, 1, n_shards, &shard, NULL))
    return BKL_FAIL (error, USAGE, _ ("%s cannot be “%s”. Give I/N, with I from 1 to N, and N up to %u."), option,
                     value, BKL_AUDIT_MOST_SHARDS);
  options->shard = shard;
  options->n_shards = n_shards;
  return TRUE;
}

static gboolean
take_explained (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  int index = find_word (option, value, (const char *[]){ "true", "predicted" }, 2, error);

  options->explains_prediction = index == 1;
  return index >= 0;
}

static gboolean
take_suffixes (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  static const char *const known[] = { "png", "svg", "pdf", "npy", "none" };

  g_strfreev (options->suffixes);
  options->suffixes = g_strsplit (value, ",", -1);
  for (char **suffix = options->suffixes; *suffix != NULL; suffix++)
    if (find_word (option, g_strstrip (*suffix), known, G_N_ELEMENTS (known) - (options->suffixes[1] != NULL), error)
        < 0)
      return FALSE;
  if (g_strcmp0 (options->suffixes[0], "none") == 0)
    g_clear_pointer (&options->suffixes[0], g_free);
  return TRUE;
}

static gboolean
take_where (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  return (options->n_wheres++ == 0 || BKL_FAIL (error, USAGE, _ ("Give only one of --object, --candidate and --at.")))
         && bkl_where_parse (&options->where, option + strlen ("--"), value, error);
}

/* A switch sets its setting to true, or with "no-" in front to false. */
static gboolean
take_setting (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  gboolean is_negated = g_str_has_prefix (option, "--no-");

  if (value == NULL)
    value = is_negated ? "false" : "true";
  return bkl_settings_parse (&options->settings, option + strlen (is_negated ? "--no-" : "--"), value, error);
}

/* It is applied last, since it follows --bgr. */
static gboolean
take_recipe (const char *option, const char *value, BklCliOptions *options, GError **error)
{
  const char *names[BKL_N_RECIPES];
  int index;

  for (guint i = 0; i < BKL_N_RECIPES; i++)
    names[i] = bkl_recipes[i].name;
  index = find_word (option, value, names, BKL_N_RECIPES, error);
  options->recipe = index >= 0 ? &bkl_recipes[index] : NULL;
  return index >= 0;
}

typedef struct
{
  guint group;
  GOptionEntry entry;
} Entry;

static void
add_entries (GOptionGroup *group, guint groups, const Entry *all, guint n)
{
  for (guint i = 0; i < n; i++)
    if (all[i].group == G_MAXUINT || (all[i].group & groups))
      g_option_group_add_entries (group, (GOptionEntry[]){ all[i].entry, G_OPTION_ENTRY_NULL });
}

static void
add_task_entries (GOptionGroup *group, guint groups, BklCliOptions *options)
{
  const Entry all[] = {
    { BKL_OPTIONS_OUT, TEXT ("out", 0, &options->out, N_ ("The folder to write into"), N_ ("DIR")) },
    { BKL_OPTIONS_AUDIT,
      TEXT ("classes", 0, &options->classes,
            N_ ("The truth: a CSV file of classes or values, a COCO file, or a folder of YOLO’s"), N_ ("FILE")) },
    { BKL_OPTIONS_AUDIT,
      TEXT ("masks", 0, &options->masks, N_ ("A folder with a mask of each picture’s object"), N_ ("DIR")) },
    { BKL_OPTIONS_AUDIT, CALL ("explain", take_explained,
                               N_ ("Which classes to explain: true (the default) or predicted"), N_ ("WHICH")) },
    { BKL_OPTIONS_AUDIT,
      FLAG ("no-concepts", 0, &options->no_concepts, N_ ("Keep only the heatmaps, and look for no concepts")) },
    { BKL_OPTIONS_AUDIT, CALL ("shard", take_shard, N_ ("Take only part I of N"), "I/N") },
    { BKL_OPTIONS_AUDIT, CALL ("batch", take_count,
                               N_ ("How many pictures a pass takes; else as many as suit the device"), N_ ("NUMBER")) },
    { BKL_OPTIONS_MEND,
      CALL ("group", take_count, N_ ("The group to take out, by its rank in the report"), N_ ("RANK")) },
    { BKL_OPTIONS_MEND, TEXT ("output", 'o', &options->mended, N_ ("The ONNX file to write"), N_ ("FILE")) },
    { BKL_OPTIONS_MEND,
      TEXT ("layer", 0, &options->layer, N_ ("The layer to change; else that of the concepts"), N_ ("NAME")) },
    { BKL_OPTIONS_TARGET, TEXT ("target", 0, &options->target,
                                N_ ("The class to explain, by number or label; else the likeliest"), N_ ("CLASS")) },
    { BKL_OPTIONS_TARGET,
      TEXT ("against", 0, &options->against, N_ ("Explain why the target and not this class"), N_ ("CLASS")) },
    { BKL_OPTIONS_TARGET,
      TEXT ("query", 0, &options->query, N_ ("Explain classes together, as in “cat and not dog”"), N_ ("QUERY")) },
    { BKL_OPTIONS_TARGET,
      CALL ("object", take_where, N_ ("Which of a detector’s objects to explain, from 0"), N_ ("NUMBER")) },
    { BKL_OPTIONS_TARGET,
      CALL ("candidate", take_where, N_ ("Which of its candidates, whatever that scores"), N_ ("NUMBER")) },
    { BKL_OPTIONS_TARGET,
      CALL ("at", take_where, N_ ("The object or region at a pixel, or the candidate that fits a box"), "X,Y") },
    { BKL_OPTIONS_TARGET | BKL_OPTIONS_LIKE,
      TEXT ("like", 0, &options->like, N_ ("The picture or vector that an embedding is held against"), N_ ("FILE")) },
    { BKL_OPTIONS_TARGET, TEXT ("start", 0, &options->start,
                                N_ ("A weight for each element of the logits, as a NumPy array"), N_ ("FILE")) },
    { BKL_OPTIONS_METHOD,
      CALL ("method", take_method,
            N_ ("lrp, gradient, input-x-gradient, guided-backprop, deconvnet, integrated-gradients[:N], "
                "smoothgrad[:N,NOISE,SEED], grad-cam or occlusion[:SIDE,STRIDE]"),
            N_ ("NAME")) },
    { BKL_OPTIONS_METHOD,
      LINES ("through", &options->through,
             N_ ("Keep only what passes these channels or this box, as in layer3:2,5; repeatable"), N_ ("PLACE")) },
    { BKL_OPTIONS_EDITS,
      LINES ("edit", &options->edits, N_ ("Change a tensor, as in layer3:2,5=zero; repeatable"), N_ ("PLACE=CHANGE")) },
    { BKL_OPTIONS_SCORING, CALL ("patch", take_count, N_ ("The side of a patch, in pixels; else 16"), N_ ("NUMBER")) },
    { BKL_OPTIONS_SCORING,
      CALL ("steps", take_count, N_ ("In how many steps patches are removed; else 16"), N_ ("NUMBER")) },
    { BKL_OPTIONS_CHECKS,
      FLAG ("no-checks", 0, &options->no_checks, N_ ("Leave out the random ranking and the sanity check")) },
    { BKL_OPTIONS_TOP, CALL ("top", take_count, N_ ("How many channels to list; else 6"), N_ ("NUMBER")) },
    { BKL_OPTIONS_VERSUS,
      LINES ("versus", &options->versus,
             N_ ("What another side changes, as in '--target 3', '--input b.jpg' or '--model b.onnx'; repeatable"),
             N_ ("OPTIONS")) },
    { BKL_OPTIONS_VERSUS | BKL_OPTIONS_SIDE,
      TEXT ("caption", 0, &options->caption, N_ ("The heading of the first column, or within --versus of that one"),
            N_ ("TEXT")) },
    { BKL_OPTIONS_VERSUS, LINES ("row-caption", &options->row_captions,
                                 N_ ("The caption of each picture in turn; repeatable"), N_ ("TEXT")) },
    { BKL_OPTIONS_FIGURE, SWITCH ("differences", take_form, N_ ("Draw each other side less the first")) },
    { BKL_OPTIONS_FIGURE, SWITCH ("no-originals", take_form, N_ ("Leave out the column of the pictures themselves")) },
    { BKL_OPTIONS_FIGURE,
      CALL ("scales", take_form, N_ ("Which maps share a scale: row (the default), figure, panel or common"),
            N_ ("NAME")) },
    { BKL_OPTIONS_FIGURE,
      CALL ("width", take_form, N_ ("A figure’s width in millimetres; else what its panels need"), N_ ("NUMBER")) },
    { BKL_OPTIONS_FIGURE, CALL ("dpi", take_form, N_ ("A figure’s dots per inch; else 300"), N_ ("NUMBER")) },
    { BKL_OPTIONS_SIDE, TEXT ("model", 0, &options->other_model, N_ ("Another model"), N_ ("MODEL")) },
    { BKL_OPTIONS_SIDE, TEXT ("input", 0, &options->other_input, N_ ("Another picture"), N_ ("FILE")) },
    { BKL_OPTIONS_RULES,
      CALL ("preset", take_preset, N_ ("The rules to start from; else auto, whose γ may follow, as in auto:0.5"),
            N_ ("NAME")) },
    { BKL_OPTIONS_RULES,
      LINES ("rule", &options->rules, N_ ("A rule for some layers, as in conv=gamma:0.5; repeatable"),
             N_ ("SELECTOR=RULE")) },
    { BKL_OPTIONS_RULES, FLAG ("ignore-bias", 0, &options->ignore_bias, N_ ("Leave the bias out of the rules")) },
    { BKL_OPTIONS_LAYER,
      TEXT ("layer", 0, &options->layer, N_ ("The tensor or layer whose numbers are wanted"), N_ ("NAME")) },
    { BKL_OPTIONS_BATCH,
      TEXT ("out", 0, &options->folder, N_ ("The folder for the table and the files of many pictures"), N_ ("DIR")) },
    { BKL_OPTIONS_BATCH,
      CALL ("write", take_suffixes, N_ ("The files that each picture gets there: png, svg, pdf, npy or none"),
            N_ ("LIST")) },
    { BKL_OPTIONS_NPY, TEXT ("npy", 0, &options->npy, N_ ("Write the numbers as a NumPy array"), N_ ("FILE")) },
    { BKL_OPTIONS_DRAWING,
      TEXT ("output", 'o', &options->png, N_ ("Draw the result as PNG, SVG or PDF"), N_ ("FILE")) },
    { BKL_OPTIONS_DRAWING,
      CALL ("view", take_drawing_word, N_ ("What to draw: lit (the default), overlay, heatmap, layers or graph"),
            N_ ("NAME")) },
    { BKL_OPTIONS_DRAWING,
      CALL ("cards", take_drawing_word, N_ ("What cards show: relevance, activations or gradients"), N_ ("NAME")) },
    { BKL_OPTIONS_DRAWING, CALL ("colours", take_drawing_word, N_ ("light, dark, amber, teal or pure"), N_ ("NAME")) },
    { BKL_OPTIONS_DRAWING,
      CALL ("clip", take_drawing_number, N_ ("How many of the strongest values are clipped"), N_ ("PERCENT")) },
    { BKL_OPTIONS_DRAWING,
      CALL ("strength", take_drawing_number, N_ ("How strong an overlay’s colours are"), N_ ("PERCENT")) },
    { BKL_OPTIONS_DRAWING,
      CALL ("smooth", take_drawing_number, N_ ("Blur the drawing by this much of its side"), N_ ("PERCENT")) },
    { BKL_OPTIONS_DRAWING, CALL ("scale", take_drawing_number, N_ ("Draw this many times as large"), N_ ("NUMBER")) },
    { BKL_OPTIONS_DRAWING, SWITCH ("no-legend", take_legend, N_ ("Draw no heading and no legend")) },
    { BKL_OPTIONS_SESSION, SWITCH ("legend", take_legend, N_ ("Draw a heading and a legend")) },
    { BKL_OPTIONS_SESSION | BKL_OPTIONS_MEND,
      TEXT ("model", 0, &options->moved_model, N_ ("Where the model is now"), N_ ("MODEL")) },
    { BKL_OPTIONS_SESSION, TEXT ("input", 0, &options->moved_input, N_ ("Where the picture is now"), N_ ("FILE")) },
    { BKL_OPTIONS_SESSION,
      FLAG ("accept-changes", 0, &options->accept_changes, N_ ("Go on with files that have changed")) },
    { BKL_OPTIONS_NPY | BKL_OPTIONS_DRAWING | BKL_OPTIONS_MEND,
      FLAG ("overwrite", 0, &options->overwrites, N_ ("Replace a file that Backlit did not write")) },
  };

  add_entries (group, groups, all, G_N_ELEMENTS (all));
}

static void
add_setup_entries (GOptionGroup *group, guint groups, BklCliOptions *options)
{
  const Entry all[] = {
    { BKL_OPTIONS_MODEL,
      CALL ("normalise", take_recipe, N_ ("imagenet, unit, signed, bytes, caffe or clip"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL,
      CALL ("fit", take_setting, N_ ("stretch, pad[:GREY], crop:FRACTION, squash:FRACTION or sides:SHORTER,LONGEST"),
            N_ ("HOW")) },
    { BKL_OPTIONS_MODEL,
      CALL ("margin", take_setting, N_ ("How half of an odd margin is taken: round or floor"), N_ ("HOW")) },
    { BKL_OPTIONS_MODEL,
      CALL ("alpha", take_setting, N_ ("Under transparency: white, black or R,G,B; or drop"), N_ ("HOW")) },
    { BKL_OPTIONS_MODEL, SWITCH ("no-exif", take_setting, N_ ("Take pictures as they are stored, not upright")) },
    { BKL_OPTIONS_MODEL, SWITCH ("exif", take_setting, N_ ("Turn pictures upright")) },
    { BKL_OPTIONS_MODEL, CALL ("filter", take_setting, N_ ("nearest, bilinear or bicubic"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL, SWITCH ("no-antialias", take_setting, N_ ("Resize as OpenCV does, not as Pillow")) },
    { BKL_OPTIONS_MODEL, SWITCH ("antialias", take_setting, N_ ("Resize as Pillow does")) },
    { BKL_OPTIONS_MODEL,
      CALL ("levels", take_setting, N_ ("The stored values that are black and white, or auto"), N_ ("LOW,HIGH")) },
    { BKL_OPTIONS_MODEL, CALL ("mean", take_setting, N_ ("Subtract this from values between 0 and 1"), "A[,B,C]") },
    { BKL_OPTIONS_MODEL, CALL ("std", take_setting, N_ ("Then divide by this"), "A[,B,C]") },
    { BKL_OPTIONS_MODEL,
      CALL ("range", take_setting, N_ ("The same, said as the model’s black and white"), N_ ("LOW,HIGH")) },
    { BKL_OPTIONS_MODEL, SWITCH ("bgr", take_setting, N_ ("The model takes blue first")) },
    { BKL_OPTIONS_MODEL, SWITCH ("no-bgr", take_setting, N_ ("The model takes red first")) },
    { BKL_OPTIONS_MODEL, CALL ("size", take_setting, N_ ("The picture’s size, if the model leaves it open"), "HxW") },
    { BKL_OPTIONS_MODEL, CALL ("labels", take_setting, N_ ("The classes’ names, as text, CSV or JSON"), N_ ("FILE")) },
    { BKL_OPTIONS_MODEL,
      CALL ("head", take_setting, N_ ("How logits become probabilities: softmax, sigmoid or none"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL,
      CALL ("logits", take_setting, N_ ("The output or inner tensor that holds the logits"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL,
      CALL ("architecture", take_setting, N_ ("The network of weights that do not tell theirs"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL,
      CALL ("task", take_setting, N_ ("classify, detect, segment, regress, embed or none"), N_ ("NAME")) },
    { BKL_OPTIONS_MODEL,
      CALL ("min-score", take_setting, N_ ("The least score of an object; else 0.25"), N_ ("NUMBER")) },
    { BKL_OPTIONS_MODEL,
      CALL ("iou", take_setting, N_ ("The most that it may overlap a better one; else 0.45"), N_ ("NUMBER")) },
    { BKL_OPTIONS_MODEL,
      CALL ("prototypes", take_setting, N_ ("An embedding’s classes, as a table of labels and vectors"), N_ ("FILE")) },
    { BKL_OPTIONS_RUNS, FLAG ("processor-time", 0, &options->processor_time,
                              N_ ("Count the time on the processor, of all threads, and not on the clock")) },
    { BKL_OPTIONS_RUNS, CALL ("batch", take_count, N_ ("Also time a batch of so many images"), N_ ("NUMBER")) },
    { BKL_OPTIONS_RUNS, CALL ("runs", take_count, N_ ("How often to time each"), N_ ("NUMBER")) },
    { BKL_OPTIONS_DEVICE, TEXT ("device", 0, &options->device, N_ ("auto, cpu, cuda or cuda:K"), N_ ("NAME")) },
    { BKL_OPTIONS_DEVICE,
      CALL ("threads", take_count, N_ ("How many threads the CPU uses; else all cores"), N_ ("NUMBER")) },
    { G_MAXUINT, FLAG ("json", 0, &options->json, N_ ("Print the report as one JSON object")) },
  };

  add_entries (group, groups, all, G_N_ELEMENTS (all));
}

static gboolean
check (BklCliOptions *options, GError **error)
{
  for (guint i = 0; options->rules != NULL && options->rules[i] != NULL; i++)
    {
      g_autoptr (BklRuleLine) line = bkl_rule_line_parse (options->rules[i], error);

      if (line == NULL)
        return FALSE;
    }
  for (guint i = 0; options->edits != NULL && options->edits[i] != NULL; i++)
    {
      g_autofree char *place = bkl_edit_split (options->edits[i], &(BklAction){ 0 }, error);

      if (place == NULL)
        return FALSE;
    }
  if (options->recipe != NULL && bkl_settings_have_normalisation (&options->settings))
    return BKL_FAIL (error, USAGE, _ ("--normalise takes the place of --mean, --std and --range. Leave them out."));
  if (options->recipe != NULL)
    bkl_settings_parse (&options->settings, "normalise", options->recipe->name, NULL);
  if (options->query != NULL && (options->target != NULL || options->against != NULL))
    return BKL_FAIL (error, USAGE, _ ("--query takes the place of --target and --against. Leave them out."));
  if (options->start != NULL
      && (options->query != NULL || options->target != NULL || options->against != NULL || options->like != NULL
          || options->n_wheres > 0))
    return BKL_FAIL (error, USAGE, _ ("--start gives the whole target. Leave out all other options that choose one."));
  if (options->start != NULL && options->settings.logits != NULL)
    bkl_settings_offer (&options->settings, BKL_SOURCE_USER, "task", "none", NULL);
  if (options->like != NULL || options->settings.prototypes != NULL)
    bkl_settings_offer (&options->settings, BKL_SOURCE_USER, "task", "embed", NULL);
  if (options->method > BKL_METHOD_LRP && (options->preset != NULL || options->rules != NULL || options->ignore_bias))
    return BKL_FAIL (error, USAGE, _ ("The method %s has no rules. Leave out --preset, --rule and --ignore-bias."),
                     bkl_method_get_info (options->method)->name);
  return bkl_export_options_read_json (&options->drawing, options->given_drawing, error);
}

gboolean
bkl_cli_options_draw_as (BklCliOptions *options, JsonObject *view, GError **error)
{
  return bkl_export_options_read_json (&options->drawing, view, error)
         && bkl_export_options_read_json (&options->drawing, options->given_drawing, error);
}

gboolean
bkl_cli_options_parse (BklCliOptions *options, guint groups, const char *operands, const char *summary,
                       char ***arguments, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (operands);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, options, NULL);

  *options = (BklCliOptions){ .runs = DEFAULT_RUNS,
                              .given_drawing = json_object_new (),
                              .given_form = json_object_new (),
                              .drawing = bkl_export_options_default () };
  options->scoring = BKL_DEFAULT_SCORING;
  options->top = DEFAULT_TOP;
  add_task_entries (group, groups, options);
  add_setup_entries (group, groups, options);
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_context_set_main_group (context, group);
  g_option_context_set_summary (context, summary);
  return g_option_context_parse_strv (context, arguments, error) && check (options, error);
}

void
bkl_cli_options_clear (BklCliOptions *options)
{
  char *texts[] = { options->device, options->target, options->against,     options->layer,      options->npy,
                    options->png,    options->query,  options->moved_model, options->moved_input };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free (texts[i]);
  g_free (options->folder);
  g_strfreev (options->suffixes);
  g_free (options->like);
  g_free (options->start);
  g_free (options->out);
  g_free (options->classes);
  g_free (options->masks);
  g_free (options->mended);
  g_free (options->preset);
  g_strfreev (options->rules);
  g_strfreev (options->through);
  g_strfreev (options->edits);
  g_strfreev (options->versus);
  g_strfreev (options->row_captions);
  g_free (options->caption);
  g_clear_pointer (&options->given_form, json_object_unref);
  g_free (options->other_model);
  g_free (options->other_input);
  g_clear_pointer (&options->given_drawing, json_object_unref);
  bkl_export_options_clear (&options->drawing);
  bkl_settings_clear (&options->settings);
  *options = (BklCliOptions){ 0 };
}

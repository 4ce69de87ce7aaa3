/* What the verbs share. Each verb has a file of its own. */

#pragma once

#include "app/cli/bkl-cli-options.h"
#include "app/cli/bkl-cli-question.h"
#include "app/cli/bkl-cli-report.h"
#include "engine/base/bkl-error.h"
#include "engine/explain/bkl-explainer.h"
#include "engine/session/bkl-figure.h"

/* One run of the program. The pointers are set as they are needed. */
typedef struct
{
  BklCliOptions options;
  char **operands;
  BklCliReport *report;
  BklModel *model;
  gboolean is_for_all_sizes; /* the model is not opened at the size for the first picture */
  BklQuestion *question;
  BklDevice *device;
  BklExplainer *explainer;
  BklPins pins; /* a figure's columns */
  GStrv rows;   /* and its pictures */
} BklCli;

typedef struct
{
  const char *name;
  const char *operands; /* "MODEL INPUT" */
  const char *summary;  /* marked for translation */
  guint option_groups;
  gboolean (*run) (BklCli *cli, GError **error);
} BklVerb;

extern const BklVerb bkl_verb_bench, bkl_verb_devices, bkl_verb_explain, bkl_verb_info, bkl_verb_predict,
    bkl_verb_preprocess;
extern const BklVerb bkl_verb_channels, bkl_verb_compare, bkl_verb_score, bkl_verb_tune, bkl_verb_render;

extern const BklVerb bkl_verb_audit, bkl_verb_report, bkl_verb_mend;

void bkl_cli_clear (BklCli *cli);

/* Parses the arguments, of which the first is the verb's name, and runs the verb. Its report is left in `cli`. */
gboolean bkl_cli_run (BklCli *cli, const BklVerb *verb, char **given, GError **error);

/* Refuses an output that is an operand, or without --overwrite a file that Backlit did not write. The other two are
 * its halves: the first fails if one of the paths is a guarded output. */
gboolean bkl_cli_guard_output (const BklCli *cli, const char *path, gboolean is_foreign, GError **error);
gboolean bkl_cli_check_unguarded (char *const *paths, GError **error);
gboolean bkl_cli_check_replaceable (const BklCli *cli, const char *path, gboolean is_foreign, GError **error);

/* Opens the model that the first operand names, and makes the question that the options and operands ask. */
gboolean bkl_cli_open_model (BklCli *cli, GError **error);

/* The second also makes the explainer. */
gboolean bkl_cli_find_device (BklCli *cli, GError **error);
gboolean bkl_cli_open_device (BklCli *cli, BklRunMode mode, GError **error);

/* Does both, for a model that can be explained. */
gboolean bkl_cli_open (BklCli *cli, BklRunMode mode, GError **error);

/* Opens the device, answers the question, reports, and writes the files. */
gboolean bkl_cli_explain (BklCli *cli, GError **error);

/* Writes the file of --npy, if that was given. A failure leaves an existing file as it was. */
gboolean bkl_cli_write_npy (const BklCli *cli, const BklArray *array, GError **error);

/* The same, and has `draw` write the file of -o, if that was given. Either both are written or neither is. */
typedef gboolean (*BklCliDrawFunc) (const BklCli *cli, gconstpointer data, GError **error);
gboolean bkl_cli_write_files (const BklCli *cli, const BklArray *array, BklCliDrawFunc draw, gconstpointer data,
                              GError **error);

/* Add to the report. */
void bkl_cli_report_prediction (BklCli *cli, const BklExplanation *explanation);
void bkl_cli_report_account (BklCli *cli, const BklExplanation *explanation);
void bkl_cli_report_settings (BklCli *cli);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BklCli, bkl_cli_clear)

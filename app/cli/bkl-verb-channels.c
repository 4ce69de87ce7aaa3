#include "app/cli/bkl-cli-study.h"
#include "engine/study/bkl-channels.h"

static void
report_crop (JsonObject *object, const BklCrop *crop)
{
  g_autofree char *picture = g_filename_display_name (crop->input->path);

  json_object_set_string_member (object, "input", picture);
  bkl_json_set_number (object, "activation", crop->activation);
  bkl_json_set_shape (object, "box", &(BklShape){ 4, { crop->box.x, crop->box.y, crop->box.width, crop->box.height } });
}

static void
report_channel (BklCli *cli, const BklChannels *found, const BklChannel *channel)
{
  JsonObject *object = bkl_json_append_object (cli->report->json, "channels");
  g_autofree char *strongest = g_filename_display_basename (channel->n_crops > 0 ? channel->crops[0].input->path : "-");

  json_object_set_int_member (object, "channel", channel->index);
  bkl_json_set_number (object, "relevance", channel->relevance);
  bkl_json_set_number (object, "share", bkl_channels_get_share (found, channel));
  bkl_json_add_array (object, "crops");
  for (guint i = 0; i < channel->n_crops; i++)
    report_crop (bkl_json_append_object (object, "crops"), &channel->crops[i]);
  bkl_cli_report_say (cli->report, "%7u  %9.4g  %5.1f%%  %s", channel->index, channel->relevance,
                      100 * bkl_channels_get_share (found, channel), strongest);
}

static gboolean
draw (const BklCli *cli, gconstpointer found, GError **error)
{
  return bkl_export_channels (found, &cli->options.drawing, cli->options.png, error);
}

static gboolean
run (BklCli *cli, GError **error)
{
  g_auto (GStrv) pictures = NULL;
  g_auto (BklCliStudy) study = { 0 };
  g_autoptr (BklChannels) found = NULL;

  if (cli->options.layer == NULL)
    return BKL_FAIL (error, USAGE, _ ("--layer is missing. “backlit-cli info MODEL” lists the layers."));
  if (cli->options.method > BKL_METHOD_LRP)
    return BKL_FAIL (error, USAGE, _ ("Channels are ranked by relevance, which only LRP has. Leave out --method."));
  if (!bkl_cli_study_check_view (cli, error)
      || (pictures = bkl_cli_inputs_list (cli->operands + 1, NULL, cli->report->notices, error)) == NULL
      || !bkl_cli_open (cli, BKL_RUN_OFTEN, error))
    return FALSE;
  bkl_question_set_input (cli->question, pictures[0]);
  found =
      bkl_channels_find (cli->explainer, cli->question, BKL_CHANNELS_FOR, cli->options.top,
                         (const char *const *) pictures, bkl_cli_study_begin (&study, _ ("Following channels")), error);
  if (found == NULL)
    return FALSE;
  bkl_cli_report_prediction (cli, found->explanation);
  bkl_cli_question_report (cli->report, cli->report->json, found->explanation);
  bkl_cli_report_say (cli->report, "%7s  %9s  %6s  %s", _ ("channel"), _ ("relevance"), _ ("share"),
                      _ ("most active in"));
  for (guint i = 0; i < found->n_channels; i++)
    report_channel (cli, found, &found->channels[i]);
  bkl_notices_extend (cli->report->notices, found->notices);
  return bkl_cli_write_files (cli, found->relevances, draw, found, error);
}

const BklVerb bkl_verb_channels = { "channels", "MODEL INPUT…", N_ ("List a layer’s most relevant channels"),
                                    BKL_OPTIONS_DEVICE | BKL_OPTIONS_MODEL | BKL_OPTIONS_RULES | BKL_OPTIONS_TARGET
                                        | BKL_OPTIONS_METHOD | BKL_OPTIONS_EDITS | BKL_OPTIONS_LAYER | BKL_OPTIONS_NPY
                                        | BKL_OPTIONS_DRAWING | BKL_OPTIONS_TOP,
                                    run };

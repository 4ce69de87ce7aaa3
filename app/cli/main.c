#include <locale.h>
#include <stdio.h>

#include "app/cli/bkl-cli.h"
#include "engine/base/bkl-paths.h"

#define EXIT_USAGE 2

static const BklVerb *const verbs[] = {
  &bkl_verb_info,   &bkl_verb_predict, &bkl_verb_explain,    &bkl_verb_compare, &bkl_verb_channels,
  &bkl_verb_score,  &bkl_verb_tune,    &bkl_verb_preprocess, &bkl_verb_render,  &bkl_verb_audit,
  &bkl_verb_report, &bkl_verb_mend,    &bkl_verb_bench,      &bkl_verb_devices,
};

static void
print_help (void)
{
  printf ("%s\n\n", _ ("Usage: backlit-cli VERB [OPTION…]"));
  for (guint i = 0; i < G_N_ELEMENTS (verbs); i++)
    printf ("  %-10s %s%*s %s\n", verbs[i]->name, verbs[i]->operands, 13 - (int) g_utf8_strlen (verbs[i]->operands, -1),
            "", _ (verbs[i]->summary));
  printf ("\n%s\n", _ ("MODEL is an ONNX or .safetensors file, a PyTorch checkpoint, a Hugging Face "
                       "folder,\nhf:OWNER/NAME, torchvision:NAME or "
                       "“sample”.\nINPUT is a picture, "
                       "or a .npy array that is preprocessed.\n“backlit-cli VERB --help” lists a verb’s options."));
}

static gboolean
run_verb (const BklVerb *verb, char **given, GError **error)
{
  g_auto (BklCli) cli = { 0 };

  return bkl_cli_run (&cli, verb, given, error) && bkl_cli_report_print (cli.report, cli.options.json, error);
}

static gboolean
run (char **arguments, GError **error)
{
  if (arguments[0] == NULL)
    return BKL_FAIL (error, USAGE, _ ("A verb is missing. “backlit-cli --help” lists them."));
  for (guint i = 0; i < G_N_ELEMENTS (verbs); i++)
    if (g_str_equal (arguments[0], verbs[i]->name))
      return run_verb (verbs[i], arguments, error);

  if (g_str_equal (arguments[0], "--help") || g_str_equal (arguments[0], "-h"))
    print_help ();
  else if (g_str_equal (arguments[0], "--version"))
    puts ("backlit-cli " BKL_VERSION);
  else
    return BKL_FAIL (error, USAGE, _ ("There is no verb “%s”. “backlit-cli --help” lists them."), arguments[0]);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* Scripts read the numbers, so they keep their decimal point. */
  (void) setlocale (LC_ALL, "");
  (void) setlocale (LC_NUMERIC, "C");
  bkl_paths_bind_translations ();

  if (run (argv + MIN (argc, 1), &error))
    return EXIT_SUCCESS;
  bkl_cli_print_error (error->message);
  return error->domain == G_OPTION_ERROR || g_error_matches (error, BKL_ERROR, BKL_ERROR_USAGE) ? EXIT_USAGE
                                                                                                : EXIT_FAILURE;
}

#include <glib/gi18n.h>
#include <locale.h>

#include "engine/base/bkl-paths.h"
#include "ui/widgets/bkl-resources.h"
#include "ui/window/bkl-preferences.h"
#include "ui/window/bkl-window.h"

#define STATUS_USAGE 2
#define MOST_THREADS 1024

typedef struct
{
  char *device, *logits, *architecture;
  int threads;
  gboolean version;
  GStrv files;
  GSettings *preferences;
} Options;

static void
options_clear (Options *options)
{
  g_free (options->device);
  g_free (options->logits);
  g_free (options->architecture);
  g_strfreev (options->files);
  g_clear_object (&options->preferences);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse_options (Options *options, int argc, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "device", 0, 0, G_OPTION_ARG_STRING, &options->device, N_ ("Compute on auto, cpu or cuda[:K]"), N_ ("NAME") },
    { "threads", 0, 0, G_OPTION_ARG_INT, &options->threads, N_ ("Use N threads, not all cores"), N_ ("N") },
    { "logits", 0, 0, G_OPTION_ARG_STRING, &options->logits, N_ ("The output or inner tensor that holds the logits"),
      N_ ("NAME") },
    { "architecture", 0, 0, G_OPTION_ARG_STRING, &options->architecture,
      N_ ("The network of weights that do not tell theirs"), N_ ("NAME") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &options->version, N_ ("Print the version"), NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files, NULL, N_ ("[MODEL [PICTURE…]]") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_option_context_set_summary (
      context, _ ("Shows why a vision model decides as it does.\n"
                  "MODEL is an ONNX or .safetensors file, a PyTorch checkpoint, a Hugging Face folder,\n"
                  "hf:OWNER/NAME, torchvision:NAME, “sample”, a session, or a PNG that Backlit exported."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  if (options->threads >= 0 && options->threads <= MOST_THREADS)
    return TRUE;
  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _ ("--threads is %d, but must be from 1 to %d"),
               options->threads, MOST_THREADS);
  return FALSE;
}

/* A file manager may give pictures alone, or the model last. */
static void
open_arguments (BklAppWindow *window, const char *const *files)
{
  if (bkl_model_name_is_path (files[0]) && g_file_test (files[0], G_FILE_TEST_EXISTS))
    bkl_window_open_files (window, files);
  else
    bkl_window_open (window, files[0], files + 1);
}

static void
on_activate (GtkApplication *application, const Options *options)
{
  g_autofree char *device =
      options->device != NULL ? g_strdup (options->device) : g_settings_get_string (options->preferences, "device");
  g_autoptr (BklWorkbench) workbench = bkl_workbench_new (
      device, options->threads > 0 ? (guint) options->threads : g_settings_get_uint (options->preferences, "threads"));
  g_autofree char *copies = g_build_filename (g_get_user_state_dir (), "backlit", "unsaved", NULL);
  BklAppWindow *window = bkl_window_new (application, workbench);

  bkl_window_use_preferences (window, options->preferences);
  bkl_opener_choose (workbench->opener, BKL_SETTING_LOGITS, options->logits);
  bkl_opener_choose (workbench->opener, BKL_SETTING_ARCHITECTURE, options->architecture);
  if (options->files != NULL)
    open_arguments (window, (const char *const *) options->files);
  gtk_window_present (GTK_WINDOW (window));
  bkl_window_guard (window, copies);
}

int
main (int argc, char **argv)
{
  g_auto (Options) options = { 0 };
  g_autoptr (AdwApplication) application = NULL;
  g_autoptr (GError) error = NULL;
  int status;

  setlocale (LC_ALL, "");
  bkl_paths_bind_translations ();

  if (!parse_options (&options, argc, argv, &error))
    {
      g_printerr ("backlit: %s\n", error->message);
      return STATUS_USAGE;
    }
  if (options.version)
    {
      g_print ("backlit %s\n", BKL_VERSION);
      return EXIT_SUCCESS;
    }
  if (!gtk_init_check ())
    {
      g_printerr ("backlit: %s\n", _ ("There is no display to open a window on. backlit-cli works without one."));
      return EXIT_FAILURE;
    }

  options.preferences = bkl_preferences_new (&error);
  if (options.preferences == NULL)
    {
      g_printerr ("backlit: %s\n", error->message);
      return EXIT_FAILURE;
    }

  /* Each run is a process of its own, since it has its own device and threads. */
  g_set_application_name (_ ("Backlit"));
  application = adw_application_new (BKL_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), &options);
  status = g_application_run (G_APPLICATION (application), 1, argv);
  g_settings_sync ();
  return status;
}

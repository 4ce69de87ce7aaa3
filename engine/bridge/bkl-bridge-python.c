/* Runs the bridge, which answers with one JSON object on each line. */

#include <signal.h>
#include <sys/prctl.h>

#include "engine/base/bkl-error.h"
#include "engine/base/bkl-json.h"
#include "engine/base/bkl-paths.h"
#include "engine/base/bkl-user-file.h"
#include "engine/bridge/bkl-bridge.h"
#include "engine/zoo/bkl-zoo.h"

static const struct
{
  const char *name, *text;
  double fraction;
} stages[] = {
  { "starting", N_ ("Starting PyTorch"), 0.05 },
  { "loading", N_ ("Loading the model in PyTorch"), 0.25 },
  { "exporting", N_ ("Converting the model"), 0.45 },
};

/* What a run has said. */
typedef struct
{
  char *lacks, *error, *size;
} News;

static void
news_clear (News *news)
{
  g_free (news->lacks);
  g_free (news->error);
  g_free (news->size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (News, news_clear)

static const char *usual_python = "python3";

void
bkl_bridge_set_python (const char *program)
{
  g_atomic_pointer_set (&usual_python, g_intern_string (program));
}

static const char *
get_python (void)
{
  const char *named = g_getenv ("BACKLIT_PYTHON");

  return named != NULL && *named != '\0' ? named : g_atomic_pointer_get (&usual_python);
}

/* Each is imported under the name that pip has for it. */
static const char *
list_packages (const BklConversion *conversion)
{
  if (conversion->wants_weights)
    return "torch numpy";
  if (g_file_test (conversion->source, G_FILE_TEST_IS_DIR))
    return bkl_zoo_is_timm (conversion->source) ? "torch timm onnxscript" : "torch torchvision transformers onnxscript";
  if (conversion->architecture != NULL && !g_str_has_prefix (conversion->architecture, "torchvision/"))
    return "torch timm onnxscript";
  return bkl_user_file_has_suffix (conversion->source, ".safetensors") ? "torch torchvision safetensors onnxscript"
                                                                       : "torch torchvision onnxscript";
}

static void
add_arguments (GPtrArray *arguments, const BklConversion *conversion, const char *source, const char *output)
{
  g_ptr_array_add (arguments, g_file_test (source, G_FILE_TEST_EXISTS) ? g_canonicalize_filename (source, NULL)
                                                                       : g_strdup (source));
  g_ptr_array_add (arguments, g_strdup (output));
  if (conversion->architecture != NULL)
    g_ptr_array_add (arguments, g_strconcat ("--architecture=", conversion->architecture, NULL));
  if (conversion->height > 0)
    g_ptr_array_add (arguments, g_strdup_printf ("--size=%ux%u", conversion->height, conversion->width));
}

char *
bkl_bridge_word_commands (const BklConversion *conversion, char **result, GError **error)
{
  g_autofree char *bridge = bkl_paths_find_data ("bridge", error);
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *stem =
      g_strcanon (g_path_get_basename (conversion->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
  g_autofree char *output = g_strconcat (stem, conversion->wants_weights ? ".safetensors" : "-onnx", NULL);
  GString *commands;

  if (bridge == NULL)
    return NULL;
  *result = g_build_filename (output, conversion->wants_weights ? NULL : "model.onnx", NULL);
  commands = g_string_new (NULL);
  g_string_printf (commands, "  python3 -m pip install %s\n  python3", list_packages (conversion));
  g_ptr_array_add (arguments, g_strdup (bridge));
  add_arguments (arguments, conversion, conversion->name, output);
  for (guint i = 0; i < arguments->len; i++)
    {
      g_autofree char *shown = g_filename_display_name (arguments->pdata[i]), *quoted = g_shell_quote (shown);

      g_string_append_printf (commands, " %s", quoted);
    }
  return g_string_free (commands, FALSE);
}

/* `lack` is a sentence on the Python that was tried. */
static gboolean
fail_with_commands (const BklConversion *conversion, const char *lack, GError **error)
{
  g_autofree char *result = NULL, *commands = bkl_bridge_word_commands (conversion, &result, error);

  return commands != NULL
         && BKL_FAIL (error, ARCHITECTURE,
                      /* Translators: two sentences with the cause, a file name, and two commands. */
                      _ ("%s Backlit converts it with PyTorch. %s Name another Python in BACKLIT_PYTHON, or run these "
                         "commands in a virtual environment and open %s:\n%s"),
                      conversion->cause, lack, result, commands);
}

static void
take_line (const char *line, const BklWaiting *waiting, News *news)
{
  g_autoptr (JsonNode) root = bkl_json_parse (line, "", NULL);
  const struct
  {
    const char *name;
    char **place;
  } members[] = { { "lacks", &news->lacks }, { "error", &news->error }, { "size", &news->size } };

  for (guint i = 0; i < G_N_ELEMENTS (stages); i++)
    if (g_strcmp0 (bkl_json_get_text (root, "stage"), stages[i].name) == 0)
      bkl_waiting_report (waiting, _ (stages[i].text), stages[i].fraction);
  for (guint i = 0; i < G_N_ELEMENTS (members); i++)
    if (*members[i].place == NULL)
      *members[i].place = g_strdup (bkl_json_get_text (root, members[i].name));
}

static void
end_with_parent (gpointer data G_GNUC_UNUSED)
{
  prctl (PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
}

/* The process is gone on return. It fails only if it is cancelled. */
static gboolean
listen_to (GSubprocess *process, const BklWaiting *waiting, News *news, GError **error)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  char *line;

  for (; (line = g_data_input_stream_read_line (lines, NULL, waiting->cancellable, NULL)) != NULL; g_free (line))
    take_line (line, waiting, news);
  if (!g_subprocess_wait (process, waiting->cancellable, NULL))
    {
      g_subprocess_force_exit (process);
      g_subprocess_wait (process, NULL, NULL);
    }
  return !g_cancellable_set_error_if_cancelled (waiting->cancellable, error);
}

/* Without `output`, the bridge only looks for its packages. */
gboolean
bkl_bridge_run_python (const BklConversion *conversion, const char *output, const BklWaiting *waiting, char **size,
                       GError **error)
{
  g_autofree char *bridge = bkl_paths_find_data ("bridge", error);
  g_autofree char *python = g_filename_display_name (get_python ()), *lack = NULL;
  g_autoptr (GPtrArray) arguments = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) process = NULL;
  g_auto (News) news = { 0 };

  if (bridge == NULL)
    return FALSE;
  for (const char *const *word =
           (const char *[]){ get_python (), "-B", bridge, "--for-engine", "--needs", list_packages (conversion), NULL };
       *word != NULL; word++)
    g_ptr_array_add (arguments, g_strdup (*word));
  if (output != NULL)
    add_arguments (arguments, conversion, conversion->source, output);
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) arguments->pdata, NULL);
  if (process != NULL && !listen_to (process, waiting, &news, error))
    return FALSE;
  if (process != NULL && g_subprocess_get_successful (process))
    {
      *size = g_steal_pointer (&news.size);
      return TRUE;
    }
  if (news.error != NULL)
    return BKL_FAIL (error, MODEL, "%s", news.error);

  if (process == NULL)
    lack = g_strdup_printf (_ ("There is no program “%s”."), python);
  else if (news.lacks != NULL)
    /* Translators: a program, then the names of Python packages. */
    lack = g_strdup_printf (_ ("“%s” lacks these packages: %s."), python, news.lacks);
  else
    lack = g_strdup_printf (_ ("“%s” has stopped without an answer. It may be older than 3.10, or out of memory."),
                            python);
  return fail_with_commands (conversion, lack, error);
}

gboolean
bkl_bridge_check_python (const BklConversion *conversion, GCancellable *cancellable, GError **error)
{
  g_autofree char *size = NULL;

  return bkl_bridge_run_python (conversion, NULL, &(BklWaiting){ .cancellable = cancellable }, &size, error);
}

#include "engine/backend/bkl-registry.h"

#include <gmodule.h>

#include "engine/backend/bkl-device.h"
#include "engine/base/bkl-error.h"
#include "engine/base/bkl-paths.h"

static GModule *
open_module (const char *name, GError **error)
{
  g_autofree char *path = bkl_paths_find_module (name);
  g_autoptr (GError) cause = NULL;
  GModule *module;

  if (path == NULL)
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_DEVICE,
                   g_str_equal (name, "cuda") ? _ (
                       "This Backlit was built without the device “%s”. Install the CUDA toolkit and build it again.")
                                              : _ ("The device “%s” is for tests, and exists only in a build folder."),
                   name);
      return NULL;
    }
  module = g_module_open_full (path, G_MODULE_BIND_LOCAL, &cause);
  if (module == NULL)
    g_set_error (error, BKL_ERROR, BKL_ERROR_DEVICE, _ ("The module for the device “%s” cannot be loaded. (%s)"), name,
                 cause->message);
  return module;
}

static const BklBackend *
load_backend (const char *name, GError **error)
{
  GModule *module = open_module (name, error);
  const BklBackend *(*entry) (void);
  const BklBackend *backend = NULL;

  if (module == NULL)
    return NULL;
  if (g_module_symbol (module, BKL_BACKEND_ENTRY, (gpointer *) &entry))
    backend = entry ();
  if (backend == NULL || !g_str_equal (backend->version, BKL_BACKEND_VERSION) || backend->step_size != sizeof (BklStep))
    {
      g_set_error (error, BKL_ERROR, BKL_ERROR_DEVICE,
                   _ ("“%s” belongs to another version of Backlit. Build or install it again."),
                   g_module_name (module));
      g_module_close (module);
      return NULL;
    }

  /* CUDA's runtime leaves threads and exit handlers behind, so its code must stay. */
  g_module_make_resident (module);
  return backend;
}

const BklBackend *
bkl_registry_find (const char *name, guint *index, GError **error)
{
  guint64 number = 0;

  *index = 0;
  if (g_str_equal (name, "cpu"))
    return &bkl_cpu_backend;
  if (g_str_equal (name, "cuda") || g_str_equal (name, "cuda-on-host"))
    return load_backend (name, error);
  if (g_str_has_prefix (name, "cuda:")
      && g_ascii_string_to_unsigned (name + strlen ("cuda:"), 10, 0, G_MAXINT, &number, NULL))
    {
      *index = (guint) number;
      return load_backend ("cuda", error);
    }
  g_set_error (error, BKL_ERROR, BKL_ERROR_USAGE,
               _ ("There is no device “%s”. Choose “cpu”, “cuda”, or “cuda:K” for GPU number K."), name);
  return NULL;
}

GStrv
bkl_device_list (void)
{
  GPtrArray *names = g_ptr_array_new ();
  const BklBackend *cuda = load_backend ("cuda", NULL);
  g_autofree char *stand_in = bkl_paths_find_module ("cuda-on-host");
  guint n_gpus = cuda != NULL ? cuda->count () : 0;

  g_ptr_array_add (names, g_strdup ("cpu"));
  for (guint i = 0; i < n_gpus; i++)
    g_ptr_array_add (names, g_strdup_printf ("cuda:%u", i));
  if (n_gpus == 0)
    g_ptr_array_add (names, g_strdup ("cuda"));
  if (stand_in != NULL)
    g_ptr_array_add (names, g_strdup ("cuda-on-host"));
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

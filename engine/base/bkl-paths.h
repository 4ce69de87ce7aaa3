/* Backlit's own files are found from where the program or the library lies, so that a build folder, a bundle or a wheel
 * can be moved. */

#pragma once

#include <glib.h>

/* A shipped file or folder, such as "sample/model.onnx". The caller frees the path. */
char *bkl_paths_find_data (const char *name, GError **error);

/* The file of a back end's module, such as "cuda", or NULL if it was not built. The caller frees the path. */
char *bkl_paths_find_module (const char *backend);

/* Makes gettext use the catalogue that lies with the program, or else the one in the configured locale folder. */
void bkl_paths_bind_translations (void);

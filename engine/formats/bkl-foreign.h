/* Model files of other frameworks. They are only told by their look: nothing in them is unpacked or run. */

#pragma once

#include <glib.h>

gboolean bkl_foreign_is_model (const char *path);

/* Whether it is a pickle of PyTorch's, which the bridge reads. */
gboolean bkl_foreign_is_checkpoint (const char *path);

/* For a file or folder that could not be opened. If it is such a model, the error becomes the way to convert it. */
void bkl_foreign_advise (const char *path, GError **error);

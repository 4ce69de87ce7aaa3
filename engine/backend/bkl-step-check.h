/* Holds steps to the contract of bkl-step.h, so that no kernel has to. */

#pragma once

#include "engine/backend/bkl-device.h"

/* Whether `window` makes sense for `kernel`. */
gboolean bkl_window_check (const BklWindow *window, BklKernel kernel, GError **error);

/* Whether `device` can run step number `place` of a chain without leaving the buffers of its views. The steps before
 * it must have passed. */
gboolean bkl_step_check (const BklStep *chain, guint place, BklDevice *device, GError **error);

/* "CONV". It is "?" for a number that is no kernel's. */
const char *bkl_kernel_get_name (BklKernel kernel);

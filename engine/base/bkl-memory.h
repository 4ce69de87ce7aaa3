/* Linux promises more memory than it has, and kills a process that then uses it. So large needs are checked first. */

#pragma once

#include <glib.h>

/* How many more bytes this process can use without swapping, within its own limit and those of its control groups. */
gint64 bkl_memory_get_available (void);

/* Linux promises more memory than it has, and kills a process that then uses it. So large needs are checked first. */

#pragma once

#include <glib.h>

/* How many more bytes this process can use without swapping, within its own limit and those of its control groups. */
gint64 bkl_memory_get_available (void);

/* Fails, and names the amounts, if so many bytes of weights cannot be loaded. */
gboolean bkl_memory_check_weights (gint64 bytes, GError **error);

/* Memory for numbers, aligned to a cache line and in huge pages if it is large. NULL if there is none. g_free() frees
 * it. */
void *bkl_memory_allocate (gsize size);

/* For a process that makes a single pass. In a virtual machine, fresh huge pages cost more than one pass gains. */
void bkl_memory_forgo_huge_pages (void);

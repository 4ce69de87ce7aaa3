#pragma once

#include <glib.h>

/* The title and summary are marked for translation: pass them through _(). */
typedef struct
{
  const char *name;
  const char *title;
  const char *summary;
  const char *lines[10]; /* SELECTOR=RULE, up to a NULL */
} BklPreset;

const BklPreset *bkl_presets_list (guint *n_presets);

/* Fails with BKL_ERROR_USAGE. */
const BklPreset *bkl_presets_find (const char *name, GError **error);

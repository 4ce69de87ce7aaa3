#pragma once

#include "engine/model/bkl-model.h"

/* Opens a model. A download or a conversion shows its progress on the standard error, and Ctrl+C stops it. */
BklModel *bkl_cli_obtain_model (const char *name, const BklSettings *settings, GError **error);

/* The caller frees it. */
char *bkl_cli_word_download (const char *file, guint64 done, guint64 total);

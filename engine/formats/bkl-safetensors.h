/* The weights in one file, in a folder's model.safetensors, or in the several files that its index lists. */

#pragma once

#include "engine/base/bkl-array.h"

#define BKL_SAFETENSORS_FILE "model.safetensors"
#define BKL_SAFETENSORS_INDEX "model.safetensors.index.json"

typedef struct BklSafetensors BklSafetensors;

/* The names of the files, which need not exist. The caller frees them. */
GStrv bkl_safetensors_list_files (const char *folder, GError **error);

BklSafetensors *bkl_safetensors_open (const char *folder, GError **error);
BklSafetensors *bkl_safetensors_open_file (const char *path, GError **error);
void bkl_safetensors_free (BklSafetensors *weights);

/* NULL if there is no such tensor. */
const BklShape *bkl_safetensors_get_shape (const BklSafetensors *weights, const char *name);

/* A tensor that there is, as float32. The caller owns it. */
BklArray *bkl_safetensors_read (BklSafetensors *weights, const char *name, GError **error);

/* The names of all tensors, or of those that were not read, sorted. The caller frees the list, but not the names. */
GList *bkl_safetensors_list_names (const BklSafetensors *weights);
GList *bkl_safetensors_list_unread (const BklSafetensors *weights);

/* With NULL the tensor is dropped. FALSE, and nothing changes, if there is none or the new name is taken. */
gboolean bkl_safetensors_rename (BklSafetensors *weights, const char *name, const char *new_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklSafetensors, bkl_safetensors_free)

/* An open model. It is immutable, holds nothing on a device, and any thread may open or read one. */

#pragma once

#include "engine/bridge/bkl-bridge.h"
#include "engine/model/bkl-layers.h"
#include "engine/model/bkl-settings.h"

/* A segmenter's. The steps lead through its logits. */
typedef struct
{
  guint width, height;
  gsize cell_step, class_step;
} BklCellGrid;

typedef struct BklModel
{
  char *name;     /* with it and the settings, bkl_model_open() opens it again */
  char *path;     /* of its file or folder */
  char *checksum; /* of its files, when they were read */
  char *title;
  BklModelFacts facts;
  BklSettings settings;  /* complete */
  GPtrArray *notices;    /* BklNotice */
  gboolean is_unsettled; /* nothing says how pictures are normalised; see bkl-normalisation.h */
  guint n_classes;       /* see bkl_settings_count_classes() */
  struct BklClassIndex *classes;
  guint64 n_parameters;
  guint n_layers;
  BklLayer *layers; /* the first is the input, and the last gives the logits */
  BklNetwork *network;
  struct BklDetector *detector; /* NULL unless it is one */
  BklCellGrid cells;
  struct BklModel *base; /* if set, it owns all but the settings, the notices and the classes */
} BklModel;

/* `name` is an ONNX file, a Hugging Face folder, weights in a .safetensors, "hf:OWNER/NAME" (which is downloaded if no
 * cache has it) or "sample". `overrides` are the user's settings, or NULL. A model with unsupported layers opens, so
 * that it can be drawn. */
BklModel *bkl_model_open (const char *name, const BklSettings *overrides, GError **error);

/* That takes only conversions that the cache has, and this has them made. bkl_conversion_open() gives it its bridge. */
BklModel *bkl_model_open_over (const char *name, const BklSettings *overrides, const BklBridge *bridge, GError **error);

/* The same model with other settings. The second makes their guesses afresh. Only another size, task, logits or
 * architecture open its file again. */
BklModel *bkl_model_vary (BklModel *model, const BklSettings *settings, GError **error);
BklModel *bkl_model_correct (BklModel *model, const BklSettings *settings, GError **error);

/* The model with the names of a data set's sub-folders, in their order, as its labels. The caller owns it. NULL unless
 * it is a classifier without labels, there is a name for each class, and none is a class's number. */
BklModel *bkl_model_take_folder_labels (BklModel *model, const char *const *names);

/* Whether the size of its input should follow the picture's. */
gboolean bkl_model_follows_pictures (const BklModel *model);

/* The model at the size for a picture of this one, or for 0 × 0 at that for pictures of all proportions. It may be the
 * same; the caller owns it. The second reads the size from a picture or an array, or takes NULL for all. */
BklModel *bkl_model_suit (BklModel *model, guint width, guint height, GError **error);
BklModel *bkl_model_suit_file (BklModel *model, const char *path, GError **error);

/* Keeps the user's own among the settings beside the model, if that is a file or folder of theirs. */
gboolean bkl_model_remember (const BklModel *model, const BklSettings *settings, GError **error);

/* If opening failed for want of a choice of the logits or the architecture: which, and what there is to choose from.
 * Else NULL. It reads the file again. */
GStrv bkl_model_list_choices (const char *name, const GError *failure, BklSetting *asked);

/* Those of an ONNX file, which it reads. */
GStrv bkl_model_list_outputs (const char *name);

/* Whether the name is that of a file or folder, and not of the sample, or of a model of the hub or of torchvision. */
gboolean bkl_model_name_is_path (const char *name);

BklModel *bkl_model_ref (BklModel *model);
void bkl_model_unref (BklModel *model);

/* Fails, naming all unsupported layers, if there are any. */
gboolean bkl_model_check (const BklModel *model, GError **error);

/* FALSE for a bare embedding, and for a tensor that is no task's. */
gboolean bkl_model_has_classes (const BklModel *model);

/* A class's label, or its number if it has none. The caller frees it. */
char *bkl_model_dup_label (const BklModel *model, guint class_index);

/* The class with this label, WordNet id or number, or -1 with an error. A label wins, and "#3" is always a number. */
int bkl_model_find_class (const BklModel *model, const char *text, GError **error);

/* The class's number as that function takes it: "3", or "#3" where it must be. The caller frees it. */
char *bkl_model_spell_place (const BklModel *model, guint class_index);

/* The class of `other` that has the label of one of the model's, or -1 with an error. Where either has no labels but
 * they have equally many classes, the number stays, with a notice if only one has none. */
int bkl_model_find_like_class (const BklModel *model, guint class_index, const BklModel *other, GPtrArray *notices,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklModel, bkl_model_unref)

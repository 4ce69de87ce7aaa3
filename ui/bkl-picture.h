/* An open picture that the model can read. The signal changed () tells of a new thumbnail or prediction. */

#pragma once

#include <gdk/gdk.h>

#include "engine/bkl-explanation.h"

#define BKL_TYPE_PICTURE (bkl_picture_get_type ())
G_DECLARE_FINAL_TYPE (BklPicture, bkl_picture, BKL, PICTURE, GObject)

/* Reads the file as the model would. It blocks, and any thread may call it. */
BklPicture *bkl_picture_load (const char *path, const BklModel *model, GError **error);

const char *bkl_picture_get_path (BklPicture *self);
GdkPaintable *bkl_picture_get_thumbnail (BklPicture *self);
const char *bkl_picture_get_checksum (BklPicture *self);

/* The likeliest class with its probability, as "tabby" and "58%". Both are NULL until they are known. */
const char *bkl_picture_get_prediction (BklPicture *self, const char **score);

/* `answer` may be NULL. */
void bkl_picture_set_prediction (BklPicture *self, const BklExplanation *answer);
void bkl_picture_take_thumbnail (BklPicture *self, BklPicture *other);

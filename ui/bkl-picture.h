/* An open picture that the model can read. Immutable. */

#pragma once

#include <gdk/gdk.h>

#include "engine/bkl-model.h"

#define BKL_TYPE_PICTURE (bkl_picture_get_type ())
G_DECLARE_FINAL_TYPE (BklPicture, bkl_picture, BKL, PICTURE, GObject)

/* Reads the file as the model would. It blocks, and any thread may call it. */
BklPicture *bkl_picture_load (const char *path, const BklModel *model, GError **error);

const char *bkl_picture_get_path (BklPicture *self);
GdkPaintable *bkl_picture_get_thumbnail (BklPicture *self);

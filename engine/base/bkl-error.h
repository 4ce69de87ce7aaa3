/* The one error domain. It needs no object file, so that back-end modules can use it too. */

#pragma once

#include <glib.h>
#include <glib/gi18n.h>

G_BEGIN_DECLS

#define BKL_ERROR (g_quark_from_string ("bkl-error"))

typedef enum
{
  BKL_ERROR_USAGE,        /* an option is misspelt or malformed, whatever the model */
  BKL_ERROR_MODEL,        /* the model's file is damaged or contradicts itself */
  BKL_ERROR_UNSUPPORTED,  /* the model is sound, but Backlit cannot explain it */
  BKL_ERROR_ARCHITECTURE, /* the model is sound, but not one that engine/zoo builds */
  BKL_ERROR_AMBIGUOUS,    /* the weights fit several architectures, or not the one that was named */
  BKL_ERROR_LOGITS,       /* the model does not tell which tensor holds them */
  BKL_ERROR_INPUT,        /* a picture, an array, or a file of labels or settings */
  BKL_ERROR_QUESTION,     /* a class, layer or rule that this model does not have */
  BKL_ERROR_DEVICE,
  BKL_ERROR_OUTPUT,
} BklError;

/* Sets the error and is FALSE: `return BKL_FAIL (error, MODEL, _("…"), name);` */
#define BKL_FAIL(error, code, ...) (g_set_error (error, BKL_ERROR, BKL_ERROR_##code, __VA_ARGS__), FALSE)

G_END_DECLS

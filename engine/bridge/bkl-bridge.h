/* The way to PyTorch: models that Backlit does not build are converted by python/backlit/bridge, which runs in another
 * process. docs/models.md describes it. Any thread may call all of this, and it blocks. */

#pragma once

#include <gio/gio.h>

/* Keys of a converted file's metadata: the model type of the configs beside it, which may be empty; and its size. */
#define BKL_BRIDGE_CONVERTED "backlit.converted"
#define BKL_BRIDGE_GUESSED_SIZE "backlit.guessed-size"

/* After the name of a converted file: a folder with input.npy, output.npy and perhaps picture.png, until it has been
 * checked; and then a file, if Backlit does not preprocess that picture as the model's library did. */
#define BKL_BRIDGE_PROBE ".probe"
#define BKL_BRIDGE_OTHER_PREPROCESSING ".other-preprocessing"

#define BKL_TORCHVISION_PREFIX "torchvision:"

/* Who waits for a conversion. All zeros is nobody. */
typedef struct
{
  GCancellable *cancellable;
  void (*report) (const char *text, double fraction, gpointer data); /* on the converting thread */
  gpointer data;
} BklWaiting;

typedef struct
{
  BklWaiting waiting;

  /* Holds an ONNX file to its probe, and removes that. It needs a device, so it comes from a room above. */
  gboolean (*check) (const char *path, GCancellable *cancellable, GError **error);
} BklBridge;

/* What Python is asked for. */
typedef struct
{
  const char *source;       /* a folder, a file of weights, or "torchvision:NAME" */
  const char *name;         /* what stands for it in a command: the same, or "hf:OWNER/NAME" */
  const char *cause;        /* a sentence on why it does not open directly */
  gboolean wants_weights;   /* as safetensors, and not the network as ONNX */
  const char *architecture; /* of a file of weights; else NULL */
  guint height, width;      /* 0 for the model's own */
} BklConversion;

/* The Python to use unless BACKLIT_PYTHON names one; else it is python3. It is copied. */
void bkl_bridge_set_python (const char *program);

/* The two lines that do it by hand. `result` gets the file that they write. The caller frees both. */
char *bkl_bridge_word_commands (const BklConversion *conversion, char **result, GError **error);

/* Whether there is a Python with all that the conversion needs. If not, the error is BKL_ERROR_ARCHITECTURE, and has
 * the commands that convert it by hand. Of a folder, only the config need be there yet. */
gboolean bkl_bridge_check_python (const BklConversion *conversion, GCancellable *cancellable, GError **error);

/* Writes `output`, which is a file of weights or a folder, and fails likewise. `size` gets the ONNX file's, as "HxW".
 */
gboolean bkl_bridge_run_python (const BklConversion *conversion, const char *output, const BklWaiting *waiting,
                                char **size, GError **error);

/* The result's path in the cache. What is not there is made and checked, unless `bridge` is NULL. `checksum` is that of
 * the source. The caller frees the path. */
char *bkl_bridge_obtain (const BklConversion *conversion, const char *checksum, const BklBridge *bridge,
                         GError **error);

/* Checks an ONNX file if it still has a probe. */
gboolean bkl_bridge_check (const char *path, const BklBridge *bridge, GError **error);

static inline void
bkl_waiting_report (const BklWaiting *waiting, const char *text, double fraction)
{
  if (waiting->report != NULL)
    waiting->report (text, fraction, waiting->data);
}

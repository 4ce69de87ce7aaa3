/* Backlit's engine as a library. Build with `pkg-config --cflags --libs backlit`.
 *
 * A model has a thread of its own, which does its jobs in the order in which they were begun. Each function that begins
 * one returns at once, and any thread may call it. `options` are those of backlit-cli, each in one string, with a NULL
 * after the last: { "--target=tabby", "--ignore-bias", NULL }. NULL stands for none. All strings are copied. */

#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
{
#endif

  typedef struct BacklitModel BacklitModel;
  typedef struct BacklitJob BacklitJob;

  typedef enum
  {
    BACKLIT_RUNNING,
    BACKLIT_DONE,
    BACKLIT_CANCELLED,
    BACKLIT_BAD_USAGE,    /* an option is wrong, whatever the model */
    BACKLIT_BAD_MODEL,    /* it cannot be found, read, converted or explained */
    BACKLIT_BAD_INPUT,    /* a picture, an array, or a file of labels or settings */
    BACKLIT_BAD_QUESTION, /* a class, layer or rule that this model does not have */
    BACKLIT_BAD_DEVICE,
    BACKLIT_BAD_OUTPUT,
  } BacklitStatus;

  typedef enum
  {
    BACKLIT_VALUES, /* the layer's relevance, or a prediction's logits or activations, in the model's own axes */
    BACKLIT_PLANES, /* the same as channels × rows × columns, without class tokens; a vector is one row */
    BACKLIT_MAP,    /* their sum: rows × columns */
    BACKLIT_INPUT,  /* the preprocessed picture, in the model's own axes */
  } BacklitArray;

  const char *backlit_get_version (void);

  /* The Python with PyTorch that converts models, unless BACKLIT_PYTHON names one. It is python3 at first. */
  void backlit_set_python (const char *program);

  /* One that is empty until it is opened. Freeing it cancels its jobs, and waits until they have stopped. */
  BacklitModel *backlit_model_new (void);
  void backlit_model_free (BacklitModel *model);

  /* `name` is any MODEL of backlit-cli, and the options are those for its settings and its device. The report has
   * `model`, `device`, `task`, `input`, `labels`, `layers` and `settings`. */
  BacklitJob *backlit_model_open (BacklitModel *model, const char *name, const char *const *options);

  /* `input` is the path of a picture, or of a .npy array that is preprocessed. The options that choose a target, a
   * method, rules, edits and a layer, and the reports, are those of the verbs `predict` and `explain`. Only the third
   * has the account of every layer, which takes longer. Nothing is computed again that the last job left valid. */
  BacklitJob *backlit_model_predict (BacklitModel *model, const char *input, const char *const *options);
  BacklitJob *backlit_model_explain (BacklitModel *model, const char *input, const char *const *options);
  BacklitJob *backlit_model_account (BacklitModel *model, const char *input, const char *const *options);

  /* Writes what an earlier job of this model has explained: as a session if `path` ends in .backlit, and else drawn as
   * PNG, SVG or PDF. The options are those of a drawing, and --overwrite. */
  BacklitJob *backlit_model_save (BacklitModel *model, BacklitJob *explained, const char *path,
                                  const char *const *options);

  /* Returns when the job has ended, or after so many milliseconds if they are not negative. */
  BacklitStatus backlit_job_wait (BacklitJob *job, int milliseconds);

  /* Writes what a download or a conversion is doing into `text`, which is empty while there is none. The result is from
   * 0 to 1, or negative if that is not known. */
  double backlit_job_get_progress (BacklitJob *job, char *text, size_t size);

  /* Each is NULL unless the job has ended with such a result, and lasts until the job is freed. The report is a JSON
   * object. An array is in C order. */
  const char *backlit_job_get_error (BacklitJob *job);
  const char *backlit_job_get_report (BacklitJob *job);
  const float *backlit_job_get_array (BacklitJob *job, BacklitArray which, size_t *rank, const int64_t **shape);

  /* Cancels one that has not ended, and does not wait for it. A job may outlive its model. */
  void backlit_job_free (BacklitJob *job);

#ifdef __cplusplus
}
#endif

/* What mending has done, as judged on pictures that had no part in it. Of two numbers, the first is from before and the
 * second from after. One that is not known is NAN. */

#pragma once

#include "engine/base/bkl-json.h"
#include "engine/model/bkl-input.h"
#include "engine/passes/bkl-account.h"

typedef struct
{
  guint n_pictures;
  double accuracy[2];
  double error[2]; /* a regression's mean absolute one */
  double lead[2];  /* the mean of the explained class's logit, less the largest other one under a softmax */
  double changed;  /* the share of pictures whose likeliest class is another */
} BklMendScore;

typedef struct
{
  char *name;
  BklInput *input;
  char *answers[2];
  BklMap maps[2];
} BklMendExample;

typedef struct
{
  char *title, *path, *layer;
  guint rank, n_directions;
  guint n_marked, n_plain; /* the pictures that found the directions */

  BklMendScore group, others;
  BklMendScore all;     /* those two, weighted as in the audit */
  double rest_accuracy; /* of the group's classmates, in the audit */

  /* On the group's pictures: the share of the relevance's magnitude where the concept is, and that place's of the area.
   */
  double relevance[2], area;
  GArray *examples; /* BklMendExample */
} BklMending;

BklMending *bkl_mending_new (void);
void bkl_mending_free (BklMending *mending);

gboolean bkl_mending_does_harm (const BklMending *mending);

/* Whether it does harm, and what was done, in sentences. The caller frees them. */
char *bkl_mending_word_verdict (const BklMending *mending);
char *bkl_mending_word_method (const BklMending *mending);

/* Three cells for each row: what is measured, before, and after. The first row has the headings. */
GPtrArray *bkl_mending_tabulate (const BklMending *mending);

void bkl_mending_describe (const BklMending *mending, JsonObject *object);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklMending, bkl_mending_free)

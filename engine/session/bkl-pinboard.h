/* An explanation beside the answers to some pins. */

#pragma once

#include "engine/session/bkl-pins.h"
#include "engine/study/bkl-parting.h"

typedef struct
{
  BklComparison *comparison;
  char *pins[BKL_MOST_SIDES];           /* of each side */
  BklParting *partings[BKL_MOST_SIDES]; /* of the first side's model and each side's; NULL where that does not apply */
  gboolean as_differences;              /* how it is to be drawn */
} BklPinboard;

/* `pins` end with NULL. What `last` has worked out is not worked out again; it may be NULL. */
BklPinboard *bkl_pinboard_new (BklExplainer *explainer, BklExplanation *first, const char *const *pins,
                               const BklPinboard *last, GCancellable *cancellable, GError **error);
void bkl_pinboard_free (BklPinboard *board);

/* Whether making that board would surely run no pass. */
gboolean bkl_pinboard_is_at_hand (const BklExplanation *first, const char *const *pins, const BklPinboard *last);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (BklPinboard, bkl_pinboard_free)

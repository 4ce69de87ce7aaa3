/* Where the relevance went, layer by layer. */

#pragma once

#include <glib.h>

/* Relevance summed over channels, row by row. A layer without rows and columns is a vector, of height 1. */
typedef struct
{
  gboolean is_vector;
  gboolean is_missing; /* the method has none for this layer, and the values are 0 */
  guint width, height;
  float *values;
  double off_grid; /* what lies on class and register tokens, which have no place among the patches */
} BklMap;

/* What one layer passes to another that it reads. */
typedef struct
{
  guint to;
  double positive, negative;
} BklShare;

/* Only LRP has an account: under other methods only `map`, `positive` and `negative` are set. */
typedef struct
{
  BklMap map;                /* of the layer's output */
  double positive, negative; /* what arrives there; `negative` is at most 0 */
  double leaves;             /* what goes on to its inputs */
  double absorbed;           /* by bias, constants and stabiliser; computed from their terms */
  double apart;              /* what a Softmax, which does not conserve, has lost; it is negative for a gain */
  double unexplained;        /* what arrives, less those three */
  guint n_shares;
  BklShare *shares; /* the parts of `leaves`; none for an input that gets nothing */
} BklEntry;

typedef struct
{
  double start, input, absorbed, apart, unexplained;
  double dropped;    /* on paths that a question leaves out */
  double worst;      /* the largest |unexplained| of a layer, over its total |R| */
  gboolean balances; /* `worst` is under 1e-3 */
  int not_finite;    /* the first layer, from the logits, whose relevance is not finite; else -1 */
  int blown_up;      /* the first whose total |R| is a hundred times that of the start and of the features; else -1 */
} BklAccount;

/* Sums up the entries of a graph whose first layer is the input and whose last gives the logits. */
/* `is_feature` marks the layers that a last linear one reads. A logit may be near 0 by chance, so growth is measured
 * from those too. */
BklAccount bkl_account_close (const BklEntry *entries, guint n_entries, const gboolean *is_feature);

/* `entries` may be NULL. */
void bkl_entries_free (BklEntry *entries, guint n_entries);

/* What vision transformers share. Tokens have the axes batch or window, token and channel. */

#pragma once

#include "engine/zoo/bkl-blocks.h"

/* What transformers calls the modules of a block. Version 5 has new names, and saves under either. */
typedef struct
{
  const char *attention, *query, *key, *value, *projection, *widen, *activation, *narrow;
} BklBlockNames;

extern const BklBlockNames bkl_names_of_version_4, bkl_names_of_version_5;

/* From channels, rows and columns. */
BklTensor *bkl_blocks_tokens (BklAssembly *assembly, const char *module, BklTensor *x);

/* How many patches the convolution `projection` cuts from a picture of the config's image_size; 0 without one. */
gint64 bkl_blocks_count_patches (BklAssembly *assembly, const char *projection);

/* The input whose patches number `n_patches`: of the config's image_size if that
 * gives so many, and else a square grid. NULL if there is none. */
BklTensor *bkl_blocks_input_of_patches (BklAssembly *assembly, const char *projection, gint64 n_patches);

/* softmax (q kᵀ / √d + bias) v for each head, of `qkv` with `width` channels each. `bias` may be NULL. */
BklTensor *bkl_blocks_attend (BklAssembly *assembly, const char *module, BklTensor *const *qkv, gint64 width,
                              gint64 n_heads, BklTensor *bias);

/* The same with a block's four projections. */
BklTensor *bkl_blocks_self_attention (BklAssembly *assembly, const char *block, const BklBlockNames *names,
                                      BklTensor *x, gint64 n_heads, BklTensor *bias);

/* A block's two dense layers. */
BklTensor *bkl_blocks_feed_forward (BklAssembly *assembly, const char *block, const BklBlockNames *names,
                                    const char *activation, BklTensor *x);

/* activation (a) · b, for the halves a and b of the output of the module's dense layer `widen`. */
BklTensor *bkl_blocks_gated_halves (BklAssembly *assembly, const char *module, const char *widen,
                                    const char *activation, BklTensor *x);

/* The same where a and b have a dense layer each. */
BklTensor *bkl_blocks_gated_pair (BklAssembly *assembly, const char *module, const char *gate, const char *widen,
                                  const char *activation, BklTensor *x);

/* Both drop the tokens' axis. The second reduces the tokens from `first` on, with "ReduceMean" or its like. */
BklTensor *bkl_blocks_pick_token (BklAssembly *assembly, const char *module, BklTensor *x, gint64 index);
BklTensor *bkl_blocks_pool_tokens (BklAssembly *assembly, const char *module, const char *type, BklTensor *x,
                                   gint64 first);

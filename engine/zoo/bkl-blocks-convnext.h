/* The stages of ConvNeXt and ConvNeXt V2, which timm and transformers have under their own names. */

#pragma once

#include "engine/zoo/bkl-blocks.h"

typedef struct
{
  const char *downsample, *blocks;                                   /* children of a stage */
  const char *conv, *norm, *widen, *act, *response, *narrow, *scale; /* of a block */
  const char *activation;
  double epsilon;
  gboolean needs_response, needs_scale; /* else a block has them if it has their weights */
} BklConvNext;

/* A LayerNorm over the channels of a map. */
BklTensor *bkl_blocks_channel_norm (BklAssembly *assembly, const char *module, BklTensor *x, double epsilon);

BklTensor *bkl_blocks_convnext_stages (BklAssembly *assembly, const char *stages, const BklConvNext *convnext,
                                       BklTensor *x);

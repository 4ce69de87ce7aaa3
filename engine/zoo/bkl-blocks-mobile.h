/* The stem and the stages that timm's EfficientNet and MobileNetV3 share.
 *
 * The config has what the weights do not show: act_layer, bn_eps, pad_type, se_act and se_gate; and stages, with a word
 * for each, "STRIDE:ACTIVATION", and ":noskip" after that if its blocks have no shortcuts. */

#pragma once

#include "engine/zoo/bkl-blocks.h"

/* Arguments of both classes. */
#define BKL_MOBILE_SHOWN "(channel|depth)_multiplier|num_features|stem_size|fix_stem"
#define BKL_MOBILE_READ "bn_eps|pad_type"

/* From the input to the last stage. */
BklTensor *bkl_blocks_mobile_body (BklAssembly *assembly);

/* A BatchNorm, and the config's act_layer as its child. */
BklTensor *bkl_blocks_mobile_norm (BklAssembly *assembly, const char *module, BklTensor *x);

/* timm's class MobileNetV3, which is LCNet and FBNetV3 too. Unlike EfficientNet, it pools before its last convolution.
 */

#include "engine/zoo/bkl-blocks-mobile.h"
#include "engine/zoo/bkl-families.h"

static BklTensor *
build (BklAssembly *assembly)
{
  BklTensor *x = bkl_blocks_global_pool (assembly, "global_pool", bkl_blocks_mobile_body (assembly));

  x = bkl_blocks_conv (assembly, "conv_head", x, 1, 1);
  x = bkl_blocks_activation (assembly, "act2", bkl_assembly_get_text (assembly, "act_layer", "relu"), x);
  return bkl_blocks_head (assembly, "classifier", bkl_assembly_node (assembly, "flatten", "Flatten", x, NULL));
}

const BklFamily bkl_family_timm_mobilenetv3 = {
  "timm-mobilenetv3",       "MobileNetV3 (timm)",      build,
  .sign = "conv_head.bias", .shown = BKL_MOBILE_SHOWN, .read = BKL_MOBILE_READ,
};

/* timm's class EfficientNet, which is EfficientNetV2, MobileNetV2 and MnasNet too. */

#include "engine/zoo/bkl-blocks-mobile.h"
#include "engine/zoo/bkl-families.h"

static BklTensor *
build (BklAssembly *assembly)
{
  BklTensor *x = bkl_blocks_mobile_body (assembly);

  x = bkl_blocks_mobile_norm (assembly, "bn2", bkl_blocks_conv (assembly, "conv_head", x, 1, 1));
  x = bkl_blocks_global_pool (assembly, "global_pool", x);
  x = bkl_assembly_node (assembly, "global_pool.flatten", "Flatten", x, NULL);
  return bkl_blocks_head (assembly, "classifier", x);
}

const BklFamily bkl_family_timm_efficientnet = {
  "timm-efficientnet",        "EfficientNet (timm)",     build,
  .sign = "conv_stem.weight", .shown = BKL_MOBILE_SHOWN, .read = BKL_MOBILE_READ,
};

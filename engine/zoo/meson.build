engine_sources += files(
  'bkl-assembly.c', 'bkl-blocks-convnext.c', 'bkl-blocks-mobile.c', 'bkl-blocks-transformer.c', 'bkl-blocks.c',
  'bkl-catalogue.c', 'bkl-families.c', 'bkl-state-dict.c', 'bkl-zoo-convnext.c', 'bkl-zoo-dinov2.c', 'bkl-zoo-resnet.c',
  'bkl-zoo-swin.c', 'bkl-zoo-timm-convnext.c', 'bkl-zoo-timm-efficientnet.c', 'bkl-zoo-timm-mobilenetv3.c',
  'bkl-zoo-timm-resnet.c', 'bkl-zoo-timm-vit.c', 'bkl-zoo-vit.c', 'bkl-zoo-weights.c', 'bkl-zoo.c',
)

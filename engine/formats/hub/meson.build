engine_sources += files(
  'bkl-build-resnet.c',
  'bkl-build-timm.c',
  'bkl-build-vit.c',
  'bkl-builder.c',
  'bkl-hub-async.c',
  'bkl-hub-cache.c',
  'bkl-hub-client.c',
  'bkl-hub-folder.c',
  'bkl-hub-name.c',
  'bkl-hub.c',
  'bkl-safetensors.c',
)
engine_deps += dependency('libsoup-3.0', include_type: 'system')

engine_sources += files(
  'bkl-csv.c',
  'bkl-hub-config.c',
  'bkl-input.c',
  'bkl-label-list.c',
  'bkl-labels-json.c',
  'bkl-labels-table.c',
  'bkl-labels.c',
  'bkl-npy.c',
  'bkl-picture.c',
  'bkl-preprocess.c',
  'bkl-resize.c',
  'bkl-settings-complete.c',
  'bkl-settings-find.c',
  'bkl-settings.c',
  'bkl-thumbnail.c',
  'bkl-user-file.c',
)
engine_deps += dependency('vips', version: '>= 8.12', include_type: 'system')

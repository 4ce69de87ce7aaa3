test('install', find_program('test-install'),
  args: [find_program('meson').full_path(), meson.project_build_root(), get_option('prefix')],
  depends: [backlit, backlit_cli, backlit_lib, data_targets, gpu_modules, manuals, translations],
  protocol: 'tap',
  suite: ['install', 'slow'],
  timeout: 120,
)

# A test lies in the folder that mirrors the room which it tests, and is named after both: "passes-account".
#
# Suites:
#   engine  needs nothing but the bundle
#   device  computes on $BACKLIT_TEST_DEVICE
#   python  needs the Python that build-aux/test sets up
#   slow    left out by build-aux/test --quick

subdir('cuda-on-host')
subdir('support')

test_env = {
  'BACKLIT_PYTHON': '/absent/python',
  'BACKLIT_TEST_CLI': backlit_cli.full_path(),
  'G_TEST_SRCDIR': meson.project_source_root() / 'tests',
  'OMP_WAIT_POLICY': 'passive',
}
test_options = {'depends': [data_targets, gpu_modules, backlit_cli], 'protocol': 'tap', 'timeout': 600}

subdir('engine')
subdir('ui')
subdir('app')
subdir('python')
subdir('install')
subdir('fuzz')

test('rooms', find_program('lint/test-rooms'), args: files('../build-aux/check_rooms.py'), protocol: 'tap')

formats_test_support = static_library('formats-test-support', 'bkl-test-files.c', dependencies: engine_dep)

foreach name : ['arrays', 'configs', 'foreign', 'labels', 'locale', 'pictures', 'settings']
  test('formats-' + name,
    executable('test-' + name, f'test-@name@.c', link_with: formats_test_support, dependencies: engine_dep),
    protocol: 'tap',
    suite: 'engine',
    env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests'},
    depends: data_targets,
  )
endforeach

drawing_helpers = static_library('drawing-helpers', 'bkl-test-drawing.c', dependencies: draw_dep)

foreach name : ['colours', 'export', 'graph', 'outline', 'png']
  test(name, executable(f'test-@name@', f'test-@name@.c', link_with: [drawing_helpers, engine_test_support], dependencies: draw_dep),
    suite: 'draw',
    protocol: 'tap',
    timeout: 120,
  )
endforeach

# A display and a session bus of the test's own, and nothing of the user's desktop.
on_display = find_program('on-display')
window_helpers = static_library('window-helpers', 'bkl-test-window.c', dependencies: ui_dep.partial_dependency(compile_args: true, includes: true))

test('workbench',
  executable('test-workbench', 'test-workbench.c', link_with: [window_helpers, drawing_helpers], dependencies: ui_dep),
  depends: data_targets,
  suite: 'window',
  protocol: 'tap',
  timeout: 300,
)

# These compare the window with the command line, or give it models and a hub of their own.
window_driver = static_library('window-driver', 'bkl-test-driver.c', dependencies: ui_dep.partial_dependency(compile_args: true, includes: true))

foreach name, sources : {'window': [], 'window-panes': [], 'window-questions': [], 'window-sessions': ['../hub/bkl-test-hub.c']}
  test(name, on_display,
    args: executable(f'test-@name@', f'test-@name@.c', sources,
      link_with: [window_driver, window_helpers, drawing_helpers, engine_test_support],
      dependencies: ui_dep,
    ),
    depends: [data_targets, backlit_cli, gpu_modules],
    env: engine_test_env,
    suite: 'window',
    protocol: 'tap',
    timeout: 300,
  )
endforeach

foreach name : ['strings', 'translations']
  test(name, find_program('test-' + name), args: [extract_strings.full_path()], suite: 'window', protocol: 'tap')
endforeach

test('audits', on_display,
  args: executable('test-audits', 'test-audits.c', link_with: [window_helpers, audit_test_support], dependencies: ui_dep),
  depends: [data_targets, backlit_cli],
  env: engine_test_env,
  suite: 'window',
  protocol: 'tap',
  timeout: 300,
)

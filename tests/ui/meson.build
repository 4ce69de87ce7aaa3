drawing_helpers = static_library('drawing-helpers', 'bkl-test-drawing.c', dependencies: draw_dep)

foreach name : ['colours', 'export', 'graph', 'png']
  test(name, executable(f'test-@name@', f'test-@name@.c', link_with: drawing_helpers, dependencies: draw_dep),
    suite: 'draw',
    protocol: 'tap',
    timeout: 120,
  )
endforeach

# A display and a session bus of the test's own, and nothing of the user's desktop.
on_display = find_program('on-display')
window_helpers = static_library('window-helpers', 'bkl-test-window.c', dependencies: ui_dep.partial_dependency(compile_args: true, includes: true))

foreach name : ['window', 'workbench']
  program = executable(f'test-@name@', f'test-@name@.c', link_with: [window_helpers, drawing_helpers], dependencies: ui_dep)
  test(name, name == 'window' ? on_display : program,
    args: name == 'window' ? [program] : [],
    depends: data_targets,
    suite: 'window',
    protocol: 'tap',
    timeout: 300,
  )
endforeach

test('strings', find_program('test-strings'), args: [extract_strings.full_path()], suite: 'window', protocol: 'tap')

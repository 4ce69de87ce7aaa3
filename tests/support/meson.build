engine_support = declare_dependency(
  link_with: static_library('engine-support',
    'bkl-test-audit.c', 'bkl-test-cli.c', 'bkl-test-files.c', 'bkl-test-graph.c', 'bkl-test-hub.c', 'bkl-test-onnx.c',
    'bkl-test-tasks.c', 'bkl-test-weights.c',
    dependencies: engine_dep,
  ),
  dependencies: engine_dep,
)
workbench_support = declare_dependency(
  link_with: static_library('workbench-support', 'bkl-test-drawing.c', 'bkl-test-workbench.c',
    dependencies: workbench_dep,
  ),
  dependencies: [engine_support, workbench_dep],
)
window_support = declare_dependency(
  link_with: static_library('window-support', 'bkl-test-driver.c', dependencies: ui_deps),
  dependencies: [workbench_support, ui_dep],
)

# A display and a session bus of the test's own, and nothing of the user's desktop.
on_display = find_program('on-display')

draw_deps = [engine_dep, dependency('cairo'), dependency('pangocairo'), dependency('libpng')]

draw_lib = static_library('backlit-draw',
  files(
    'bkl-cards.c',
    'bkl-colours.c',
    'bkl-export.c',
    'bkl-graph-layout.c',
    'bkl-graph-painter.c',
    'bkl-heatmap.c',
    'bkl-legend.c',
    'bkl-paint.c',
    'bkl-png.c',
    'bkl-range.c',
    'bkl-wording.c',
  ),
  dependencies: draw_deps,
)
draw_dep = declare_dependency(link_with: draw_lib, dependencies: draw_deps)

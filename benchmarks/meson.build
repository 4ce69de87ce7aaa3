executable('bench-window', 'window.c', dependencies: ui_dep)
executable('bench-graph', 'graph.c', dependencies: ui_dep)
executable('audit-grid', 'audit-grid.c', dependencies: ui_dep, build_by_default: false)

executable('bench-window', 'window.c', dependencies: ui_dep)
executable('bench-graph', 'graph.c', dependencies: ui_dep)
executable('bench-audit-grid', 'audit-grid.c', dependencies: ui_dep)

engine_sources += files('bkl-graph.c', 'bkl-rule.c', 'bkl-sort.c')

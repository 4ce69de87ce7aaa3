engine_sources += files('bkl-array.c', 'bkl-numbers.c', 'bkl-paths.c', 'bkl-shape.c')

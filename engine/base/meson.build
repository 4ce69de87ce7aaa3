engine_sources += files('bkl-array.c', 'bkl-checksum.c', 'bkl-memory.c', 'bkl-numbers.c', 'bkl-paths.c', 'bkl-shape.c',
                        'bkl-statistics.c')

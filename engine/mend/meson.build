engine_sources += files('bkl-directions.c', 'bkl-mend-passes.c', 'bkl-mend-sets.c', 'bkl-mend.c', 'bkl-mending.c')

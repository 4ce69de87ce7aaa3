engine_sources += files(
  'bkl-constants.c',
  'bkl-evaluator-layout.c',
  'bkl-evaluator-math.c',
  'bkl-fold.c',
  'bkl-network.c',
  'bkl-patterns.c',
  'bkl-roles.c',
)

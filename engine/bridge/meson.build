engine_sources += files(
  'bkl-bridge-cache.c', 'bkl-bridge-python.c', 'bkl-bridge-read.c',
)

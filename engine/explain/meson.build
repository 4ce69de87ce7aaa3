engine_sources += files(
  'bkl-account.c',
  'bkl-auto-device.c',
  'bkl-choice.c',
  'bkl-costs.c',
  'bkl-observer.c',
  'bkl-passes.c',
  'bkl-presets.c',
  'bkl-trace.c',
)

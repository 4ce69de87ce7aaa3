engine_sources += files(
  'bkl-account.c', 'bkl-attribution.c', 'bkl-auto-preset.c', 'bkl-choice.c', 'bkl-clause.c', 'bkl-costs.c',
  'bkl-edit.c', 'bkl-focus.c', 'bkl-keywords.c', 'bkl-method.c', 'bkl-observer.c', 'bkl-passes.c', 'bkl-place.c',
  'bkl-presets.c', 'bkl-probe.c', 'bkl-runner.c', 'bkl-trace.c', 'bkl-variant.c',
)

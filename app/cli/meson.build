cli_sources = files(
  'bkl-cli-batch.c', 'bkl-cli-inputs.c', 'bkl-cli-table.c',
  'bkl-cli-download.c', 'bkl-cli-figure.c', 'bkl-cli-normalise.c', 'bkl-cli-options.c', 'bkl-cli-prediction.c',
  'bkl-cli-progress.c',
  'bkl-cli-question.c', 'bkl-cli-report.c', 'bkl-cli-study.c', 'bkl-cli.c', 'bkl-verb-audit.c', 'bkl-verb-bench.c',
  'bkl-verb-channels.c', 'bkl-verb-compare.c', 'bkl-verb-devices.c', 'bkl-verb-explain.c', 'bkl-verb-info.c',
  'bkl-verb-mend.c',
  'bkl-verb-predict.c', 'bkl-verb-preprocess.c', 'bkl-verb-render.c', 'bkl-verb-report.c', 'bkl-verb-score.c',
  'bkl-verb-tune.c', 'main.c',
)
cli_dep = declare_dependency(
  link_with: static_library('backlit-cli', cli_sources, dependencies: [engine_dep, print_dep]),
  dependencies: [engine_dep, print_dep],
)

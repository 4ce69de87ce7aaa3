cli_sources = files(
  'bkl-cli-download.c',
  'bkl-cli-options.c',
  'bkl-cli-progress.c',
  'bkl-cli-report.c',
  'bkl-cli.c',
  'bkl-verb-bench.c',
  'bkl-verb-devices.c',
  'bkl-verb-explain.c',
  'bkl-verb-info.c',
  'bkl-verb-predict.c',
  'bkl-verb-preprocess.c',
  'main.c',
)

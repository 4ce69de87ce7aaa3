engine_sources += files(
  'bkl-audit-batch.c', 'bkl-audit-crop.c', 'bkl-audit-export.c', 'bkl-audit-filter.c', 'bkl-audit-groups.c',
  'bkl-audit-header.c', 'bkl-audit-join.c', 'bkl-audit-loader.c', 'bkl-audit-open.c', 'bkl-audit-record.c',
  'bkl-audit-request.c', 'bkl-audit-run.c', 'bkl-audit-store.c', 'bkl-audit-subjects.c', 'bkl-audit.c',
  'bkl-concept-judge.c', 'bkl-concept-search.c', 'bkl-concept-words.c', 'bkl-concept.c', 'bkl-concepts.c', 'bkl-confusion.c', 'bkl-grouping.c',
  'bkl-lanes.c', 'bkl-motifs.c', 'bkl-ward.c',
)
engine_deps += dependency('sqlite3', version: '>= 3.31')

engine_sources = []
engine_deps = [gio_dep, json_dep, math_dep, dependency('libxxhash', version: '>= 0.8')]

subdir('base')
subdir('backend')
subdir('cpu')
subdir('gpu')
subdir('program')
subdir('graph')
subdir('ops')
subdir('fold')
subdir('explain')
subdir('study')
subdir('session')
subdir('formats')
subdir('formats/hub')
subdir('formats/onnx')
subdir('audit')

engine_sources += files(
  'bkl-engine.c',
  'bkl-explainer.c',
  'bkl-explanation.c',
  'bkl-layers.c',
  'bkl-model.c',
  'bkl-planning.c',
  'bkl-query-logic.c',
  'bkl-query.c',
  'bkl-question.c',
)

engine_lib = static_library('backlit-engine', engine_sources,
  include_directories: top_include,
  dependencies: engine_deps,
)
engine_dep = declare_dependency(
  link_with: engine_lib,
  include_directories: top_include,
  dependencies: engine_deps,
)

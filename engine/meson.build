engine_sources = []
engine_deps = [gio_dep, json_dep, math_dep, dependency('libxxhash', version: '>= 0.8')]

foreach room : [
  'base', 'backend', 'cpu', 'gpu', 'program', 'graph', 'ops', 'fold', 'formats/onnx', 'formats', 'zoo', 'bridge', 'hub',
  'outputs', 'model', 'passes', 'explain', 'dataset', 'study', 'session', 'audit', 'mend',
]
  subdir(room)
endforeach

engine_lib = static_library('backlit-engine', engine_sources,
  include_directories: top_include,
  dependencies: engine_deps,
)
engine_dep = declare_dependency(
  link_with: engine_lib,
  include_directories: top_include,
  dependencies: engine_deps,
)

# Without libFuzzer the targets are only compiled, so that they keep up with the engine.
fuzz_targets = static_library('fuzz-targets', 'fuzz-graph.c', 'fuzz-readers.c', dependencies: engine_dep)

if get_option('fuzz')
  executable('fuzz',
    link_whole: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
    link_language: 'cpp',
    link_depends: data_targets,
    dependencies: engine_dep,
  )
endif

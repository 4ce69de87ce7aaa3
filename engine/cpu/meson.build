dnnl_dep = cc.find_library('dnnl', has_headers: 'oneapi/dnnl/dnnl.h')
cpu_deps = [dnnl_dep, dependency('openmp', language: 'c')]

# The loops vectorise only at -O3, and only if a comparison or a square root has no side effect to keep. Neither of
# the other two flags changes a result.
cpu_optimization = get_option('optimization') == '2' ? ['optimization=3'] : []
cpu_lib = static_library('backlit-cpu',
  'bkl-cpu-lookup.c',
  'bkl-cpu.c', 'bkl-cpu-conv.c', 'bkl-cpu-map.c', 'bkl-cpu-matmul.c', 'bkl-cpu-pack.c', 'bkl-cpu-pool.c',
  'bkl-cpu-primitive.c', 'bkl-cpu-route.c', 'bkl-cpu-sum.c', 'bkl-cpu-thin.c', 'bkl-cpu-tile.c',
  c_args: ['-fno-math-errno', '-fno-trapping-math'],
  override_options: cpu_optimization,
  include_directories: top_include,
  dependencies: [glib_dep, cpu_deps],
)
engine_deps += declare_dependency(link_with: cpu_lib, dependencies: cpu_deps)

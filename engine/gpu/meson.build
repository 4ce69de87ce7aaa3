# tests/cuda-on-host builds these too.
gpu_host_sources = files(
  'bkl-gpu.cpp', 'bkl-gpu-access.cpp', 'bkl-gpu-blas.cpp', 'bkl-gpu-conv.cpp', 'bkl-gpu-job.cpp',
  'bkl-gpu-plan.cpp', 'bkl-gpu-probe.cpp', 'bkl-gpu-segment.cpp', 'bkl-gpu-tiling.cpp',
)
gpu_kernel_sources = files(
  'bkl-gpu-chain.cu', 'bkl-gpu-direct.cu', 'bkl-gpu-lookup.cu', 'bkl-gpu-loop.cu', 'bkl-gpu-pool.cu', 'bkl-gpu-tiles.cu',
)
gpu_modules = []

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

nvcc_release = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
if not get_option('cuda').require(nvcc_release.version_compare('>= 12'),
                                  error_message: f'nvcc @nvcc_release@ is older than 12').allowed()
  warning(f'nvcc @nvcc_release@ is older than 12, so the back end for GPUs is left out.')
  subdir_done()
endif

# Code for X.0 runs on all of generation X, and PTX on generations to come. With one virtual architecture for them
# all, the slow half of the compiler runs once.
oldest_architecture = 1000
gpu_codes = []
foreach code : run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  if code.split('_')[1].to_int() < oldest_architecture
    oldest_architecture = code.split('_')[1].to_int()
  endif
  if code.endswith('0')
    gpu_codes += code
  endif
endforeach
if f'sm_@oldest_architecture@' not in gpu_codes
  gpu_codes += f'sm_@oldest_architecture@'
endif
gpu_codes += f'compute_@oldest_architecture@'

# Meson's own support for CUDA would hand nvcc the sanitizers' flags, and the driver does not start under those.
glib_libdir = glib_dep.get_variable(pkgconfig: 'libdir')
nvcc_command = [nvcc, '-Wno-deprecated-gpu-targets',
                '-gencode', 'arch=compute_@0@,code=[@1@]'.format(oldest_architecture, ','.join(gpu_codes))]
nvcc_flags = [
  '-std=c++17', '-O2', '-Xcompiler', '-fPIC,-fvisibility=hidden,-Wall,-Wextra',
  '-diag-suppress', '1217', # nvcc does not know the attribute gnu_printf in GLib's headers
  '-I', meson.project_source_root(),
  '-isystem', glib_dep.get_variable(pkgconfig: 'includedir') / 'glib-2.0',
  '-isystem', glib_libdir / 'glib-2.0/include',
  f'-DBKL_OLDEST_ARCHITECTURE=@oldest_architecture@',
]
if get_option('werror')
  nvcc_flags += ['-Werror', 'all-warnings']
endif

fs = import('fs')
gpu_objects = []
foreach source : gpu_host_sources + gpu_kernel_sources
  gpu_objects += custom_target(
    input: source,
    output: '@PLAINNAME@.o',
    depfile: '@PLAINNAME@.d',
    command: [nvcc_command, nvcc_flags, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

# CUDA's runtime is linked in, and cuBLAS is opened later. So the module loads anywhere and can say what is missing.
toolkit_libdir = fs.parent(fs.parent(nvcc.full_path())) / 'lib64'
gpu_modules += custom_target(
  input: gpu_objects,
  output: 'libbacklit-cuda.so',
  command: [nvcc_command, '-shared', '--no-device-link', '-cudart', 'static', '@INPUT@',
            '-L', glib_libdir, '-lglib-2.0', '-ldl',
            '-Xlinker', f'--no-undefined,--exclude-libs=ALL,--enable-new-dtags,-rpath=@toolkit_libdir@',
            '-o', '@OUTPUT@'],
  build_by_default: true,
  install: true,
  install_dir: module_install_dir,
)

# It shows only the symbols of backlit.h, so nothing of it can clash with another library in the process.
lib_map = meson.current_source_dir() / 'backlit.map'
lib_sources = files('bkl-lib-job.c', 'bkl-lib-model.c', 'bkl-lib-work.c')
lib_options = {
  'dependencies': cli_dep,
  'link_args': f'-Wl,--version-script=@lib_map@',
  'link_depends': lib_map,
  'install': true,
}

# A wheel holds no links, so there the library has no version in its name.
if is_wheel
  backlit_lib = shared_library('backlit', lib_sources, install_dir: package_install_dir, kwargs: lib_options)
  subdir_done()
endif

backlit_lib = shared_library('backlit', lib_sources, soversion: 0, kwargs: lib_options)
install_headers('backlit.h')
import('pkgconfig').generate(
  name: 'backlit',
  description: 'Explains vision models by layer-wise relevance propagation',
  libraries: ['-L${libdir}', '-lbacklit'],
)

project('backlit', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=gnu++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

foreach lib, version : {'GLIB': '2_74', 'GDK': '4_8', 'ADW': '1_2'}
  add_project_arguments(f'-D@lib@_VERSION_MIN_REQUIRED=@lib@_VERSION_@version@',
                        f'-D@lib@_VERSION_MAX_ALLOWED=@lib@_VERSION_@version@', language: ['c', 'cpp'])
endforeach
add_project_arguments('-DG_LOG_DOMAIN="Backlit"', '-DGETTEXT_PACKAGE="backlit"',
                      '-DBKL_LOCALE_DIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
                      '-DBKL_VERSION="@0@"'.format(meson.project_version()), language: ['c', 'cpp'])
add_project_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wvla', '-Wformat=2', language: 'c')

# Every include is written from the top of the tree: "engine/graph/bkl-graph.h".
top_include = include_directories('.')

glib_dep = dependency('glib-2.0', version: '>= 2.74')
gio_dep = dependency('gio-2.0', version: '>= 2.74')
json_dep = dependency('json-glib-1.0')
math_dep = cc.find_library('m')

# The library finds its data and its modules from its own place, which in a wheel is the package's folder.
is_wheel = get_option('wheel')
if is_wheel
  python = import('python').find_installation(pure: false)
  package_install_dir = python.get_install_dir() / 'backlit'
endif
data_install_dir = is_wheel ? package_install_dir / 'data' : get_option('datadir') / 'backlit'
module_install_dir = is_wheel ? package_install_dir / 'lib/backlit' : 'lib/backlit'

subdir('data')
subdir('engine')
subdir('ui')
subdir('app')
subdir('python/backlit')
if is_wheel
  subdir_done()
endif

subdir('data/shell')
subdir('po')
if get_option('tests')
  subdir('benchmarks')
  subdir('tests')
endif

# In the same places as in the tree, so that the links between them hold.
doc_install_dir = get_option('datadir') / 'doc/backlit'
install_data('LICENSE', 'data/README.md', preserve_path: true, install_dir: doc_install_dir)
install_subdir('docs', install_dir: doc_install_dir)

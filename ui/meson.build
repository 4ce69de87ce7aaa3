subdir('draw')
subdir('print')
if is_wheel
  subdir_done()
endif

ui_sources = gnome.compile_resources('bkl-resource-data', '../resources/backlit.gresource.xml',
  source_dir: '../resources',
  c_name: 'bkl',
)

foreach room : ['workbench', 'widgets', 'panes', 'dataset', 'figure', 'graph', 'explain', 'window']
  subdir(room)
endforeach

ui_deps = [workbench_dep, dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')]
ui_lib = static_library('backlit-ui', ui_sources, dependencies: ui_deps)

# Whole, because the resources register themselves and nothing refers to them.
ui_dep = declare_dependency(link_whole: ui_lib, dependencies: ui_deps)

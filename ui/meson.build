subdir('draw')

ui_deps = [draw_dep, dependency('gtk4', version: '>= 4.8'), dependency('libadwaita-1', version: '>= 1.2')]

ui_resources = gnome.compile_resources('bkl-resource-data', '../resources/backlit.gresource.xml',
  source_dir: '../resources',
  c_name: 'bkl',
)

ui_lib = static_library('backlit-ui',
  files(
    'bkl-album.c',
    'bkl-aside.c',
    'bkl-chooser.c',
    'bkl-class-pane.c',
    'bkl-class-row.c',
    'bkl-compat.c',
    'bkl-crop-view.c',
    'bkl-depth-pane.c',
    'bkl-dialog.c',
    'bkl-fact-list.c',
    'bkl-graph-pane.c',
    'bkl-graph-view.c',
    'bkl-heatmap-pane.c',
    'bkl-heatmap-view.c',
    'bkl-history.c',
    'bkl-input-pane.c',
    'bkl-layer-pane.c',
    'bkl-look-editor.c',
    'bkl-minimap.c',
    'bkl-notice.c',
    'bkl-pane.c',
    'bkl-picture-pane.c',
    'bkl-picture.c',
    'bkl-preferences.c',
    'bkl-recovery.c',
    'bkl-rule-choice.c',
    'bkl-rule-editor.c',
    'bkl-rules-pane.c',
    'bkl-settings-editor.c',
    'bkl-value-plots.c',
    'bkl-window-desktop.c',
    'bkl-window-export.c',
    'bkl-window-files.c',
    'bkl-window-saving.c',
    'bkl-window.c',
    'bkl-workbench-answers.c',
    'bkl-workbench-opening.c',
    'bkl-workbench-sessions.c',
    'bkl-workbench.c',
  ),
  ui_resources,
  dependencies: ui_deps,
)

# Whole, because the resources register themselves and nothing refers to them.
ui_dep = declare_dependency(link_whole: ui_lib, dependencies: ui_deps)

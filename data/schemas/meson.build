# The window reads its own compiled copy, so that it runs from a build folder as it does when installed.
data_targets += custom_target('schemas',
  input: 'org.backlit.Backlit.gschema.xml',
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@', meson.current_source_dir()],
  build_by_default: true,
  install: true,
  install_dir: data_install_dir / 'schemas',
)

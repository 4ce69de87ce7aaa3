# The manual pages take their options from the programs, so this folder is built after them.
manuals = []
foreach program : meson.can_run_host_binaries() ? [backlit, backlit_cli] : []
  manuals += custom_target(
    input: program.name() + '.1.in',
    output: '@BASENAME@',
    command: [find_program('write-manual'), '@INPUT@', program],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

install_data('backlit.bash', 'backlit.bash',
  rename: ['backlit', 'backlit-cli'],
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

subdir('cli')
subdir('lib')
if is_wheel
  subdir_done()
endif

backlit = executable('backlit', 'main.c', dependencies: ui_dep, install: true)
backlit_cli = executable('backlit-cli', 'cli/main.c', dependencies: cli_dep, install: true)

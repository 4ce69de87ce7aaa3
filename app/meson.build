subdir('cli')

backlit = executable('backlit', 'main.c', dependencies: ui_dep, install: true)
backlit_cli = executable('backlit-cli', cli_sources, dependencies: [engine_dep, draw_dep], install: true)

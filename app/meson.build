subdir('cli')

backlit_cli = executable('backlit-cli', cli_sources, dependencies: [engine_dep, draw_dep], install: true)

# The tests import the package from the sources, with the library that BACKLIT_LIBRARY names.
if is_wheel
  python.install_sources(
    '__init__.py', '_answer.py', '_attribute.py', '_errors.py', '_files.py', '_library.py', '_model.py', '_modules.py',
    '_options.py', '_pictures.py', '_progress.py', 'py.typed',
    subdir: 'backlit',
  )
  python.install_sources(bridge_sources, subdir: 'backlit/bridge')
endif

# The programs run this part of the Python package by itself, with whichever Python has PyTorch.
bridge_sources = []
foreach name : ['__init__.py', '__main__.py', 'checkpoints.py', 'command.py', 'describe.py', 'export.py', 'sources.py']
  source = files('../../python/backlit/bridge' / name)
  bridge_sources += source
  data_targets += fs.copyfile(source[0], name, install: true, install_dir: data_install_dir / 'bridge')
endforeach

# The programs look for these files in the build folder's data/, or in share/backlit, under the same names.
fs = import('fs')
data_targets = []

subdir('bridge')
subdir('labels')
subdir('photos')
subdir('sample')
if is_wheel
  subdir_done()
endif

subdir('desktop')
subdir('schemas')

install_data('recipes/audit-parallel', 'recipes/audit-slurm', install_dir: data_install_dir / 'recipes')

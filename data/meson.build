# The programs look for these files in the build folder's data/, or in share/backlit, under the same names.
fs = import('fs')
data_targets = []
data_install_dir = get_option('datadir') / 'backlit'

subdir('desktop')
subdir('labels')
subdir('photos')
subdir('sample')
subdir('schemas')

install_data('recipes/audit-parallel', 'recipes/audit-slurm', install_dir: data_install_dir / 'recipes')

data_targets += fs.copyfile('model.onnx', install: true, install_dir: data_install_dir / 'sample')
install_data('LICENSE.fashion-mnist', install_dir: data_install_dir / 'sample')

subdir('pictures')

foreach name : ['imagenet.txt']
  data_targets += fs.copyfile(name, install: true, install_dir: data_install_dir / 'labels')
endforeach
install_data('LICENSE.torchvision', install_dir: data_install_dir / 'labels')

foreach name : ['cat.jpg', 'coffee.jpg', 'rocket.jpg']
  data_targets += fs.copyfile(name, install: true, install_dir: data_install_dir / 'photos')
endforeach

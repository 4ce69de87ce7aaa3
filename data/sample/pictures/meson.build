# What train.py writes.
foreach name : [
  '01-trouser-with-tag.png',
  '02-trouser.png',
  '03-pullover-with-tag.png',
  '04-dress-with-tag.png',
  '05-coat-with-tag.png',
  '06-t-shirt-with-tag.png',
  '07-bag-with-tag.png',
  '08-shirt-with-tag.png',
  '09-t-shirt.png',
  '10-trouser.png',
  '11-pullover.png',
  '12-dress.png',
  '13-coat.png',
  '14-sandal.png',
  '15-shirt.png',
  '16-sneaker.png',
  '17-bag.png',
  '18-ankle-boot.png',
]
  data_targets += fs.copyfile(name, install: true, install_dir: data_install_dir / 'sample/pictures')
endforeach

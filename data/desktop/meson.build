foreach name, how : {'desktop': ['desktop', 'applications'], 'metainfo.xml': ['xml', 'metainfo']}
  data_targets += i18n.merge_file(
    input: f'org.backlit.Backlit.@name@.in',
    output: f'org.backlit.Backlit.@name@',
    type: how[0],
    po_dir: meson.project_source_root() / 'po',
    install: true,
    install_dir: get_option('datadir') / how[1],
  )
endforeach
install_data('org.backlit.Backlit.xml', install_dir: get_option('datadir') / 'mime/packages')
install_data(meson.project_source_root() / 'resources/icons/scalable/apps/org.backlit.Backlit.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
)

meson.add_install_script('refresh-caches', get_option('datadir'))

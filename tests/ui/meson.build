# These link no GTK, and so need no display.
foreach room, topics : {
  'draw': ['colours', 'export', 'graph', 'outline', 'photo', 'png'],
  'print': ['sheet'],
  'workbench': ['workbench'],
}
  foreach topic : topics
    name = topic == room ? room : f'@room@-@topic@'
    test(name, executable(f'test-@name@', f'@room@/test-@topic@.c', dependencies: workbench_support),
      env: test_env,
      suite: room,
      kwargs: test_options,
    )
  endforeach
endforeach

foreach name, room : {
  'audits': 'dataset',
  'dataset-page': 'dataset',
  'window': 'window',
  'window-figure': 'figure',
  'window-explain': 'explain',
  'window-panes': 'graph',
  'window-questions': 'explain',
  'window-sessions': 'window',
}
  test(name, on_display,
    args: executable(f'test-@name@', f'@room@/test-@name@.c', dependencies: window_support,
      link_args: name == 'dataset-page' ? '-Wl,--wrap=bkl_compat_choose_files' : []),
    env: test_env,
    suite: name in ['window-questions', 'window-sessions'] ? ['window', 'slow'] : 'window',
    kwargs: test_options,
  )
endforeach

foreach name : ['strings', 'translations']
  test(name, find_program(f'window/test-@name@'), args: [extract_strings.full_path()], suite: 'window', protocol: 'tap')
endforeach

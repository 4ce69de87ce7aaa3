# Python cannot load a library that was built for a sanitizer. tests/app/test-lib.c covers that one.
if get_option('b_sanitize') == 'none'
  foreach name, suites : {'package': ['python'], 'pytorch': ['python', 'slow'], 'wheel': ['python', 'slow']}
    test(f'python-@name@', find_program('run'),
      args: meson.current_source_dir() / name,
      env: test_env + {'BACKLIT_LIBRARY': backlit_lib.full_path()},
      suite: suites,
      kwargs: test_options + {'depends': test_options['depends'] + backlit_lib, 'timeout': 1800},
    )
  endforeach
endif

foreach name, suites : {'cases': ['engine', 'device', 'slow'], 'cli': 'engine', 'cli-batches': 'engine', 'cli-care': 'engine', 'cli-figures': 'engine', 'cli-studies': 'engine', 'cli-tasks': 'engine', 'stored': 'engine'}
  test(name, executable(f'test-@name@', f'test-@name@.c', dependencies: [engine_support, cli_dep]),
    env: test_env,
    suite: suites,
    kwargs: test_options,
  )
endforeach

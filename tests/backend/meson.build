trial_lib = static_library('trial', 'plain-loops.c', 'random-trials.c', 'trial.c', dependencies: engine_dep)

foreach name : ['kernels', 'math', 'paper', 'refusals', 'replay']
  program = executable('test-' + name, f'test-@name@.c', link_with: trial_lib, dependencies: engine_dep)
  test('backend-' + name, program,
    args: ['--seed=R02S00000001000000020000000300000004'],
    depends: gpu_modules,
    protocol: 'tap',
    suite: 'engine',
    timeout: 300,
  )
endforeach

trial_lib = static_library('trial', 'backend/plain-loops.c', 'backend/random-trials.c', 'backend/trial.c',
  dependencies: engine_dep,
)

# Each with its suites. Downloads need the system's modules for GIO, which a bundle leaves out.
engine_tests = {
  'audit/concepts': 'audit device',
  'audit/confusion': 'audit',
  'audit/data-set': 'audit slow',
  'audit/grouping': 'audit',
  'audit/records': 'audit device',
  'audit/tasks': 'audit',
  'backend/chains': 'engine device',
  'backend/kernels': 'engine device slow',
  'backend/math': 'engine',
  'backend/paper': 'engine device',
  'backend/refusals': 'engine device',
  'backend/replay': 'engine device',
  'cpu/cpu-convolutions': 'engine slow',
  'cpu/cpu-threads': 'engine',
  'dataset/classes': 'audit',
  'explain/faults': 'engine device',
  'explain/questions': 'engine device',
  'explain/shortcut': 'engine',
  'explain/thread': 'engine device',
  'fold/patterns': 'engine device',
  'fold/quantised': 'engine',
  'fold/random': 'engine device',
  'formats/arrays': 'engine',
  'formats/damaged': 'engine',
  'formats/foreign': 'engine',
  'formats/labels': 'engine',
  'formats/locale': 'engine',
  'gpu/gpu': 'engine device',
  'hub/download': 'network',
  'mend/correction': 'engine device',
  'mend/mend': 'audit device',
  'model/configs': 'engine',
  'model/graphs': 'engine device',
  'model/odd-pictures': 'engine',
  'model/pictures': 'engine',
  'model/settings': 'engine',
  'ops/manual': 'engine',
  'ops/onnx-nodes': 'engine device',
  'ops/operators': 'engine device',
  'ops/rules': 'engine device',
  'passes/account': 'engine device',
  'passes/auto': 'engine device',
  'passes/choice': 'engine',
  'program/reruns': 'engine device',
  'session/sessions': 'engine',
  'study/studies': 'engine device',
  'zoo/families': 'engine device',
  'zoo/folders': 'engine device',
  'zoo/weights': 'engine device',
}

foreach test, suites : engine_tests
  room = test.split('/')[0]
  topic = test.split('/')[1]
  name = topic.startswith(room) ? topic : f'@room@-@topic@'
  seed = room in ['backend', 'cpu', 'gpu'] ? ['--seed=R02S00000001000000020000000300000004'] : []
  program = executable(f'test-@name@', f'@room@/test-@topic@.c', link_with: trial_lib, dependencies: engine_support)
  test(name, program, args: seed, env: test_env, suite: suites.split(), kwargs: test_options)

  # What older processors run.
  if topic in ['chains', 'cpu-convolutions', 'kernels', 'replay']
    foreach loops, switch : {'avx2': 'BACKLIT_NO_AVX512', 'onednn': 'BACKLIT_NO_AVX2'}
      test(f'@name@-@loops@', program,
        args: [seed, room == 'backend' ? ['-r', '/cpu'] : []],
        env: test_env + {switch: '1'},
        suite: 'slow',
        kwargs: test_options,
      )
    endforeach
  endif
endforeach

test('ops-compiles', find_program('ops/test-op-compiles'),
  args: [cc.cmd_array(), '-I' + meson.project_source_root()],
  protocol: 'tap',
  suite: 'compiler',
)

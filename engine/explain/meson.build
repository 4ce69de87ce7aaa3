engine_sources += files(
  'bkl-auto-device.c', 'bkl-averaging.c', 'bkl-conversion.c', 'bkl-engine.c', 'bkl-explainer.c', 'bkl-explanation.c',
  'bkl-occlusion.c', 'bkl-planning.c', 'bkl-question.c',
)

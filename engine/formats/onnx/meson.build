onnx_proto = custom_target('onnx-proto',
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

engine_sources += [onnx_proto, files(
  'bkl-module-path.c', 'bkl-onnx-call.c', 'bkl-onnx-correction.c', 'bkl-onnx-external.c', 'bkl-onnx-tensor.c',
  'bkl-onnx-wire.c', 'bkl-onnx-writer.c', 'bkl-onnx.c',
)]
engine_deps += dependency('libprotobuf-c')

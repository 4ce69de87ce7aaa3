<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-backlit-session">
    <comment>Backlit session</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.backlit.Backlit"/>
    <glob pattern="*.backlit"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <acronym>ONNX</acronym>
    <expanded-acronym>Open Neural Network Exchange</expanded-acronym>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>

# PyTorch 2.13 needs a later onnxscript than conda-forge has.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - onnx
  - onnxscript
  - onnxruntime

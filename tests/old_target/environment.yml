# The last PyTorch without Dim.AUTO and today's AOTInductor packages.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pytorch=2.5.1=cpu_mkl*
  - pyro-ppl
  - gxx

# Triton's package asks for a CUDA driver, which its interpreter does not need: set
# CONDA_OVERRIDE_CUDA=12.9 to create this.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pytorch=2.14.1=cpu*
  - pyro-ppl
  - gxx
  - triton=3.6

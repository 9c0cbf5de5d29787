# For rattler-build: rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
# npm runs in the build. Add `--env-isolation none` where it needs your certificates or proxy.
package:
  name: torchrift
  version: 0.1.0

source:
  path: ..

build:
  script: CMAKE_GENERATOR=Ninja CMAKE_PREFIX_PATH=$PREFIX python -m pip install --no-build-isolation --no-deps .

requirements:
  build: [clangxx 22.*, compiler-rt 22.*, lld 22.*, cmake, ninja, nodejs 24.*]
  host:
    - python 3.13.*
    - pytorch ==2.14.1 cpu*
    - pip
    - scikit-build-core
    - pybind11 3.0.*
    - cli11
    - cmark-gfm
    - cpp-httplib
    - fmt
    - libsqlite
    - nlohmann_json
    - pcre2
    - sqlitecpp
    - tomlplusplus
  run:
    - python
    - pytorch ==2.14.1 cpu*
    - pyro-ppl 1.9.1.*
    - bubblewrap
    - distributed
    - gxx
    # For quick kernels; without them campaigns use the stock compiler.
    - clangxx 22.*
    - lld 22.*

tests:
  - python:
      imports: [torchrift]
      pip_check: false
  - script: torchrift doctor --family tensor --route aot

about:
  license: BSD-3-Clause
  license_file: LICENSE
  summary: Fuzzing and differential testing for PyTorch's compiler stack

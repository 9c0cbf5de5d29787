channels: [conda-forge, nodefaults]
dependencies:
  # LibTorch for the built-in executor, and the default target.
  - python=3.13
  - pytorch=2.14.1=cpu*
  - pyro-ppl=1.9.1
  - gxx # the compiler that Inductor uses by default
  - triton=3.6 # `--route triton`
  - bubblewrap # contains users' scripts
  - distributed # `fuzz --dask`
  # Build.
  - clangxx=22
  - compiler-rt=22 # libFuzzer
  - lld=22
  - cmake
  - ninja
  - ccache
  - nodejs=24 # the dashboard's front end
  - pybind11=3.0
  - scikit-build-core
  - pip
  # Libraries.
  - cli11
  - cmark-gfm
  - cpp-httplib
  - fmt
  - libsqlite # plain `sqlite` solves to 3.32
  - nlohmann_json
  - pcre2
  - sqlitecpp
  - tomlplusplus
  # Tests and linters.
  - gtest
  - gmock
  - pytest
  - clang-tools=22
  - actionlint
  - ruff=0.16
  - mypy=1.20

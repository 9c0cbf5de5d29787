# Sourced by the entry points: creates the environment and builds. Progress goes to stderr.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
cache=${XDG_CACHE_HOME:-$HOME/.cache}/torchrift

# Named by content, so that checkouts share an environment and an edit makes a new one.
prefix_of() { echo "$cache/env-$(sha256sum <"$1" | cut -c1-12)"; }
prefix=$(prefix_of "$root/environment.yml")

fail() {
  echo "torchrift: $1" >&2
  exit 2
}

create_environment() {
  local file=$1 prefix=$2 create
  if command -v micromamba >/dev/null; then
    create=(micromamba create --yes --override-channels --channel conda-forge)
  elif [[ -x ${MAMBA_EXE:-} ]]; then # micromamba's installer defines only a shell function
    create=("$MAMBA_EXE" create --yes --override-channels --channel conda-forge)
  elif command -v mamba >/dev/null; then
    create=(mamba env create --yes)
  elif command -v conda >/dev/null; then
    create=(conda env create --yes)
  else
    fail "needs micromamba, mamba or conda; get one at https://mamba.readthedocs.io (Installation)"
  fi
  echo "torchrift: creating the environment in $prefix (once)" >&2
  rm -rf "$prefix"
  # Triton's package asks for a CUDA driver, which its interpreter does not need.
  CONDA_OVERRIDE_CUDA=12.9 "${create[@]}" --prefix "$prefix" --file "$file" >&2 </dev/null ||
    fail "${create[0]} could not create the environment; see its output above"
  touch "$prefix/.complete"
}

# Creates the environment of the given file, by default torchrift's own.
ensure_environment() {
  local file=${1:-$root/environment.yml} prefix
  prefix=$(prefix_of "$file")
  [[ -e $prefix/.complete ]] && return
  mkdir -p "$cache" || fail "cannot create $cache; set XDG_CACHE_HOME to a writable folder"
  (
    flock 9
    [[ -e $prefix/.complete ]] || create_environment "$file" "$prefix"
  ) 9>"$cache/env.lock" || exit
}

# For the dashboard's tests. conda-forge has no Chromium, so it comes from Debian.
ensure_browser() {
  local name as_root
  for name in "${TORCHRIFT_CHROMIUM:-}" chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null && return
  done
  echo "torchrift: installing Chromium, for the browser tests (once)" >&2
  as_root=$([[ $EUID == 0 ]] || echo sudo)
  $as_root apt-get update -qq >&2 &&
    $as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends chromium >&2 ||
    fail "the tests need Chromium; install it, or name it in TORCHRIFT_CHROMIUM"
}

# Builds the given targets. A subshell, so that no build variable reaches the PyTorch under test.
ensure_built() (
  export PATH=$prefix/bin:$PATH CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root
  export CCACHE_SLOPPINESS=pch_defines,time_macros # for the precompiled header
  export CCACHE_DEPEND=1                            # or else a miss preprocesses its file twice
  unset CXX CXXFLAGS CPPFLAGS LDFLAGS
  mkdir -p "$build"
  exec 9>"$build/.lock"
  flock 9
  if [[ $(cat "$build/.configured" 2>/dev/null) != "$prefix $root" ]]; then
    cmake --fresh -Wno-dev -S "$root" -B "$build" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
      -DPython_EXECUTABLE="$prefix/bin/python" \
      -DCMAKE_CXX_COMPILER="$prefix/bin/clang++" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache >&2 ||
      fail "CMake failed; see its output above"
    echo "$prefix $root" >"$build/.configured"
  fi
  [[ $(ninja -C "$build" -n "$@" 2>&1) == *"no work to do"* ]] && return
  echo "torchrift: building" >&2
  ninja -C "$build" -j "$(nproc)" "$@" >&2 || fail "the build failed; see the output above"
)

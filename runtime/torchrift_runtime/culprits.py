"""Lists the parts of the compiler that have a hand in a run, and switches chosen ones off."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
from collections.abc import Iterator
from typing import Any, Callable
from unittest import mock

import torch

from .frames import Message
from .modules import caches
from .observing import origins

Function = Callable[..., Any]

# What acts last comes first: where switching it off cures a fault, all before it was right.
GROUPS = (
    "caches",
    "code generation",
    "settings of kernels",
    "lowerings",
    "patterns",
    "passes",
    "rounds of passes",
    "settings",
    "the partitioner",
    "decompositions",
    "AOTAutograd",
    "guards",
    "settings of Dynamo",
)

# The name, where it lives, and the settings that switch it off.
CODE_GENERATION = (
    (
        "vectorized loop tails",
        "codegen.cpp:CppKernelProxy",
        {"cpp.enable_loop_tail_vec": False},
    ),
    ("the vectorizer", "codegen.cpp:CppVecKernel", {"cpp.simdlen": 1}),
    ("parallel loops", "codegen.cpp:WorkSharing", {"cpp.threads": 1}),
    ("split reductions", "ir:Reduction.num_splits", {"split_reductions": False}),
    ("unrolled reductions", "ir:Reduction.create", {"unroll_reductions_threshold": 1}),
    (
        "index propagation",
        "index_propagation:IndexPropagation",
        {"constant_and_index_propagation": False},
    ),
    (
        "buffer reuse",
        "codegen.wrapper:PythonWrapperCodegen.can_reuse",
        {"allow_buffer_reuse": False, "inplace_buffers": False},
    ),
    ("fusion", "scheduler:Scheduler.fuse_nodes", {"max_fusion_size": 1}),
    (
        "layout optimization",
        "graph:GraphLowering.decide_layout_opt",
        {"layout_optimization": False},
    ),
)
# For what changes a graph outside any pass that has a name.
ROUNDS = {"post_grad": "post-grad", "joint_graph": "joint-graph", "pre_grad": "pre-grad"}
# Each is off unless the user switches it on.
CAPTURES = (
    "capture_scalar_outputs",
    "capture_dynamic_output_shape_ops",
    "nested_graph_breaks",
    "allow_rnn",
)
CACHES = (
    (
        "AOTAutograd's cache",
        "torch._functorch._aot_autograd.autograd_cache:AOTAutogradCache.try_load",
        "torch._functorch.config",
        "enable_autograd_cache",
    ),
    (
        "Inductor's graph cache",
        "torch._inductor.codecache:FxGraphCache.load_with_key",
        "torch._inductor.config",
        "fx_graph_cache",
    ),
)


def _find(path: str) -> Any:
    """`module:attribute.attribute`, or None when this PyTorch lacks it."""
    module, _, attributes = path.partition(":")
    try:
        names = filter(None, attributes.split("."))
        return functools.reduce(getattr, names, importlib.import_module(module))
    except (ImportError, AttributeError):
        return None


def _unwrapped(function: Any) -> Any:
    while isinstance(function := inspect.unwrap(function), functools.partial):
        function = function.func
    return function


def _place(code: Any) -> str:
    try:
        code = _unwrapped(code)
        file = inspect.getsourcefile(code) or ""
        # Not `getsourcelines`, which parses a whole module to find a class.
        line = getattr(code, "__firstlineno__", None) or code.__code__.co_firstlineno
    except (AttributeError, TypeError):
        return ""
    return f"{origins.library_of(file) or file}:{line}"


def _assignments(config: str, settings: Message) -> str:
    lines = (f"{config}.{key} = {value!r}" for key, value in settings.items())
    return "; ".join([f"import {config}", *lines])


class Watch:
    def __init__(self, off: list[str], stack: contextlib.ExitStack) -> None:
        self._off = set(off)
        self._stack = stack
        self._suspects: dict[str, Message] = {}
        # Inductor's settings that no `options=` may override.
        self._forced: set[str] = set()
        self._watch_caches()
        self._watch_code_generation()
        self._watch_settings()
        self._watch_lowerings()
        self._watch_passes()
        self._watch_decompositions()
        self._watch_aot_autograd()
        self._watch_custom_operators()
        self._watch_guards()
        self._watch_capture()

    def suspects(self) -> list[Message]:
        return sorted(self._suspects.values(), key=lambda suspect: GROUPS.index(suspect["group"]))

    def _note(self, name: str, group: str, code: Any, workaround: str = "") -> None:
        if name not in self._suspects:
            facts = {"group": group, "place": _place(code), "workaround": workaround}
            self._suspects[name] = {"name": name, **facts}

    def _around(self, path: str, handler: Function) -> None:
        """Has `handler(real, ...)` called in the place of a function or a method."""
        owner, _, name = path.replace(":", ":.").rpartition(".")
        if (real := _find(path)) is None:
            return

        @functools.wraps(real)
        def call(*args: Any, **kwargs: Any) -> Any:
            return handler(real, *args, **kwargs)

        is_static = isinstance(inspect.getattr_static(_find(owner), name), staticmethod)
        replacement = staticmethod(call) if is_static else call
        self._stack.enter_context(mock.patch.object(_find(owner), name, replacement))

    def _watch_caches(self) -> None:
        def load(name: str, workaround: str, real: Function, *args: Any, **kwargs: Any) -> Any:
            result = real(*args, **kwargs)
            if (result[0] if isinstance(result, tuple) else result) is not None:
                self._note(name, "caches", real, workaround)
            return result

        for name, path, config, setting in CACHES:
            workaround = _assignments(config, {setting: False})
            self._around(path, functools.partial(load, name, workaround))
            if name in self._off:
                self._stack.enter_context(_find(config).patch({setting: False}))
                self._stack.enter_context(mock.patch.dict(caches.SWITCHES))
                del caches.SWITCHES[config]  # or a campaign would switch it on again

    def _watch_code_generation(self) -> None:
        config = "torch._inductor.config"
        known = [
            (name, code, settings)
            for name, code, settings in CODE_GENERATION
            if all(_find(f"{config}:{key}") is not None or "simdlen" in key for key in settings)
        ]
        for name, _, settings in known:
            if name in self._off:
                self._forced |= settings.keys()
                self._stack.enter_context(_find(config).patch(settings))

        def generate(real: Function, *args: Any, **kwargs: Any) -> Any:
            for name, code, settings in known:
                workaround = _assignments(config, settings)
                self._note(name, "code generation", _find(f"torch._inductor.{code}"), workaround)
            return real(*args, **kwargs)

        self._around("torch._inductor.graph:GraphLowering.codegen", generate)

    def _watch_settings(self) -> None:
        def apply(real: Function, wrapper: Any, options: Message | None) -> Any:
            kept = {}
            for key, value in (options or {}).items():
                name = f"the setting {key}"
                if key not in ("cpu_backend", "fallback_random", "emulate_precision_casts"):
                    is_of_kernels = key.startswith(("cpp", "triton"))
                    self._note(name, "settings of kernels" if is_of_kernels else "settings", None)
                if name not in self._off and key not in self._forced:
                    kept[key] = value
            return real(wrapper, kept)

        self._around("torch:_TorchCompileInductorWrapper.apply_options", apply)

    def _watch_lowerings(self) -> None:
        lowering = _find("torch._inductor.lowering")

        def call(real: Function, graph: Any, operator: Any, args: Any, kwargs: Any) -> Any:
            packet = getattr(operator, "overloadpacket", None)
            if packet is None:
                return real(graph, operator, args, kwargs)
            if {f"lowering of {packet}", f"decomposition of {packet}"} & self._off:
                fallback = lowering.fallback_handler(operator, add_to_fallback_set=False)
                return fallback(*args, **kwargs)
            if operator in lowering.lowerings and operator not in lowering.fallbacks:
                workaround = (
                    f"import torch._inductor.lowering as low; op = torch.ops.{operator}; "
                    "low.lowerings[op] = low.fallback_handler(op)"
                )
                code = lowering.lowerings[operator]
                self._note(f"lowering of {packet}", "lowerings", code, workaround)
            return real(graph, operator, args, kwargs)

        self._around("torch._inductor.graph:GraphLowering.call_function", call)

    def _watch_passes(self) -> None:
        def apply_pattern(real: Function, entry: Any, *args: Any, **kwargs: Any) -> Any:
            code = _unwrapped(getattr(entry, "handler", entry.extra_check))
            label = getattr(entry, "pattern_name", None) or getattr(code, "__name__", "")
            if f"the pattern {label}" not in self._off:
                self._note(f"the pattern {label}", "patterns", code)
                real(entry, *args, **kwargs)

        def apply_pass(real: Function, observer: Any, function: Function) -> Any:
            name = f"the pass {observer.passname}"
            if name in self._off:
                return None
            before, is_idle = str(observer.gm.graph), False
            try:
                result = real(observer, function)
                is_idle = str(observer.gm.graph) == before
                return result
            finally:
                config, setting = "torch._inductor.config", {"disabled_passes": observer.passname}
                has_switch = _find(f"{config}:disabled_passes") is not None
                if not is_idle:
                    self._note(name, "passes", function, _assignments(config, setting) * has_switch)

        def apply_round(name: str, real: Function, graph: Any, *args: Any, **kwargs: Any) -> Any:
            if name in self._off:
                return graph
            self._note(name, "rounds of passes", real)
            return real(graph, *args, **kwargs)

        for function, words in ROUNDS.items():
            handler = functools.partial(apply_round, f"the {words} passes")
            self._around(f"torch._inductor.compile_fx:_recursive_{function}_passes", handler)
        for kind in ("Lowering", "Graph", "Replacement"):
            self._around(f"torch._inductor.pattern_matcher:{kind}PatternEntry.apply", apply_pattern)
        observer = "torch.fx.passes.graph_transform_observer:GraphTransformObserver"
        for method in ("apply_gm_pass", "apply_graph_pass"):
            self._around(f"{observer}.{method}", apply_pass)

    def _watch_decompositions(self) -> None:
        tracing = "torch.fx.experimental.proxy_tensor"

        def decompose(real: Function, mode: Any, operator: Any, *rest: Any) -> Any:
            table = getattr(mode, "decomposition_table", None)
            table = table or _find(f"{tracing}:CURRENT_DECOMPOSITION_TABLE") or {}
            name = f"decomposition of {getattr(operator, 'overloadpacket', operator)}"
            if name in self._off:
                return NotImplemented
            result = None
            try:
                result = real(mode, operator, *rest)
                return result
            finally:  # after those that it uses, which are the likelier
                if result is not NotImplemented:
                    self._note(name, "decompositions", table.get(operator))

        self._around(f"{tracing}:maybe_handle_decomp", decompose)

    def _watch_aot_autograd(self) -> None:
        config = "torch._functorch.config"
        partitioner, replay = "the partitioner", "the replay of views"
        functional = "functionalization"

        def partition(real: Function, graph: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
            if partitioner not in self._off:
                self._note(partitioner, "the partitioner", real)
                return real(graph, inputs, *args, **kwargs)
            plain = _find("torch._functorch.partitioners:default_partition")
            return plain(graph, inputs, num_fwd_outputs=kwargs["num_fwd_outputs"])

        def compile_(real: Function, *args: Any, **kwargs: Any) -> Any:
            setting = {"view_replay_for_aliased_outputs": False}
            if _find(f"{config}:view_replay_for_aliased_outputs"):
                code = _find("torch._functorch._aot_autograd.functional_utils:gen_alias_from_base")
                self._note(replay, "AOTAutograd", code, _assignments(config, setting))
            # Inductor takes only functional graphs.
            is_optional = "disable_functionalization" in inspect.signature(real).parameters
            if is_optional and not kwargs.get("decompositions"):
                code = _find("torch._subclasses.functional_tensor:FunctionalTensorMode")
                self._note(functional, "AOTAutograd", code)
                kwargs["disable_functionalization"] = functional in self._off
            if "partition_fn" in kwargs:
                kwargs["partition_fn"] = functools.partial(partition, kwargs["partition_fn"])
            return real(*args, **kwargs)

        if replay in self._off:
            self._stack.enter_context(_find(config).patch(view_replay_for_aliased_outputs=False))
        self._around("torch._dynamo.backends.common:aot_module_simplified", compile_)

    def _watch_custom_operators(self) -> None:
        name, config = "auto-functionalization", "torch._inductor.config"
        setting = {"enable_auto_functionalized_v2": False}

        def functionalize(real: Function, *args: Any, **kwargs: Any) -> Any:
            self._note(name, "AOTAutograd", real, _assignments(config, setting))
            return real(*args, **kwargs)

        if name in self._off:
            self._forced |= setting.keys()
            self._stack.enter_context(_find(config).patch(setting))
        module = "torch._higher_order_ops.auto_functionalize"
        self._around(f"{module}:do_auto_functionalize_v2", functionalize)

    def _watch_capture(self) -> None:
        config = "torch._dynamo.config"

        def compile_(real: Function, *args: Any, **kwargs: Any) -> Any:
            given = [key for key in CAPTURES if _find(f"{config}:{key}")]
            for key in given:
                workaround = _assignments(config, {key: False})
                self._note(f"the setting {key}", "settings of Dynamo", None, workaround)
            with _find(config).patch({k: False for k in given if f"the setting {k}" in self._off}):
                return real(*args, **kwargs)

        self._around("torch._dynamo.convert_frame:_compile", compile_)

    def _watch_guards(self) -> None:
        name = "a missing guard"

        def build(real: Function, manager: Any, *args: Any, **kwargs: Any) -> None:
            real(manager, *args, **kwargs)
            root = getattr(getattr(manager, "guard_manager", None), "root", None)
            if root is None:
                return

            def passes(_: object) -> bool:
                self._note(name, "guards", _find("torch._dynamo.guards:GuardBuilder"))
                return name not in self._off

            # Guards of this kind run last, so only when the graph would be used again.
            with contextlib.suppress(TypeError):  # an older PyTorch
                root.add_epilogue_lambda_guard(passes, [name], None)

        self._around("torch._dynamo.guards:CheckFunctionManager.__init__", build)


@contextlib.contextmanager
def watched(off: list[str] | None) -> Iterator[Callable[[], list[Message]]]:
    """Gives the `Suspect`s of observations/observation.h. With None it does nothing."""
    if off is None:
        yield list
        return
    torch._dynamo.reset()
    with contextlib.ExitStack() as stack:
        yield Watch(off, stack).suspects

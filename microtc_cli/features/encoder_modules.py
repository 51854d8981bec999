"""Reading the chain of modules that a sentence-transformers model states in `modules.json`.

The chain that can be followed is a Transformer, a Pooling, and then any Dense and Normalize
layers. Any other is refused, because leaving a step out would silently give other vectors.
"""

from pathlib import PurePosixPath
from typing import Any, NamedTuple

import msgspec
import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.features.encoder_settings import (
    ACTIVATIONS,
    POOLED_OUTPUT,
    WEIGHT_TYPE,
    Dense,
    Layer,
    Normalize,
    Pooling,
)
from microtc_cli.features.pretrained import PretrainedFiles, import_encoder_library

# A config says either `"pooling_mode": "cls"` or, if it is older, `"pooling_mode_cls_token": true`.
# Several of the older switches are concatenated in this order.
_POOLING_BY_MODE: dict[str, Pooling] = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean": "weightedmean_tokens",
    "lasttoken": "lasttoken",
}


class Module(msgspec.Struct, frozen=True):
    """An entry of `modules.json`.

    Attributes:
        type: The full name of its class, such as "sentence_transformers.models.Dense".
        path: The folder of its files, inside the model's.
    """

    type: str
    path: str = ""

    @property
    def kind(self) -> str:
        """The short name of a class of sentence-transformers, or the full name of another's."""
        if self.type.startswith("sentence_transformers."):
            return self.type.rpartition(".")[2]
        return self.type

    def file(self, name: str) -> str:
        """Return the path of one of its files, inside the model's folder."""
        return str(PurePosixPath(self.path, name))


# What a model without `modules.json` is taken to have. Without a pooling config, that is the mean.
_USUAL_MODULES = [Module("Transformer"), Module("Pooling", "1_Pooling")]


class PoolingSteps(NamedTuple):
    """The steps from tokens' vectors to a text's. `EncoderSettings` explains the fields."""

    pooling: tuple[Pooling, ...] = ("mean_tokens",)
    pools_prefix: bool = True
    layers: tuple[Layer, ...] = ()


def read_modules(files: PretrainedFiles) -> list[Module]:
    """List a model's modules, of which the first is its Transformer."""
    data = files.read("modules.json")
    if data is None:
        return _USUAL_MODULES
    try:
        modules = msgspec.json.decode(data, type=list[Module])
    except msgspec.DecodeError as error:
        raise _refusal(files, f"its modules.json is no list of modules ({error})") from None

    if not modules or modules[0].kind != "Transformer":
        raise _unsupported_chain(files, modules)
    for module in modules:
        folder = PurePosixPath(module.path)
        if folder.is_absolute() or ".." in folder.parts:
            raise _refusal(files, f"its modules.json names a folder outside it, {module.path}")
    return modules


def read_pooling_steps(files: PretrainedFiles, modules: list[Module]) -> PoolingSteps:
    """Read the modules after the Transformer, for a graph that gives a vector for each token."""
    if len(modules) < 2 or modules[1].kind != "Pooling":
        raise _unsupported_chain(files, modules)

    config_path = modules[1].file("config.json")
    config = files.read_json(config_path)
    if not config and modules is not _USUAL_MODULES:
        raise _refusal(files, f"its modules.json names a Pooling, but {config_path} is missing")

    layers: list[Layer] = []
    for module in modules[2:]:
        if module.kind == "Dense":
            layers.append(_read_dense(files, module))
        elif module.kind == "Normalize":
            _read_layer_config(files, module)
            layers.append(Normalize())
        else:
            raise _unsupported_chain(files, modules)
    return PoolingSteps(_poolings(files, config), pools_prefix(files, modules), tuple(layers))


def pools_prefix(files: PretrainedFiles, modules: list[Module]) -> bool:
    """Tell whether the tokens of the prefix take part in a model's pooling."""
    for module in modules:
        if module.kind == "Pooling":
            return bool(files.read_json(module.file("config.json")).get("include_prompt", True))
    return True


def _poolings(files: PretrainedFiles, config: dict[str, Any]) -> tuple[Pooling, ...]:
    """Return the poolings that a config states, in either spelling."""
    modes = config.get("pooling_mode")
    if not modes:
        switched_on = [key for key in config if key.startswith("pooling_mode_") and config[key]]
        mode_by_switch = {f"pooling_mode_{name}": mode for mode, name in _POOLING_BY_MODE.items()}
        modes = [mode for switch, mode in mode_by_switch.items() if switch in switched_on]
        modes += [switch for switch in switched_on if switch not in mode_by_switch]
    if not isinstance(modes, list):
        modes = [modes]

    for mode in modes:
        if str(mode) not in _POOLING_BY_MODE:
            raise _refusal(files, f"its pooling {mode!r} is none of {', '.join(_POOLING_BY_MODE)}")
    return tuple(_POOLING_BY_MODE[mode] for mode in modes or ["mean"])


def _read_layer_config(files: PretrainedFiles, module: Module) -> dict[str, Any]:
    """Read the config of a Dense or Normalize layer, which must work on the text's vector."""
    config = files.read_json(module.file("config.json"))
    for key in ("module_input_name", "module_output_name"):
        if config.get(key) not in (None, POOLED_OUTPUT):
            raise _refusal(files, f"its layer {module.path} works on {config[key]}")
    return config


def _read_dense(files: PretrainedFiles, module: Module) -> Dense:
    """Read a Dense layer's activation and weights."""
    config = _read_layer_config(files, module)
    if not config:
        raise _refusal(files, f"{module.file('config.json')} is missing")
    if config.get("use_residual"):
        raise _refusal(files, f"its layer {module.path} has a residual connection")

    class_name = str(config.get("activation_function", "torch.nn.Tanh"))
    activation = class_name.rpartition(".")[2]
    if not class_name.startswith("torch.") or activation not in ACTIVATIONS:
        known = ", ".join(ACTIVATIONS)
        raise _refusal(files, f"its activation {class_name} is none of torch's {known}")

    weights_path = module.file("model.safetensors")
    data = files.read(weights_path)
    if data is None:
        raise _refusal(
            files,
            f"{weights_path} is missing. Weights in pytorch_model.bin are not read, so load the "
            "model with sentence-transformers and save it again",
        )
    safetensors = import_encoder_library("safetensors.numpy")
    try:
        tensors = safetensors.load(data)
        weights = tensors["linear.weight"].astype(WEIGHT_TYPE)
        bias = tensors.get("linear.bias", np.zeros(len(weights))).astype(WEIGHT_TYPE)
    except Exception as error:  # a damaged file, a missing tensor, or a type that numpy lacks
        raise _refusal(files, f"{weights_path} cannot be read ({error})") from None
    return Dense(weights.tobytes(), bias.tobytes(), activation)


def _unsupported_chain(files: PretrainedFiles, modules: list[Module]) -> DataError:
    """Make the error for modules that cannot be followed."""
    kinds = ", ".join(module.kind for module in modules) or "none"
    return _refusal(
        files,
        f"its modules are {kinds}. Only a Transformer, a Pooling, and then Dense and Normalize "
        "layers are supported",
    )


def _refusal(files: PretrainedFiles, reason: str) -> DataError:
    """Make the error for a model that states something that cannot be followed."""
    return DataError(f"The encoder {files.name} cannot be used: {reason}.")

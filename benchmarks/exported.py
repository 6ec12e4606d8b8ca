"""The Keras models that the benchmarks run as SavedModels, exported once into `build/`."""

import sys
from pathlib import Path

from .timing import run_python

_LSTM_UNITS = {"LSTM": 128, "LSTM-512": 512}


def folder(name: str) -> Path:
    return Path(__file__).parent.parent / "build" / "exported" / name


def prepare(name: str) -> None:
    if not (folder(name) / "saved_model.pb").exists():
        run_python(["-m", __name__, name])


def _export(name: str) -> None:
    import keras

    from tests.oracle.saved_models import export_application, export_keras

    if name in _LSTM_UNITS:
        keras.utils.set_random_seed(0)
        layers = [keras.layers.LSTM(_LSTM_UNITS[name]), keras.layers.Dense(10)]
        export_keras(keras.Sequential([keras.Input((None, 32)), *layers]), folder(name))
    else:
        export_application(name, folder(name))


if __name__ == "__main__":
    _export(sys.argv[1])

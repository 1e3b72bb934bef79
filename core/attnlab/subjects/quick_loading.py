"""Opening a small model in NumPy, which saves the seconds that importing PyTorch takes."""

from os import PathLike

import safetensors.numpy

from attnlab.model.counting import parameter_count
from attnlab.model.in_numpy import suits_numpy
from attnlab.resources import asked_device
from attnlab.saved.model_files import read_config, read_files
from attnlab.saved.run import SETTINGS_FILE
from attnlab.saved.word_file import read_words
from attnlab.subjects.finding import model_folder
from attnlab.subjects.hub.files import is_hub_folder
from attnlab.subjects.numpy_model import NumpyModel, numpy_model
from attnlab.subjects.subject import Subject


def in_numpy(model: str | PathLike[str], device: str | None = None) -> NumpyModel | None:
    """None where PyTorch must open it: another kind of model, or a GPU that the user asked for."""
    if (device or asked_device() or "cpu").lower() != "cpu":
        return None
    folder = model_folder(model)
    if is_hub_folder(folder) or (folder / SETTINGS_FILE).exists() or not suits_numpy(read_config(folder)[0]):
        return None
    config, weights, tokenizer = read_files(folder, safetensors.numpy.load)
    if parameter_count(config) != sum(each.size for each in weights.values()):
        return None  # PyTorch's reader names the fault
    opened = numpy_model(folder.name, config, weights, tokenizer, read_words(folder))
    opened.folder = folder
    return opened


def load_quickly(model: str | PathLike[str], device: str | None = None) -> Subject:
    """For short work, for which a GPU would not repay its start."""
    if opened := in_numpy(model, device):
        return opened
    from attnlab.subjects.loading import load_model

    return load_model(model, device)

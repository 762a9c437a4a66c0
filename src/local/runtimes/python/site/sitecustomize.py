"""Makes /opt and /var/task lead to the function's layers and code, in this process only."""

import builtins
import functools
import importlib.machinery
import importlib.util
import io
import os
import subprocess
import sys

layers = os.environ.get("CROWFLY_LAYERS")
# Only what the layers hold: the machine's own /opt may be where Python is installed.
places = {"/opt/" + name: os.path.join(layers, name) for name in (os.listdir(layers) if layers else [])}
places["/var/task"] = os.environ["LAMBDA_TASK_ROOT"]


def on_this_machine(path):
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if isinstance(text, str):
        for place, folder in places.items():
            if text == place or text.startswith(place + "/"):
                return folder + text[len(place) :]
    return path


class WithMappedPath:
    """Not a function, which would turn into a method where a class holds it, as a built-in does not."""

    def __init__(self, call):
        functools.update_wrapper(self, call)

    def __call__(self, *args, **options):
        return self.__wrapped__(*map(on_this_machine, args[:1]), *args[1:], **options)


def needs_lambdas_python(program):
    try:
        with open(program, "rb") as script:
            return script.readline(64).startswith(b"#!/var/lang/bin/python")
    except OSError:
        return False


def start_process(self, args, *rest, start=subprocess.Popen.__init__, **options):
    if isinstance(args, (list, tuple)):
        args = [on_this_machine(arg) for arg in args]
        if args and needs_lambdas_python(args[0]):
            args.insert(0, sys.executable)
    start(self, on_this_machine(args), *rest, **options)


def find_modules(entry):
    folder = on_this_machine(entry)
    if folder == entry:
        raise ImportError
    machinery = importlib.machinery
    return machinery.FileFinder(
        folder,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
    )


builtins.open = io.open = WithMappedPath(io.open)
for name in ("access", "chdir", "listdir", "lstat", "open", "readlink", "scandir", "stat"):
    original = getattr(os, name)
    setattr(os, name, WithMappedPath(original))
    # shutil chooses its methods by looking functions up in these sets.
    for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in able:
            able.add(getattr(os, name))
subprocess.Popen.__init__ = start_process
sys.path_hooks.insert(0, find_modules)

if "CROWFLY_PYTHON_PRELOAD" in os.environ:
    preload = importlib.util.spec_from_file_location("crowfly_preload", os.environ["CROWFLY_PYTHON_PRELOAD"])
    preload.loader.exec_module(importlib.util.module_from_spec(preload))

"""Lambda's Python runtime, as a handler sees it. ../../environment.ts describes the protocol."""

import decimal
import importlib
import json
import logging
import os
import signal
import sys
import threading
import time
import traceback
import types

mark = sys.argv.pop()
# Private copies, which neither the handler nor its children read or close.
requests = os.fdopen(os.dup(0), encoding="utf-8")
messages = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(1, 2)
request_id = ""


class RuntimeFailure(Exception):
    def __init__(self, name, message):
        super().__init__(message)
        self.error_type = "Runtime." + name


class Context:
    def __init__(self, request):
        self.aws_request_id = request["requestId"]
        self.invoked_function_arn = request["invokedArn"]
        self.function_name = os.environ["AWS_LAMBDA_FUNCTION_NAME"]
        self.function_version = os.environ["AWS_LAMBDA_FUNCTION_VERSION"]
        self.memory_limit_in_mb = os.environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"]
        self.log_group_name = os.environ["AWS_LAMBDA_LOG_GROUP_NAME"]
        self.log_stream_name = os.environ["AWS_LAMBDA_LOG_STREAM_NAME"]
        self.identity = types.SimpleNamespace(cognito_identity_id=None, cognito_identity_pool_id=None)
        given = json.loads(request.get("clientContext", "null"))
        self.client_context = given and types.SimpleNamespace(**{"client": None, "custom": None, "env": None, **given})
        self._deadline = request["deadline"]

    def get_remaining_time_in_millis(self):
        return max(0, int(self._deadline - time.time() * 1000))


def send(kind, payload=None):
    messages.write(mark + json.dumps({"kind": kind, "payload": payload}) + "\n")
    messages.flush()


def fail(kind, error):
    error_type = error.error_type if isinstance(error, RuntimeFailure) else type(error).__name__
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    trace = traceback.format_list(frames)
    print("[ERROR] %s: %s\nTraceback (most recent call last):\n%s" % (error_type, error, "".join(trace)), end="")
    described = {"errorMessage": str(error), "errorType": error_type, "requestId": request_id, "stackTrace": trace}
    send(kind, json.dumps(described))


def format_log():
    def add_request_id(record):
        record.aws_request_id = request_id
        return True

    layout = "[%(levelname)s]\t%(asctime)s.%(msecs)03dZ\t%(aws_request_id)s\t%(message)s"
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(logging.Formatter(layout, "%Y-%m-%dT%H:%M:%S"))
    handler.addFilter(add_request_id)
    logging.getLogger().addHandler(handler)


def load_handler():
    path, _, name = os.environ["_HANDLER"].rpartition(".")
    if not path:
        raise RuntimeFailure("MalformedHandlerName", "Bad handler '%s'" % name)
    try:
        module = importlib.import_module(path.replace("/", "."))
    except ImportError as error:
        raise RuntimeFailure("ImportModuleError", "Unable to import module '%s': %s" % (path, error))
    except SyntaxError as error:
        raise RuntimeFailure("UserCodeSyntaxError", "Syntax error in module '%s': %s" % (path, error))
    if not hasattr(module, name):
        raise RuntimeFailure("HandlerNotFound", "Handler '%s' missing on module '%s'" % (name, path))
    return getattr(module, name)


def plain_value(value):
    if isinstance(value, decimal.Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, bytes):
        return value.decode()
    raise RuntimeFailure("MarshalError", "Unable to marshal response: %s is not JSON serializable" % type(value).__name__)


def end_with_parent(parent):
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)


def main():
    global request_id
    sys.path[0] = os.environ["LAMBDA_TASK_ROOT"]
    format_log()
    if os.name == "posix":
        threading.Thread(target=end_with_parent, args=[os.getppid()], daemon=True).start()
    try:
        handler = load_handler()
    except Exception as error:
        return fail("fatal", error)
    send("loaded")
    for line in requests:
        request = json.loads(line)
        request_id = request["requestId"]
        try:
            send("result", json.dumps(handler(json.loads(request["event"]), Context(request)), default=plain_value))
        except Exception as error:
            fail("error", error)
    if os.name == "posix":
        os.killpg(0, signal.SIGKILL)


main()

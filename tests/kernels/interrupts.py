"""Raises KeyboardInterrupt at one chosen point of the kernels' own code."""

import itertools
import sys
import threading
from pathlib import Path

import opwright_kernels
from opwright_runtime import errors
from opwright_runtime.calls import state

OUR_CODE = (str(Path(opwright_kernels.__file__).parent), state.__file__)


def is_interrupted(call, point):
    """Python runs a signal's handler as a function starts or a builtin returns."""
    points = itertools.count()

    def interrupt(frame, event, _):
        code = frame.f_code
        # Closing a generator counts as a call too, but can't raise.
        is_inside = code.co_filename.startswith(OUR_CODE) and code.co_name[0] != "<"
        if is_inside and event in ("call", "c_return") and next(points) == point:
            raise KeyboardInterrupt

    previous = sys.getprofile()
    sys.setprofile(interrupt)
    try:
        call()
    except KeyboardInterrupt:
        return True
    except errors.DeadlineExceededError:
        pass
    finally:
        sys.setprofile(previous)
    return False


def in_another_thread(call):
    """The result. A lock that this thread still held would block the call."""
    results = []
    thread = threading.Thread(target=lambda: results.append(call()), daemon=True)
    thread.start()
    thread.join(30)
    assert results, "the call hangs, or failed"
    return results[0]

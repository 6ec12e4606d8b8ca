import re

import pytest

import opwright_tf as ops
from opwright_runtime import Session, errors


def refused(message, error=errors.InvalidArgumentError):
    return pytest.raises(error, match=f"^{re.escape(message)}$")


def placeholder(graph, name="x", dtype="float32", shape=None):
    return ops.Placeholder(graph, dtype=dtype, shape=shape, name=name)


def run(fetch, feeds=None):
    graph = getattr(fetch, "node", fetch).graph
    return Session(graph).run([fetch], feeds)[0].tolist()


def names(nodes):
    return [node.name for node in nodes]


def int_queue(graph, **attrs):
    return ops.FIFOQueueV2(graph, component_types=["int32"], shapes=[[]], **attrs)


def dequeue(queue):
    return ops.QueueDequeueV2(queue.graph, queue, component_types=["int32"])


def enqueue(queue, value):
    return ops.QueueEnqueueV2(queue.graph, queue, [value])

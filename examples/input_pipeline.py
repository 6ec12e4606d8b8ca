"""Two threads fill a shuffle queue while the main thread takes batches from it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors

EXAMPLES = 100


def main() -> None:
    graph = Graph()
    types = ["float32", "int32"]
    queue = ops.RandomShuffleQueueV2(
        graph,
        component_types=types,
        shapes=[[4], []],
        capacity=40,
        min_after_dequeue=16,
    )
    features = ops.Placeholder(graph, dtype="float32", shape=[4])
    label = ops.Placeholder(graph, dtype="int32", shape=[])
    enqueue = ops.QueueEnqueueV2(graph, queue, [features, label])
    close = ops.QueueCloseV2(graph, queue)
    batch = ops.QueueDequeueUpToV2(graph, queue, 16, component_types=types)
    batch_features, batch_labels = batch.outputs.components
    scaled = ops.Mul(graph, batch_features, 1 / EXAMPLES)

    seen: list[int] = []
    # The session closes first, so an error here can't leave a producer blocked.
    with ThreadPoolExecutor(3) as threads, Session(graph) as session:

        def produce(numbers: range) -> None:
            for number in numbers:
                session.run([enqueue], {features: [number] * 4, label: number})

        def fill() -> None:
            try:
                list(threads.map(produce, [range(n, EXAMPLES, 2) for n in (0, 1)]))
            finally:
                session.run([close])

        filling = threads.submit(fill)
        while True:
            try:
                rows, labels = session.run([scaled, batch_labels], timeout=60)
            except errors.OutOfRangeError:  # closed and empty
                break
            np.testing.assert_allclose(rows[:, 0] * EXAMPLES, labels, rtol=1e-5)
            print(f"A batch of {len(labels)}: {labels}")
            seen += labels.tolist()
        filling.result()
    assert sorted(seen) == list(range(EXAMPLES))
    print(f"Each of the {EXAMPLES} examples came once.")


if __name__ == "__main__":
    main()

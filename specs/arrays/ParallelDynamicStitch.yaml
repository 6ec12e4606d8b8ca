name: ParallelDynamicStitch
extends: DynamicStitch
summary: Is `DynamicStitch`, except that TensorFlow may keep any of the slices with one index.

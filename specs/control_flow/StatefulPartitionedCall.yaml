name: StatefulPartitionedCall
extends: PartitionedCall
summary: Calls a function of the graph that may have state or effects.
stateful: true
kernel: opwright_kernels.control_flow.functions:stateful_call

name: EveryAttr
summary: Repeats the rows of each tensor, and holds an attr of every type.
inputs:
  parts: {dtype: T, count: N, shape: [_, C], doc: The tensors.}
  bias: {dtype: T, shape: [C], optional: true, metadata: {unit: volt}}
outputs:
  repeated: {dtype: T, count: N}
  total: {dtype: int64, shape: []}
attrs:
  T: {type: dtype, choices: [floats, int32], kernel_dtypes: [float32, int32]}
  N: {type: int, minimum: 1}
  times: {type: int, minimum: 1, doc: How often.}
  rate: {type: float, default: 1e-3}
  flag: {type: bool, default: false}
  mode: {type: string, choices: [exact, fast], default: exact}
  kind: {type: dtype, default: int32}
  frame: {type: shape, default: [2, null]}
  table: {type: tensor, default: {dtype: uint8, value: [1, 2]}}
  body: {type: func, optional: true}
  lambda: {type: list(int), default: [1, 2]}
kernel: frozen_ops_kernels.custom:every_attr
shape_function: frozen_ops_kernels.custom:every_attr_shape
metadata: {owner: signals}
examples:
  - inputs: {parts: [[[1.0, 2.0]]], bias: [10.0, 20.0]}
    attrs: {times: 2}
    outputs: {repeated: [[[11, 22], [11, 22]]], total: 1}

"""A small model for each of Keras's standard layers. Needs Keras."""

from functools import partial

import numpy as np

ROW, SERIES, IMAGE, VOLUME = (6,), (5, 4), (8, 8, 3), (4, 6, 6, 2)
_BY_RANK = {"1D": SERIES, "2D": IMAGE, "3D": VOLUME}
_ACTIVATIONS = [
    "celu",
    "elu",
    "exponential",
    "gelu",
    "glu",
    "hard_shrink",
    "hard_sigmoid",
    "hard_silu",
    "hard_tanh",
    "leaky_relu",
    "log_sigmoid",
    "log_softmax",
    "mish",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "silu",
    "soft_shrink",
    "softmax",
    "softplus",
    "softsign",
    "sparse_plus",
    "sparse_sigmoid",
    "sparsemax",
    "squareplus",
    "tanh",
    "tanh_shrink",
]


def cases():
    """By name: a function from inputs to outputs, and an example of each input."""
    from keras import layers

    groups = (_core, _spatial, _recurrent, _attention, _preprocessing)
    return {name: case for group in groups for name, *case in group(layers)}


def _floats(*shapes):
    rng = np.random.default_rng(0)
    return [rng.normal(0, 1, (3, *shape)).astype("float32") for shape in shapes]


def _tokens():
    return [np.int32([[3, 1, 4, 1, 5], [2, 6, 0, 0, 0], [7, 0, 0, 0, 0]])]


def _one(layer, shape, label=""):
    return f"{type(layer).__name__} {label}".strip(), layer, _floats(shape)


def _chain(*steps):
    def apply(x):
        for step in steps:
            x = step(x)
        return x

    return apply


def _listed(layer, **options):
    return lambda *inputs: layer(list(inputs), **options)


def _core(layers):
    for name in _ACTIVATIONS:
        yield _one(layers.Activation(name), ROW, name)
    for name in [
        "BatchNormalization",
        "LayerNormalization",
        "UnitNormalization",
        "ELU",
        "ReLU",
        "RMSNormalization",
        "LeakyReLU",
        "PReLU",
        "Softmax",
        "Flatten",
        "Identity",
        "Masking",
        "ActivityRegularization",
    ]:
        yield _one(getattr(layers, name)(), SERIES)
    for name in ["Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"]:
        yield _one(getattr(layers, name)(0.5), ROW)
    for name in [
        "Add",
        "Subtract",
        "Multiply",
        "Average",
        "Maximum",
        "Minimum",
        "Concatenate",
    ]:
        yield name, _listed(getattr(layers, name)()), _floats(ROW, ROW)
    yield "Dot", _listed(layers.Dot(2, normalize=True)), _floats(SERIES, SERIES)
    yield "Embedding", layers.Embedding(8, 3), _tokens()
    yield _one(layers.Dense(3), SERIES)
    yield _one(layers.EinsumDense("abc,cde->abde", (5, 2, 3), bias_axes="e"), SERIES)
    yield _one(layers.GroupNormalization(2), SERIES)
    yield _one(layers.SpectralNormalization(layers.Dense(3)), ROW)
    yield _one(layers.ReLU(2.0, 0.1, 0.5), ROW, "with a threshold")
    yield _one(layers.Permute((2, 1)), SERIES)
    yield _one(layers.RepeatVector(2), ROW)
    yield _one(layers.Reshape((2, -1)), SERIES)


def _spatial(layers):
    for rank, shape in _BY_RANK.items():

        def make(name, *arguments, label="", rank=rank, shape=shape, **options):
            layer = getattr(layers, name.format(rank))(*arguments, **options)
            return _one(layer, shape, label)

        for name in ("Conv{}", "Conv{}Transpose"):
            yield make(name, 4, 2)
            yield make(name, 4, 3, strides=2, padding="same", label="strided")
        yield make("Conv{}", 4, 2, dilation_rate=2, label="dilated")
        for name in ("MaxPooling{}", "AveragePooling{}"):
            yield make(name, 2)
            yield make(name, 3, strides=2, padding="same", label="padded")
            yield make("Global" + name)
            yield make("Adaptive" + name, 2)
        for name in ("Cropping{}", "ZeroPadding{}"):
            yield make(name, 1)
        yield make("UpSampling{}")
        yield make("SpatialDropout{}", 0.5)
        if rank != "3D":
            yield make("SeparableConv{}", 4, 2)
            yield make("DepthwiseConv{}", 2, depth_multiplier=2)
        yield _one(getattr(layers, f"ConvLSTM{rank}")(2, 2), (3, *shape))
    yield _one(layers.Conv1D(4, 2, padding="causal"), SERIES, "causal")
    for method in ("bilinear", "bicubic", "lanczos3"):
        yield _one(layers.UpSampling2D(interpolation=method), IMAGE, method)


def _recurrent(layers):
    for kind in (layers.SimpleRNN, layers.GRU, layers.LSTM):
        yield _one(kind(3), SERIES)
        yield _one(kind(3, return_sequences=True, return_state=True), SERIES, "states")
        yield _one(kind(3, go_backwards=True, unroll=True), SERIES, "unrolled")
        yield _one(kind(3, dropout=0.2, recurrent_dropout=0.1), SERIES, "dropout")
        both = layers.Bidirectional(kind(3, return_sequences=True))
        masked = _chain(layers.Embedding(8, 4, mask_zero=True), both, kind(2))
        yield f"{kind.__name__} masked, both ways", masked, _tokens()
    yield _one(layers.GRU(3, reset_after=False), SERIES, "reset before")
    yield _one(layers.RNN([layers.LSTMCell(3), layers.GRUCell(2)]), SERIES, "stacked")
    yield _one(layers.TimeDistributed(layers.Conv2D(2, 3)), (2, *IMAGE))


def _attention(layers):
    pair = _floats(SERIES, SERIES)
    for causal in (False, True):
        label = " causal" * causal
        for layer in (layers.Attention(use_scale=True), layers.AdditiveAttention()):
            call = _listed(layer, use_causal_mask=causal)
            yield type(layer).__name__ + label, call, pair
        for layer in (
            layers.MultiHeadAttention(2, 3),
            layers.GroupQueryAttention(3, 4, 2),
        ):

            def attend(query, value, layer=layer, causal=causal):
                return layer(query, value, use_causal_mask=causal)

            yield type(layer).__name__ + label, attend, pair


def _preprocessing(layers):
    yield _one(layers.Rescaling(0.5, 1), IMAGE)
    yield _one(layers.Normalization(mean=1.0, variance=2.0), ROW)
    yield _one(layers.CenterCrop(4, 6), IMAGE)
    yield _one(layers.Discretization([-1.0, 0.0, 0.5]), ROW)
    for method in ("bilinear", "nearest", "bicubic"):
        yield _one(layers.Resizing(5, 11, interpolation=method), IMAGE, method)
    for layer in (
        layers.RandomFlip(),
        layers.RandomRotation(0.1),
        layers.RandomCrop(4, 4),
    ):
        yield type(layer).__name__, partial(layer, training=False), _floats(IMAGE)
    yield _one(layers.STFTSpectrogram("log", 8, 4, 8, window=None), (32, 1))
    yield _one(layers.AutoContrast(), IMAGE)
    for mode in ("one_hot", "multi_hot", "count"):
        encoding = layers.CategoryEncoding(8, output_mode=mode)
        yield f"CategoryEncoding {mode}", encoding, _tokens()
    yield "IntegerLookup", layers.IntegerLookup(vocabulary=[4, 1, 7]), _tokens()
    words = [np.array([[b"to", b"be"], [b"or", b"not"], [b"", b"to"]], object)]
    yield "StringLookup", layers.StringLookup(vocabulary=["be", "to"]), words
    yield "Hashing", layers.Hashing(1000), words
    texts = [np.array([[b"To be, or NOT to be?"], [b""], [b" (be)\tquick"]], object)]
    for mode in ("int", "multi_hot", "count"):
        vectors = layers.TextVectorization(output_mode=mode, vocabulary=["be", "to"])
        yield f"TextVectorization {mode}", vectors, texts
    pairs = layers.TextVectorization(ngrams=2, vocabulary=["be", "to be"])
    yield "TextVectorization ngrams", pairs, texts
    yield "Hashing integers", layers.Hashing(1000), [np.int64([[1], [-7], [2**40]])]
    yield _one(layers.MelSpectrogram(64, 32, num_mel_bins=8), (256,))

"""The LSTM classifier and its parts. A network takes `Sequences.padded` ids and gives logits."""

from dataclasses import dataclass
from typing import Any, Literal

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from tweetmood.model.network import Floats, Lstm, Network, quantised

Tensor = Any

VECTOR_SIZE = 0.4  # The root mean square of `standardised` vectors.


@dataclass(frozen=True)
class LstmShape:
    units: int = 64
    bidirectional: bool = True
    pooling: Literal["max", "last"] = "max"  # The kernel serves "max".
    frozen: bool = False
    spatial_dropout: float = 0.1
    input_dropout: float = 0.0
    recurrent_dropout: float = 0.0
    dropout: float = 0.2


def build_network(shape: LstmShape, vectors: Floats, classes: int) -> Any:
    ids = keras.Input((None,), dtype="int32")
    states = recurrent(shape, embedded(shape, vectors, ids), ids)
    if shape.pooling == "max":
        features = ops.max(layers.Lambda(_below_every_state)([states, ids]), axis=1)
    else:
        features = layers.Lambda(_last, arguments={"units": shape.units})([states, ids])
    return classifier(shape, ids, features, classes)


def embedded(shape: LstmShape, vectors: Floats, ids: Tensor) -> Tensor:
    table = layers.Embedding(*vectors.shape, weights=[vectors], name="vectors")
    table.trainable = not shape.frozen
    return layers.SpatialDropout1D(shape.spatial_dropout)(table(ops.maximum(ids, 0)))


def recurrent(shape: LstmShape, inputs: Tensor, ids: Tensor) -> Tensor:
    """[text, token, direction * unit]. Padding always comes last, so no step needs a mask."""

    def lstm(name: str) -> Any:
        return layers.LSTM(
            shape.units, return_sequences=True, use_cudnn=False, name=name,
            dropout=shape.input_dropout, recurrent_dropout=shape.recurrent_dropout,
        )  # fmt: skip

    forward = lstm("forward")(inputs)
    if not shape.bidirectional:
        return forward
    backward = lstm("backward")(layers.Lambda(_reversed)([inputs, ids]))
    return ops.concatenate([forward, layers.Lambda(_reversed)([backward, ids])], axis=-1)


def classifier(shape: LstmShape, ids: Tensor, features: Tensor, classes: int) -> Any:
    dropped = layers.Dropout(shape.dropout, name="features")(features)
    return keras.Model(ids, layers.Dense(classes, name="head")(dropped))


def features_of(model: Any) -> Any:
    """The model without its head."""
    return keras.Model(model.input, model.get_layer("features").output)


def seed_weights(seed: int) -> None:
    """Fix the first weights and the dropout of the networks built from now on."""
    keras.utils.set_random_seed(seed)


def standardised(vectors: Floats) -> Floats:
    """Centred, and all of one length: a trained vector's length tells only how common a word is."""
    centred = vectors - vectors.mean(axis=0)
    sizes = np.sqrt(np.square(centred).mean(axis=1, keepdims=True))
    return np.asarray(centred * VECTOR_SIZE / np.maximum(sizes, 1e-9), np.float32)


def to_served(model: Any) -> Network:
    directions = tuple(
        Lstm(*layer.get_weights())
        for name in ("forward", "backward")
        for layer in model.layers
        if layer.name == name
    )
    (vectors,) = model.get_layer("vectors").get_weights()
    return Network(*quantised(vectors), directions, *model.get_layer("head").get_weights())


def from_served(network: Network, frozen: bool = False) -> Any:
    shape = LstmShape(network.units, len(network.directions) == 2, frozen=frozen)
    model = build_network(shape, network.vectors, len(network.head_bias))
    for name, lstm in zip(("forward", "backward"), network.directions, strict=False):
        model.get_layer(name).set_weights(list(lstm))
    model.get_layer("head").set_weights([network.head, network.head_bias])
    return model


def _lengths(ids: Tensor) -> Tensor:
    return tf.reduce_sum(tf.cast(ids >= 0, tf.int32), axis=1)


def _reversed(arguments: list[Tensor]) -> Tensor:
    """As `tf.reverse_sequence`, which copies number by number and not row by row."""
    values, ids = arguments
    steps, lengths = tf.range(tf.shape(ids)[1]), _lengths(ids)[:, None]
    order = tf.where(steps < lengths, lengths - 1 - steps, steps)

    def reverse(rows: Tensor) -> Tensor:
        return tf.gather(rows, order, batch_dims=1)

    return tf.custom_gradient(lambda rows: (reverse(rows), reverse))(values)  # It undoes itself.


def _below_every_state(arguments: list[Tensor]) -> Tensor:
    states, ids = arguments
    return states - 2 * tf.cast(ids < 0, states.dtype)[:, :, None]


def _last(arguments: list[Tensor], units: int) -> Tensor:
    states, ids = arguments
    forward = tf.gather(states[:, :, :units], _lengths(ids) - 1, batch_dims=1)
    return tf.concat([forward, states[:, 0, units:]], axis=-1)

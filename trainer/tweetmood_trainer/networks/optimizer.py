"""One training step: Adam for the network, and AdaGrad for just the word vectors in the batch.

Keras's Adam would update every row of the embedding at every step, which costs more than the LSTM.
"""

from typing import Any

import keras
import tensorflow as tf

Tensor = Any

_FIRST_SQUARES = 1e-3  # Keeps a word's first, noisy gradients from moving it far.


class Optimizer:
    def __init__(self, model: Any, learning_rate: float, vector_rate: float) -> None:
        self._model, self._rates = model, (learning_rate, vector_rate)
        self._tables = [w for w in model.trainable_weights if w.name == "embeddings"]
        self._others = [w for w in model.trainable_weights if w.name != "embeddings"]
        self._squares = [tf.Variable(tf.fill(t.shape[:1], _FIRST_SQUARES)) for t in self._tables]
        self._adam = keras.optimizers.Adam(learning_rate, beta_2=0.99, global_clipnorm=1.0)
        self._adam.build(self._others)
        batch = tf.TensorSpec((None, None), tf.int32), tf.TensorSpec((None, None), tf.float32)
        self.step = tf.function(
            self._step, input_signature=(*batch, tf.TensorSpec(())), autograph=False
        )

    @property
    def variables(self) -> list[Any]:
        """All that a run needs to go on from where it is."""
        return [*self._model.variables, *self._adam.variables, *self._squares]

    def _step(self, ids: Tensor, targets: Tensor, pace: Tensor) -> Tensor:
        """Learn from weighted `targets` at `pace` times the full rates. Returns the logits."""
        with tf.GradientTape() as tape:
            logits = self._model(ids, training=True)
            loss = -tf.reduce_mean(tf.reduce_sum(targets * tf.nn.log_softmax(logits), axis=1))
        of_others, of_tables = tape.gradient(loss, (self._others, self._tables))
        self._adam.learning_rate.assign(self._rates[0] * pace)
        self._adam.apply(of_others, self._others)
        for table, squares, gradient in zip(self._tables, self._squares, of_tables, strict=True):
            words, places = tf.unique(gradient.indices)
            rows = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(words))
            rows *= tf.cast(tf.shape(ids)[0], tf.float32)  # The same at any batch size.
            sums = tf.gather(squares, words) + tf.reduce_mean(rows**2, axis=1)
            squares.scatter_update(tf.IndexedSlices(sums, words))
            moves = rows * (self._rates[1] * pace * tf.math.rsqrt(sums))[:, None]
            table.value.scatter_sub(tf.IndexedSlices(moves, words))
        return logits

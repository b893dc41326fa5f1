"""Two graph-attention layers, mean pooling and two dense layers, with SELU."""

from harness.neural.layers import Tensor, keras, mean_pool, tf

from .inputs import KINDS, RelationBatch


class GAT(keras.Model):
    def __init__(self, classes: int, units: int) -> None:
        super().__init__()
        self.attentions = [Attention(units), Attention(units)]
        self.hidden = keras.layers.Dense(units // 2, "selu", kernel_initializer="lecun_normal")
        self.classifier = keras.layers.Dense(classes)

    def call(self, graph: RelationBatch) -> Tensor:
        values = graph.features
        for attention in self.attentions:
            values = tf.nn.selu(attention(values, graph))
        pooled = tf.concat([mean_pool(values, graph.sizes), graph.context], axis=1)
        return self.classifier(self.hidden(pooled))


class Attention(keras.layers.Layer):
    """One head. A pair's score depends on both nodes and on the kind of their relation."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.message = keras.layers.Dense(units, kernel_initializer="lecun_normal")
        self.node_scores = keras.layers.Dense(2, use_bias=False)
        self.kind_scores = self.add_weight((KINDS,), "zeros")

    def call(self, values: Tensor, graph: RelationBatch) -> Tensor:
        messages = self.message(values)
        as_target, as_source = tf.unstack(self.node_scores(messages), axis=1)
        scores = tf.nn.leaky_relu(
            tf.gather(as_target, graph.targets)
            + tf.gather(as_source, graph.sources)
            + tf.gather(self.kind_scores * 1.0, graph.kinds)
        )
        highest = tf.stop_gradient(tf.math.segment_max(scores, graph.targets))
        weights = tf.exp(scores - tf.gather(highest, graph.targets))
        weights /= tf.gather(tf.math.segment_sum(weights, graph.targets), graph.targets)
        return tf.math.segment_sum(
            weights[:, None] * tf.gather(messages, graph.sources), graph.targets
        )

"""Two graph-attention layers, mean pooling and two dense layers, with SELU."""

from collections.abc import Callable

from harness.neural.layers import Module, Tensor, attend, keras, mean_pool, tf

from .inputs import KINDS, RelationBatch


class GAT(Module):
    def __init__(self, classes: int, units: int) -> None:
        super().__init__()
        self.attentions = [Attention(units), Attention(units)]
        self.hidden = keras.layers.Dense(units // 2, "selu", kernel_initializer="lecun_normal")
        self.classifier = keras.layers.Dense(classes)

    def call(self, graph: RelationBatch) -> Tensor:
        values = graph.features
        for attention in self.attentions:
            values = selu(attention(values, graph))
        pooled = tf.concat([mean_pool(values, graph.sizes), graph.context], axis=1)
        return self.classifier(self.hidden(pooled))


@tf.custom_gradient
def selu(values: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """TensorFlow's own gradient takes seven passes over the values, and this one takes one."""
    outputs = tf.nn.selu(values)
    return outputs, lambda back: tf.raw_ops.SeluGrad(gradients=back, outputs=outputs)


class Attention(Module):
    """One head. A pair's score depends on both nodes and on the kind of their relation."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.message = keras.layers.Dense(units, kernel_initializer="lecun_normal")
        self.node_scores = keras.layers.Dense(2, use_bias=False)
        self.kind_scores = self.add_weight((KINDS,), "zeros")

    def call(self, values: Tensor, graph: RelationBatch) -> Tensor:
        messages = self.message(values)
        terms = self.node_scores(messages), tf.convert_to_tensor(self.kind_scores)
        return attend(messages, *terms, graph.starts, graph.sources, graph.kinds)

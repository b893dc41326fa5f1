"""Write StellarGraph's outputs for small graphs under known weights.

Run it in the reference environment, which `python -m benchmarks.environments` sets up:

    benchmarks/.work/reference/bin/python -m tests.neural.golden.generate
"""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import stellargraph as sg

from benchmarks.reference.networks import dgcnn, gcn, stellar_graph
from tests.neural.golden.weights import seeded_weights

K = 12
GRAPHS = [
    (1, []),
    (2, [(0, 1)]),
    (3, [(0, 1), (0, 2), (1, 2)]),
    (4, []),
    (6, [(0, 1), (1, 0), (1, 2), (2, 3), (3, 0), (0, 2), (3, 4)]),
    *(
        (size, sorted(nx.gnm_random_graph(size, 2 * size, size, True).edges))
        for size in (11, 12, 30)
    ),
]


def main():
    random = np.random.RandomState(0)
    features = [random.normal(size=(size, 9)).round(3) for size, _ in GRAPHS]
    cases = []
    for directed in False, True:
        graphs = [
            stellar_graph(features[row], edges, directed) for row, (_, edges) in enumerate(GRAPHS)
        ]
        generator = sg.mapper.PaddedGraphGenerator(graphs)
        for name, model in ("gcn", gcn(generator, 3)), ("dgcnn", dgcnn(generator, 3, K)):
            shapes = [weight.shape for weight in model.get_weights()]
            model.set_weights(seeded_weights(shapes))
            for symmetric in True, False:
                flow = generator.flow(
                    range(len(graphs)), symmetric_normalization=symmetric, batch_size=3
                )
                case = {
                    "model": name,
                    "directed": directed,
                    "symmetric": symmetric,
                    "shapes": shapes,
                }
                cases.append({**case, "outputs": model.predict(flow).tolist()})
    golden = {
        "stellargraph": sg.__version__,
        "k": K,
        "graphs": GRAPHS,
        "features": [table.tolist() for table in features],
        "cases": cases,
    }
    Path(__file__).with_name("stellargraph.json").write_text(json.dumps(golden) + "\n")


if __name__ == "__main__":
    main()

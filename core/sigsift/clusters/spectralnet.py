"""SpectralNet (Shaham et al., 2018): spectral clustering by a network, which can also place new items."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from sigsift.clusters.base import Clustering, Space
from sigsift.clusters.classic import Count
from sigsift.methods import Param
from sigsift.progress import Context


@dataclass(frozen=True)
class SpectralNet:
    """Clusters of any shape, from a network that learns the neighbour graph's smoothest functions."""

    uses_map: ClassVar[bool] = False
    k: Count = 0
    choose: Annotated[
        Literal["auto", "elbow", "gap", "eigengap", "silhouette"],
        Param("How the number of clusters is chosen; auto takes the automatic clusterer's."),
    ] = "auto"
    neighbours: Annotated[int, Param("Neighbours that each item is linked to.", 2, 500)] = 15
    width: Annotated[
        float | None, Param("Of the Gaussian on distances; empty gives each item its own spacing.", 1e-6)
    ] = None
    siamese: Annotated[bool, Param("Learn the affinities with a Siamese network first.")] = False
    steps: Annotated[int, Param("Mini-batches to train on.", 1, 1_000_000)] = 40
    batch: Annotated[
        int, Param("Items in a mini-batch, each of which brings two neighbours.", 64, 65_536)
    ] = 512

    def cluster(self, space: Space, context: Context) -> Clustering:
        """The extras are the network's `outputs` (items, k) and its `losses` by epoch."""
        from sigsift.clusters.spectralnet_fitting import fit

        model = fit(self, space, context)
        outputs = model.outputs(space.vectors)
        return Clustering(model.labels(outputs), {"outputs": outputs, "losses": model.losses})

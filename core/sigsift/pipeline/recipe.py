"""Which method each stage uses, and with what settings."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from sigsift.clusters import CLUSTERERS
from sigsift.errors import SigSiftError
from sigsift.features import FEATURES
from sigsift.maps import MAPS
from sigsift.methods import Param, build, settings_of
from sigsift.readers.options import ReadOptions
from sigsift.signals import Kind
from sigsift.store.models import with_model_found, with_model_named
from sigsift.views import VIEWERS
from sigsift.views.preparation import SOLAR_STEPS, Preparation

STAGES = ("read", "cut", "prepare", "features", "map", "clusters", "run")
CHOICES = ("features", "map", "clusters")


@dataclass(frozen=True)
class RunOptions:
    seed: Annotated[int, Param("Seeds every random choice, so that a run can be repeated", 0, 2**31 - 1)] = 0


@dataclass(frozen=True)
class Recipe:
    name: str
    features: str
    map: str = "auto"
    clusters: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Values that differ from the defaults, as `stage.parameter`."""

    def method(self, stage: str, kind: Kind) -> type:
        """The dataclass that declares a stage's parameters."""
        if stage in CHOICES:
            return {"features": FEATURES, "map": MAPS, "clusters": CLUSTERERS}[stage][getattr(self, stage)]  # type: ignore[index]
        return (
            VIEWERS[kind]
            if stage == "cut"
            else {"read": ReadOptions, "prepare": Preparation, "run": RunOptions}[stage]
        )

    def values(self, stage: str) -> dict[str, Any]:
        return values_for(stage, self.settings)

    def built(self, stage: str, kind: Kind) -> Any:
        return build(self.method(stage, kind), self.values(stage))

    def without(self, *stages: str) -> "Recipe":
        kept = {key: value for key, value in self.settings.items() if key.partition(".")[0] not in stages}
        return replace(self, settings=kept)

    def using(self, stage: str, choice: str) -> "Recipe":
        """With this method for a stage. The settings of the one that it replaces go."""
        changed: dict[str, Any] = {stage: choice}
        return self if choice == getattr(self, stage) else replace(self.without(stage), **changed)

    def as_json(self, root: Path) -> dict[str, Any]:
        """For keeping in the workspace at `root`, which may later be moved."""
        return asdict(replace(self, settings=with_model_named(root, self.settings)))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], root: Path) -> "Recipe":
        return replace(cls(**stored), settings=with_model_found(root, stored["settings"]))


_LAPTOP = {"clusters.choose": "silhouette", "clusters.neighbours": 100, "clusters.width": 0.5}
_PAPER = {
    "features.network": "resnet50",
    "features.views": "phase-time",
    "features.patience": 0,
    "clusters.choose": "elbow",
}
RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("pulsar", "rfi"),
        Recipe("cae-spectralnet", "autoencoder", "auto", "spectralnet", _LAPTOP),
        Recipe("cae-spectralnet-paper", "autoencoder", "tsne", "spectralnet", _PAPER),
        Recipe(
            "ae-spectralnet", "autoencoder", "tsne", "spectralnet", _PAPER | {"features.network": "dense"}
        ),
        Recipe("images", "pretrained"),
        Recipe("spectra", "pretrained"),
        Recipe("solar", "pretrained", settings={"prepare.steps": SOLAR_STEPS}),
        Recipe("emitters", "emitter"),
        Recipe("table", "columns"),
        Recipe("pulse-descriptors", "columns", clusters="grid"),
    )
}
_BY_KIND = {"fold": "pulsar", "spectrogram": "spectra", "iq": "emitters", "image": "images", "table": "table"}
_SOLAR_FORMATS = {"e-callisto", "srs"}


def default_recipe(kind: Kind, format: str = "") -> Recipe:
    return RECIPES["solar" if format in _SOLAR_FORMATS else _BY_KIND[kind]]


def values_for(stage: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: value for key, value in settings.items() if key.startswith(f"{stage}.")}


@dataclass(frozen=True)
class Request:
    """What a user asked of a run. Whatever is left out stays as it was for this dataset."""

    recipe: str | None = None
    features: str | None = None
    map: str | None = None
    clusters: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keyed by `stage.parameter`, or by the parameter alone where only one stage has it."""
    author: str = ""
    """Who asked. Labels that the files hold are saved under this name."""

    def __post_init__(self) -> None:
        if self.recipe and self.recipe not in RECIPES:
            raise SigSiftError(f"There is no recipe '{self.recipe}'. Choose from: {', '.join(RECIPES)}.")
        for name, table in ((self.features, FEATURES), (self.map, MAPS), (self.clusters, CLUSTERERS)):
            if name:
                table.check(name)

    def read_values(self) -> dict[str, Any]:
        """The reading options, which are needed before the kind of data is known."""
        bare = {key: value for key, value in self.settings.items() if key in settings_of(ReadOptions)}
        values = bare | values_for("read", self.settings)
        options = build(ReadOptions, values)
        return {name: getattr(options, name) for name in values}

    def resolve(self, kind: Kind, usual: Recipe) -> Recipe:
        """The recipe that results, with every name and value checked."""
        recipe = RECIPES[self.recipe] if self.recipe else usual
        for stage in CHOICES:
            recipe = recipe.using(stage, getattr(self, stage) or getattr(recipe, stage))
        if kind not in FEATURES[recipe.features].kinds:
            fitting = ", ".join(name for name in FEATURES.names if kind in FEATURES[name].kinds)
            raise SigSiftError(
                f"The features '{recipe.features}' are not for {kind} data. Choose from: {fitting}."
            )
        declared = {
            f"{stage}.{name}": setting
            for stage in STAGES
            for name, setting in settings_of(recipe.method(stage, kind)).items()
        }
        asked = {_full_key(key, list(declared)): value for key, value in self.settings.items()}
        parsed = {key: declared[key].parse(value) for key, value in asked.items()}
        recipe = replace(recipe, settings={**recipe.settings, **parsed})
        for stage in STAGES:
            recipe.built(stage, kind)
        if (
            recipe.built("prepare", kind).steps
            and not FEATURES[recipe.features].on_pictures
            and "prepare.steps" in asked
        ):
            raise SigSiftError(
                f"The features '{recipe.features}' use no picture, so preparation steps do not apply."
            )
        return recipe


def _full_key(key: str, declared: list[str]) -> str:
    matches = [full for full in declared if key in (full, full.partition(".")[2])]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise SigSiftError(f"Several stages have a setting '{key}'. Say which: {' or '.join(matches)}.")
    raise SigSiftError(f"There is no setting '{key}' for these methods. Choose from: {', '.join(declared)}.")

"""One HTML file that holds its own pictures, and has no script."""

import base64
import io
import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from PIL import Image

from sigsift.exports import drawing, figures
from sigsift.exports.occurrence import MOST_SHOWN, occurring
from sigsift.exports.report_scores import scores
from sigsift.exports.selection import Selection
from sigsift.pipeline.cards import by_typicality, card, telling_views
from sigsift.pipeline.occurrence import Occurrence
from sigsift.progress import Progress
from sigsift.store.items import Items

_MEMBERS, _MOST_NOTES = 14, 10
_PANEL_IN = 1.9
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def _embedded(data: io.BytesIO, media: str) -> str:
    return f"data:image/{media};base64,{base64.b64encode(data.getvalue()).decode()}"


def _svg(figure: Figure) -> str:
    figure.savefig(data := io.BytesIO(), format="svg", dpi=150, metadata=_NO_METADATA)
    return _embedded(data, "svg+xml")


def _thumbnail(shades: np.ndarray) -> str:
    image = Image.fromarray(shades)
    image.putpalette(mpl.colormaps["viridis"](np.arange(256), bytes=True)[:, :3].tobytes())
    image.save(data := io.BytesIO(), "png")
    return _embedded(data, "png")


def _occurrence_figure(names: list[str], one: Occurrence) -> Figure:
    figure = Figure((figures.WIDTH_IN, 0.17 * len(names) + (1.1 if one.named else 0.75)))
    axes = figure.subplots()
    edges = np.arange(len(one.bins) + 1) - 0.5 if one.named else one.bins
    axes.set_facecolor(drawing.BLANK)
    mesh = axes.pcolormesh(
        edges, np.arange(len(names) + 1) - 0.5, one.shares, vmin=0, cmap="viridis", rasterized=True
    )
    axes.set_yticks(range(len(names)), [drawing.caption(name, 28) for name in names])
    axes.invert_yaxis()
    axes.set_xlabel(one.title)
    if one.named:
        bins = [drawing.caption(name, 20) for name in one.bins]
        axes.set_xticks(range(len(bins)), bins, rotation=30, ha="right", rotation_mode="anchor")
    elif edges.dtype.kind == "M":
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))
    figure.colorbar(mesh, format=PercentFormatter(1, 0), pad=0.01, aspect=3 + len(names))
    return figure


def _item_name(items: Items, number: int) -> str:
    start = items.spans["start"][number]
    return items.source(number).name + (f", index {start}" if start else "")


def _card(selection: Selection, cluster: figures.Cluster) -> dict[str, Any]:
    dataset, run, state = selection.dataset, selection.analysis, selection.state
    summary = card(dataset, run, cluster.numbers)
    rows, columns = drawing.grid_of(summary)
    figure = Figure((_PANEL_IN * max(columns, 4.5), 1.75 * rows))
    drawing.draw_card(figure, summary, cluster.colour)
    ranked = by_typicality(run, cluster.numbers)
    shown = ranked[np.linspace(0, len(ranked) - 1, min(_MEMBERS, len(ranked))).astype(int)]
    telling = telling_views(dataset)[:2]
    pictures: Any = () if dataset.kind == "table" else dataset.items.gather("pictures", shown)
    noted = np.intersect1d(cluster.numbers, [number for number, note in state.notes.items() if note])
    notes: dict[str, list[str]] = {}
    for number in noted.astype(int).tolist():
        notes.setdefault(state.notes[number], []).append(_item_name(dataset.items, number))
    return {
        "cluster": cluster,
        "card": summary,
        "centre": _item_name(dataset.items, summary.centre),
        "figure": _svg(figure),
        "members": [
            (_item_name(dataset.items, number), [_thumbnail(view) for view in views[telling]])
            for number, views in zip(shown, pictures, strict=False)
        ],
        "notes": notes,
    }


def _labels(selection: Selection) -> list[dict[str, Any]]:
    rows = []
    for group in (group for group in selection.groups if group.label):
        name, members = selection.state.names.get(group.name), selection.named.iloc[group.rows]
        rows.append(
            {
                "text": group.name,
                "colour": figures.colour_of(selection, group.name),
                "count": len(group.rows),
                "origins": members["origin"].value_counts().to_dict(),
                "note": name.note if name else "",
                "remedy": name.remedy if name else "",
            }
        )
    return rows


def command(selection: Selection) -> str:
    """What repeats the run on the same files, in a new workspace."""
    recipe = selection.analysis.record["recipe"]
    words = ["sigsift", "run", selection.dataset.name, "PATH", "--kind", str(selection.dataset.kind)]
    words += [
        "--recipe",
        recipe["name"],
        *(w for s in ("features", "map", "clusters") for w in (f"--{s}", recipe[s])),
    ]
    words += [word for key, value in recipe["settings"].items() for word in ("--set", f"{key}={value}")]
    return shlex.join(words)


def _limits(selection: Selection) -> list[str]:
    lists = {"labels": selection.labels, "origins": selection.origins, "clusters": selection.clusters}
    limits = [f"{what} {', '.join(map(str, values))}" for what, values in lists.items() if values]
    predicted = f"labelled items, and predictions of confidence {selection.min_confidence or 0:g} or more"
    return limits + [predicted] * selection.predicting


def write_report(selection: Selection, out: Path, progress: Progress) -> None:
    dataset, run, clusters = selection.dataset, selection.analysis, figures.clusters_of(selection)
    with drawing.styled(None):
        cards = []
        for done, cluster in enumerate(clusters):
            progress.step("Drawing cards", done, len(clusters))
            cards.append(_card(selection, cluster))
        progress.step("Drawing the map")
        map_picture = _svg(figures.map_figure(selection))
        names, found = occurring(selection, MOST_SHOWN)
        charts = {one.title: _svg(_occurrence_figure(names, one)) for one in found}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sigsift.exports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters["thousands"] = "{:,}".format
    page = templates.get_template("report.html").render(
        name=dataset.name,
        written=datetime.now(UTC),
        run=run,
        items=len(selection.numbers),
        files=len(selection.by_source),
        limits=_limits(selection),
        map=map_picture,
        labels=_labels(selection),
        cards=cards,
        most_notes=_MOST_NOTES,
        charts=charts,
        scores=scores(dataset, run),
        command=command(selection),
        reshaped=bool(selection.state.edits.get(run.id)),
        left_out=int((selection.state.current[: run.numbers[-1] + 1]).sum() - len(run.numbers)) > 0,
    )
    out.write_text(page, encoding="utf-8")

"""What became of a dataset's files, and what can be done about those that were left out."""

from collections import Counter

import streamlit as st

from pages.widgets import session
from pages.widgets.forms import setting_input
from pages.widgets.relinking import relinking_panel
from pages.widgets.text import literal
from sigsift.jobs.submitting import submit_run
from sigsift.methods import settings_of
from sigsift.progress import counted
from sigsift.readers.options import ReadOptions
from sigsift.signals import KINDS
from sigsift.store.dataset import StoredDataset
from sigsift.store.sources import SourceFile

_NOUNS = {"fold": "fold", "spectrogram": "spectrogram", "iq": "burst", "image": "image", "table": "row"}
_SET_HINT = (
    "To give a `--set` value here, add the files to this dataset again, with it under **Reading options**."
)


def sources_panel(dataset: StoredDataset) -> None:
    sources = dataset.items.sources.values()
    read = [source for source in sources if source.state == "read"]
    unread = [source for source in sources if source.state in ("skipped", "duplicate")]
    if dataset.kind:
        labels = dataset.ledger.labels
        formats = ", ".join(Counter(source.format for source in read))
        items = counted(int(labels.current.sum()), _NOUNS[dataset.kind])
        named = (labels.label[labels.current] >= 0).sum()
        st.write(literal(f"{items} from {counted(len(read), 'file')} ({formats}). {named:,} named."))
    if dataset.runs() and (notes := dataset.run().record["notes"]):
        hint = [_SET_HINT] if any("--set" in note for note in notes) and not session.read_only() else []
        st.caption("  \n".join([*map(literal, notes), *hint]))
    if not session.read_only():
        relinking_panel(dataset)
        for setting in dict.fromkeys(source.missing for source in unread if source.missing):
            _ask(dataset, setting, [source for source in unread if source.missing == setting])
        _other_kinds(dataset, unread)
    if unread:
        with st.expander(f"{counted(len(unread), 'file')} left out", bool(read), icon=":material/warning:"):
            table = {"File": [s.name for s in unread], "Why, and what to do": [s.problem for s in unread]}
            wide = {"Why, and what to do": st.column_config.TextColumn(width=820)}
            st.dataframe(table, column_config=wide, row_height=52, height=min(260, 38 + 52 * len(unread)))


def _ask(dataset: StoredDataset, name: str, asking: list[SourceFile]) -> None:
    setting = settings_of(ReadOptions).get(name)
    if setting is None:
        return
    with st.form(f"missing-{name}"):
        others = f" and {counted(len(asking) - 1, 'other')}" if len(asking) > 1 else ""
        st.write(literal(f"{asking[0].name}{others}: a setting is needed. {setting.param.help}."))
        value = setting_input(setting, None, f"missing.{name}")
        if st.form_submit_button("Read with this setting", type="primary") and value is not None:
            submit_run(
                session.store(),
                dataset,
                "Load and analyse",
                settings={f"read.{name}": value},
                author=session.author(),
            )
            st.rerun()


def _other_kinds(dataset: StoredDataset, unread: list[SourceFile]) -> None:
    for kind in KINDS:
        paths = [source.path for source in unread if source.details.get("kind") == kind]
        if paths and st.button(
            f"Load {counted(len(paths), f'{kind} file')} separately", f"separately-{kind}"
        ):
            other = session.store().create(f"{dataset.name[:150]} ({kind})")
            submit_run(session.store(), other, "Load and analyse", paths, kind, author=session.author())
            session.go("data", other)

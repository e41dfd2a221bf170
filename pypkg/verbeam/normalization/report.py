"""A page that shows where a hypothesis went wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import zip_longest
from pathlib import Path
from string import Template

from verbeam.normalization.pairing import Utterances, name_ids
from verbeam.normalization.scoring import Errors, Score, align

_CONFUSIONS_SHOWN = 15
# A browser takes seconds to lay out more.
_UTTERANCES_SHOWN = 2000

# Words of the reference and of the hypothesis. They are equal, or one word each, or one is empty.
Column = tuple[str, str]


def html_report(utterances: Utterances, result: Score, title: str, method: str) -> str:
    """A page that needs no other file: totals, the commonest confusions and aligned errors."""
    confusions: Counter[Column] = Counter()
    wrong = []
    for index, (reference, hypothesis) in enumerate(result.compared):
        if reference != hypothesis:
            columns = list(_columns(reference.split(), hypothesis.split()))
            errors = [(said, heard) for said, heard in columns if said != heard]
            confusions.update(errors)
            wrong.append((len(errors), index, columns))
    wrong.sort(key=lambda row: -row[0])
    shown = f"{len(wrong):,} of {len(result.compared):,} utterances have errors"
    if len(wrong) > _UTTERANCES_SHOWN:
        shown += f"; these {_UTTERANCES_SHOWN:,} have the most"
    ranked = confusions.most_common()
    notes = [method]
    if utterances.missing:
        notes.append(f"No hypothesis, scored as empty, for {name_ids(utterances.missing)}.")
    if utterances.extra:
        notes.append(f"No reference, left out, for {name_ids(utterances.extra)}.")
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8"))
    return page.substitute(
        title=escape(title),
        notes=escape(" ".join(notes)),
        totals=_totals("Words", result.words) + _totals("Characters", result.characters),
        substitutions=_counted([(pair, count) for pair, count in ranked if all(pair)]),
        deletions=_counted([(pair, count) for pair, count in ranked if not pair[1]]),
        insertions=_counted([(pair, count) for pair, count in ranked if not pair[0]]),
        shown=shown,
        utterances="\n".join(_utterance(utterances, *row) for row in wrong[:_UTTERANCES_SHOWN]),
    )


def _columns(reference: list[str], hypothesis: list[str]) -> Iterator[Column]:
    for step in align(reference, hypothesis).as_opcodes():
        said = reference[step.src_start : step.src_end]
        heard = hypothesis[step.dest_start : step.dest_end]
        if step.tag == "equal":
            yield " ".join(said), " ".join(heard)
        else:
            yield from zip_longest(said, heard, fillvalue="")


def _totals(unit: str, errors: Errors) -> str:
    counts = (errors.substitutions, errors.deletions, errors.insertions, errors.length)
    cells = "".join(f"<td>{count:,}</td>" for count in counts)
    return f'<tr><th scope="row">{unit}</th><td><b>{errors.rate:.2f}%</b></td>{cells}</tr>'


def _counted(ranked: Sequence[tuple[Column, int]]) -> str:
    rows = [
        f"<tr><td>{count:,}</td><td>"
        + " → ".join(f"<bdi>{escape(word)}</bdi>" for word in pair if word)
        + "</td></tr>"
        for pair, count in ranked[:_CONFUSIONS_SHOWN]
    ]
    return "".join(rows) or "<tr><td>None</td></tr>"


def _utterance(utterances: Utterances, errors: int, index: int, columns: list[Column]) -> str:
    name = utterances.ids[index] if utterances.by_id else f"Line {index + 1}"
    return (
        f"<article><h3>{escape(name)} <small>{errors:,} error{'s' * (errors > 1)}</small></h3>"
        f'<p class="aligned" dir="auto">{" ".join(map(_column, columns))}</p>'
        f"<details><summary>As written</summary>"
        f'<p dir="auto"><b>Reference:</b> {escape(utterances.references[index])}</p>'
        f'<p dir="auto"><b>Hypothesis:</b> {escape(utterances.hypotheses[index])}</p>'
        "</details></article>"
    )


def _column(column: Column) -> str:
    said, heard = map(escape, column)
    if said == heard:
        return said
    kind = "substitution" if said and heard else "deletion" if said else "insertion"
    return f'<span class="{kind}"><del>{said}</del><ins>{heard}</ins></span>'

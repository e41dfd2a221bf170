"""One launch from a batch of logits to a compact decision on each word.

The record is that of csrc/text/tagger/decisions.h.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import triton
import triton.language as tl
from torch import Tensor

from verbeam import _core
from verbeam.kernels.decisions import DECISION_SIZE

# In the order that the kernel takes them.
HEADS = ("tags", "spans", "classes", "marks", "cases")
CHOICES = tl.constexpr(_core.TAG_CHOICES)
RECORD = tl.constexpr(DECISION_SIZE)
# Where each head's fields begin. Tags and spans have their choices and then the runners-up's costs.
SPANS_AT = tl.constexpr(2 * _core.TAG_CHOICES - 1)
CLASSES_AT, CASES_AT, MARKS_AT = (tl.constexpr(2 * SPANS_AT.value + at) for at in (0, 2, 4))
STAYS, PREVIOUS, NEXT, RUN_START, DELETED = (tl.constexpr(kind.value) for kind in _core.Move)


@triton.jit
def _load(logits, row, COUNT: tl.constexpr, BLOCK: tl.constexpr):
    labels = tl.arange(0, BLOCK)
    # The cast comes first: the interpreter does bfloat16 arithmetic on the raw bits.
    values = tl.load(logits + row * COUNT + labels, mask=labels < COUNT).to(tl.float32)
    return tl.where((labels < COUNT) & (values == values), values, -float("inf"))


@triton.jit
def _cost(distance):
    return tl.where(distance * 256 < 32767, distance * 256, 32767.0).to(tl.int32)


@triton.jit
def _rank(
    record, fields, logits, row, COUNT: tl.constexpr, BLOCK: tl.constexpr, AT: tl.constexpr,
    KEEP: tl.constexpr, COSTS: tl.constexpr,
):  # fmt: skip
    """Put the KEEP best labels in the record from field AT on, and with COSTS their costs next."""
    values = _load(logits, row, COUNT, BLOCK)
    top, best = tl.max(values, 0, return_indices=True)
    record = tl.where(fields == AT, best, record)
    label = best
    for choice in tl.static_range(1, KEEP):
        values = tl.where(tl.arange(0, BLOCK) == label, -float("inf"), values)
        value, label = tl.max(values, 0, return_indices=True)
        record = tl.where(fields == AT + choice, label, record)
        if COSTS:
            record = tl.where(fields == AT + KEEP + choice - 1, _cost(top - value), record)
    return record, best


# Otherwise it is compiled again for sizes that are 1, or multiples of 16.
@triton.jit(do_not_specialize=["positions", "words"])
def decide_kernel(
    tags, spans, classes, marks, cases, first_pieces, counts, starts, kinds, out, positions, words,
    TAGS: tl.constexpr, SPANS: tl.constexpr, CLASSES: tl.constexpr, MARKS: tl.constexpr,
    CASES: tl.constexpr, TAG_BLOCK: tl.constexpr, SPAN_BLOCK: tl.constexpr,
    CLASS_BLOCK: tl.constexpr, WORD_BLOCK: tl.constexpr,
):  # fmt: skip
    """A warp takes a window word by word, because each swap builds on those before it."""
    window = tl.program_id(0).to(tl.int64)
    count = tl.load(counts + window).to(tl.int32)
    records = out + tl.load(starts + window) * RECORD
    fields = tl.arange(0, 32)
    indices = tl.arange(0, WORD_BLOCK)
    slots = indices
    run_start, previous = count * 0, count * 0 - 1
    last_class, last_kind, previous_kind = count * 0, count * 0, count * 0
    word = count * 0
    while word < count:
        row = window * positions + tl.load(first_pieces + window * words + word)
        record = tl.where((fields % SPANS_AT >= CHOICES) & (fields < CLASSES_AT), 32767, 0)
        kind, own_class = count * 0, count * 0
        if TAGS > 0:
            record, tag = _rank(record, fields, tags, row, TAGS, TAG_BLOCK, 0, CHOICES, True)
            kind = tl.load(kinds + tag)
        if SPANS > 0:
            record, _ = _rank(
                record, fields, spans, row, SPANS, SPAN_BLOCK, SPANS_AT, CHOICES, True
            )
        if CLASSES > 0:
            record, own_class = _rank(
                record, fields, classes, row, CLASSES, CLASS_BLOCK, CLASSES_AT, 2, False
            )
        if CASES > 0:
            record, _ = _rank(record, fields, cases, row, CASES, 4, CASES_AT, 2, False)
        mark = fields - MARKS_AT
        if MARKS > 0:
            listed = (mark >= 0) & (mark < MARKS)
            values = tl.load(marks + row * MARKS + mark, mask=listed).to(tl.float32)
            values = tl.where(listed & (values == values), values, -float("inf"))
            record = tl.where(mark >= 0, _cost(tl.max(values, 0) - values), record)
        else:
            record = tl.where(mark >= 0, 32767, record)
        tl.store(records + word * RECORD + fields, record.to(tl.int16), mask=fields < RECORD - 1)

        run_start = tl.where((own_class != last_class) | (last_kind == RUN_START), word, run_start)
        said = kind != DELETED
        swaps = said & (previous >= 0) & ((kind == PREVIOUS) | (previous_kind == NEXT))
        traded = tl.where(slots == word, previous, tl.where(slots == previous, word, slots))
        slots = tl.where(swaps, traded, slots)
        passed = (slots >= run_start) & (slots < word)
        rotated = tl.where(slots == word, run_start, tl.where(passed, slots + 1, slots))
        slots = tl.where(kind == RUN_START, rotated, slots)
        previous = tl.where(said, word, previous)
        previous_kind = tl.where(said, kind, previous_kind)
        last_class, last_kind = own_class, kind
        word += 1
    shifts = (slots - indices).to(tl.int16)
    tl.store(records + indices * RECORD + (RECORD - 1), shifts, mask=indices < count)


def word_block(words: int) -> int:
    """Few sizes mean few compilations."""
    return 32 if words <= 32 else int(triton.next_power_of_2(max(words, 256)))


def constants(label_counts: Sequence[int], words: int) -> dict[str, int]:
    """The kernel's compile-time arguments, given how many labels each head has."""
    sizes = dict(zip(map(str.upper, HEADS), label_counts, strict=True))
    return {
        **sizes,
        "TAG_BLOCK": triton.next_power_of_2(max(sizes["TAGS"], 8)),
        "SPAN_BLOCK": triton.next_power_of_2(max(sizes["SPANS"], 8)),
        "CLASS_BLOCK": triton.next_power_of_2(max(sizes["CLASSES"], 2)),
        "WORD_BLOCK": word_block(words),
    }


def decide(
    logits: Mapping[str, Tensor],
    first_pieces: Tensor,
    counts: Tensor,
    starts: Tensor,
    kinds: Tensor,
    out: Tensor,
) -> None:
    """Write the records of each window's `counts` words to `out`, from row `starts` on.

    Logits are [windows, positions, labels], and `first_pieces` is [windows, words].
    """
    heads = {head: values.contiguous() for head, values in logits.items()}
    any_head = next(iter(heads.values()))
    windows, words = first_pieces.shape
    label_counts = [heads[head].shape[2] if head in heads else 0 for head in HEADS]
    kernel: Any = decide_kernel
    kernel[(windows,)](
        *(heads.get(head, any_head) for head in HEADS),
        first_pieces.contiguous(), counts, starts, kinds, out, any_head.shape[1], words,
        **constants(label_counts, words), num_warps=1,
    )  # fmt: skip

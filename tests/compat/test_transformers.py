import copy
import pickle
import random
from collections import Counter

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

from verbeam import Phrase  # noqa: E402
from verbeam.compat.transformers import BoostLogitsProcessor  # noqa: E402

PIECES = """ĠNo ĠNov ĠNova Ġnova ĠGr ĠGrid Ġgrid ĠZ ĠZor ĠZorblat Ġzor Ġthe Ġand Ġ No Nova va v a id
or blat bl at s , ."""
TEXT = PIECES.split()
END, START, PREVIOUS, NO_TIMES, FIRST_TIME = range(len(TEXT), len(TEXT) + 5)
SPECIAL = ["<|endoftext|>", "<|startoftranscript|>", "<|startofprev|>", "<|notimestamps|>"]
POSITIONS = 15
SIZE = FIRST_TIME + POSITIONS + 1
# By the rule of length in docs/boosting.md.
GAINS = {"Nova Grid": 10, "Nova": 6.25, "Zorblat": 10, "Zorblat Nova Grid": 10}


def tokenizer_of(names):
    model = tokenizers.models.WordLevel({name: i for i, name in enumerate([*names, *SPECIAL])})
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer(model), extra_special_tokens=SPECIAL
    )


@pytest.fixture(scope="module")
def tokenizer():
    return tokenizer_of(TEXT)


def credit_for(begun, phrase, opens):
    *before, letters = begun.split()
    *_, word = so_far = phrase.split()[: len(before) + 1]
    if letters == word:
        share = 0.3 if opens else 1
    elif opens:
        share = 0 if letters == "No" else min(0.3, 0.1 * (len(letters) - (not before)))
    else:
        share = min(1, len(letters) / 4)
    return share * GAINS.get(" ".join(so_far), 10)


def worth(ids):
    """What a text has earned, its credit for phrases that it has begun, and whether its last
    token opens a word."""
    words, word, earned, credit, repeats = [], "", 0, 0, Counter()

    def endings(*last):
        return [" ".join([*words, *last][start:]) for start in range(len(words) + len(last))]

    def faded(gain, match):
        repeats[match] += 1
        return gain / 2 ** (repeats[match] - 1) if repeats[match] <= 3 else 0

    for token in ids:
        name = TEXT[token] if token < END else "Ġ"
        opens = name[0] in "Ġ,." or word in ("", ",", ".")
        if opens and word:
            words, word = [*words, word], ""
            if whole := [ending for ending in endings() if ending in GAINS]:
                begun = (
                    end for end in endings() if any(f"{p} ".startswith(f"{end} ") for p in GAINS)
                )
                earned += faded(sum(map(GAINS.get, whole)), next(begun) + " ")
        word += name.lstrip("Ġ")
        matches = [(end, p) for end in endings(word) for p in GAINS if word and p.startswith(end)]
        most = max([0, *(credit_for(*match, opens) for match in matches)])
        credit = faded(most, matches[0][0]) if most and opens else most
    return earned, credit, bool(ids) and opens


class Reference(transformers.LogitsProcessor):
    def __call__(self, input_ids, scores):
        boosted = scores.clone()
        for row, ids in enumerate(input_ids.tolist()):
            text = ids[max(at for at, id_ in enumerate(ids) if END <= id_ < FIRST_TIME) + 1 :]
            stops = scores[row].argmax() >= END
            before = sum(worth(text)[:2])
            for token in range(SIZE):
                earned, credit, opens = worth([*text, token])
                boosted[row, token] += earned + (0 if stops and opens else credit) - before
        return boosted


def test_gains_are_the_references(tokenizer):
    rng = random.Random(0)
    runs = [["ĠNova", "ĠGrid"], ["ĠZor", "blat"], ["ĠNo", "va", "ĠGr", "id"], ["ĠZorblat"]]
    runs = [*([*map(TEXT.index, run)] for run in runs * 5), *([id_] for id_ in range(SIZE - 14))]
    ids = [
        [START, *(id_ for run in rng.choices(runs, k=14) for id_ in run)][:14] for _ in range(60)
    ]
    scores = torch.randn(len(ids), SIZE, generator=torch.Generator().manual_seed(0))
    given = scores.clone()
    found = BoostLogitsProcessor(tokenizer, list(GAINS))(torch.tensor(ids), scores)
    torch.testing.assert_close(found, Reference()(torch.tensor(ids), scores), atol=1e-3, rtol=0)
    assert torch.equal(scores, given)


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    marks = {"eos_token_id": END, "pad_token_id": END, "decoder_start_token_id": START}
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 16}
    config = transformers.WhisperConfig(
        vocab_size=SIZE,
        num_mel_bins=4,
        d_model=16,
        max_source_positions=POSITIONS,
        max_target_positions=40,
        init_std=0.5,
        bos_token_id=END,
        begin_suppress_tokens=None,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
        **marks,
    )
    model = transformers.WhisperForConditionalGeneration(config).eval()
    model.generation_config = transformers.GenerationConfig(
        no_timestamps_token_id=NO_TIMES,
        prev_sot_token_id=PREVIOUS,
        suppress_tokens=[START, PREVIOUS, NO_TIMES],
        max_length=40,
        **marks,
    )
    return model


@pytest.mark.parametrize("beams", [1, 2])
@pytest.mark.parametrize(
    ("windows", "options"),
    [
        (1, {}),
        (1, {"prompt_ids": torch.tensor([PREVIOUS, *[TEXT.index("ĠZorblat")] * 4])}),
        (1, {"return_timestamps": True}),
        (2, {"return_timestamps": True, "condition_on_prev_tokens": True}),
    ],
    ids=["plain", "prompt", "timestamps", "long"],
)
def test_generate_follows_the_reference(model, tokenizer, beams, windows, options):
    features = torch.randn(
        3, 4, 2 * POSITIONS * windows, generator=torch.Generator().manual_seed(1)
    )
    mask = torch.ones(features[:, 0].shape, dtype=torch.long)

    def generate(*processors):
        inputs = {"attention_mask": mask, "num_beams": beams, "max_new_tokens": 8, **options}
        if "return_timestamps" not in options:
            # Unruly ones can hold transformers at one place of the audio for ever.
            inputs["suppress_tokens"] = list(range(START, SIZE))
        return model.generate(features, logits_processor=list(processors), **inputs).tolist()

    processor = BoostLogitsProcessor(tokenizer, list(GAINS))
    plain = generate()
    assert generate(processor) == generate(processor) == generate(Reference()) != plain
    assert generate(BoostLogitsProcessor(tokenizer, [])) == plain


def gains_along(phrases, pieces, prompt=()):
    """What each of the pieces gains in turn, and then the end of the text."""
    shown = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    names = [shown.pre_tokenize_str(piece)[0][0] for piece in pieces]
    listed = list(dict.fromkeys(["Ġx", *names]))
    processor = BoostLogitsProcessor(tokenizer_of(listed), phrases)
    end = len(listed)
    ids = [*prompt, end + 1, *map(listed.index, names), end]
    scores = -torch.arange(end + 4.0)[None]
    steps = range(len(prompt) + 1, len(ids))
    return [
        (processor(torch.tensor([ids[:at]]), scores) - scores)[0, ids[at]].item() for at in steps
    ]


@pytest.mark.parametrize(
    ("phrases", "text", "total"),
    [
        (["Zorblat"], " Zor|blat|'s| van", 10),
        (["Zorblat"], ' "|Zorblat|-|like', 10),
        (["Zorblat"], " Zor|blat|s", 0),
        (["Zorblat"], " zor|blat", 0),
        (["zorblat"], " Zor|blat| zorblat", 20),
        (["\ufeff O’Gara "], " O|'|G|ara|.", 10),
        (["GPT-4"], " G|PT|-|4", 10),
        (["GPT-4"], " G|PT|-|4|0", 0),
        (["ZORBLAT GRID"], " Zorblat| Grid", 10),
        (["ZORBLAT GRID"], " ZORBLAT| GRID", 0),
        (["Mu\u0308ller"], " M|ü|ller", 10),
        (["深圳"], "我|在深|圳办|卡", 10),
        (["深圳"], "我|在|深|镇", 0),
        ([Phrase("Nguyen", 2, "win")], " win| Ng|uyen", 20),
        ({"zorblat": -1}, " zor|blat|,", -10.5),
        ({"Nova Grid": -1}, " Nova| grid|,", -10.5),
        (["Zorblat"], " Zorblat|" * 9 + ".", 17.5),
    ],
)
def test_a_whole_text_gains_what_its_phrases_earn(phrases, text, total):
    assert sum(gains_along(phrases, text.split("|"))) == pytest.approx(total, abs=1e-3)


def test_short_and_common_words_gain_nothing():
    pieces = [" it", " IT", " the", " Al", " Will", " it", "'s", " US"]
    assert not any(gains_along(["IT", "the", "Al", "Will", "it's", "US"], pieces))


def test_a_common_word_gains_nothing_for_starting_a_phrase():
    assert not any(gains_along(["Toledo", "it's Zorblat"], [" To", " x", " it", "'s"]))


def test_an_ending_after_a_mark_is_pushed_no_harder_than_a_word():
    assert gains_along(["Zorblat's"], [" Zorblat", "'s"]) == pytest.approx([3, 0, 7], abs=1e-3)


def test_a_suppressed_phrase_is_charged_while_greedy_search_can_avoid_it():
    assert gains_along({"zorblat": -1}, [" zor", "blat", "s"]) == [0, -10.5, 0, 0]


def test_a_word_that_the_model_starts_is_helped_to_its_end_however_often():
    gains = gains_along(["Zorblat"], [" Zor", "blat"] * 6)
    assert gains[-2] == pytest.approx(10, abs=1e-3)


def test_a_prompt_is_no_part_of_the_text():
    assert gains_along(["Zorblat"], [" Zorblat"], prompt=[1] * 5) == pytest.approx([3, 7], abs=1e-3)


@pytest.mark.parametrize("weight", [1, 20])
def test_greedy_search_leaves_a_phrase_and_stops(tokenizer, weight):
    """The model always prefers "the", until it would rather stop."""
    processor = BoostLogitsProcessor(tokenizer, {"Zorblat": weight})
    scores = torch.full((1, SIZE), -1.0)
    scores[0, TEXT.index("Ġthe")] = 0
    ids = [START]
    for _ in range(60):
        ids.append(processor(torch.tensor([ids]), scores).argmax().item())
    assert ids[1] == TEXT.index("ĠZorblat")
    assert set(ids[30:]) == {TEXT.index("Ġthe")}
    scores[0, END] = 0.5
    assert processor(torch.tensor([[START]]), scores).argmax() == END


def test_only_likely_tokens_gain_and_barred_ones_stay_barred(tokenizer):
    processor = BoostLogitsProcessor(tokenizer, ["Zorblat"])
    scores = torch.zeros(3, 500)
    scores[:, 0] = 2
    scores[:, TEXT.index("ĠZorblat")] = torch.tensor([1, -1, -torch.inf])
    found = processor(torch.tensor([[START]] * 3), scores)[:, TEXT.index("ĠZorblat")]
    assert found.tolist() == pytest.approx([4, -1, -torch.inf], abs=1e-3)


def test_files_copies_and_added_tokens(tmp_path):
    (path := tmp_path / "names.txt").write_text("Quillofar\t2\n")
    tokenizer = tokenizer_of(TEXT)
    BoostLogitsProcessor(tokenizer, path)
    tokenizer.add_tokens(["Quillofar"])
    processor = BoostLogitsProcessor(tokenizer, path)
    scores = -torch.arange(len(tokenizer) * 1.0)[None]
    for each in processor, copy.deepcopy(processor), pickle.loads(pickle.dumps(processor)):
        gains = each(torch.tensor([[START]]), scores) - scores
        assert gains[0, -1] == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize(
    ("phrases", "error", "message"),
    [
        ("Zorblat", FileNotFoundError, "single phrase in a list"),
        ({"Zorblat": float("nan")}, ValueError, "the weight of"),
        ([["Nova"], ["Zorblat"]], TypeError, "one list serves the whole batch"),
        (["word " * 40], ValueError, "longer than"),
    ],
)
def test_bad_lists(tokenizer, phrases, error, message):
    with pytest.raises(error, match=message):
        BoostLogitsProcessor(tokenizer, phrases)


def test_other_bad_arguments(tokenizer):
    with pytest.raises(TypeError, match="expected a tokenizer"):
        BoostLogitsProcessor(["Zorblat"], tokenizer)
    with pytest.raises(ValueError, match="a row for each text"):
        BoostLogitsProcessor(tokenizer, None)(torch.tensor([[START]]), torch.zeros(2, SIZE))

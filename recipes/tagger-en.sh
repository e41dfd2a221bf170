#!/bin/sh
# Builds the embedded English tagger. NOTICE credits the texts, which TEXTS must hold.
set -eu
[ $# = 3 ] || { echo "usage: $0 TEXTS WORK_FOLDER MODEL_FOLDER" >&2; exit 2; }
texts=$1 work=$2 model=$3
mkdir -p "$work" "$model"

tagger() { python -m verbeam tagger "$@"; }
pairs() { name=$1; shift; tagger pairs "$@" -o "$work/$name.tsv"; }
train() {
  tagger train "$@" --embeddings-from google-bert/bert-base-uncased \
    --cased-tokenizers google-bert/bert-base-cased FacebookAI/roberta-base
}

if [ ! -f "$work/google/semiotic_classes.txt" ]; then
  pairs wiki "$texts/google_tn.tsv" --style encyclopaedic --copies 8 --plain 0.25 --invented 40000
  pairs proteno "$texts/proteno.jsonl" --style encyclopaedic --copies 4 --plain 0.5 --invented 0
  pairs calls "$texts/earnings22.txt" --copies 4 --plain 0.01 --invented 20000
  pairs podcasts "$texts/changelog.txt" --copies 0.7 --plain 0.01 --invented 70000
  pairs dialogues "$texts/dialogues.txt" --copies 0.2 --plain 0.01 --invented 10000
  pairs speeches "$texts/state_of_the_union.txt" --copies 2 --plain 0.01 --invented 0
  cp "$texts/google_tn.tsv" "$work/google.tsv"

  set --
  for name in wiki proteno calls podcasts dialogues speeches google; do
    set -- "$@" "$work/$name.tsv"
  done
  tagger align "$@" -o "$work/alignments.txt"
  tagger vocab "$work/alignments.txt" --per-class 250 --min-count 20 -o "$work/vocab.txt"
  for corpus; do
    tagger label "$corpus" --alignments "$work/alignments.txt" --vocab "$work/vocab.txt" \
      -o "${corpus%.tsv}"
  done
fi

# Marks and capitals need the most words, so they get a start on their own.
train -o "$work/marks" --words 4541891 --decay 0 \
  --text "$texts/changelog.txt" "$texts/state_of_the_union.txt:2" "$texts/earnings22.txt" \
  "$texts/dialogues.txt:0.2"

train -o "$work/all-heads" --init "$work/marks" --words 12000000 --decay 0.6 --seed 1 \
  --rows "$work/wiki:1.5" "$work/proteno:0.8" "$work/calls:0.6" "$work/podcasts:0.5" \
  "$work/dialogues:0.6" "$work/speeches:0.4" "$work/google:3" \
  --text "$texts/changelog.txt:0.35" "$texts/state_of_the_union.txt" "$texts/earnings22.txt:0.7" \
  "$texts/dialogues.txt:0.05"

for file in tagger.json vocab.txt mixed_case.txt model.safetensors; do
  cp "$work/all-heads/$file" "$model/"
done

#!/bin/sh
# Builds the compact English tagger, after tagger-pairs.sh has filled WORK_FOLDER.
set -eu
[ $# = 4 ] || { echo "usage: $0 TEXTS WORK_FOLDER LARGE_MODEL MODEL_FOLDER" >&2; exit 2; }
texts=$1 work=$2 teacher=$3 model=$4
mkdir -p "$model"

tagger() { python -m verbeam tagger "$@"; }
train() {
  tagger train "$@" --step-words 12288 --embeddings-from google-bert/bert-base-uncased \
    --cased-tokenizers google-bert/bert-base-cased FacebookAI/roberta-base
}
# One block of 30 lines in every $2, each as a document.
sample() { awk -v n="$2" 'int(NR / 30) % n == 0 { print; if (NR % 30 == 29) print "" }' "$1"; }

if [ ! -f "$work/lesson" ]; then
  {
    sample "$work/general.txt" 11
    sample "$texts/talks.txt" 5
    sample "$texts/speeches.txt" 8
    sample "$texts/prose.txt" 12
  } >"$work/lesson.txt"
  tagger teach "$work/lesson.txt" --teacher "$teacher" -o "$work/lesson"
fi

# The vocabulary comes from the first run's texts, so that one reads them all.
train -o "$work/marks" --words 5300000 --decay 0 --text "$work/general.txt" \
  "$texts/changelog.txt:0.25" "$texts/speeches.txt" "$texts/talks.txt" "$texts/prose.txt" \
  "$texts/sentences.txt" "$texts/earnings22.txt" "$texts/medical.txt:0.6" \
  "$texts/state_of_the_union.txt" "$texts/meetings.txt:0.3" "$texts/dialogues.txt:0.15" \
  "$texts/tasks.txt:0.2"

set -- --rows "$work/wiki:2.5" "$work/proteno:2.5" "$work/calls:1.3" "$work/talk" \
  "$work/dialogues" "$work/contexts:1.4" --text "$texts/sentences.txt" \
  "$texts/earnings22.txt:0.7" "$texts/medical.txt:0.3" "$texts/state_of_the_union.txt:0.5" \
  "$texts/meetings.txt:0.1" "$texts/tasks.txt:0.1" "$texts/changelog.txt:0.03"

stage() {
  from=$1 to=$2 words=$3 rate=$4 seed=$5
  shift 5
  train --init "$work/$from" -o "$work/$to" --words "$words" --rate "$rate" --seed "$seed" \
    --decay 0 "$@" --rows "$work/google:1.8" --text "$work/general.txt:0.7" \
    "$texts/speeches.txt:0.8" "$texts/talks.txt" "$texts/prose.txt:0.8"
}
stage marks early 19000000 0.004 2 "$@"
stage early middle 35000000 0.003 3 "$@"
stage middle late 33000000 0.0025 4 "$@"

# The last words that a model sees set its style.
train --init "$work/late" -o "$work/final" --words 28000000 --rate 0.002 --seed 5 --decay 1 "$@" \
  --rows "$work/google:3" --lessons "$work/lesson:4" --text "$work/general.txt:0.3" \
  "$texts/speeches.txt:0.4" "$texts/talks.txt:0.5" "$texts/prose.txt:0.5"

for file in tagger.json vocab.txt mixed_case.txt model.safetensors; do
  cp "$work/final/$file" "$model/"
done

#!/bin/sh
# Builds the large English tagger, after tagger-pairs.sh has filled WORK_FOLDER.
set -eu
[ $# = 3 ] || { echo "usage: $0 TEXTS WORK_FOLDER MODEL_FOLDER" >&2; exit 2; }
texts=$1 work=$2 model=$3
mkdir -p "$model"

tagger() { python -m verbeam tagger "$@"; }
train() { tagger train --step-words 1536 "$@"; }

train -o "$work/large-start" --encoder FacebookAI/roberta-base --adapter 16 --words 1670000 \
  --decay 0 --text "$work/general.txt" "$texts/speeches.txt:0.8" "$texts/talks.txt" \
  "$texts/prose.txt:0.35" "$texts/sentences.txt:0.7" "$texts/earnings22.txt:0.5" \
  "$texts/medical.txt:0.4" "$texts/dialogues.txt:0.06"

# The rows show it numbers as they are said.
train -o "$work/large" --init "$work/large-start" --words 1250000 --decay 1 --rate 5e-4 --seed 1 \
  --rows "$work/contexts:0.6" "$work/talk:0.3" "$work/calls:0.25" "$work/dialogues:0.3" \
  "$work/wiki:0.2" --text "$work/general.txt:0.8" "$texts/speeches.txt:0.7" "$texts/talks.txt" \
  "$texts/prose.txt:0.45" "$texts/sentences.txt:0.6" "$texts/earnings22.txt:0.3" \
  "$texts/medical.txt:0.2"

# The compact model chooses numbers better, so those heads go.
tagger train -o "$work/large-end" --init "$work/large" --no-numbers --step-words 3072 \
  --words 3000000 --decay 0.7 --rate 5e-4 --seed 2 \
  --rows "$work/contexts:0.3" "$work/talk:0.15" "$work/calls:0.1" "$work/dialogues:0.15" \
  "$work/wiki:0.1" --text "$work/general.txt" "$texts/speeches.txt:0.8" "$texts/talks.txt" \
  "$texts/prose.txt:0.4" "$texts/sentences.txt:0.6" "$texts/earnings22.txt:0.4" \
  "$texts/medical.txt:0.25"

for file in tagger.json mixed_case.txt model.safetensors; do
  cp "$work/large-end/$file" "$model/"
done

#!/bin/sh
# Makes the labelled rows and the texts that both English taggers are trained on. The models'
# NOTICE credits the sources, which TEXTS must hold.
set -eu
[ $# = 2 ] || { echo "usage: $0 TEXTS WORK_FOLDER" >&2; exit 2; }
texts=$1 work=$2 recipes=$(dirname "$0")
mkdir -p "$work"

tagger() { python -m verbeam tagger "$@"; }
pairs() { name=$1; shift; [ -f "$work/$name.tsv" ] || tagger pairs "$@" -o "$work/$name.tsv"; }

[ -f "$work/general.txt" ] || python "$recipes/general_paragraphs.py" 0.3 "$texts/changelog.txt" \
  "$texts/books.spoken.txt" "$texts/state_of_the_union.txt" "$texts/speeches.txt" >"$work/general.txt"

pairs google "$texts/google_tn.tsv" --given --style encyclopaedic --copies 8
pairs wiki "$texts/google_tn.tsv" --style encyclopaedic --copies 3 --plain 0.25 --invented 20000
pairs proteno "$texts/proteno.jsonl" --style encyclopaedic --copies 2 --plain 0.5 --invented 0
pairs calls "$texts/earnings22.txt" --copies 3 --plain 0.1 --invented 3000
pairs talk "$work/general.txt" "$texts/speeches.txt" "$texts/talks.txt" \
  --copies 0.6 --plain 0.01 --invented 15000
pairs dialogues "$texts/dialogues.txt" "$texts/tasks.txt" "$texts/medical.txt" \
  --copies 0.3 --plain 0.02 --invented 0
pairs contexts "$recipes"/contexts/*.txt --given --copies 16

set --
for name in google wiki proteno calls talk dialogues contexts; do set -- "$@" "$work/$name.tsv"; done
tagger align "$@" -o "$work/alignments.txt"
tagger vocab "$work/alignments.txt" --per-class 300 --min-count 8 -o "$work/vocab.txt"
for corpus; do
  tagger label "$corpus" --alignments "$work/alignments.txt" --vocab "$work/vocab.txt" \
    -o "${corpus%.tsv}"
done

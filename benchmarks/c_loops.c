/* The loops that the benchmarks time, so that no Python runs inside them. Each returns the number
 * of words, or -1 if a call fails. */

#include <stdlib.h>
#include <string.h>
#include <verbeam/verbeam.h>

static long words_in(verbeam_transcript* transcript) {
  const long count = (long)transcript->word_count;
  verbeam_transcript_free(transcript);
  return count;
}

static long written_in(verbeam_written* written) {
  const long count = (long)written->word_count;
  verbeam_written_free(written);
  return count;
}

static verbeam_emissions chunk_of(const verbeam_emissions* item, size_t frame, size_t frames) {
  verbeam_emissions chunk = *item;
  chunk.data = (const char*)item->data + frame * item->frame_stride;
  chunk.frames = item->frames - frame < frames ? item->frames - frame : frames;
  return chunk;
}

long one_by_one(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count) {
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_transcript* transcript;
    if (verbeam_decode(decoder, &items[item], NULL, 1, &transcript)) return -1;
    words += words_in(transcript);
  }
  return words;
}

long batched(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count) {
  verbeam_transcript** transcripts = malloc(count * sizeof *transcripts);
  long words = verbeam_decode_batch(decoder, items, NULL, count, 1, transcripts) ? -1 : 0;
  for (size_t item = 0; words >= 0 && item < count; ++item) words += words_in(transcripts[item]);
  free(transcripts);
  return words;
}

long streamed(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count,
              size_t chunk_frames) {
  long words = 0;
  for (const verbeam_emissions* item = items; item != items + count; ++item) {
    verbeam_stream* stream;
    if (verbeam_stream_create(decoder, NULL, 0, &stream)) return -1;
    for (size_t frame = 0; frame < item->frames; frame += chunk_frames) {
      const verbeam_emissions chunk = chunk_of(item, frame, chunk_frames);
      verbeam_update* update;
      if (verbeam_stream_feed(stream, &chunk, &update)) return -1;
      words += (long)update->final_count;
      verbeam_update_free(update);
    }
    verbeam_transcript* rest;
    if (verbeam_stream_finish(stream, &rest)) return -1;
    words += words_in(rest);
    verbeam_stream_free(stream);
  }
  return words;
}

/* Frees the update. */
static long show(verbeam_live* live, verbeam_update* update) {
  verbeam_written* written;
  if (verbeam_live_feed_update(live, update, 0.02 * update->trailing_silence, NULL, &written))
    abort();
  verbeam_update_free(update);
  return written_in(written);
}

long captioned(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count,
               const verbeam_formatter* formatter, size_t chunk_frames, size_t pause_frames) {
  long words = 0;
  for (const verbeam_emissions* item = items; item != items + count; ++item) {
    verbeam_stream* stream;
    verbeam_live* live;
    verbeam_update* update;
    verbeam_written* written;
    if (verbeam_stream_create(decoder, NULL, 0, &stream)) return -1;
    if (verbeam_live_create(formatter, &live)) return -1;
    for (size_t frame = 0; frame < item->frames; frame += chunk_frames) {
      const verbeam_emissions chunk = chunk_of(item, frame, chunk_frames);
      if (verbeam_stream_feed(stream, &chunk, &update)) return -1;
      const int pauses = update->trailing_silence > pause_frames;
      words += show(live, update);
      if (pauses && verbeam_stream_flush(stream, &update)) return -1;
      if (pauses) words += show(live, update);
      if (verbeam_live_tentative(live, &written)) return -1;
      verbeam_written_free(written);
    }
    if (verbeam_stream_flush(stream, &update)) return -1;
    words += show(live, update);
    if (verbeam_live_finish(live, &written)) return -1;
    words += written_in(written);
    verbeam_live_free(live);
    verbeam_stream_free(stream);
  }
  return words;
}

long aligned(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count,
             const char* const* texts) {
  verbeam_transcript** transcripts = malloc(count * sizeof *transcripts);
  long words = verbeam_align_batch(decoder, items, texts, count, transcripts) ? -1 : 0;
  for (size_t item = 0; words >= 0 && item < count; ++item) {
    if (transcripts[item]) words += words_in(transcripts[item]);
  }
  free(transcripts);
  return words;
}

/* These two are sweep_inputs.Transducer. The context is the width of a frame. */
static int predict(void* context, size_t rows, const uint32_t* tokens, const float* states,
                   float* next_states) {
  memcpy(next_states, states, rows * sizeof *states);
  return 0;
}

static int join(void* context, size_t rows, const float* frames, const float* states,
                float* logits) {
  memcpy(logits, frames, rows * *(size_t*)context * sizeof *frames);
  return 0;
}

long transduced(const verbeam_decoder* decoder, const verbeam_emissions* items, size_t count,
                size_t blank) {
  size_t width = items->columns;
  const verbeam_transducer model = {&width, predict, join, width, 1, width, NULL, 0, blank, 1};
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_transcript* transcript;
    if (verbeam_decode_transducer(decoder, &model, &items[item], NULL, 1, &transcript)) return -1;
    words += words_in(transcript);
  }
  return words;
}

long formatted(const verbeam_formatter* formatter, const verbeam_word* const* items,
               const size_t* word_counts, size_t count) {
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_written* written;
    if (verbeam_format_words(formatter, items[item], word_counts[item], &written)) return -1;
    words += written_in(written);
  }
  return words;
}

long formatted_turns(const verbeam_formatter* formatter, const verbeam_word* const* items,
                     const size_t* word_counts, size_t count, const char* const* speakers) {
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_written* written;
    if (verbeam_format_turns(formatter, items[item], speakers, word_counts[item], &written))
      return -1;
    words += written_in(written);
  }
  return words;
}

long formatted_live(const verbeam_formatter* formatter, const verbeam_word* const* items,
                    const size_t* word_counts, size_t count) {
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_live* live;
    verbeam_written* written;
    if (verbeam_live_create(formatter, &live)) return -1;
    for (size_t word = 0; word < word_counts[item]; ++word) {
      if (verbeam_live_feed(live, items[item] + word, 1, &written)) return -1;
      words += written_in(written);
      if (verbeam_live_tentative(live, &written)) return -1;
      verbeam_written_free(written);
    }
    if (verbeam_live_finish(live, &written)) return -1;
    words += written_in(written);
    verbeam_live_free(live);
  }
  return words;
}

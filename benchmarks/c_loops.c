/* The loops that test_c_api.py times, so that no Python runs inside them. Each returns the number
 * of words, or -1 if a call fails. */

#include <stdlib.h>
#include <verbeam/verbeam.h>

static long words_in(verbeam_transcript* transcript) {
  const long count = (long)transcript->word_count;
  verbeam_transcript_free(transcript);
  return count;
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
      verbeam_emissions chunk = *item;
      chunk.data = (const char*)item->data + frame * item->frame_stride;
      chunk.frames = item->frames - frame < chunk_frames ? item->frames - frame : chunk_frames;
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

long formatted(const verbeam_formatter* formatter, const verbeam_word* const* items,
               const size_t* word_counts, size_t count) {
  long words = 0;
  for (size_t item = 0; item < count; ++item) {
    verbeam_written* written;
    if (verbeam_format_words(formatter, items[item], word_counts[item], &written)) return -1;
    words += (long)written->word_count;
    verbeam_written_free(written);
  }
  return words;
}

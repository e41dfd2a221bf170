/* Decodes made-up emissions with the English language model: whole, boosted, and as a stream. Then
 * formats them, whole and as live text. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <verbeam/verbeam.h>

enum { COLUMNS = 28, MAX_FRAMES = 64, CHUNK_FRAMES = 8 };

static const char* const tokens[COLUMNS] = {"<blank>", "|", "a", "b", "c", "d", "e", "f", "g", "h",
                                            "i",       "j", "k", "l", "m", "n", "o", "p", "q", "r",
                                            "s",       "t", "u", "v", "w", "x", "y", "z"};

static void check(verbeam_status status) {
  if (status == VERBEAM_OK) return;
  fprintf(stderr, "verbeam: %s\n", verbeam_last_error());
  exit(EXIT_FAILURE);
}

static int column_of(char letter) { return letter == ' ' ? 1 : letter - 'a' + 2; }

/* Stands in for an acoustic model: a frame for each letter, and a blank after it. Where the two
 * texts differ, it is unsure. */
static size_t hear(const char* likely, const char* possible, float scores[][COLUMNS]) {
  const size_t frames = 2 * strlen(likely);
  for (size_t frame = 0; frame < frames; ++frame) {
    for (int column = 0; column < COLUMNS; ++column) scores[frame][column] = -20;
    if (frame % 2) {
      scores[frame][0] = 0;
    } else {
      scores[frame][column_of(possible[frame / 2])] = -1;
      scores[frame][column_of(likely[frame / 2])] = -0.5f;
    }
  }
  return frames;
}

static void print_words(const verbeam_word* words, size_t count) {
  for (const verbeam_word* word = words; word != words + count; ++word) {
    printf("  %.2f-%.2f s  %-6s %3.0f%%\n", word->start, word->end, word->text,
           100 * word->confidence);
  }
}

static void print_written(verbeam_written* written) {
  for (size_t i = 0; i < written->word_count; ++i) {
    const verbeam_word* word = &written->words[i];
    const char* kind = written->kinds[i] ? written->kinds[i] : "";
    printf("  %.2f-%.2f s  %-6s %s\n", word->start, word->end, word->text, kind);
  }
  verbeam_written_free(written);
}

static void format(const verbeam_decoder* decoder) {
  static float scores[MAX_FRAMES][COLUMNS];
  const char* spoken = "we paid twenty five dollars";
  const size_t frames = hear(spoken, spoken, scores);
  const verbeam_emissions emissions = {.data = scores, .frames = frames, .columns = COLUMNS};
  verbeam_transcript* transcript;
  check(verbeam_decode(decoder, &emissions, NULL, 1, &transcript));

  verbeam_formatter* formatter;
  verbeam_written* written;
  check(verbeam_formatter_create(NULL, &formatter));
  fputs(verbeam_formatter_warnings(formatter), stderr);
  check(verbeam_format_words(formatter, transcript->words, transcript->word_count, &written));
  printf("written: %s\n", written->text);
  verbeam_written_free(written);

  /* In a real program, each update's final words go in as they come. */
  verbeam_live* live;
  check(verbeam_live_create(formatter, &live));
  puts("live:");
  for (size_t i = 0; i < transcript->word_count; ++i) {
    check(verbeam_live_feed(live, &transcript->words[i], 1, &written));
    print_written(written);
  }
  check(verbeam_live_finish(live, &written));
  print_written(written);

  verbeam_live_free(live);
  verbeam_formatter_free(formatter);
  verbeam_transcript_free(transcript);
}

int main(void) {
  verbeam_options* options;
  verbeam_decoder* decoder;
  check(verbeam_options_create(&options));
  check(verbeam_options_set_tokens(options, tokens, COLUMNS));
  check(verbeam_options_set_text(options, "lm", "en"));
  check(verbeam_options_set_number(options, "frame_seconds", 0.02));
  check(verbeam_decoder_create(options, &decoder));
  verbeam_options_free(options);
  fputs(verbeam_decoder_warnings(decoder), stderr);

  static float scores[MAX_FRAMES][COLUMNS];
  const size_t frames = hear("we mat at nova grit", "we met at nova grid", scores);
  const verbeam_emissions emissions = {.data = scores, .frames = frames, .columns = COLUMNS};

  verbeam_transcript* best;
  check(verbeam_decode(decoder, &emissions, NULL, 2, &best));
  for (const verbeam_transcript* each = best; each; each = each->next) {
    printf("%s (score %.1f)\n", each->text, each->score);
  }
  verbeam_transcript_free(best);

  const char* const phrases[] = {"Nova Grid"};
  verbeam_boost* boost;
  check(verbeam_boost_create(decoder, phrases, NULL, NULL, 1, &boost));
  check(verbeam_decode(decoder, &emissions, boost, 1, &best));
  printf("boosted: %s\n", best->text);
  verbeam_transcript_free(best);

  verbeam_stream* stream;
  check(verbeam_stream_create(decoder, boost, 0, &stream));
  puts("streamed:");
  for (size_t frame = 0; frame < frames; frame += CHUNK_FRAMES) {
    const size_t length = frames - frame < CHUNK_FRAMES ? frames - frame : CHUNK_FRAMES;
    const verbeam_emissions chunk = {.data = scores[frame], .frames = length, .columns = COLUMNS};
    verbeam_update* update;
    check(verbeam_stream_feed(stream, &chunk, &update));
    print_words(update->final_words, update->final_count);
    verbeam_update_free(update);
  }
  verbeam_transcript* rest;
  check(verbeam_stream_finish(stream, &rest));
  print_words(rest->words, rest->word_count);
  verbeam_transcript_free(rest);

  verbeam_stream_free(stream);
  verbeam_boost_free(boost);

  format(decoder);
  verbeam_decoder_free(decoder);
  return EXIT_SUCCESS;
}

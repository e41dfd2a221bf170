/* verbeam's C API: a model's scores in, text out. It gives the Python API's results.
 * docs/c-api.md is the guide.
 *
 * Errors
 *   A call that can fail returns a verbeam_status, and verbeam_last_error() then names the cause.
 *   It has set its outputs to NULL and changed nothing else, except that a stream is fit only to
 *   be freed after VERBEAM_OUT_OF_MEMORY or VERBEAM_FAILURE. No call throws or exits, and none
 *   prints, except for one warning on standard error when the host takes over from a GPU.
 *
 * Ownership
 *   What a call gives through its last argument is yours, until you pass it to its _free function.
 *   Those take NULL too. Free objects in any order: each keeps alive what it needs of the others.
 *   What an object points to, or a call returns as a const pointer, lives as long as the object.
 *   No call keeps a pointer to your strings, words or emissions after it returns.
 *
 * Threads
 *   Decoders, boosts, formatters and all results never change, so any number of threads may use
 *   one. Options, streams and live texts are for one thread at a time, which may differ each time.
 *   Nothing may be freed during a call that was given it. Batches run on threads of the library's
 *   own, which start on first need and last as long as the process.
 *
 * Compatibility
 *   A program keeps working with later releases of libverbeam.so.1. Options go by name, so there
 *   can be more. verbeam_transcript, verbeam_update and verbeam_written may gain fields at their
 *   ends, and verbeam_status more values. The other structs are fixed.
 *
 * Strings are UTF-8 and end in a NUL. Paths are the bytes that fopen() takes.
 */

#ifndef VERBEAM_VERBEAM_H
#define VERBEAM_VERBEAM_H

#include <stddef.h>
#include <stdint.h>

#define VERBEAM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum verbeam_status {
  VERBEAM_OK = 0,
  VERBEAM_INVALID = 1,       /* an argument, or the content of a file */
  VERBEAM_FILE_ERROR = 2,    /* a file cannot be opened or read */
  VERBEAM_OUT_OF_MEMORY = 3, /* on the host or on a GPU */
  VERBEAM_FAILURE = 4,       /* anything else, such as no usable GPU */
  VERBEAM_MISMATCH = 5       /* next to nothing of the text to align is said */
} verbeam_status;

/* The message of this thread's last call that failed, valid until its next one. Never NULL. */
VERBEAM_API const char* verbeam_last_error(void);

/* The library's release, such as "0.1.0". */
VERBEAM_API const char* verbeam_version(void);

/* Options ------------------------------------------------------------------------------------- */

/* What a decoder is made from. The names, meanings and defaults are those of Python's Decoder. */
typedef struct verbeam_options verbeam_options;

VERBEAM_API verbeam_status verbeam_options_create(verbeam_options** options);
VERBEAM_API void verbeam_options_free(verbeam_options* options);

/* "tokens", "lexicon"    the path of a text file
 * "lm"                   the path of a language model, or "en". This call loads it, and all the
 *                        decoders that are made from these options share it.
 * "blank", "separator"   a token
 * "backend"              "auto", "cpu" or "cuda" */
VERBEAM_API verbeam_status verbeam_options_set_text(verbeam_options* options, const char* name,
                                                    const char* value);

/* "beam_size", "beam_size_token", "beam_threshold", "token_threshold",
 * "lm_weight", "word_score", "unk_score", "sil_score", "frame_seconds", "threads"
 * "log_add", "open_vocabulary"   0 or 1
 * "blank", "separator"           a token's index */
VERBEAM_API verbeam_status verbeam_options_set_number(verbeam_options* options, const char* name,
                                                      double value);

/* The tokens in the order of the emissions' columns, in place of a file. */
VERBEAM_API verbeam_status verbeam_options_set_tokens(verbeam_options* options,
                                                      const char* const* tokens, size_t count);

/* Decoders ------------------------------------------------------------------------------------ */

typedef struct verbeam_decoder verbeam_decoder;

/* Only the tokens must have been set. */
VERBEAM_API verbeam_status verbeam_decoder_create(const verbeam_options* options,
                                                  verbeam_decoder** decoder);
VERBEAM_API void verbeam_decoder_free(verbeam_decoder* decoder);

/* The value in use of a numeric option, or "columns", the width that emissions must have.
 * "separator" and "frame_seconds" are NaN if there is none. */
VERBEAM_API verbeam_status verbeam_decoder_get_number(const verbeam_decoder* decoder,
                                                      const char* name, double* value);

/* Flaws in the language model or the lexicon that did not stop it, each on a line; or "". */
VERBEAM_API const char* verbeam_decoder_warnings(const verbeam_decoder* decoder);

/* Boosting ------------------------------------------------------------------------------------ */

/* Phrases to favour, compiled for one decoder. */
typedef struct verbeam_boost verbeam_boost;

/* `weights` may be NULL for 1 each. `spoken`, or any item of it, may be NULL where the phrase is
 * said as it is written. */
VERBEAM_API verbeam_status verbeam_boost_create(const verbeam_decoder* decoder,
                                                const char* const* phrases, const double* weights,
                                                const char* const* spoken, size_t count,
                                                verbeam_boost** boost);
VERBEAM_API verbeam_status verbeam_boost_read(const verbeam_decoder* decoder, const char* path,
                                              verbeam_boost** boost);
VERBEAM_API void verbeam_boost_free(verbeam_boost* boost);

/* The phrases that were left out because the tokens cannot spell them, and then NULL. */
VERBEAM_API const char* const* verbeam_boost_unspellable(const verbeam_boost* boost);

/* Decoding ------------------------------------------------------------------------------------ */

enum { VERBEAM_FLOAT32 = 0, VERBEAM_FLOAT16 = 1, VERBEAM_BFLOAT16 = 2 };
enum { VERBEAM_HOST = 0, VERBEAM_CUDA = 1 };

/* A [frames, columns] matrix of log-probabilities or logits, which is read in place. With the
 * fields after `columns` at zero, it is float32 on the host, one row after another. */
typedef struct verbeam_emissions {
  const void* data;
  size_t frames;
  size_t columns;
  int32_t type;            /* VERBEAM_FLOAT32, VERBEAM_FLOAT16 or VERBEAM_BFLOAT16 */
  ptrdiff_t frame_stride;  /* in bytes; 0 for `columns` times the stride of a column */
  ptrdiff_t column_stride; /* in bytes; 0 for the size of a value */
  int32_t memory;          /* VERBEAM_HOST or VERBEAM_CUDA */
  int32_t cuda_device;
  void* cuda_stream; /* the cudaStream_t on which the values become ready */
} verbeam_emissions;

typedef struct verbeam_word {
  const char* text;
  double start, end;               /* in seconds; NaN without the option "frame_seconds" */
  uint32_t start_frame, end_frame; /* the end is one past its last frame */
  float confidence;                /* from 0 to 1 */
  int32_t boosted;                 /* 1 if in a boosted phrase */
} verbeam_word;

typedef struct verbeam_transcript {
  const char* text;
  double score;
  const verbeam_word* words;
  size_t word_count;
  const uint32_t* tokens;    /* without blanks and repeats */
  const uint32_t* timesteps; /* the first frame of each token */
  size_t token_count;
  const struct verbeam_transcript* next; /* of the n best, or NULL; freed with the best */
} verbeam_transcript;

/* Finds up to `nbest` different texts, and gives the best. `boost` may be NULL. */
VERBEAM_API verbeam_status verbeam_decode(const verbeam_decoder* decoder,
                                          const verbeam_emissions* emissions,
                                          const verbeam_boost* boost, size_t nbest,
                                          verbeam_transcript** transcript);

/* The same for arrays of `count` items, on several threads or on a GPU. `boosts`, or any item of
 * it, may be NULL. Free each of the transcripts. */
VERBEAM_API verbeam_status verbeam_decode_batch(const verbeam_decoder* decoder,
                                                const verbeam_emissions* emissions,
                                                const verbeam_boost* const* boosts, size_t count,
                                                size_t nbest, verbeam_transcript** transcripts);

VERBEAM_API void verbeam_transcript_free(verbeam_transcript* transcript);

/* Alignment ----------------------------------------------------------------------------------- */

/* Both frames of a word that was not spoken. Its times and its confidence are NaN. */
#define VERBEAM_UNTIMED UINT32_MAX

/* Times a written text. The transcript has a word for each run of it between white space. */
VERBEAM_API verbeam_status verbeam_align(const verbeam_decoder* decoder,
                                         const verbeam_emissions* emissions, const char* text,
                                         verbeam_transcript** transcript);

/* The same for arrays of `count` items, on several threads. An item that would give
 * VERBEAM_MISMATCH gets NULL, and the call succeeds. Free each of the transcripts. */
VERBEAM_API verbeam_status verbeam_align_batch(const verbeam_decoder* decoder,
                                               const verbeam_emissions* emissions,
                                               const char* const* texts, size_t count,
                                               verbeam_transcript** transcripts);

/* Streams ------------------------------------------------------------------------------------- */

/* One utterance, fed in chunks. Any chunking gives the result of verbeam_decode(). */
typedef struct verbeam_stream verbeam_stream;

typedef struct verbeam_update {
  const verbeam_word* final_words; /* that have just become final; they never change */
  size_t final_count;
  const verbeam_word* tentative_words; /* the best guess at what follows those */
  size_t tentative_count;
  uint32_t trailing_silence; /* frames since the last letter */
} verbeam_update;

/* `boost` may be NULL. With `keep_history` at 0, memory does not grow, and the transcript at the
 * end holds only the words that were not yet final. */
VERBEAM_API verbeam_status verbeam_stream_create(const verbeam_decoder* decoder,
                                                 const verbeam_boost* boost, int keep_history,
                                                 verbeam_stream** stream);
VERBEAM_API void verbeam_stream_free(verbeam_stream* stream);

/* `update` may be NULL if you have no use for it. */
VERBEAM_API verbeam_status verbeam_stream_feed(verbeam_stream* stream,
                                               const verbeam_emissions* chunk,
                                               verbeam_update** update);

/* Feeds each of `count` streams its chunk, with the threads and back end of the first one's
 * decoder. If any chunk is refused, no stream advances. Free each of the updates. */
VERBEAM_API verbeam_status verbeam_stream_feed_batch(verbeam_stream* const* streams,
                                                     const verbeam_emissions* chunks, size_t count,
                                                     verbeam_update** updates);

/* Makes the tentative words final, as at a pause. The stream goes on, and so do its frames. */
VERBEAM_API verbeam_status verbeam_stream_flush(verbeam_stream* stream, verbeam_update** update);

VERBEAM_API void verbeam_update_free(verbeam_update* update);

/* Ends the utterance. The stream takes no more chunks, and must still be freed. */
VERBEAM_API verbeam_status verbeam_stream_finish(verbeam_stream* stream,
                                                 verbeam_transcript** transcript);

/* Transducers --------------------------------------------------------------------------------- */

/* An RNN-T or a TDT; see docs/transducers.md. Each call is a batch of `rows` rows, which lie one
 * after another, and comes on the thread that called the library. It returns 0, or anything else to
 * fail with VERBEAM_INVALID. A stream copies the struct, and uses `context` until it is freed. */
typedef struct verbeam_transducer {
  void* context;
  /* Writes the state after each token. A text starts with the blank, after a state of zeros. */
  int (*predict)(void* context, size_t rows, const uint32_t* tokens, const float* states,
                 float* next_states);
  /* Writes a logit for each token, the blank among them, and then for each duration. */
  int (*join)(void* context, size_t rows, const float* frames, const float* states, float* logits);
  size_t frame_width, state_size, logit_count; /* the floats in a row of each */
  const uint32_t* durations;                   /* in frames; none for RNN-T */
  size_t duration_count;
  uint32_t blank;
  uint32_t max_symbols; /* the most tokens in one frame; 0 for 10 */
} verbeam_transducer;

/* These are like their namesakes above. `encoded` and each chunk are the encoder's output, as
 * [frames, frame_width] on the host. The items of a batch share each call of the model. */
VERBEAM_API verbeam_status verbeam_decode_transducer(const verbeam_decoder* decoder,
                                                     const verbeam_transducer* model,
                                                     const verbeam_emissions* encoded,
                                                     const verbeam_boost* boost, size_t nbest,
                                                     verbeam_transcript** transcript);
VERBEAM_API verbeam_status verbeam_decode_transducer_batch(const verbeam_decoder* decoder,
                                                           const verbeam_transducer* model,
                                                           const verbeam_emissions* encoded,
                                                           const verbeam_boost* const* boosts,
                                                           size_t count, size_t nbest,
                                                           verbeam_transcript** transcripts);

typedef struct verbeam_transducer_stream verbeam_transducer_stream;

VERBEAM_API verbeam_status verbeam_transducer_stream_create(const verbeam_decoder* decoder,
                                                            const verbeam_transducer* model,
                                                            const verbeam_boost* boost,
                                                            int keep_history,
                                                            verbeam_transducer_stream** stream);
VERBEAM_API void verbeam_transducer_stream_free(verbeam_transducer_stream* stream);
VERBEAM_API verbeam_status verbeam_transducer_stream_feed(verbeam_transducer_stream* stream,
                                                          const verbeam_emissions* chunk,
                                                          verbeam_update** update);
/* The streams must have one model. */
VERBEAM_API verbeam_status verbeam_transducer_stream_feed_batch(
    verbeam_transducer_stream* const* streams, const verbeam_emissions* chunks, size_t count,
    verbeam_update** updates);
VERBEAM_API verbeam_status verbeam_transducer_stream_flush(verbeam_transducer_stream* stream,
                                                           verbeam_update** update);
VERBEAM_API verbeam_status verbeam_transducer_stream_finish(verbeam_transducer_stream* stream,
                                                            verbeam_transcript** transcript);

/* Formatters ---------------------------------------------------------------------------------- */

/* What a formatter is made from, with the names, meanings and defaults of Python's Formatter. */
typedef struct verbeam_formatter_options verbeam_formatter_options;

VERBEAM_API verbeam_status verbeam_formatter_options_create(verbeam_formatter_options** options);
VERBEAM_API void verbeam_formatter_options_free(verbeam_formatter_options* options);

/* "model"            "en", or the folder of a compact tagger
 * "punctuation_lm"   the path of a language model of punctuated text, which this call loads
 * "replacements"     the path of a file of them, which this call adds
 * "locale"           "en-US" or "en-GB" */
VERBEAM_API verbeam_status verbeam_formatter_options_set_text(verbeam_formatter_options* options,
                                                              const char* name, const char* value);

/* "itn", "punctuation", "casing", "check", "dictation", "fillers"   0 or 1
 * "threads", "beam" */
VERBEAM_API verbeam_status verbeam_formatter_options_set_number(verbeam_formatter_options* options,
                                                                const char* name, double value);

/* An entry of "mark_bonuses". verbeam_formatter_create() checks these and the beam. */
VERBEAM_API verbeam_status verbeam_formatter_options_set_bonus(verbeam_formatter_options* options,
                                                               const char* mark, double bonus);

/* An entry of "replacements". verbeam_formatter_create() checks these and the locale. */
VERBEAM_API verbeam_status verbeam_formatter_options_add_replacement(
    verbeam_formatter_options* options, const char* spoken, const char* written);

/* Turns spoken words into written text: numbers, punctuation and capitals. */
typedef struct verbeam_formatter verbeam_formatter;

/* `options` may be NULL for the defaults. */
VERBEAM_API verbeam_status verbeam_formatter_create(const verbeam_formatter_options* options,
                                                    verbeam_formatter** formatter);
VERBEAM_API void verbeam_formatter_free(verbeam_formatter* formatter);

/* What its user should know, each on a line; or "". That is flaws in the punctuation model, and
 * that values are unchecked if there is no grammar for the tagger's language. */
VERBEAM_API const char* verbeam_formatter_warnings(const verbeam_formatter* formatter);

/* Formatting ---------------------------------------------------------------------------------- */

/* The words make up the text, and hold no white space. Each runs from the start of its
 * first spoken word to the end of its last, and has their lowest confidence. */
typedef struct verbeam_written {
  const char* text;
  const verbeam_word* words;
  const char* const* kinds; /* of each word, such as "money" or "card"; NULL for a plain word */
  size_t word_count;
  const char* const* speakers; /* of each word; NULL where none was given */
} verbeam_written;

/* White space stays as it is. The words' seconds and confidences are NaN, and their frames 0. */
VERBEAM_API verbeam_status verbeam_format(const verbeam_formatter* formatter, const char* text,
                                          verbeam_written** written);

/* Takes a transcript's words, or another recogniser's, with NaN for seconds and confidences that
 * are unknown. A word that holds white space counts as several with the same times. Two words of a
 * script without spaces get none between them, unless one of them holds it. */
VERBEAM_API verbeam_status verbeam_format_words(const verbeam_formatter* formatter,
                                                const verbeam_word* words, size_t count,
                                                verbeam_written** written);

/* The same with a name, or NULL, for each word's speaker. Each turn is a text of its own. */
VERBEAM_API verbeam_status verbeam_format_turns(const verbeam_formatter* formatter,
                                                const verbeam_word* words,
                                                const char* const* speakers, size_t count,
                                                verbeam_written** written);

/* The first two for arrays of `count` items, on several threads. Free each of the results. */
VERBEAM_API verbeam_status verbeam_format_batch(const verbeam_formatter* formatter,
                                                const char* const* texts, size_t count,
                                                verbeam_written** written);
VERBEAM_API verbeam_status verbeam_format_words_batch(const verbeam_formatter* formatter,
                                                      const verbeam_word* const* words,
                                                      const size_t* word_counts, size_t count,
                                                      verbeam_written** written);

VERBEAM_API void verbeam_written_free(verbeam_written* written);

/* Live text ----------------------------------------------------------------------------------- */

/* A text that is formatted as it arrives. A dictated line break starts the next word's text. */
typedef struct verbeam_live verbeam_live;

VERBEAM_API verbeam_status verbeam_live_create(const verbeam_formatter* formatter,
                                               verbeam_live** live);
VERBEAM_API void verbeam_live_free(verbeam_live* live);

/* Takes whole words, such as an update's final ones, and gives those written words that have just
 * become final, if any. They never change. */
VERBEAM_API verbeam_status verbeam_live_feed(verbeam_live* live, const verbeam_word* words,
                                             size_t count, verbeam_written** written);

/* The same for an update's final words, which it settles sooner with the help of the tentative
 * ones. `silence` is the seconds since the last word, or 0. `speaker` may be NULL; a new one ends
 * the sentence. For another recogniser's words, fill in an update yourself. */
VERBEAM_API verbeam_status verbeam_live_feed_update(verbeam_live* live,
                                                    const verbeam_update* update, double silence,
                                                    const char* speaker, verbeam_written** written);

/* The written words that follow the final ones, as things stand. They may change. */
VERBEAM_API verbeam_status verbeam_live_tentative(const verbeam_live* live,
                                                  verbeam_written** tentative);

/* Ends the sentence and gives the rest. The text may then go on with another. */
VERBEAM_API verbeam_status verbeam_live_finish(verbeam_live* live, verbeam_written** written);

/* The words that have not been given out yet, as they were fed. */
VERBEAM_API verbeam_status verbeam_live_pending(const verbeam_live* live,
                                                verbeam_written** pending);

#ifdef __cplusplus
}
#endif

#endif

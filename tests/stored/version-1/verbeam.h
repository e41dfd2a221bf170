/* verbeam's C API: CTC emissions in, words out. It gives the results that the Python API gives.
 * docs/c-api.md is the guide.
 *
 * Errors
 *   A call that can fail returns a verbeam_status, and verbeam_last_error() then names the cause.
 *   It has set its outputs to NULL and changed nothing else, except that a stream is fit only to
 *   be freed after VERBEAM_OUT_OF_MEMORY or VERBEAM_FAILURE. No call throws, prints or exits.
 *
 * Ownership
 *   What a call gives through its last argument is yours, until you pass it to its _free function.
 *   Those take NULL too. Free objects in any order: each keeps alive what it needs of the others.
 *   What an object points to, or a call returns as a const pointer, lives as long as the object.
 *   No call keeps a pointer to your strings or emissions after it returns.
 *
 * Threads
 *   Decoders, boosts, transcripts and updates never change, so any number of threads may use one.
 *   Options and streams are for one thread at a time, which need not be the same one each time.
 *   Nothing may be freed during a call that was given it. Batches run on threads of the library's
 *   own, which start on first need and last as long as the process.
 *
 * Compatibility
 *   A program keeps working with later releases of libverbeam.so.1. Options go by name, so there
 *   can be more. verbeam_transcript and verbeam_update may gain fields at their ends, and
 *   verbeam_status more values. The other structs are fixed.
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
  VERBEAM_FAILURE = 4        /* anything else, such as no usable GPU */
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
  int32_t boosted;                 /* 1 if a boost gave its spelling */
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

VERBEAM_API void verbeam_update_free(verbeam_update* update);

/* Ends the utterance. The stream takes no more chunks, and must still be freed. */
VERBEAM_API verbeam_status verbeam_stream_finish(verbeam_stream* stream,
                                                 verbeam_transcript** transcript);

#ifdef __cplusplus
}
#endif

#endif

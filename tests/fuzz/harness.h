/*
 * The fuzzing harnesses. Each takes any bytes, and aborts if the code under test breaks a promise.
 * They work in the folder $TRACENAV_FUZZ_FOLDER, which seeds.py fills with sample traces.
 */
#pragma once

#include "index/store/index.h"

struct harness {
	const char *name;
	void (*run)(const uint8_t *data, size_t size);
};

/* Enters the folder and returns the harness called @name. Exits if either is missing. */
const struct harness *harness_start(const char *name);

/* The harnesses. Each one's file says what its input is. */
void fuzz_uftrace(const uint8_t *data, size_t size);
void fuzz_tracedat(const uint8_t *data, size_t size);
void fuzz_ctf(const uint8_t *data, size_t size);
void fuzz_ftrace(const uint8_t *data, size_t size);
void fuzz_apitrace(const uint8_t *data, size_t size);
void fuzz_chrome(const uint8_t *data, size_t size);
void fuzz_perf(const uint8_t *data, size_t size);
void fuzz_archive(const uint8_t *data, size_t size);
void fuzz_ctf_metadata(const uint8_t *data, size_t size);
void fuzz_print_format(const uint8_t *data, size_t size);
void fuzz_argument_specs(const uint8_t *data, size_t size);
void fuzz_index(const uint8_t *data, size_t size);
void fuzz_position(const uint8_t *data, size_t size);
void fuzz_where(const uint8_t *data, size_t size);

/* What they share */

_Noreturn void broken_promise(const char *file, int line, const char *condition);

#define REQUIRE(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))

/* Requires that nothing in @text can act on a terminal, and empties it. */
void require_harmless(struct text *text);

/* The same for the message of @error, which it frees. Returns whether there was an error. */
bool take_error(struct error *error);

/* Reads every byte of the fields that it is given, and requires that they nest properly. */
struct field_checker {
	struct field_sink sink;
	uint32_t depth;
	struct trace *trace; /* for blobs that are not in memory, or NULL */
};

struct field_checker field_checker_of(struct trace *trace);

/* Reads every byte of the facts that it is given. */
extern struct fact_sink fact_checker;

/* Requires that @event's ids are in range, and shows it in every form. */
void check_event(const struct trace_set *set, const struct event *event);

/* The same for the first few hundred events of a pass with no index. */
void check_merged_order(const struct trace_set *set);

/*
 * Folds the state of the trace's API over its first calls, and requires that neither an observer
 * nor going on from a checkpoint changes it.
 */
void check_api_state(const struct trace_set *set);

/* Does nothing if no file can be made at @path. */
void write_file(const char *path, const uint8_t *data, size_t size);

/* A block that holds a copy of these bytes. */
struct block *block_of(const void *bytes, size_t size);

/* Steps over a part of an input, and the mark that ends it. */
#define PART_MARK "\n@@@"
struct reader take_part(struct reader *input);

#define SAMPLE_COUNT 5

/* Opens the sample trace of this @number. */
struct trace_set *sample_open(size_t number);

/* The sample's complete index, which is also in the cache. Built once, and never closed. */
struct index *sample_index(size_t number);

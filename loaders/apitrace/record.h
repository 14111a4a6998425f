/* Reads one enter or leave event, wherever its bytes lie and whatever signatures it defines. */
#pragma once

#include "loaders/apitrace/plain.h"
#include "loaders/apitrace/signatures.h"

/* What is learned on the way through an event's details. */
struct tally {
	uint64_t blob_bytes;
	uint64_t arguments; /* the highest index given, plus one */
	bool has_string; /* or a GUID: a value whose text is neither a number nor in a signature */
};

struct call_record {
	uint8_t kind;
	uint64_t position;
	const struct signature *function; /* of an enter */
	uint64_t thread;		  /* of an enter */
	uint64_t number;		  /* of a leave */
	bool has_number;		  /* a leave that was read at least this far */
	struct tally tally;
	/* Its part of a payload. Valid until the reader is next used. */
	const uint8_t *bytes;
	size_t size;
};

/* It starts with `signatures` and `plain.container` set, and the rest zero. */
struct call_record_reader {
	struct signatures *signatures;
	struct plain_reader plain;
	/* The rest is private. */
	struct text copy, body;
	uint64_t start;
	struct error *error;
};

void record_reader_close(struct call_record_reader *reader);

/*
 * Reads the next event. Returns false if there is none, with @error set unless the data ended
 * cleanly between two events.
 */
bool record_read(struct call_record_reader *reader, struct call_record *record,
		 struct error **error);

/* An error for the undecodable data at @position. */
struct error *record_error(const struct call_record_reader *reader, uint64_t position,
			   const char *cause) __attribute__((returns_nonnull));

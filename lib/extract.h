/* Writes out what an archive or a compressed file holds. */
#pragma once

#include "lib/copying.h"
#include "lib/input.h"

/* What the one file in a compressed file that is no archive is called. */
#define EXTRACTED_SOLE_FILE "trace"

#define EXTRACT_NOTE_BYTES 256

enum extract_damage {
	EXTRACT_WHOLE,
	EXTRACT_CUT,	  /* the file ends early */
	EXTRACT_CHECKSUM, /* it was read through, but is not what was packed */
	EXTRACT_DAMAGED,  /* see `cause` */
	EXTRACT_ENCRYPTED,
};

/* How it went. Plain bytes, so that it can be stored; the texts are raw, and may be empty. */
struct extract_report {
	uint32_t is_sole_file; /* there was no archive, only compression */
	uint32_t left_out;     /* entries that were not written */
	uint32_t damage;       /* the first, as an enum extract_damage */
	char first_left_out[EXTRACT_NOTE_BYTES];
	char damaged_entry[EXTRACT_NOTE_BYTES], cause[EXTRACT_NOTE_BYTES];
};

/* Whether a file that starts with @head, which is 512 bytes if there are so many, is for this. */
bool extract_fits(const void *head, size_t size);

/*
 * Writes the files of @input, which messages call @name, into the empty @folder, by the rules of
 * confined.h. A link to one of its own files becomes a hard link. Of a damaged archive it writes
 * what can be read, and that is no error. @watcher may be NULL.
 */
struct error *extract(struct input *input, const char *name, int folder, copy_watcher *watcher,
		      struct extract_report *report);

/* New messages about the archive @name: its damage, and what was left out. NULL if none. */
struct error *extract_explain_damage(const struct extract_report *report, const char *name);
struct error *extract_explain_left_out(const struct extract_report *report, const char *name);

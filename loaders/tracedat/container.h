/* What opening a trace.dat goes through. Only the first function is for use from outside. */
#pragma once

#include "loaders/tracedat/tracedat.h"

#define TRACEDAT_MAGIC "\x17\x08\x44tracing"
#define SECTION_HEADER_BYTES 16
#define CHUNK_COUNT_BYTES 4

/* container.c */

/* Reads the file's metadata, and lists its streams in the order in which ties are broken. */
struct error *container_open(struct tracedat *file);

/*
 * Reads a number of @size bytes at @offset and steps over it. Past the end, @offset is OFFSET_NONE.
 */
uint64_t container_number(const struct tracedat *file, uint64_t *offset, size_t size);

/* Keeps @block, whose reference it takes, for as long as the file is open, and reads it. */
struct reader container_keep(struct tracedat *file, struct block *block);

/* Whether @size more bytes of metadata may be kept. */
bool container_has_room(const struct tracedat *file, uint64_t size);

/* Adds a stream of @size bytes at @offset to the buffer added last. */
void container_add_stream(struct tracedat *file, uint64_t cpu, uint64_t offset, uint64_t size);

/* version6.c and version7.c: what follows the file's header, which ends at @offset. */
struct error *version6_open(struct tracedat *file, uint64_t offset);
struct error *version7_open(struct tracedat *file, uint64_t offset);

/* Reads a version 7 file's table on first use. */
struct block *version7_load_table(struct tracedat *file, enum kernel_table table);

/* metadata.c: each steps over a part that both versions have, and may leave @reader failed. */

/* With a NULL @file these only step. */
void metadata_read_headers(struct tracedat *file, struct reader *reader);
void metadata_read_ftrace_formats(struct tracedat *file, struct reader *reader);
void metadata_read_event_formats(struct tracedat *file, struct reader *reader);

void metadata_read_commands(struct tracedat *file, struct span text);

/* Takes the clock's name from the @text of trace_clock, if it marks one. */
void metadata_read_clock(struct tracedat *file, struct span text);

/* Keeps and applies the option found at byte @offset, unless it says where something lies. */
void metadata_read_option(struct tracedat *file, struct option option, uint64_t offset);

/* salvage.c */

/*
 * Finds the CPUs of the buffer added last, whose table is lost, between @start and @end. Returns
 * whether there were any.
 */
bool salvage_streams(struct tracedat *file, uint64_t start, uint64_t end);

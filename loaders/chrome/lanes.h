/*
 * Writes the stream: nests slices, given in order of their starts, and puts in their exits. A slice
 * that starts inside another and ends after it goes to a further lane of its thread, which is a
 * task of its own.
 */
#pragma once

#include "loaders/chrome/prepare.h"

struct lane_writer;

struct lane_writer *lane_writer_new(struct preparation *preparation);

/* Writes the exits before @time. Call it before adding the events of that time. */
void lane_writer_advance(struct lane_writer *writer, int64_t time);

/* Writes the entry of an X or a B. Parents must come before their children. */
void lane_writer_add_slice(struct lane_writer *writer, const struct chrome_record *slice);

/* Writes @event, whose `task` it sets, after the exits of that time on @thread. */
void lane_writer_add_instant(struct lane_writer *writer, uint32_t thread,
			     struct stored_event *event);

/* Writes the remaining exits, and frees @writer. */
void lane_writer_finish(struct lane_writer *writer);

/* Follows the records in time order, and stores a row for each that is an event. */
#pragma once

#include "loaders/perf/record_list.h"

struct converter;

/* The rows go to the `rows` of @file. */
struct converter *perf_converter_new(struct perf_file *file);

/* Waits until no other thread converts. Rows are stored in the order in which turns are taken. */
void perf_converter_take_turn(struct converter *converter);

/*
 * Converts the @sorted records, ends the caller's turn, and then stores their rows. Each record
 * must be a RECORD_DAMAGE, or have an attribute and room for its trailer. @rows is the calling
 * thread's own, and is empty before and after.
 */
void perf_convert(struct converter *converter, struct record_list *sorted,
		  struct record_list *rows);

void perf_converter_free(struct converter *converter);

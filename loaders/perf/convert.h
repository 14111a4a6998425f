/* Follows the records in time order, and stores a row for each that is an event. */
#pragma once

#include "loaders/perf/sample.h"

struct converter;

/* The rows go to the `rows` of @file. */
struct converter *perf_converter_new(struct perf_file *file);

/* @record must be a RECORD_DAMAGE, or have an attribute and room for its trailer. */
void perf_convert(struct converter *converter, const struct perf_record *record, int64_t time);

void perf_converter_free(struct converter *converter);

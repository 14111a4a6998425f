/* Finds the attributes, features and records of a file, of a saved pipe or of a folder. */
#pragma once

#include "loaders/perf/perf.h"

/* The loader's probe(). */
enum probe_answer perf_probe(const struct candidate *candidate);

/* Fills in all of @file that is not left to prepare(). It has an attribute unless this fails. */
struct error *perf_container_open(struct perf_file *file);

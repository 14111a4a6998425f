/* Recognises trace text, and learns from its start what holds for all of it. */
#pragma once

#include "loaders/ftrace_text/ftrace_text.h"

enum probe_answer ftrace_probe(const struct candidate *candidate);

/* Fills in @file, whose source is open, and its trace's clock. */
struct error *ftrace_survey(struct ftrace_file *file);

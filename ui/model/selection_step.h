/* One state of the browser's selection: the SELECTION options that are in force, and the task. */
#pragma once

#include "index/request/compile.h"

#define RANGE_OPTIONS (TAKES(FROM) | TAKES(TO) | TAKES(SHADE_RANGE))
#define GREP_OPTIONS (TAKES(GREP) | TAKES(IGNORE_CASE) | TAKES(INVERT))

struct selection_step {
	ARRAY(struct option_value) values; /* it owns their texts */
	uint32_t task;			   /* or TASK_NONE */
};

#define STEP_EMPTY ((struct selection_step){ .task = TASK_NONE })

/* A copy of @step without the options whose TAKES() bits are in @dropped. */
struct selection_step step_copy(const struct selection_step *step, uint64_t dropped);
void step_free(struct selection_step *step);

/*
 * Adds a copy of @text, which is "" for a switch. It replaces the option's earlier value unless the
 * option can be repeated. An empty value removes the option.
 */
void step_add(struct selection_step *step, enum option_id id, const char *text);

/* The option's last value, or NULL. */
const char *step_value(const struct selection_step *step, enum option_id id);

/* The TAKES() bits of the options that it has. */
uint64_t step_options(const struct selection_step *step);

/* Whether the two have the same task, and the same values of the @compared options. */
bool steps_agree(const struct selection_step *one, const struct selection_step *other,
		 uint64_t compared);

/* As request_compile(), with the task too. An error's column is within the value at fault. */
struct error *step_compile(const struct selection_step *step, const struct trace_set *set,
			   struct request *request);

/* Appends the @wanted options as the words of a command line. */
void step_append_words(const struct selection_step *step, uint64_t wanted, struct text *out);

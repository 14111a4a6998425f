/*
 * The SELECTION options that were typed with --spans. They test spans, and would mean something
 * else for the events of the other panes, so they narrow only their own, on top of the browser's.
 */
#pragma once

#include "ui/model/async_result.h"

/* Zero has no options. */
struct own_selection {
	struct selection_step step; /* the pane's own */
	uint64_t version;	    /* of the browser's selection that `filter` was compiled with */
	struct filter filter;
	char *words; /* for a title; NULL with no options */
};

/* The options among @options that are a pane's own. */
uint64_t own_selection_options(const struct options *options);

/* Copies the @wanted of the @count @values into the zeroed @own. */
void own_selection_take(struct own_selection *own, const struct option_value *values, size_t count,
			uint64_t wanted);

/* As async_result_update(), and keeps the filter up to date for the job. */
enum readiness own_selection_update(struct own_selection *own, struct async_result *result,
				    struct ui_context *ui, void (*run)(struct job *job));

/* What the job of @result should select. */
struct selection own_selection_get(const struct own_selection *own,
				   const struct async_result *result);

/* ", --where 'duration > 1ms'" or the like, and then format_scope(). */
const char *own_selection_scope(const struct own_selection *own, struct ui_context *ui);

/* Reset the result first. */
void own_selection_free(struct own_selection *own);

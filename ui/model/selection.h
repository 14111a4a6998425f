/* The browser's filters and its search. */
#pragma once

#include "ui/browser.h"

extern const struct prompt_kind grep_prompt, where_prompt, search_prompt;

/* An empty line clears. A pattern with no capital letter ignores case; a leading '!' inverts. */
struct error *filters_set_grep(struct browser *browser, const char *line);
struct error *filters_set_where(struct browser *browser, const char *line);
struct error *filters_set_search(struct browser *browser, const char *line);

/* TASK_NONE shows all. */
void filters_set_task(struct browser *browser, uint32_t task);
void filters_hide_routine(struct browser *browser, bool hide);

/* Filters for the events whose name or function is @name. */
void filters_show_name(struct browser *browser, uint32_t name);

/* Appends @text as a string of the expression language. */
void filters_quote(const char *text, size_t length, struct text *out);

/* The fields that events are known to have. */
const struct vocabulary *filters_vocabulary(struct browser *browser);

/*
 * The matches of the pattern and the expression, which are counted and marked; NULL with neither.
 */
struct matches *filters_counted(const struct filters *filters);

/* The first shown event from @from on or, @backward, the last before it. */
enum found filters_find_shown(struct browser *browser, uint64_t from, bool backward,
			      uint64_t *ordinal);

/* What is marked in rows: the search, or else the pattern unless it hides. May be NULL. */
struct regex *filters_marked(const struct filters *filters);

/* Whether there is a search, and it matches @text. */
bool filters_search_finds(const struct filters *filters, const char *text);

/* NULL if there is no search. */
struct matches *filters_search_matches(struct browser *browser);

/* Why a search found nothing. */
struct error *filters_search_failure(const struct browser *browser);

/* Whether the filters show the indexed event at @ordinal; true while that is not known. */
bool filters_show(struct browser *browser, uint64_t ordinal);

void filters_update(struct browser *browser);
void filters_free(struct filters *filters);

/*
 * Value expressions in the language of --where: `bytes_alloc - bytes_req`, `time / 100ms`, `task`.
 * They are what --by, --of, span keys and plots take. Threads may share a formula, each with a
 * struct field_source of its own.
 */
#pragma once

#include "index/select/field.h"
#include "lib/job.h"

struct formula;

/* Zero is an empty list. */
struct formula_list {
	struct formula **items;
	size_t count, capacity;
};

/*
 * Parses one value expression. With a NULL @set, checks only the syntax. The error has a column,
 * and then *@formula is NULL.
 */
struct error *formula_parse(const char *text, const struct trace_set *set,
			    struct formula **formula);

/*
 * Parses expressions that are separated by commas into the empty @list, which stays empty after an
 * error. Columns, also those of later errors, count from the start of @text.
 */
struct error *formula_parse_list(const char *text, const struct trace_set *set,
				 struct formula_list *list);

/* Takes NULL. */
void formula_free(struct formula *formula);
void formula_list_free(struct formula_list *list);

/*
 * Checks @formula against the types of the trace's events: an error, with a column, for a field
 * that no event has or for arithmetic on text. Call it once, before other threads use @formula,
 * when @index is complete. It decodes a few slices, and more only to make sure of an error. There
 * is none if @job, which may be NULL, is cancelled.
 */
struct error *formula_check(struct formula *formula, struct index *index, struct job *job);

/* As it was typed, without the spaces around it. */
const char *formula_text(const struct formula *formula);

/* Where that text starts in what was parsed. */
size_t formula_column(const struct formula *formula);

/* Whether its numbers are times, durations or neither. `time / 100ms` is neither. */
enum field_unit formula_unit(const struct formula *formula);

/* The built-in word that is all of @formula, such as FIELD_NAME; else FIELD_OWN. */
enum field_kind formula_word(const struct formula *formula);

/* Whether its value may need a call's exit or a later event, and so a complete index. */
bool formula_needs_whole_index(const struct formula *formula);

/* See expression_needs_tracking(). Takes NULL. */
bool formula_needs_tracking(const struct formula *formula);

/*
 * Evaluates @formula on the row of @source. Returns false if the value is missing: the row lacks a
 * field, or the arithmetic overflows or divides by zero.
 *
 * A lone field keeps its kind, flags and label; of several values, as in an array, it gives the
 * first. The result is never a struct or an array, and a blob has only its size. Arithmetic gives
 * VALUE_SIGNED, or VALUE_REAL if an operand is real, and a condition gives VALUE_BOOLEAN. The bytes
 * and the label last until @source is next used.
 */
bool formula_evaluate(struct formula *formula, struct field_source *source, struct value *value);

/*
 * Groups the rows of a selection by some keys and measures a value in each group. Every thread
 * keeps a hash table of bounded size, and what outgrows it is merged through the external sorter.
 */
#pragma once

#include "index/analysis/measure.h"
#include "index/analysis/rows.h"
#include "index/select/formula.h"
#include "lib/spool.h"

/* The words from FIELD_DRAWS on, which a table of frames sums. */
#define GROUP_TOTALS 3

/* The columns of a table of groups. Those below MEASURE_FIGURES are the enum measure_figure. */
enum group_column {
	GROUP_MAX_AT = MEASURE_FIGURES,
	GROUP_BUCKETS,
	GROUP_TOTAL,				/* the first of GROUP_TOTALS */
	GROUP_KEY = GROUP_TOTAL + GROUP_TOTALS, /* the first key; the others follow */
};

/* What --by, --of and their companions ask. It owns its parts. */
struct group_question {
	struct span_kind *spans; /* or NULL, for calls and events */
	struct formula_list by;	 /* if it is empty, the key is the row's name */
	struct formula *of;	 /* or NULL, to count only */
	uint32_t order;		 /* a column: a figure, largest first, or a key, smallest first */
	uint64_t limit;		 /* of the groups that are kept; 0 for all */
	bool histogram;
	bool has_totals; /* it is the table of frames */
};

/* The answer. Zero is an empty one. */
struct groups {
	struct spool records; /* the groups that are kept, in order: see group_load() */
	uint64_t count;	      /* of all groups */
	uint64_t rows;	      /* that were selected */
	uint64_t lacking;     /* those of them that lack a key or the value, and are in no group */
	struct span_counts spans;
};

/* One group. Zero is right to start with; free its result. */
struct group {
	struct reader key;  /* see group_key.h */
	uint64_t rank;	    /* its place in the order of the keys */
	uint64_t key_flags; /* see group_value_flags() */
	uint64_t totals[GROUP_TOTALS];
	struct measure_result result;
};

void group_question_free(struct group_question *question);

static inline size_t group_key_count(const struct group_question *question)
{
	return MAX(question->by.count, 1);
}

/* Where the totals that @question has end among the columns. */
static inline uint32_t group_totals_end(const struct group_question *question)
{
	return question->has_totals ? GROUP_KEY : GROUP_TOTAL;
}

/* The heading of a @column: a key as it was typed, or a figure's name in JSON. */
const char *group_column_name(const struct group_question *question, uint32_t column);

/* Appends the key of @row. Returns false if it lacks a part. @flags may be NULL. */
bool group_key_of_row(const struct group_question *question, const struct trace_set *set,
		      const struct selected_row *row, struct text *key, uint64_t *flags);

/* The value of @row, or 0 if the question has none. Returns false if it lacks it. */
bool group_value_of_row(const struct group_question *question, const struct selected_row *row,
			struct amount *amount, uint64_t *flags);

/*
 * Fills the empty @groups. Waits for the whole index. The error is that the disk is full or, if it
 * has a column, that of spans_visit(). Being cancelled is none, and leaves @groups incomplete. Free
 * it either way. @job may be NULL.
 */
struct error *groups_gather(struct groups *groups, const struct group_question *question,
			    struct index *index, const struct selection *selection,
			    struct job *job);

/* Puts @groups in the question's present order. If that fails or is cancelled, they stay. */
struct error *groups_sort(struct groups *groups, const struct group_question *question,
			  struct job *job);

/* Reads one of the records, which its `key` then points into. */
void group_load(struct group *group, const struct group_question *question, struct reader record);

/* VALUE_HEX and VALUE_SINGLE, as the trace gave them to the key or the figure in @column. */
uint32_t group_value_flags(const struct group *group, uint32_t column);

/* A note on what was left out, translated, to be freed; NULL if nothing was. */
char *groups_note(const struct groups *groups);

void groups_free(struct groups *groups);

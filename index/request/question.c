#include "index/request/question.h"

#include "index/select/expression_check.h"
#include "index/spans/span_text.h"
#include "lib/i18n.h"
#include "lib/span.h"

#define WORD_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

bool question_wants_groups(const struct options *options)
{
	return options->values[OPTION_BY] || options->values[OPTION_OF] ||
	       options->values[OPTION_HISTOGRAM] || options->values[OPTION_SPANS];
}

/* Whether the two differ only in spaces, as `time/1ms` and `time / 1ms` do. */
static bool reads_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " ");
		b += strspn(b, " ");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* Finds the one of the @count @names that --sort gives. A NULL is no choice. */
static struct error *choose_column(const struct options *options, const char *const *names,
				   size_t count, uint32_t *column)
{
	struct text choices = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		if (names[i] && reads_alike(names[i], options->values[OPTION_SORT])) {
			*column = i;
			return NULL;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (names[i])
			text_printf(&choices, "%s%s", choices.length ? ", " : "", names[i]);
	}

	struct error *error = error_at(0, _("expected a column (%s)"), text_terminate(&choices));

	text_free(&choices);
	return option_error(options, OPTION_SORT, error);
}

static struct error *choose_order(const struct options *options, struct group_question *question)
{
	const char *names[GROUP_KEY + LIMIT_TABLE_KEYS] = { 0 };

	question->order = question->of ? MEASURE_SUM : MEASURE_COUNT;
	if (!options->values[OPTION_SORT])
		return NULL;
	for (uint32_t column = 0; column < GROUP_KEY + group_key_count(question); column++) {
		if (column == MEASURE_COUNT || column >= GROUP_KEY ||
		    (column >= GROUP_TOTAL ? question->has_totals
					   : question->of && column != GROUP_BUCKETS))
			names[column] = group_column_name(question, column);
	}
	return choose_column(options, names, COUNT_OF(names), &question->order);
}

static struct error *parse_keys(const char *text, const struct trace_set *set,
				struct formula_list *by)
{
	struct error *error = formula_parse_list(text, set, by);

	if (!error && by->count > LIMIT_TABLE_KEYS)
		return error_at(formula_column(by->items[LIMIT_TABLE_KEYS]),
				_("more than the limit of %d keys"), LIMIT_TABLE_KEYS);
	for (size_t i = 0; !error && i < by->count; i++) {
		for (size_t earlier = 0; earlier < i; earlier++) {
			if (!strcmp(formula_text(by->items[earlier]), formula_text(by->items[i])))
				return error_at(formula_column(by->items[i]), "%s",
						_("this key is given twice"));
		}
	}
	return error;
}

struct error *question_span_kind(const struct options *options, struct span_kind **kind)
{
	const char *text = options->values[OPTION_SPANS];

	*kind = NULL;
	return text ? option_error(options, OPTION_SPANS, span_kind_parse(text, kind)) : NULL;
}

struct error *question_compile(const struct options *options, const struct trace_set *set,
			       struct group_question *question)
{
	const char *by = options->values[OPTION_BY], *of = options->values[OPTION_OF];
	struct error *error = NULL;

	*question = (struct group_question){ .histogram = options->values[OPTION_HISTOGRAM] };
	if (options->values[OPTION_LIMIT])
		question->limit = MAX(options->limit, 1);
	error = question_span_kind(options, &question->spans);
	if (!error && by)
		error = option_error(options, OPTION_BY, parse_keys(by, set, &question->by));
	if (!error && of)
		error = option_error(options, OPTION_OF, formula_parse(of, set, &question->of));
	else if (!error && (question->histogram || !by))
		error = formula_parse("duration", set, &question->of);
	question->has_totals = !error && !question->of && !question->spans &&
			       question->by.count == 1 && reads_alike(by, "frame");
	if (!error)
		error = choose_order(options, question);
	if (error)
		group_question_free(question);
	return error;
}

/*
 * Checks go by the events, of which spans know more. So for spans an error stands only if it is at
 * the name of a field that they do not add. @text starts at the column @start.
 */
static struct error *keep_for_spans(struct error *error, const char *text, size_t start)
{
	if (!error)
		return NULL;

	const char *word = text + MIN((size_t)MAX(error->column, 0) - start, strlen(text));
	char *name = xstrndup(word, strspn(word, WORD_BYTES));
	const bool stands =
		*name && field_kind_of(name) == FIELD_OWN && !span_has_own_field(span_from(name));

	free(name);
	if (stands)
		return error;
	error_free(error);
	return NULL;
}

struct error *question_check_where(const char *text, struct expression *where, struct index *index,
				   const struct span_counts *counts)
{
	if (!text || !where || !counts->paired || counts->selected)
		return NULL;

	const struct expression_doubt doubt = expression_check(where, index, NULL);

	if (doubt.is_fatal)
		return keep_for_spans(doubt.error, text, 0);
	error_free(doubt.error);
	return NULL;
}

static struct error *check_formula(const struct options *options, enum option_id id,
				   const struct group_question *question, struct formula *formula,
				   struct index *index)
{
	struct error *error = formula_check(formula, index, NULL);

	if (question->spans)
		error = keep_for_spans(error, formula_text(formula), formula_column(formula));
	return options && options->values[id] ? option_error(options, id, error) : error;
}

struct error *question_check(const struct options *options, const struct group_question *question,
			     struct index *index, const struct groups *groups)
{
	struct error *error = NULL;

	if (groups->count)
		return NULL;
	for (size_t i = 0; !error && i < question->by.count; i++)
		error = check_formula(options, OPTION_BY, question, question->by.items[i], index);
	if (!error && question->of)
		error = check_formula(options, OPTION_OF, question, question->of, index);
	return error;
}

struct error *question_report_order(const struct options *options, enum report_figure *order)
{
	/* In the order of enum report_figure; then another name for the count. */
	static const char *const names[] = { "total", "self", "count", "min",
					     "mean",  "max",  "name",  "calls" };
	uint32_t column = REPORT_TOTAL;
	struct error *error = options->values[OPTION_SORT]
				      ? choose_column(options, names, COUNT_OF(names), &column)
				      : NULL;

	*order = column > REPORT_NAME ? REPORT_COUNT : column;
	return error;
}

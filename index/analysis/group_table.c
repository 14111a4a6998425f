#include "index/analysis/group_table.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "index/select/group_key.h"
#include "lib/number.h"
#include "lib/real.h"

#define READABLE_DIGITS 6
#define LARGEST_ROUNDED 0x1p62

static void readable_text(const struct trace_set *set, enum field_unit unit, uint32_t flags,
			  const struct amount *amount, struct text *out)
{
	const bool fits = fabs(amount->real) < LARGEST_ROUNDED;
	const int64_t whole = !amount->is_real ? (int64_t)amount->low
			      : fits	       ? llround(amount->real)
					       : 0;

	if (unit == UNIT_TIME && fits) {
		trace_set_time(set, whole, out);
	} else if (unit == UNIT_DURATION && fits) {
		text_repeat(out, '-', whole < 0);
		duration_text(set, llabs(whole), out);
	} else if (flags & VALUE_HEX && !amount->is_real && !amount->high) {
		text_string(out, "0x");
		text_hex(out, amount->low);
	} else if (amount->is_real && fits && fabs(amount->real) >= 100) {
		text_real_fixed(out, amount->real, 1);
	} else if (amount->is_real) {
		text_real_general(out, amount->real, READABLE_DIGITS);
	} else {
		amount_text(amount, out);
	}
}

void group_amount_text(const struct trace_set *set, const struct group_question *question,
		       const struct amount *amount, struct text *out)
{
	readable_text(set, question->of ? formula_unit(question->of) : UNIT_NONE, 0, amount, out);
}

static struct datum datum_of_text(struct group_table *view, bool is_literal)
{
	return (struct datum){ true, (int64_t)view->text.length,
			       .text = text_terminate(&view->text), .is_literal = is_literal };
}

const struct group *group_table_row(struct group_table *view, size_t row)
{
	if (view->row != row)
		group_load(&view->group, view->question,
			   spool_read(&view->groups->records, &view->cursor, row));
	view->row = row;
	return &view->group;
}

static struct datum get_count(struct group_table *view, uint64_t count)
{
	if (view->style == GROUP_IN_PANE)
		return datum_integer(true, (int64_t)count);
	text_unsigned(&view->text, count);
	return datum_of_text(view, true);
}

static struct datum get_key(struct group_table *view, uint32_t column)
{
	const struct formula_list *by = &view->question->by;
	const uint32_t flags = group_value_flags(&view->group, column);
	struct reader key = view->group.key;
	struct value value = { 0 };
	struct amount amount;

	for (uint32_t at = GROUP_KEY; at <= column; at++)
		value = group_key_take(&key, &view->room);
	if (value.kind == VALUE_STRING)
		return (struct datum){ true, (int64_t)value.size, .text = value.bytes };
	if (value.kind == VALUE_BOOLEAN)
		text_string(&view->text, value.integer ? "true" : "false");
	else if (value.kind == VALUE_REAL)
		text_real_exact(&view->text, value.real, flags & VALUE_SINGLE);
	else if (value.kind == VALUE_BLOB)
		text_printf(&view->text,
			    view->style ? "blob(%" PRIu64 ")" : "{\"blob\":%" PRIu64 "}",
			    value.size);
	else if (!amount_of_value(&value, &amount))
		text_string(&view->text, "null");
	else if (view->style && by->count)
		readable_text(view->table.set, formula_unit(by->items[column - GROUP_KEY]), flags,
			      &amount, &view->text);
	else
		amount_text(&amount, &view->text);
	return datum_of_text(view, true);
}

static struct datum get_amount(struct group_table *view, uint32_t figure)
{
	const struct amount *figures = view->group.result.figures, *amount = &figures[figure];
	const uint32_t flags = figure == MEASURE_SUM ? 0 : group_value_flags(&view->group, figure);
	const enum field_unit unit = formula_unit(view->question->of);
	const bool fits = amount->real >= 0 && amount->real < LARGEST_ROUNDED;

	if (view->style == GROUP_IN_PANE && fits && unit == UNIT_DURATION)
		return datum_integer(true, llround(amount->real));
	if (view->style == GROUP_IN_PANE && fits && !unit && !amount->is_real && !flags)
		return datum_integer(true, (int64_t)amount->low);
	if (figure == MEASURE_MEAN && amount->is_real && !figures[MEASURE_SUM].is_real &&
	    (!view->style || !unit))
		text_real_fixed(&view->text, amount->real, 1);
	else if (view->style)
		readable_text(view->table.set, unit, flags, amount, &view->text);
	else if (amount->is_real && flags & VALUE_SINGLE && figure != MEASURE_MEAN)
		text_real_exact(&view->text, amount->real, true);
	else
		amount_text(amount, &view->text);
	return datum_of_text(view, true);
}

static struct datum get_of_bucket(struct table *table, size_t row, uint32_t figure)
{
	struct group_table *view = CONTAINER_OF(table, struct group_table, buckets);
	const struct measure_bucket *bucket = &view->group.result.buckets.items[row];
	const double bound = sketch_bucket_start(bucket->bucket + (figure == BUCKET_TO));
	const struct amount amount = fabs(bound) < LARGEST_ROUNDED
					     ? amount_of_signed((int64_t)bound)
					     : amount_of_real(bound);

	view->text.length = 0;
	if (figure == BUCKET_COUNT)
		return get_count(view, bucket->count);
	if (!isfinite(bound))
		return (struct datum){ 0 };
	if (view->style)
		group_amount_text(table->set, view->question, &amount, &view->text);
	else
		text_real_fixed(&view->text, bound, 0);
	return datum_of_text(view, true);
}

static struct datum get_of_group(struct table *table, size_t row, uint32_t figure)
{
	struct group_table *view = CONTAINER_OF(table, struct group_table, table);
	const struct measure_result *result = &group_table_row(view, row)->result;

	view->text.length = 0;
	if (figure >= GROUP_TOTAL && figure < GROUP_KEY)
		return get_count(view, view->group.totals[figure - GROUP_TOTAL]);
	switch (figure) {
	case MEASURE_COUNT:
		return get_count(view, result->figures[figure].low);
	case GROUP_MAX_AT:
		text_repeat(&view->text, '#', view->style != GROUP_AS_DATA);
		text_unsigned(&view->text, result->max_number);
		return datum_of_text(view, true);
	case GROUP_BUCKETS:
		view->buckets = (struct table){ table->set, result->buckets.count, get_of_bucket };
		return (struct datum){ true, .table = &view->buckets };
	default:
		return figure < GROUP_KEY ? get_amount(view, figure) : get_key(view, figure);
	}
}

void group_table_init(struct group_table *view, const struct trace_set *set, struct groups *groups,
		      const struct group_question *question, enum group_style style)
{
	*view = (struct group_table){ .table = { set, (size_t)groups->records.count, get_of_group },
				      .style = style,
				      .groups = groups,
				      .question = question,
				      .row = SIZE_MAX };
}

void group_table_free(struct group_table *view)
{
	text_free(&view->cursor.buffer);
	text_free(&view->text);
	text_free(&view->room);
	measure_result_free(&view->group.result);
	*view = (struct group_table){ 0 };
}

#include "index/decode/name_totals.h"

#include "index/decode/name_totals_inline.h"

struct name_totals *reporter_add_row(struct reporter *reporter, uint32_t name)
{
	ARRAY_RESERVE(&reporter->rows, (size_t)name + 1);
	reporter->rows.items[name] = (uint32_t)reporter->report.rows.count + 1;

	struct name_totals *totals = ARRAY_ADD(&reporter->report.rows);

	*totals = (struct name_totals){ .name = name, .min = INT64_MAX };
	return totals;
}

void report_add_histogram(struct report *report, struct name_totals *totals)
{
	uint32_t *histogram =
		arena_alloc(&report->histograms, HISTOGRAM_BUCKETS * sizeof(*histogram));
	const uint32_t bucket = histogram_bucket(totals->min);

	histogram[bucket] = totals_in_bucket(totals, bucket);
	totals->histogram = histogram;
}

void reporter_init(struct reporter *reporter, const struct trace_set *set)
{
	*reporter = (struct reporter){ .walker = { .set = set, .handlers = &reporter_handlers } };
}

void reporter_free(struct reporter *reporter)
{
	call_walker_free(&reporter->walker);
	report_free(&reporter->report);
	free(reporter->rows.items);
}

/* A count of rows; for each its name and, sized, its counts, times, used buckets' mask and those.
 */
void report_encode(const struct report *report, struct text *out)
{
	struct text row = { 0 };

	text_varint(out, report->rows.count);
	for (size_t i = 0; i < report->rows.count; i++) {
		const struct name_totals *totals = &report->rows.items[i];
		const int64_t times[] = { totals->total, totals->self, totals->sum, totals->min,
					  totals->max };
		uint32_t used = 0;

		row.length = 0;
		text_varint(&row, totals->calls);
		text_varint(&row, totals->events);
		for (size_t j = 0; totals->calls && j < COUNT_OF(times); j++)
			text_varint(&row, (uint64_t)times[j]);
		for (uint32_t j = 0; totals->histogram && j < HISTOGRAM_BUCKETS; j++)
			used |= (uint32_t)(totals->histogram[j] > 0) << j;
		text_varint(&row, used);
		for (uint32_t j = 0; used && j < HISTOGRAM_BUCKETS; j++) {
			if (used >> j & 1)
				text_varint(&row, totals->histogram[j]);
		}
		text_varint(out, totals->name);
		text_sized(out, row.data, row.length);
	}
	text_free(&row);
}

bool report_decode(struct report *report, const struct catalog *catalog, struct reader *in)
{
	const uint64_t count = reader_varint(in);

	if (count > catalog->name_count)
		return false;
	ARRAY_RESERVE(&report->rows, count);
	while (report->rows.count < count && !in->failed) {
		struct name_totals *totals = ARRAY_ADD(&report->rows);
		int64_t *const times[] = { &totals->total, &totals->self, &totals->sum,
					   &totals->min, &totals->max };

		totals->name = (uint32_t)reader_varint(in);

		struct reader row = reader_sized(in);

		totals->calls = reader_varint(&row) & INT64_MAX;
		totals->events = reader_varint(&row);
		for (size_t j = 0; totals->calls && j < COUNT_OF(times); j++)
			*times[j] = (int64_t)reader_varint(&row);

		const uint64_t used = reader_varint(&row);

		if (used)
			report_add_histogram(report, totals);
		for (uint32_t j = 0; used && j < HISTOGRAM_BUCKETS; j++)
			totals->histogram[j] = used >> j & 1 ? (uint32_t)reader_varint(&row) : 0;
		in->failed |= row.failed || totals->name >= catalog->name_count;
	}
	return !in->failed;
}

void report_free(struct report *report)
{
	free(report->rows.items);
	arena_free(&report->histograms);
	*report = (struct report){ 0 };
}

#include "ui/panes/table/histogram.h"

#include "ui/draw/captions.h"

#define MOST_LEVELS 24
#define BOUND_COLUMNS 11
#define COUNT_COLUMNS 11

/* The buckets of a result, joined so that they make at most so many bars. */
struct bars {
	const struct measure_result *result;
	size_t step, count;
	uint64_t most;
};

static uint64_t bar_rows(const struct bars *bars, size_t bar)
{
	uint64_t rows = 0;

	for (size_t i = bar * bars->step;
	     i < MIN((bar + 1) * bars->step, bars->result->buckets.count); i++)
		rows += bars->result->buckets.items[i].count;
	return rows;
}

static struct bars bars_of(struct group_table *view, size_t row, size_t most_bars)
{
	struct bars bars = { &group_table_row(view, row)->result, .most = 1 };
	const size_t buckets = bars.result->buckets.count;

	bars.step = MAX((buckets + most_bars - 1) / most_bars, 1);
	bars.count = (buckets + bars.step - 1) / bars.step;
	for (size_t bar = 0; bar < bars.count; bar++)
		bars.most = MAX(bars.most, bar_rows(&bars, bar));
	return bars;
}

static const char *format_amount(const struct group_table *view, const struct amount *amount)
{
	struct text *text = format_buffer();

	group_amount_text(view->table.set, view->question, amount, text);
	return text_terminate(text);
}

void histogram_draw_line(struct pen *pen, struct group_table *view, size_t row)
{
	const struct bars bars = bars_of(view, row, MOST_LEVELS);

	if (bars.count < 2)
		return;
	pen_printf(pen, STYLE_FAINT, " %s ",
		   format_amount(view, &bars.result->figures[MEASURE_MIN]));
	for (size_t bar = 0; bar < bars.count; bar++)
		pen_string(pen, STYLE_TIME,
			   level_glyph((double)bar_rows(&bars, bar) / (double)bars.most));
	pen_printf(pen, STYLE_FAINT, " %s ",
		   format_amount(view, &bars.result->figures[MEASURE_MAX]));
}

void histogram_draw_bars(struct rect area, struct group_table *view, size_t row)
{
	const struct bars bars = bars_of(view, row, (size_t)MAX(area.height, 1));
	struct table *buckets = view->table.get(&view->table, row, GROUP_BUCKETS).table;

	for (size_t bar = 0; bar < bars.count; bar++) {
		const size_t ends[] = { [BUCKET_FROM] = bar * bars.step,
					[BUCKET_TO] =
						MIN((bar + 1) * bars.step, buckets->rows) - 1 };
		const uint64_t rows = bar_rows(&bars, bar);
		struct pen pen = pen_in(area, (int32_t)bar);

		for (uint32_t figure = BUCKET_FROM; figure <= BUCKET_TO; figure++) {
			const struct datum bound = buckets->get(buckets, ends[figure], figure);

			pen_string(&pen, STYLE_FAINT, figure == BUCKET_TO ? ".." : " ");
			pen_right(&pen, STYLE_PLAIN, bound.present ? bound.text : "",
				  BOUND_COLUMNS);
		}
		pen_right(&pen, rows ? STYLE_PLAIN : STYLE_FAINT, format_count(rows),
			  COUNT_COLUMNS);
		pen_repeat(&pen, STYLE_TIME, level_glyph(1),
			   (int32_t)ceil((double)rows / (double)bars.most * (pen_room(&pen) - 1)));
	}
}

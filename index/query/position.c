#include "index/query/position.h"

#include <time.h>

#include "lib/ascii.h"
#include "lib/i18n.h"
#include "lib/number.h"

struct parsing {
	const char *text, *at;
	const struct trace_set *set;
	struct position *position;
};

static struct error *not_a_position(const struct parsing *parsing)
{
	return error_at((size_t)(parsing->at - parsing->text), "%s",
			_("not a position; use a timestamp, @SECONDS, +1.5ms, -2s, 12:30:01, 90%, "
			  "#NUMBER or fFRAME"));
}

static struct error *out_of_range(void)
{
	return error_at(0, "%s", _("the number is out of range"));
}

static struct error *no_clock(void)
{
	return error_at(0, "%s",
			_("this trace has no clock, so it has no times; use #NUMBER, fFRAME or a "
			  "percentage"));
}

static struct error *parse_count(struct parsing *parsing, enum position_kind kind)
{
	struct decimal number;

	parsing->at = skip_spaces(parsing->at + 1);
	if (!read_decimal(&parsing->at, &number) || number.has_fraction)
		return not_a_position(parsing);
	if (kind == POSITION_FRAME && parsing->set && !parsing->set->has_frames)
		return error_at(0, "%s", _("this trace has no frames"));
	*parsing->position =
		(struct position){ .kind = kind,
				   .value = (int64_t)MIN(number.whole, INT64_MAX - 1) };
	return NULL;
}

static struct error *parse_wall_clock(struct parsing *parsing, struct tm *date)
{
	struct decimal seconds = { 0 };
	struct tm clock = { 0 };
	const char *rest = strptime(parsing->at, "%H:%M", &clock);
	int64_t time;

	if (!rest)
		return not_a_position(parsing);
	parsing->at = rest + (*rest == ':');
	if (*rest == ':' && (!read_decimal(&parsing->at, &seconds) || seconds.whole > 60))
		return not_a_position(parsing);
	if (parsing->set && parsing->set->clock == CLOCK_KIND_NONE)
		return no_clock();
	if (parsing->set && !parsing->set->to_unix.known)
		return error_at(0, "%s",
				_("this trace does not record the wall-clock time; use a timestamp "
				  "or @SECONDS"));
	if (date) {
		*date = (struct tm){ .tm_year = date->tm_year,
				     .tm_mon = date->tm_mon,
				     .tm_mday = date->tm_mday,
				     .tm_hour = clock.tm_hour,
				     .tm_min = clock.tm_min,
				     .tm_isdst = -1 };
		parsing->at += *parsing->at == 'Z';

		const int month = date->tm_mon;
		const time_t minute = parsing->at[-1] == 'Z' ? timegm(date) : mktime(date);

		if (date->tm_mon != month)
			return error_at(0, "%s", _("that month has no such day"));
		seconds.whole += (uint64_t)MAX(minute, 0);
	} else {
		seconds.whole += (uint64_t)(clock.tm_hour * 60 + clock.tm_min) * 60;
	}
	if (!decimal_scale(seconds, NANOSECONDS_PER_SECOND, &time))
		return out_of_range();
	*parsing->position = (struct position){
		.kind = date ? POSITION_TIME : POSITION_TIME_OF_DAY,
		.value = date && parsing->set ? time - parsing->set->to_unix.offset : time,
	};
	return NULL;
}

static struct error *parse_share(struct parsing *parsing, struct decimal percent)
{
	parsing->at = skip_spaces(parsing->at) + 1;
	if (percent.whole > 100 || (percent.whole == 100 && percent.fraction))
		return error_at(0, "%s", _("a percentage must be from 0 to 100"));
	*parsing->position = (struct position){
		.kind = POSITION_SHARE,
		.share = { percent.whole / 100,
			   percent.whole % 100 * UINT64_C(10000000000000000) +
				   percent.fraction / 100,
			   true },
	};
	return NULL;
}

/* A number with an optional unit, which is a time, or a count on a trace that has no seconds. */
static struct error *parse_amount(struct parsing *parsing, enum position_kind kind, int32_t sign)
{
	const enum clock_kind clock = parsing->set ? parsing->set->clock : CLOCK_KIND_NANOSECONDS;
	struct decimal number;
	int64_t value;

	parsing->at = skip_spaces(parsing->at);
	if (!read_decimal(&parsing->at, &number))
		return is_digit(*parsing->at) ? out_of_range() : not_a_position(parsing);
	if (kind == POSITION_TIME && !sign && *skip_spaces(parsing->at) == '%')
		return parse_share(parsing, number);

	const bool has_nine_decimals = parsing->at - parsing->text > 10 && parsing->at[-10] == '.';
	int64_t unit = read_time_unit(&parsing->at);
	const bool may_be_time = sign < 0 && has_nine_decimals && !unit;

	if (clock == CLOCK_KIND_NONE &&
	    (unit || number.has_fraction || kind == POSITION_SINCE_START))
		return no_clock();
	if (clock == CLOCK_KIND_TICKS && (unit || number.has_fraction))
		return error_at(
			0, "%s",
			_("this trace's clock is a bare count, not seconds; give a whole number"));
	if (!unit)
		unit = parsing->set && clock == CLOCK_KIND_NANOSECONDS ? NANOSECONDS_PER_SECOND : 1;
	if (!decimal_scale(number, unit, &value))
		return out_of_range();
	*parsing->position = (struct position){
		.kind = clock == CLOCK_KIND_NONE && kind == POSITION_TIME ? POSITION_NUMBER : kind,
		.value = sign < 0 ? -value : value,
		.backward = sign < 0,
		.may_be_time = may_be_time,
	};
	return NULL;
}

static struct error *parse_form(struct parsing *parsing, bool bracketed)
{
	const char *start = parsing->at;
	const size_t digits = strspn(start, "0123456789");
	struct tm date = { 0 };

	if (*start == '#' || (*start | 0x20) == 'n')
		return parse_count(parsing, POSITION_NUMBER);
	if ((*start | 0x20) == 'f')
		return parse_count(parsing, POSITION_FRAME);
	if (*start == '@') {
		parsing->at++;
		return parse_amount(parsing, POSITION_SINCE_START, read_sign(&parsing->at));
	}
	if (digits && start[digits] == ':' && is_digit(start[digits + 1]))
		return parse_wall_clock(parsing, NULL);

	const char *rest = digits == 4 ? strptime(start, "%Y-%m-%d", &date) : NULL;

	if (rest) {
		parsing->at = skip_spaces(rest + (*rest == 'T'));
		return parse_wall_clock(parsing, &date);
	}

	const int32_t sign = read_sign(&parsing->at);

	return parse_amount(parsing, sign && !bracketed ? POSITION_OFFSET : POSITION_TIME, sign);
}

struct error *position_parse(const char *text, const struct trace_set *set,
			     struct position *position)
{
	struct parsing parsing = { text, skip_spaces(text), set, position };
	const bool bracketed = *parsing.at == '[';

	parsing.at = skip_spaces(parsing.at + bracketed);

	struct error *error = parse_form(&parsing, bracketed);

	if (error)
		return error;
	parsing.at = skip_spaces(parsing.at);
	parsing.at = skip_spaces(parsing.at + (*parsing.at == ']'));
	parsing.at = skip_spaces(parsing.at + (*parsing.at == ':'));
	return *parsing.at ? not_a_position(&parsing) : NULL;
}

static int64_t add_clamped(int64_t a, int64_t b)
{
	int64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : INT64_MIN + 1) : sum;
}

/* The first moment with that time of day that is not long before the trace starts. */
static int64_t time_on_day(const struct trace_set *set, int64_t start, int64_t time_of_day)
{
	const time_t day = (time_t)((start + set->to_unix.offset) / NANOSECONDS_PER_SECOND);
	const int64_t seconds = time_of_day / NANOSECONDS_PER_SECOND;
	struct tm date = { 0 };

	localtime_r(&day, &date);
	date.tm_mday += seconds < (date.tm_hour - 1) * 3600 + date.tm_min * 60;
	date.tm_hour = (int)(seconds / 3600);
	date.tm_min = (int)(seconds / 60 % 60);
	date.tm_sec = (int)(seconds % 60);
	date.tm_isdst = -1;
	return mktime(&date) * NANOSECONDS_PER_SECOND + time_of_day % NANOSECONDS_PER_SECOND -
	       set->to_unix.offset;
}

bool position_time(const struct trace_set *set, const struct position *position,
		   const struct landmarks *landmarks, int64_t *time)
{
	const int64_t start = landmarks->start, end = landmarks->end;
	int64_t base = start;

	switch (position->kind) {
	case POSITION_NUMBER:
	case POSITION_FRAME:
		return false;
	case POSITION_TIME_OF_DAY:
		*time = start == TIME_NONE ? 0 : time_on_day(set, start, position->value);
		return start != TIME_NONE;
	case POSITION_SHARE:
		*time = decimal_scale(position->share, MAX(end - start, 0), time) ? start + *time
										  : end;
		return start != TIME_NONE && end != TIME_NONE;
	case POSITION_TIME:
		base = 0;
		break;
	case POSITION_OFFSET:
		if (position->may_be_time && start != TIME_NONE && start <= position->value) {
			base = 0;
			break;
		}
		base = landmarks->origin != TIME_NONE ? landmarks->origin
		       : position->backward	      ? end
						      : start;
		break;
	case POSITION_SINCE_START:
		break;
	}
	*time = add_clamped(base, position->value);
	return base != TIME_NONE;
}

static uint64_t after(uint64_t ordinal)
{
	return ordinal == ORDINAL_NONE ? ordinal : ordinal + 1;
}

static uint64_t find_count(struct event_reader *reader, const struct position *position, bool past)
{
	const uint64_t value = (uint64_t)position->value;

	if (position->kind == POSITION_FRAME)
		return (value + past) ? after(find_frame_end(reader, value + past - 1)) : 0;

	const uint64_t ordinal = find_number(reader, value);
	const struct event *event = past ? event_at(reader, ordinal) : NULL;

	return ordinal + (event && event_number(index_set(reader->index), event, ordinal) == value);
}

enum landing position_find(struct event_reader *reader, const struct position *position,
			   int64_t origin, bool past, uint64_t *ordinal)
{
	const struct index_progress progress = index_progress(reader->index);
	const struct landmarks landmarks = { progress.events ? progress.start : TIME_NONE,
					     progress.complete ? progress.reach : TIME_NONE,
					     origin };
	int64_t time = INT64_MAX;

	*ordinal = ORDINAL_NONE;
	if (position->kind == POSITION_NUMBER || position->kind == POSITION_FRAME)
		*ordinal = find_count(reader, position, past);
	else if (position_time(index_set(reader->index), position, &landmarks, &time))
		*ordinal = find_time(reader, add_clamped(time, past));
	if (*ordinal >= progress.events) {
		*ordinal = progress.events;
		return progress.complete ? LANDING_AFTER : LANDING_PENDING;
	}
	return time < landmarks.start ? LANDING_BEFORE : LANDING_INSIDE;
}

void wall_clock_text(const struct trace_set *set, int64_t time, bool with_date, struct text *out)
{
	const int64_t unix_time = MAX(time + set->to_unix.offset, 0);
	const time_t seconds = (time_t)(unix_time / NANOSECONDS_PER_SECOND);
	char *at = text_reserve(out, 64 + NUMBER_ROOM);
	struct tm date = { 0 };

	localtime_r(&seconds, &date);
	at += strftime(at, 64, with_date ? "%Y-%m-%d %H:%M:%S." : "%H:%M:%S.", &date);
	text_commit(out, put_nine_digits(at, (uint32_t)(unix_time % NANOSECONDS_PER_SECOND)));
}

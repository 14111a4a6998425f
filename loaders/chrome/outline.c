#include "loaders/chrome/outline.h"

#include "lib/limits.h"

#define SMALL_MEMBER_BYTES (256 << 10)

/* A scan of the pending text. Each step moves `at`, and returns false if it needs more text. */
struct outline_scan {
	struct json_outline *outline;
	const char *at, *end;
	bool is_last;
};

static uint64_t offset_of(const struct outline_scan *scan, const char *at)
{
	return scan->outline->offset + (uint64_t)(at - scan->outline->pending.data);
}

/* Reports that what starts at `at` cannot be read because of the byte at @wrong. */
static bool lose_place(struct outline_scan *scan, enum outline_damage damage, const char *wrong)
{
	scan->outline->damage(scan->outline, damage, offset_of(scan, wrong));
	scan->outline->state = OUTLINE_LOST;
	scan->at++;
	return true;
}

/* Only the limit on nesting stops a scan at a bracket that follows a colon or another bracket. */
static enum outline_damage damage_at(const struct outline_scan *scan, const char *wrong)
{
	size_t depth = 0;

	for (const char *at = scan->at; at < wrong; at++)
		depth += *at == '[' || *at == '{';
	return depth >= LIMIT_NESTING && (*wrong == '[' || *wrong == '{') ? OUTLINE_TOO_DEEP
									  : OUTLINE_NOT_JSON;
}

static bool step_outside(struct outline_scan *scan)
{
	struct json_outline *outline = scan->outline;

	scan->at += byte_order_mark_length(scan->at, (size_t)(scan->end - scan->at));
	scan->at = skip_blanks(scan->at);
	if (scan->at == scan->end)
		return false;
	if (*scan->at != '[' && *scan->at != '{')
		return lose_place(scan, OUTLINE_NOT_JSON, scan->at);
	outline->is_in_object = *scan->at++ == '{';
	outline->state = outline->is_in_object ? OUTLINE_MEMBERS : OUTLINE_EVENTS;
	return true;
}

static bool step_member(struct outline_scan *scan)
{
	struct json_outline *outline = scan->outline;
	const char *next = scan->at = skip_separators(scan->at);
	const bool is_small = scan->end - scan->at < SMALL_MEMBER_BYTES;
	struct span key;

	if (*next == '}') {
		scan->at++;
		outline->state = OUTLINE_OUTSIDE;
		return true;
	}
	if (!take_key(&next, &key) || next == scan->end)
		return (next < scan->end || !is_small) && lose_place(scan, OUTLINE_NOT_JSON, next);
	if (span_is(key, "traceEvents") && *next == '[') {
		scan->at = next + 1;
		outline->state = OUTLINE_EVENTS;
		outline->has_events_key = true;
		return true;
	}

	const char *const value = next;
	const bool is_whole = skip_value(&next, 0);

	if (next == scan->end && is_small)
		return false;
	if (next < scan->end && !is_whole)
		return lose_place(scan, damage_at(scan, next), next);
	outline->member(outline, key, span_of(value, (size_t)(next - value)));
	scan->at = is_whole ? next : value;
	outline->state = is_whole ? OUTLINE_MEMBERS : OUTLINE_SKIPPING;
	outline->skip_depth = 0;
	outline->skips_string = false;
	return true;
}

static bool step_skipping(struct outline_scan *scan)
{
	struct json_outline *outline = scan->outline;

	for (; scan->at < scan->end; scan->at++) {
		const char byte = *scan->at;

		if (!byte)
			return lose_place(scan, OUTLINE_NOT_JSON, scan->at);
		if (byte == '\\' && scan->at + 1 == scan->end)
			return false;
		if (byte == '\\')
			scan->at++;
		else if (byte == '"')
			outline->skips_string = !outline->skips_string;
		else if (!outline->skips_string && (byte == '[' || byte == '{'))
			outline->skip_depth++;
		else if (!outline->skips_string && (byte == ']' || byte == '}'))
			outline->skip_depth--;
		if (!outline->skips_string && !outline->skip_depth) {
			scan->at++;
			outline->state = OUTLINE_MEMBERS;
			return true;
		}
	}
	return false;
}

static bool is_too_large(const struct outline_scan *scan, const char *end)
{
	return end - scan->at > LIMIT_CHROME_EVENT_BYTES;
}

static bool step_event(struct outline_scan *scan)
{
	struct json_outline *outline = scan->outline;
	const char *next = scan->at = skip_separators(scan->at);
	struct chrome_object object;

	if (next == scan->end)
		return false;
	if (*next == ']') {
		scan->at++;
		outline->state = outline->is_in_object ? OUTLINE_MEMBERS : OUTLINE_OUTSIDE;
		return true;
	}

	const bool is_whole = *next == '{' && chrome_object_take(&next, &object);

	if (is_too_large(scan, next))
		return lose_place(scan, OUTLINE_TOO_LARGE, scan->at);
	if (!is_whole)
		return next < scan->end && lose_place(scan, damage_at(scan, next), next);
	outline->object(outline, &object, offset_of(scan, scan->at));
	scan->at = next;
	return true;
}

/* An object after a colon is some member's value, whatever it looks like. */
static bool follows_colon(const struct outline_scan *scan)
{
	const char *at = scan->at;

	while (at > scan->outline->pending.data && (at[-1] == ' ' || at[-1] == '\t'))
		at--;
	return at > scan->outline->pending.data && at[-1] == ':';
}

static bool step_lost(struct outline_scan *scan)
{
	const char *next = memchr(scan->at, '{', (size_t)(scan->end - scan->at));
	struct chrome_object object;

	scan->at = next ? next : scan->end;
	if (!next)
		return false;
	if (!follows_colon(scan)) {
		if (chrome_object_take(&next, &object) && chrome_object_is_event(&object)) {
			scan->outline->state = OUTLINE_EVENTS;
			return true;
		}
		if (next == scan->end && !scan->is_last && !is_too_large(scan, next))
			return false;
	}
	scan->at++;
	return true;
}

/* A bare array may lack its closing bracket. */
static bool may_end(const struct json_outline *outline)
{
	return outline->state == OUTLINE_OUTSIDE || outline->state == OUTLINE_LOST ||
	       (outline_is_between_events(outline) && !outline->is_in_object);
}

void outline_feed(struct json_outline *outline, const char *bytes, size_t size, bool is_last)
{
	static bool (*const steps[])(struct outline_scan *) = {
		[OUTLINE_OUTSIDE] = step_outside,   [OUTLINE_MEMBERS] = step_member,
		[OUTLINE_SKIPPING] = step_skipping, [OUTLINE_EVENTS] = step_event,
		[OUTLINE_LOST] = step_lost,
	};
	struct text *pending = &outline->pending;

	text_append(pending, bytes, size);

	const char *const start = syntax_terminate(pending);
	struct outline_scan scan = { outline, start, start + pending->length, is_last };

	while (scan.at < scan.end && steps[outline->state](&scan))
		continue;
	outline->offset = offset_of(&scan, scan.at);
	pending->length = (size_t)(scan.end - scan.at);
	memmove(pending->data, scan.at, pending->length);
	if (is_last && !may_end(outline))
		outline->damage(outline, OUTLINE_CUT, outline->offset + pending->length);
}
